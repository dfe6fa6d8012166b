// Keeps a task in step with a session. opencode has no log file, so the sidecar is sent the messages.
import type { Conversation } from "../../vscode-client/src/protocol.ts";
import type { Plugin } from "../client/plugin.ts";
import type { Config, Message, Model, SessionInfo, UserInfo } from "./api.ts";
import { isSummary } from "./store.ts";
import type { Export, Store } from "./store.ts";
import { WRITER_TITLE } from "./writer.ts";

export const TASK_PREFIX = "opencode-";

/** Enough for one step: the reply that was sent last, the next one, a prompt, and the reply that has just begun. */
const TAIL_LENGTH = 4;
/** What opencode allows for a reply, and what it keeps free where a model's input has a limit of its own. */
const LONGEST_REPLY = 32_000;
const USUAL_RESERVE = 20_000;

export class Follower {
  readonly taskId: string;
  /** The newest prompt, which names the agent and the model. */
  prompt: UserInfo | undefined;
  private readonly plugin: Plugin;
  private readonly store: Store;
  private readonly project: string;
  private limits: Pick<Conversation, "model" | "compactsAt"> = {};
  /** The last reply that was sent, at which the next tail begins. */
  private lastReplyId: string | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(plugin: Plugin, store: Store, project: string) {
    this.taskId = TASK_PREFIX + store.id;
    this.plugin = plugin;
    this.store = store;
    this.project = project;
  }

  useModel({ id, limit }: Model, { compaction }: Config, longestReply = Math.min(limit.output || LONGEST_REPLY, LONGEST_REPLY)): void {
    const usable = limit.input ? limit.input - (compaction?.reserved ?? Math.min(USUAL_RESERVE, longestReply)) : limit.context - longestReply;
    this.limits = { model: { id, loggedWindow: limit.context }, compactsAt: compaction?.auto === false ? undefined : Math.max(usable, 0) };
  }

  /** Sends what is new. Calls go one at a time, so that an older reading never follows a newer. */
  follow(isAsking = false): Promise<void> {
    const sent = this.last.then(async () => {
      const latest = await this.store.export(TAIL_LENGTH);
      // A summary's session may go on after its job has been called off, and is then known by its title alone.
      if (latest.info.title === WRITER_TITLE) return;
      await this.plugin.follow({ ...(await this.newIn(latest)), isAsking }, () => this.store.export());
    });
    this.last = sent.catch(() => undefined);
    return sent;
  }

  /** Waits for the calls that are on their way. */
  async settle(): Promise<void> {
    await this.last;
  }

  originOf(info: SessionInfo | undefined): Pick<Conversation, "taskId" | "project" | "parent"> {
    return { taskId: this.taskId, project: this.project, parent: info?.parentID && TASK_PREFIX + info.parentID };
  }

  conversationOf(document: Export, isTail = false): Conversation {
    const newest = document.messages.findLast(({ info }) => info.role === "user")?.info;
    this.prompt ??= newest?.role === "user" ? newest : undefined;
    this.lastReplyId = document.messages.findLast(isFinishedReply)?.info.id;
    return { ...this.originOf(document.info), agent: "opencode", ...this.limits, document, isTail };
  }

  private async newIn({ info, messages }: Export): Promise<Conversation> {
    if (messages.length < TAIL_LENGTH) return this.conversationOf({ info, messages });
    const from = messages.findIndex((message) => message.info.id === this.lastReplyId);
    if (from < 0 || info.revert || messages.slice(from).some(isSummary)) return this.conversationOf(await this.store.export());
    return this.conversationOf({ info, messages: messages.slice(from) }, true);
  }
}

function isFinishedReply({ info }: Message): boolean {
  return info.role === "assistant" && info.time.completed !== undefined && !info.summary;
}
