// The page's line to the extension.
import type { FromPage, ToPage } from "../src/pageMessages";
import type { Page, TaskRef } from "../src/protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: TaskRef): void };

export const host = acquireVsCodeApi();

export function listen(listener: (message: ToPage) => void): void {
  window.addEventListener("message", (event: MessageEvent<ToPage>) => listener(event.data));
}

export function command(name: Extract<FromPage, { type: "command" }>["command"], handle?: string): () => void {
  return () => host.postMessage({ type: "command", command: name, handle });
}

const reads = new Map<number, PromiseWithResolvers<Page>>();
let lastRead = 0;

export function read(handle: string, offset: number, asSent: boolean): Promise<Page> {
  const reply = Promise.withResolvers<Page>();
  reads.set(++lastRead, reply);
  host.postMessage({ type: "read", id: lastRead, handle, offset, asSent });
  return reply.promise;
}

listen((message) => {
  if (message.type !== "text") return;
  const reply = reads.get(message.id);
  reads.delete(message.id);
  if (message.page) reply?.resolve(message.page);
  else reply?.reject(new Error(message.error));
});
