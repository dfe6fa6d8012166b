// A condensation as pi's own compaction entry.
import type { Compaction } from "../../vscode-client/src/protocol.ts";
import type { Call, CompactionDraft, Entry, Message } from "./api.ts";
import { blocksOf } from "./messages.ts";

interface Details {
  /** These two are as pi lists them. */
  readFiles: string[];
  modifiedFiles: string[];
  /** The timestamps of the kept replies whose signed thinking the model would now refuse. */
  staleThinking: number[];
}

const messagesIn = (entries: Entry[]): Message[] => entries.flatMap(({ message }) => message ?? []);

function pathsOf(calls: Call[], ...tools: string[]): Set<string> {
  const paths = calls.filter(({ name = "" }) => tools.includes(name)).map((call) => call.arguments?.path);
  return new Set(paths.filter((path) => typeof path === "string").sort());
}

export function entryOf({ summary, keep = [], dropThinking }: Compaction, branch: Entry[]): CompactionDraft | undefined {
  if (!summary) return undefined;
  const cut = keep.length > 0 ? branch.findIndex(({ id }) => id === keep[0]) : branch.length;
  const calls = messagesIn(branch.slice(0, cut)).flatMap((message) => message.nestedCalls?.calls ?? blocksOf(message));
  const modified = pathsOf(calls, "edit", "write");
  const keptReplies = messagesIn(branch.slice(cut)).filter(({ role }) => role === "assistant");
  const details: Details = {
    readFiles: [...pathsOf(calls, "read")].filter((path) => !modified.has(path)),
    modifiedFiles: [...modified],
    staleThinking: dropThinking ? keptReplies.map(({ timestamp }) => timestamp) : [],
  };
  return { summary, firstKeptEntryId: keep[0] ?? null, details };
}

/** Edits a request's copies of the messages in place. Given new ones, pi would rewrite its system messages too, and lose the cache. */
export function dropStaleThinking(messages: Message[], branch: Entry[]): void {
  const details = branch.findLast(({ type }) => type === "compaction")?.details as Partial<Details> | undefined;
  for (const message of messages) {
    if (message.role === "assistant" && details?.staleThinking?.includes(message.timestamp)) {
      message.content = blocksOf(message).filter(({ type }) => type !== "thinking");
    }
  }
}
