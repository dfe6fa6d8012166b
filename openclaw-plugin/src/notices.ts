// Shows notices to the person in a chat. OpenClaw delivers a status notice without writing it to the transcript.
import type { Dispatcher } from "./host";

const MAX_WAITING = 6;

/** There is a way into the chat only while one of the person's messages is being answered; until then notices wait. */
export class Notices {
  private dispatcher: Dispatcher | undefined;
  private waiting: string[] = [];

  open(dispatcher: Dispatcher): void {
    this.dispatcher = dispatcher;
    for (const text of this.waiting.splice(0)) this.show(text);
  }

  close(): void {
    this.dispatcher = undefined;
  }

  show(text: string): void {
    if (!this.deliver(text)) this.waiting = [...this.waiting, text].slice(-MAX_WAITING);
  }

  private deliver(text: string): boolean {
    try {
      return this.dispatcher?.sendBlockReply({ text, isStatusNotice: true }) ?? false;
    } catch {
      return false;
    }
  }
}
