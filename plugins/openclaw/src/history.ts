// Lines up OpenClaw's view of a chat with the task's history.
//
// The view is no copy of the history. It holds only the transcript's newest part, it is respelt for the
// provider (tool call ids, thinking, pictures), and during a turn it is our own last answer handed back.
// So messages are matched by role and time: the history keeps the form first seen, and the model gets the host's.
import type { Block, HostMessage } from "./host.ts";

/** Marks the messages that the sidecar wrote, to know them when they come back. */
const OURS = "condenser";
const RECALL_TAG = "<recalled_history>";
const COMMAND = /^\/compress[-_](now|status|disable|enable)\b/;

/** Messages in order, by identity. */
type Keyed = Map<string, HostMessage>;
type Entry = [key: string, message: HostMessage];

/** How to bring the history up to date: keep its first `length` messages, and add `messages`. */
export interface Update {
  length: number;
  messages: HostMessage[];
}

function keyed(messages: HostMessage[]): Keyed {
  const result: Keyed = new Map();
  for (const message of messages) {
    let key = `${message.role}@${String(message.timestamp)}`;
    while (result.has(key)) key += "+";
    result.set(key, message);
  }
  return result;
}

const blocks = ({ content = [] }: HostMessage): Block[] => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const sizeOf = (message: HostMessage) => JSON.stringify(message.content ?? "").length;
const markedOurs = (message: HostMessage, timestamp: number | undefined) => ({ ...message, timestamp, [OURS]: true });
const timeOf = (message: HostMessage | undefined) => new Date(message?.timestamp ?? 0).getTime();

/** The characters of tool output in some messages. */
export const toolOutputIn = (messages: HostMessage[]) =>
  messages.flatMap((message) => (message.role === "toolResult" ? blocks(message) : [])).reduce((sum, block) => sum + (block.text?.length ?? 0), 0);

/** Leaves out what is no part of the conversation: our own messages, and our commands, which the web chat records. */
function conversation(view: HostMessage[]): HostMessage[] {
  const isCommand = (message: HostMessage, index: number) =>
    message.role === "user" && COMMAND.test(blocks(message)[0]?.text ?? "") && view[index + 1]?.role !== "assistant";
  return view.filter((message, index) => !(OURS in message) && !isCommand(message, index));
}

/** The sidecar's shortened content, in the host's spelling. */
function respell(edited: HostMessage, original: HostMessage): HostMessage {
  if (original.role !== "assistant") return { ...original, content: edited.content };
  const calls = blocks(original).filter((block) => block.type === "toolCall");
  const thinks = blocks(original).some((block) => block.type === "thinking");
  const content = blocks(edited)
    .filter((block) => thinks || block.type !== "thinking")
    .map((block) => (block.type === "toolCall" ? { ...block, id: calls.shift()?.id ?? block.id } : block));
  return { ...original, content };
}

export class History {
  /** Of each stored message, only what is needed to recognise it and to see that the sidecar edited it. */
  private stored = new Map<string, { index: number; size: number; time: number }>();
  /** The host's form of the messages in the context, kept after they slide out of its view so that the prefix holds. */
  private hostForm: Keyed = new Map();

  get length(): number {
    return this.stored.size;
  }

  /** Records an update that the sidecar has stored. */
  apply({ length, messages }: Update): void {
    if (length < this.length) this.stored = new Map([...this.stored].slice(0, length));
    for (const [firstKey, message] of keyed(messages)) {
      let key = firstKey;
      while (this.stored.has(key)) key += "+";
      this.stored.set(key, { index: this.length, size: sizeOf(message), time: timeOf(message) });
    }
  }

  /** The update for a finished turn, part or all of which may be stored already. */
  afterTurn(turn: HostMessage[]): Update {
    return { length: this.length, messages: this.overlap(keyed(turn))?.messages ?? turn };
  }

  /** Takes in the host's view, and returns the update that it implies. A view that ends earlier is a rewind. */
  follow(view: HostMessage[]): Update {
    const seen = keyed(conversation(view));
    const messages = [...seen.values()];
    const isOurAnswer = view.some((message) => OURS in message);
    const continues = isOurAnswer || timeOf(messages[0]) > ([...this.stored.values()].at(-1)?.time ?? 0);
    const update = this.overlap(seen) ?? { length: continues ? this.length : 0, messages };

    const known = [...this.hostForm];
    const start = known.findIndex(([key]) => seen.has(key));
    const earlier = start >= 0 ? known.slice(0, start) : continues ? known : [];
    this.hostForm = new Map([...earlier, ...seen]);
    return update;
  }

  /** Lays the sidecar's context over the host's form of it: its new messages, its cut and its edits. */
  overlay(context: HostMessage[]): HostMessage[] {
    const { prepared, recalls } = this.setRecallsAside(context);
    const known = [...this.hostForm];
    const start = known.findIndex(([key]) => prepared.has(key));
    this.hostForm = new Map(start >= 0 ? known.slice(start) : []);

    const entries = [...prepared];
    const head = start >= 0 ? entries.slice(0, entries.findIndex(([key]) => this.hostForm.has(key))) : entries;
    const firstKept = entries.map(([key]) => this.stored.get(key)).find((stored) => stored !== undefined);
    // OpenClaw prints a message's time in front of it, so the time must be plausible and must not move.
    const timestamp = [...this.stored.values()][(firstKept?.index ?? this.length) - 1]?.time;
    const leading = head.map(([key, message]): Entry => [key, this.stored.has(key) ? message : markedOurs(message, timestamp)]);
    const kept = [...this.hostForm].map(([key, message]): Entry => {
      const sent = prepared.get(key);
      return [key, sent && sizeOf(sent) !== this.stored.get(key)?.size ? respell(sent, message) : message];
    });
    const placed = [...leading, ...kept].flatMap(([key, message]) => {
      const following = recalls.get(key) ?? [];
      recalls.delete(key);
      return [message, ...following];
    });
    // The host may have dropped the message that a recall follows.
    return [...placed, ...[...recalls.values()].flat()];
  }

  /** Takes out what autoRecall put ahead of a turn, and files it under the stored message before it. */
  private setRecallsAside(context: HostMessage[]) {
    const prepared: Keyed = new Map();
    const recalls = new Map<string, HostMessage[]>();
    let before = "";
    for (const [key, message] of keyed(context)) {
      const isRecall = !this.stored.has(key) && blocks(message)[0]?.text?.startsWith(RECALL_TAG);
      if (isRecall) {
        const timestamp = this.stored.get(before)?.time;
        recalls.set(before, [...(recalls.get(before) ?? []), markedOurs(message, timestamp)]);
        continue;
      }
      prepared.set(key, message);
      if (this.stored.has(key)) before = key;
    }
    return { prepared, recalls };
  }

  private overlap(seen: Keyed): Update | undefined {
    const keys = [...seen.keys()];
    const last = keys.findLastIndex((key) => this.stored.has(key));
    const stored = this.stored.get(keys[last] ?? "");
    return stored && { length: stored.index + 1, messages: [...seen.values()].slice(last + 1) };
  }
}
