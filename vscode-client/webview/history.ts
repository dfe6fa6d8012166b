// Looks things up in what the page was last told of its task.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import type { Branch, Checkpoint, Cut, OutlineEntry, Row } from "../src/protocol";

/** What a list of the conversation shows. */
export type Item = { row: Row } | { checkpoint: Checkpoint } | { branch: Branch };

export const numberOf = (handle: string): number => Number(handle.slice(1));

export class History {
  private readonly all: OutlineEntry[];
  private readonly entries: Map<string, OutlineEntry>;
  private readonly cuts: Map<string, Cut>;
  /** The checkpoints and branches that follow each message. */
  private readonly marks: Map<string | undefined, Item[]>;

  constructor(readonly view: TaskView) {
    this.all = [...(view.earlier ?? []), ...view.entries];
    this.entries = new Map(this.all.map((entry) => [entry.handle, entry]));
    this.cuts = new Map(view.cuts.map((cut) => [cut.handle, cut]));
    const marks = [...view.status.checkpoints.map((checkpoint) => ({ checkpoint })), ...view.branches.map((branch) => ({ branch }))];
    this.marks = Map.groupBy(marks, (mark) => ("checkpoint" in mark ? mark.checkpoint.after : mark.branch.after));
  }

  entry(handle: string): OutlineEntry | undefined {
    return this.entries.get(handle);
  }

  /** A message in one line. */
  textOf(handle: string): string | undefined {
    const items = this.entries.has(handle) ? this.between(handle, handle) : [];
    return items.flatMap((item) => ("row" in item ? format.row(item.row) : [])).join(" · ") || undefined;
  }

  cut(handle: string): Cut | undefined {
    return this.cuts.get(handle);
  }

  /** Changes whenever something is dropped or erased, or a drop is taken back. */
  get withdrawn(): string {
    return [...(this.view.drops ?? []), ...this.all.filter((entry) => entry.erased)].map(({ handle }) => handle).join();
  }

  /** The checkpoints and branches that come before any message. */
  get opening(): Item[] {
    return this.marks.get(undefined) ?? [];
  }

  itemsOf(entries: OutlineEntry[]): Item[] {
    return entries.flatMap(({ handle, rows = [] }) => [...rows.map((row) => ({ row })), ...(this.marks.get(handle) ?? [])]);
  }

  /** The rows that have a part in the messages from first to last. */
  between(first: string, last: string): Item[] {
    const isWithin = (handle = "") => numberOf(handle) >= numberOf(first) && numberOf(handle) <= numberOf(last);
    return this.all.flatMap(({ rows = [] }) => rows.filter((row) => isWithin(row.handle) || isWithin(row.result)).map((row) => ({ row })));
  }
}
