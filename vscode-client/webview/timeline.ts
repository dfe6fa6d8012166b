// Lays a task's outline out for the chart and the conversation.
import type { TaskView } from "../src/pageMessages";
import type { Condensation, Status } from "../src/protocol";

export interface Fold {
  condensation: Condensation;
  /** The messages that it took out of the context, as a slice of the history. Empty once it is undone. */
  from: number;
  to: number;
}

/** Every message is in exactly one fold, or in the tail that starts at `kept`. */
export function folds({ condensations, entries }: Pick<TaskView, "condensations" | "entries">): { folds: Fold[]; kept: number } {
  let kept = 0;
  const all = condensations.map((condensation) => {
    const from = kept;
    if (!condensation.undone) kept = Math.min(Math.max(kept, condensation.cut), entries.length);
    return { condensation, from, to: kept };
  });
  return { folds: all, kept };
}

export type Point = [messages: number, tokens: number];

/** The context's size over the history. It drops straight down at each condensation. */
export function curve({ condensations, entries }: Pick<TaskView, "condensations" | "entries">): Point[] {
  const points = entries.map((entry, index): Point => [index + 1, entry.contextTokens]);
  const drops = condensations.filter(({ undone }) => !undone);
  const replaced = new Set(drops.map(({ length }) => length));
  return [
    ...points.filter(([messages]) => !replaced.has(messages)),
    ...drops.flatMap(({ length, tokensBefore, tokensAfter }): Point[] => [[length, tokensBefore], [length, tokensAfter]]),
  ].sort((a, b) => a[0] - b[0]);
}

/** The sizes that the chart draws a line at, by name. "Condense" is there only if reaching it will condense the task. */
export function levelsOf(status: Status): [name: string, tokens: number][] {
  const isLeftToAgent = status.hosted?.addsOnly || status.hosted?.onlyByHand;
  const willCondense = status.autoCondenseContext && !status.paused && !status.held && !isLeftToAgent;
  const levels = { Target: status.target, Warn: status.warnAt, ...(willCondense && { Condense: status.condenseAt }), Window: status.window };
  return Object.entries(levels);
}

/** The top of the chart: a little over the curve's peak, or a level that the curve has come near. */
export function ceiling(points: Point[], levels: number[]): number {
  const peak = points.reduce((most, [, tokens]) => Math.max(most, tokens), 1);
  return Math.max(peak * 1.05, ...levels.filter((level) => level <= peak * 1.5));
}

/** Round numbers from 0 to `max`, about `wanted` of them. */
export function ticks(max: number, wanted: number): number[] {
  const rough = Math.max(1, max / wanted);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  return Array.from({ length: Math.floor(max / step) + 1 }, (_, index) => index * step);
}
