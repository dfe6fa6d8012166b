// Puts a condensation in the place of opencode's summary. opencode stores a compaction as a marker, which names the
// first message that is kept, and the model's reply to that marker. It sends those two, then the kept messages, then the newer ones.
import type { Compaction } from "../../vscode-client/src/protocol.ts";
import type { Message, Part } from "./api.ts";
import { isSummary, markerIn, textAfter } from "./store.ts";
import type { Store } from "./store.ts";

/** opencode always asks the model, so it is asked for next to nothing. */
export const SHORT_PROMPT = "The summary has already been written. Reply with the one word: Done";

/** How far back the summary is looked for, past any messages that were typed while it was written. */
const MOST_NEWER = 20;

export class Replacement {
  /** opencode has not yet made the request for its summary. */
  isBeforeRequest = true;
  private readonly store: Store;
  private readonly marker: Part;
  private readonly summary: string;
  private readonly kept: Message[];
  private readonly dropThinking: boolean | undefined;
  private isSwapped = false;
  private stored: Promise<Message | undefined> | undefined;

  /** `history` is all that came before the marker. */
  constructor(store: Store, marker: Part, history: Message[], { summary = "", keep = [], dropThinking }: Compaction) {
    const from = history.findIndex(({ info }) => keep.includes(info.id));
    this.store = store;
    this.marker = marker;
    this.summary = summary;
    this.kept = from < 0 ? [] : history.slice(from);
    this.dropThinking = dropThinking;
  }

  /** What takes the place of the model's next piece of text. */
  swap(): string {
    const text = this.isSwapped ? "" : this.summary;
    this.isSwapped = true;
    return text;
  }

  /** Stores our choice of kept messages over opencode's, once that has finished. It gives the summary's message, unless opencode failed. */
  finish(): Promise<Message | undefined> {
    return (this.stored ??= this.save());
  }

  /** Mends the first request, for which opencode may have read the session before `finish` had changed it. */
  async applyTo(messages: Message[]): Promise<void> {
    const summary = await this.finish();
    if (!summary || messages[1]?.info.id !== summary.info.id) return;
    const kept = messages.filter((message) => isBefore(message, messages[0]));
    messages.splice(1, 1 + kept.length, summary, ...this.kept);
  }

  private async save(): Promise<Message | undefined> {
    const reply = (await this.store.messages(MOST_NEWER)).find(({ info }) => info.role === "assistant" && info.parentID === this.marker.messageID);
    if (reply?.info.role !== "assistant" || !reply.info.finish || reply.info.error) return undefined;
    // A model may reply with no text at all, which left nothing to swap.
    const swapped = reply.parts.find(({ type }) => type === "text") ?? { ...textAfter(this.marker, ""), messageID: reply.info.id };
    const part = { ...swapped, text: this.summary, metadata: { condenser: { dropThinking: this.dropThinking } } };
    await this.store.savePart({ ...this.marker, tail_start_id: this.kept[0]?.info.id });
    // `opencode run` would print the text again if the part still had its times.
    await this.store.savePart({ ...part, time: undefined });
    return { info: reply.info, parts: [part] };
  }
}

/** Takes out of a request what has no place after a summary of ours: older compactions among the kept messages, and stale thinking. */
export function tidy(messages: Message[]): void {
  const [marker, summary, ...rest] = messages;
  const part = summary && isSummary(summary) ? summary.parts.find(({ metadata }) => metadata?.condenser) : undefined;
  if (!summary || !part) return;
  const kept = rest.filter((message) => isBefore(message, marker));
  const tidied = kept.filter((message) => !isOfCompaction(message)).map((message) => (part.metadata?.condenser?.dropThinking ? withoutThinking(message) : message));
  messages.splice(1, 1 + kept.length, { ...summary, parts: [part] }, ...tidied);
}

function isBefore({ info }: Message, other: Message | undefined): boolean {
  if (!other) return false;
  return info.time.created === other.info.time.created ? info.id < other.info.id : info.time.created < other.info.time.created;
}

function isOfCompaction(message: Message): boolean {
  return isSummary(message) || markerIn(message) !== undefined || message.parts.some(({ metadata }) => metadata?.compaction_continue);
}

function withoutThinking({ info, parts }: Message): Message {
  return { info, parts: parts.filter(({ type }) => type !== "reasoning") };
}
