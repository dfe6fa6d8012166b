// Has the session's own model write, on the user's sign-in, in a child session that has no tools and is removed afterwards.
import type { GenerateParams, GenerateResult } from "../../vscode-client/src/protocol.ts";
import type { Client, Message, UserInfo } from "./api.ts";
import { Store, textOf } from "./store.ts";

export const WRITER_TITLE = "Condenser is writing a summary";

export class Writer {
  /** What each child session has been asked. */
  readonly jobs = new Map<string, GenerateParams>();
  private readonly client: Client;
  private readonly running = new Set<Promise<unknown>>();

  constructor(client: Client) {
    this.client = client;
  }

  async generate(asker: UserInfo | undefined, params: GenerateParams, signal: AbortSignal): Promise<GenerateResult> {
    if (!asker) throw new Error("opencode has not asked a model in this session yet");
    const written = this.write(asker, params, signal);
    this.running.add(written);
    return written.finally(() => this.running.delete(written));
  }

  /** Waits until every child session is removed. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.running);
  }

  private async write({ sessionID, model }: UserInfo, params: GenerateParams, signal: AbortSignal): Promise<GenerateResult> {
    const { session } = this.client;
    const { id } = (await session.create({ body: { parentID: sessionID, title: WRITER_TITLE }, throwOnError: true })).data;
    const child = { path: { id }, throwOnError: true } as const;
    const abort = () => void session.abort(child).catch(() => undefined);
    this.jobs.set(id, params);
    signal.addEventListener("abort", abort);
    try {
      signal.throwIfAborted();
      const { providerID, modelID } = model;
      const parts = [{ type: "text", text: params.prompt }];
      await session.prompt({ ...child, body: { agent: "compaction", model: { providerID, modelID }, system: params.system, tools: { "*": false }, parts } });
      return resultOf(await new Store(this.client, id).messages());
    } finally {
      signal.removeEventListener("abort", abort);
      await session.delete(child);
      this.jobs.delete(id);
    }
  }
}

/** Only the first reply counts. opencode goes on after one that broke off or overflowed, and what follows is no whole answer. */
function resultOf([, reply]: Message[]): GenerateResult {
  if (reply?.info.role !== "assistant") throw new Error("opencode got no reply");
  const { error, finish, tokens } = reply.info;
  if (error) throw new Error(`opencode got no reply (${error.data?.message ?? error.name})`);
  if (finish !== "stop") throw new Error(`the reply was cut off (${finish ?? "no reason given"})`);
  const usage = { inputTokens: tokens.input + tokens.cache.read + tokens.cache.write, outputTokens: tokens.output + tokens.reasoning };
  return { text: textOf(reply.parts), usage };
}
