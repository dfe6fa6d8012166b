// How figures and facts read on screen. The extension and its task page share this file.
import type { Condensation, Hit, Method, Row, Spend, Status, TaskSummary } from "./protocol";

export function tokens(count: number): string {
  if (count < 1000) return String(Math.round(count));
  if (count < 9950) return `${Number((count / 1000).toFixed(1))}k`;
  if (count < 999_500) return `${Math.round(count / 1000)}k`;
  return `${Number((count / 1e6).toFixed(1))}M`;
}

/** Rounds down, so that 70% is never shown before it is reached. */
export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Math.floor((100 * part) / whole) : 0}%`;
}

export function dollars(amount: number | null): string {
  if (amount === null) return "unknown";
  if (amount < 0) return `−${dollars(-amount)}`;
  if (amount === 0) return "$0";
  if (amount < 0.0001) return "under $0.0001";
  return `$${amount.toFixed(amount < 0.01 ? 4 : 2)}`;
}

export function bytes(size: number): string {
  if (size < 1e6) return `${Math.ceil(size / 1e3)} kB`;
  return size < 1e9 ? `${(size / 1e6).toFixed(1)} MB` : `${(size / 1e9).toFixed(1)} GB`;
}

export function diskUse(tasks: { bytes: number }[]): string {
  return bytes(tasks.reduce((sum, task) => sum + task.bytes, 0));
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return `${minutes < 1440 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / 1440), "day")} ago`;
}

export function date(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A text's sentences and lines, each once. */
export function sentences(text: string): string[] {
  return [...new Set(text.split(/(?<=[.!?])[ \t]+|(?<=[。！？])|\n/).map((sentence) => sentence.trim()))].filter(Boolean);
}

export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function agentOf(task: Pick<TaskSummary, "agent" | "source">): string {
  return task.agent ?? task.source;
}

/** How a task stands to the others. */
export function standing(task: TaskSummary): (string | undefined)[] {
  return [task.private ? "private" : undefined, task.from && "handed over", task.parent && "sub-agent"];
}

export function row({ verb, text, outcome, pictures }: Row): string {
  return [verb, text, outcome && `→ ${outcome}`, pictures && `(${count(pictures, "picture")})`].filter(Boolean).join(" ");
}

/** One line of at most `limit` characters. */
export function line(text: string, limit = 80): string {
  const characters = Array.from(text.replace(/\s+/g, " ").trim());
  return characters.length <= limit ? characters.join("") : `${characters.slice(0, limit - 1).join("")}…`;
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function title(task: { title: string; taskId: string }, limit?: number): string {
  return line(task.title || task.taskId, limit);
}

export function inTask(message: string, name: string): string {
  return `${message} Task: “${name}”`;
}

export function isFromGateway(task: { source: string }): boolean {
  return task.source.startsWith("gateway");
}

/** Its agent runs outside the editor's API, behind a gateway or with a plugin. */
export function isFromOutside(task: { source: string }): boolean {
  return isFromGateway(task) || task.source === "plugin";
}

/** Never the whole URL, whose query may hold a key. */
export function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).host : "an address that is no URL";
}

export function usage(task: { tokens: number; window: number }): string {
  return `${tokens(task.tokens)} of ${tokens(task.window)} tokens (${percent(task.tokens, task.window)})`;
}

export function change(event: { tokensBefore: number; tokensAfter: number }): string {
  return `${tokens(event.tokensBefore)} → ${tokens(event.tokensAfter)}`;
}

export function pinned(what: string, pin?: { redacted?: boolean; repeated?: boolean }): string {
  const how = pin?.redacted ? "redacted: it is carried without what looks like a secret" : "word for word";
  return `Pinned ${what}, ${how}.${pin?.repeated ? " The agent keeps its cut copy, and gets the rest with your next message." : ""}`;
}

/** A condensation's cost, and what it paid for if no model wrote the summary. */
export function costOf({ cost, paidFor }: Condensation): string {
  return paidFor ? `${dollars(cost.dollars)}, for ${paidFor}` : spend(cost);
}

export function spend(cost: Spend): string {
  if (cost.calls === 0) return "$0, no model called";
  return `${dollars(cost.dollars)} (${count(cost.calls, "call")}, ${tokens(cost.inputTokens)} in, ${tokens(cost.outputTokens)} out)`;
}

export function headline(condensation: Condensation): string {
  return `${condensation.method === "truncation" ? "Truncated" : "Condensed"} ${change(condensation)}`;
}

/** Leaves out those that were written again after a drop or a correction: the last of each stands for it. */
export function withoutReplaced(condensations: Condensation[]): Condensation[] {
  const replaced = new Set(condensations.map(({ replaces }) => replaces));
  return condensations.filter(({ handle }) => !replaced.has(handle));
}

export const methodNames: Record<Method, string> = {
  model: "model summary",
  builtin: "builtin summary",
  edited: "edited summary",
  truncation: "truncation",
  agent: "the agent's own summary",
  handover: "hand-over",
};

export const authorNames: Partial<Record<string, string>> = { human: "You", model: "Assistant", tool: "Tool", host: "Host" };

const partNames: Record<keyof Status["breakdown"], string> = {
  system: "System prompt",
  tools: "Tool definitions",
  condensed: "Condensed message",
  human: "Your messages",
  assistant: "Assistant",
  toolOutput: "Tool output",
  pictures: "Pictures",
  host: "Added by the host",
};

/** What fills the window, without the parts that are empty. */
export function breakdown(status: Status): { name: string; tokens: number }[] {
  const { instructions = 0 } = status;
  const sizes = { ...status.breakdown, host: status.breakdown.host - instructions };
  const parts = Object.entries(partNames).map(([part, name]) => ({ name, tokens: sizes[part as keyof typeof partNames] }));
  return [...parts, { name: "The host's instructions", tokens: instructions }].filter((part) => part.tokens > 0);
}

export const windowSources: Record<Status["windowSource"], string> = {
  user: "set by you or the agent",
  learned: "learned from the provider",
  upstream: "from the upstream's list of models",
  log: "as the log states",
  catalogue: "from the model catalogue",
  kin: "a guess from an earlier model of its family",
  default: "a guess: the model is unknown",
};

/** What will happen next to this task, as a sentence. */
export function outlook(status: Status): string {
  if (status.hosted?.addsOnly) return "The agent compacts by itself, and Condenser adds your words, the pins and the ledger.";
  if (status.hosted && (status.paused || !status.autoCondenseContext)) return `Auto-condensing is ${status.paused ? "paused" : "off"}: the agent compacts by itself.`;
  if (status.hosted?.onlyByHand) return "The agent's auto-compact is off, so it is condensed only on /compact.";
  if (status.launched && !status.autoCondenseContext) return "Auto-condensing is off: the agent compacts by itself.";
  const limit = tokens(status.limit);
  const when = status.windowGuessed ? "once the provider refuses a request" : `past ${limit}`;
  if (!status.autoCondenseContext) return `Auto-condensing is off: ${when}, the oldest messages are left out.`;
  if (status.paused) return `Auto-condensing is paused: ${when}, the oldest messages are left out.`;
  if (status.held) return `After the undo, auto-condensing waits until a request would not fit (${limit}).`;
  const next = `Condenses at ${tokens(status.condenseAt)}${status.economy.enabled ? ", or sooner when that pays" : ""}.`;
  if (status.summarizing) return `${next} A summary is being written in the background.`;
  return status.summaryReady ? `${next} The summary is ready.` : next;
}

/** Says which levels are under what the settings ask for, and why. */
export function lowerings({ lowered, autoCondenseContext, target, targetAsked = 0 }: Status): string[] {
  return [
    autoCondenseContext && lowered,
    target < targetAsked && `The target is ${tokens(target)}, lowered from ${tokens(targetAsked)} to stay well below where condensing begins.`,
  ].filter((sentence) => typeof sentence === "string");
}

/** The settings behind a task's figures, in a sentence for each source. Of a table, only the entry for its model counts. */
export function settingSources({ settings, model }: Status): string[] {
  const bySource = new Map<string, string[]>();
  for (const { name, value, from } of settings) {
    const table = typeof value === "object" ? (value as Partial<Record<string, number>> | null) : undefined;
    const own = table ? (table[model] ?? table[model.slice(model.lastIndexOf("/") + 1)]) : value;
    if (own === undefined || own === null) continue;
    bySource.set(from, [...(bySource.get(from) ?? []), `${name === "autoCondenseContext" ? "auto-condensing" : name} ${settingValue(own)}`]);
  }
  return [...bySource].map(([from, values]) => `By ${from}: ${values.join(", ")}.`);
}

const sourceNames: Partial<Record<string, string>> = { default: "default", file: "config.json", user: "user settings", workspace: "workspace settings" };

export function sourceName(source: string): string {
  return sourceNames[source] ?? source;
}

export function settingValue(value: unknown): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (value === null || value === undefined) return "not set";
  return line(typeof value === "string" ? value : JSON.stringify(value), 60);
}

/** Where a hit is from, and when. */
export function origin({ project, agent, date: time }: Hit): string {
  return joined(project && folderName(project), agent, time && new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" }));
}

/** One line of a hit's excerpt that begins shortly before the match, and marks it. */
export function aroundMatch({ excerpt, offset, match, matchLength }: Pick<Hit, "excerpt" | "offset" | "match" | "matchLength">): string {
  const lead = 30;
  const characters = Array.from(excerpt);
  const start = match - offset;
  if (matchLength === 0 || start < 0 || start >= characters.length) return line(excerpt, 200);
  const part = (from: number, to?: number) => characters.slice(from, to).join("");
  const before = start > lead ? `…${part(start - lead, start)}` : part(0, start);
  return line(`${before}«${part(start, start + matchLength)}»${part(start + matchLength)}`, 200);
}

/** Where an editor has the place that is so many characters into a text. */
export function lineAndColumn(text: string, characters: number): [line: number, column: number] {
  let units = 0;
  for (let left = characters; left > 0 && units < text.length; left--) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  const lines = text.slice(0, units).split(/\r\n|\r|\n/);
  return [lines.length - 1, lines.at(-1)?.length ?? 0];
}
