// One of opencode's sessions, a sub-agent's included: when it compacts, and with what.
import type { Hosted } from "../../vscode-client/src/protocol.ts";
import type { Plugin } from "../client/plugin.ts";
import type { Message, Part, SessionInfo, UserInfo } from "./api.ts";
import { Replacement, SHORT_PROMPT, tidy } from "./compaction.ts";
import { Follower } from "./follower.ts";
import { markerIn, textAfter, textOf, unwrapMarker } from "./store.ts";
import type { Store } from "./store.ts";

export class Session {
  readonly follower: Follower;
  /** As opencode's events last gave it. */
  info: SessionInfo | undefined;
  isBusy = false;
  private readonly plugin: Plugin;
  private readonly store: Store;
  private due: Hosted["due"];
  /** The focus of a `/condenser now` that is waiting for its moment. */
  private focus: string | undefined;
  /** We have asked for a compaction that has not begun. Its marker is known once opencode has taken that in. */
  private request: { marker?: Part } | undefined;
  /** The last one that we asked for came to nothing, so we ask for no more until one succeeds. */
  private hasFailed = false;
  /** The marker of a compaction for which the sidecar is being asked. */
  private awaited: Part | undefined;
  private replacement: Replacement | undefined;

  constructor(plugin: Plugin, store: Store, project: string) {
    this.plugin = plugin;
    this.store = store;
    this.follower = new Follower(plugin, store, project);
  }

  async setDue(due: Hosted["due"]): Promise<void> {
    this.due = due;
    if (due !== "now") return;
    // A prompt of ours would make an /undo final, and a sub-agent that is idle has finished.
    const { revert, parentID } = await this.store.info();
    if (!revert && !parentID && !this.isBusy) await this.compactIfWanted(false);
  }

  async command(line: string): Promise<string> {
    await this.follower.settle();
    const { text, compact: focus } = await this.plugin.command(this.follower.conversationOf(await this.store.export()), line);
    this.focus = focus ?? this.focus;
    return text;
  }

  async compactOnRequest(): Promise<void> {
    if (this.focus !== undefined && !this.isBusy) await this.compactIfWanted(false);
  }

  /** A message is about to be stored. */
  async receive(message: UserInfo, parts: Part[]): Promise<void> {
    const marker = unwrapMarker(parts);
    if (marker) {
      this.request = { marker };
      return;
    }
    const startsTurn = !this.isBusy;
    this.isBusy = true;
    this.follower.prompt = message;
    const last = parts.at(-1);
    const text = await this.plugin.prompt(this.follower.originOf(this.info), this.info?.parentID ? "" : textOf(parts));
    if (text && last) parts.push({ ...textAfter(last, text), synthetic: true });
    // opencode compacts properly only if the marker is the last of the user's messages.
    const overtaken = this.withdraw();
    if (overtaken) await this.store.removePart(overtaken);
    if (overtaken || startsTurn) await this.compactIfWanted(true);
  }

  /** A call has ended, so another request is sure to follow. */
  async afterTool(): Promise<void> {
    await this.compactIfWanted(true);
  }

  async becomeIdle(): Promise<void> {
    this.isBusy = false;
    // A marker that an interruption has left would be taken up in the next turn, to no effect.
    const unused = this.withdraw() ?? this.awaited;
    this.awaited = undefined;
    await Promise.all([unused && this.store.removeMessageOf(unused), this.compacted()]);
    this.replacement = undefined;
    await this.follower.follow();
    await this.compactOnRequest();
  }

  /** opencode is about to compact, and can't be stopped. Returns the prompt for its model, if the summary is ours. */
  async compact(): Promise<string | undefined> {
    const { focus, request } = this;
    this.focus = this.request = this.due = this.replacement = undefined;
    this.hasFailed ||= request !== undefined;
    await this.follower.settle();
    const { info, messages } = await this.store.export();
    const at = messages.findLastIndex(markerIn);
    const marker = messages[at] && markerIn(messages[at]);
    if (!marker || !this.isBusy) return undefined;
    this.awaited = marker;
    const history = messages.slice(0, at);
    const by = focus !== undefined || (!marker.auto && !request) ? "user" : "agent";
    const compaction = await this.plugin.compact({ ...this.follower.conversationOf({ info, messages: history }), by, focus });
    if (this.awaited !== marker) return undefined;
    this.awaited = undefined;
    if (!compaction.summary) return undefined;
    this.replacement = new Replacement(this.store, marker, history, compaction);
    return SHORT_PROMPT;
  }

  /** These messages are about to go up. */
  async transform(messages: Message[]): Promise<void> {
    const { replacement } = this;
    if (replacement?.isBeforeRequest) {
      messages.length = 0;
      return;
    }
    this.replacement = undefined;
    await replacement?.applyTo(messages);
    tidy(messages);
  }

  /** The request for opencode's summary is going up. */
  askForSummary(): void {
    if (this.replacement) this.replacement.isBeforeRequest = false;
  }

  textFor(written: string): string {
    return this.replacement?.swap() ?? written;
  }

  async compacted(): Promise<void> {
    if (await this.replacement?.finish()) this.hasFailed = false;
  }

  private wantsCompaction(): boolean {
    return !this.request && !this.awaited && !this.replacement && (this.focus !== undefined || (this.due !== undefined && !this.hasFailed));
  }

  private async compactIfWanted(isMidTurn: boolean): Promise<void> {
    if (!this.wantsCompaction() || !this.follower.prompt) return;
    this.request = {};
    await this.store.addMarker(this.follower.prompt, isMidTurn);
  }

  private withdraw(): Part | undefined {
    const marker = this.request?.marker;
    this.request = undefined;
    return marker;
  }
}
