// What the extension and its task page say to each other.
import type { Condensation, OutlineEntry, Page, Stats, Status } from "./protocol";

export interface TaskView {
  status: Status;
  stats: Stats;
  entries: OutlineEntry[];
  condensations: Condensation[];
}

export type ToPage =
  | { type: "task"; view: TaskView }
  | { type: "problem"; message: string }
  | { type: "reveal"; handle: string }
  | { type: "text"; id: number; page?: Page; error?: string };

/** The only commands that the page can run, always on its own task. */
export const pageCommands = ["condense", "preview", "undo", "search", "pinNote", "pinMessage", "unpin", "openOriginal"] as const;

export type FromPage =
  | { type: "ready" }
  | { type: "read"; id: number; handle: string; offset: number }
  | { type: "command"; command: (typeof pageCommands)[number]; handle?: string };
