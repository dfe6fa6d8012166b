// What all chats in one OpenClaw process share: the sidecar, and the routes from it back to each chat.
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { GenerateParams, GenerateResult, Notice } from "../../../vscode-client/src/protocol.ts";
import { messageOf } from "../../client/connection.ts";
import { Chat } from "./chat.ts";
import type { Logger, PluginApi, SessionRef } from "./host.ts";
import { installation } from "./installation.ts";
import { Notices } from "./notices.ts";
import { ReloadingSidecar } from "./reloading.ts";

/** Chats held in memory. One that drops out is read back from its task. */
const MAX_CHATS = 100;
const INCOGNITO = /:incognito-[^:]+$/i;

function recent<Value>(cache: Map<string, Value>, key: string, create: () => Value): Value {
  const value = cache.get(key) ?? create();
  cache.delete(key);
  cache.set(key, value);
  for (const oldest of [...cache.keys()].slice(0, -MAX_CHATS)) cache.delete(oldest);
  return value;
}

export class Condenser {
  readonly sidecar: ReloadingSidecar;
  private readonly logger: Logger;
  private readonly chats = new Map<string, Chat>();
  private readonly notices = new Map<string, Notices>();
  private problems: string[] = [];
  // OpenClaw refuses model calls from the async context of a turn that has ended, and a background summary outlives its turn.
  private readonly outsideTurns = AsyncLocalStorage.snapshot();

  constructor(api: PluginApi) {
    const folder = api.pluginConfig?.folder ?? join(api.runtime.state.resolveStateDir(), "condenser");
    this.logger = api.logger;
    this.sidecar = new ReloadingSidecar({
      program: join(folder, process.platform === "win32" ? "condenser.exe" : "condenser"),
      configFile: join(folder, "config.json"),
      dataDir: api.pluginConfig?.dataDir,
      generate: (params, signal) => this.outsideTurns(() => this.generate(params, signal)),
      onLost: (cause) => { this.noteProblem(`${cause} and starts again by itself. The archive is intact.`); },
      on: {
        "window/logMessage": ({ message }) => { this.logger.info(message); },
        "window/showMessage": ({ message }) => { this.noteProblem(message); },
        "context/didWarn": (notice) => { this.announce(notice); },
        "context/didFail": (notice) => { this.announce(notice); },
        // A command's reply is its confirmation, and the notice of its start would be stale after that.
        "context/willCondense": (notice) => { this.announce(notice, (notices) => notice.trigger !== "manual" || notices.hasRoute); },
        "context/didCondense": (notice) => { this.announce(notice, () => notice.trigger !== "manual"); },
      },
    });
  }

  /** The session's chat. An incognito session has none, since nothing of it may reach the disk. */
  chatFor(api: PluginApi, session: SessionRef): Chat | undefined {
    const { sessionKey, agentId } = session;
    if (INCOGNITO.test(sessionKey ?? "")) return undefined;
    const entry = sessionKey ? api.runtime.agent.session.getSessionEntry({ sessionKey, agentId }) : undefined;
    const sessionId = session.sessionId ?? entry?.sessionId;
    if (!sessionId) return undefined;
    // /new and /reset keep the session's id, and move its start.
    const startedAt = entry?.sessionId === sessionId ? entry.sessionStartedAt : undefined;
    const taskId = `openclaw-${createHash("sha256").update(JSON.stringify([sessionId, startedAt])).digest("hex").slice(0, 12)}`;
    return recent(this.chats, taskId, () => new Chat(taskId, sessionKey ?? sessionId, this.sidecar));
  }

  noticesFor(sessionKey: string): Notices {
    return recent(this.notices, sessionKey, () => new Notices((delivery) => this.deliver(delivery)));
  }

  /** Tells the chat of a bad setting or a crash, whatever notifyUser says. */
  reportProblems(chat: Chat): void {
    for (const problem of this.problems.splice(0)) this.noticesFor(chat.sessionKey).show(`⚠️ Condenser: ${problem}`);
  }

  /** Tells the chat, once, that it goes on without us. */
  reportFailure(chat: Chat, error: unknown): void {
    const cause = messageOf(error);
    this.logger.warn(`${chat.sessionKey}: ${cause}`);
    if (chat.failure === undefined) {
      this.noticesFor(chat.sessionKey).show(`⚠️ Condenser is not working: ${cause}. The chat carries on with OpenClaw's own compaction.`);
    }
    chat.failure = cause;
  }

  reportRecovery(chat: Chat): void {
    if (chat.failure !== undefined) this.noticesFor(chat.sessionKey).show("🗜️ Condenser is working again.");
    chat.failure = undefined;
  }

  private noteProblem(message: string): void {
    this.logger.warn(message);
    if (!this.problems.includes(message)) this.problems.push(message);
  }

  private announce({ taskId, message, notify, remote }: Notice, isNeeded: (notices: Notices) => boolean = () => true): void {
    const chat = this.chats.get(taskId);
    if (!chat || remote) return;
    this.logger.info(`${chat.sessionKey}: ${message}`);
    const notices = this.noticesFor(chat.sessionKey);
    if (notify && isNeeded(notices)) notices.show(`🗜️ ${message}`);
  }

  private async deliver(delivery: () => unknown): Promise<void> {
    try {
      await this.outsideTurns(delivery);
    } catch (error) {
      this.logger.warn(`a notice could not be shown: ${messageOf(error)}`);
    }
  }

  private async generate({ taskId, system, prompt, maxTokens }: GenerateParams, signal: AbortSignal): Promise<GenerateResult> {
    const llm = this.chats.get(taskId)?.summarizer?.llm;
    if (!llm) throw new Error("OpenClaw offers no model to this chat");
    const messages = [{ role: "user" as const, content: prompt }];
    const { text, stopReason = "stop", usage } = await llm.complete({ systemPrompt: system, messages, maxTokens, purpose: "condenser.summary", signal });
    if (stopReason !== "stop") throw new Error(`OpenClaw's model did not finish (${stopReason})`);
    return { text, usage: usage?.inputTokens ? { inputTokens: usage.inputTokens, outputTokens: usage.outputTokens ?? 0 } : undefined };
  }
}

const SHARED = Symbol.for(`condenser.openclaw.${installation}`);
const shared = globalThis as { [SHARED]?: Condenser };

/** OpenClaw loads this module several times in one process, and gives each copy some of the calls. */
export function condenserFor(api: PluginApi): Condenser {
  return (shared[SHARED] ??= new Condenser(api));
}

export async function release(): Promise<void> {
  const condenser = shared[SHARED];
  shared[SHARED] = undefined;
  await condenser?.sidecar.stop();
}
