// Shows notices to the person in a chat, by ways that never lead into the model's context.
import type { DispatchEvent, Dispatcher, PluginApi, SessionRef } from "./host.ts";

const MAX_WAITING = 6;

/** A way to send a notice at once. A route that doesn't last serves only the command being answered. */
export interface Route {
  send(text: string): unknown;
  lasts: boolean;
}

/**
 * The way back to whoever wrote a message. Channels and the web chat drop what is slipped into an agent's reply,
 * so a channel gets a message of its own, and the web chat has no route outside commands.
 */
export function routeFor(api: PluginApi, event: DispatchEvent, dispatcher: Dispatcher): Route | undefined {
  const { originatingChannel: channel, originatingTo: to, originatingAccountId: accountId, originatingThreadId: threadId } = event;
  if (event.sendPolicy === "deny" || event.suppressUserDelivery) return undefined;
  if (channel && channel !== "webchat" && to) {
    const send = async (text: string) => {
      const adapter = await api.runtime.channel.outbound.loadAdapter(channel);
      if (!adapter?.sendText) throw new Error(`${channel} can't send a message of its own`);
      await adapter.sendText({ cfg: api.config, to, text, accountId, threadId });
    };
    return { send, lasts: true };
  }
  if (!/^\/(status|compact|compress[-_]\w+)\b/.test(event.ctx.CommandBody ?? "")) return undefined;
  return { send: (text) => dispatcher.sendBlockReply({ text, isStatusNotice: true }), lasts: false };
}

/** Adds a transcript entry of the kind that the web chat shows and that OpenClaw keeps from the model. */
export async function writeToTranscript(api: PluginApi, session: SessionRef, text: string): Promise<void> {
  const { appendAssistantMirrorMessageByIdentity } = await import("openclaw/plugin-sdk/session-transcript-runtime");
  const { ok, reason } = await appendAssistantMirrorMessageByIdentity({ ...session, text, config: api.config });
  if (!ok) throw new Error(reason);
}

export class Notices {
  private route: Route | undefined;
  private waiting: string[] = [];
  private sending: Promise<unknown> = Promise.resolve();
  /** Carries out a delivery, and never rejects. */
  private readonly run: (delivery: () => unknown) => Promise<void>;

  constructor(run: Notices["run"]) {
    this.run = run;
  }

  get hasRoute(): boolean {
    return this.route !== undefined;
  }

  open(route: Route | undefined): void {
    this.route = route;
    for (const text of this.waiting.splice(0)) this.show(text);
  }

  show(text: string): void {
    const { route } = this;
    if (route) this.sending = this.sending.then(() => this.run(() => route.send(text)));
    else this.waiting = [...this.waiting, text].slice(-MAX_WAITING);
  }

  /** Waits until the notices so far are out, so that they come before a command's reply. */
  async endCommand(): Promise<void> {
    await this.sending;
    if (!this.route?.lasts) this.route = undefined;
  }

  /** Writes what had no route. That can't be done sooner, while the turn is still writing its own messages. */
  async endTurn(write: (text: string) => Promise<void>): Promise<void> {
    const text = this.waiting.splice(0).join("\n\n");
    if (text) await this.run(() => write(text));
  }
}
