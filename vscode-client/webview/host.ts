// The page's line to the extension.
import type { FromPage, PageMethod, PageParams, ToPage } from "../src/pageMessages";
import type { Requests, TaskRef } from "../src/protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: TaskRef): void };

export const host = acquireVsCodeApi();

export function listen(listener: (message: ToPage) => void): void {
  window.addEventListener("message", (event: MessageEvent<ToPage>) => listener(event.data));
}

type Command = Extract<FromPage, { type: "command" }>;

export function command(name: Command["command"], subject: Command["subject"] = {}): () => void {
  return () => host.postMessage({ type: "command", command: name, subject });
}

const replies = new Map<number, PromiseWithResolvers<unknown>>();
let lastId = 0;

/** Asks the sidecar about the page's task. */
export function request<M extends PageMethod>(method: M, params: PageParams<M>): Promise<Requests[M][1]> {
  const reply = Promise.withResolvers<unknown>();
  replies.set(++lastId, reply);
  host.postMessage({ type: "request", id: lastId, method, params });
  return reply.promise as Promise<Requests[M][1]>;
}

listen((message) => {
  if (message.type !== "reply") return;
  const reply = replies.get(message.id);
  replies.delete(message.id);
  if (message.error === undefined) reply?.resolve(message.result);
  else reply?.reject(new Error(message.error));
});
