// What the extension and its pages say to each other.
import type { Cut, Outline, Page, Stats, Status } from "./protocol";

export interface TaskView extends Outline {
  status: Status;
  stats: Stats;
  cuts: Cut[];
}

export type ToPage =
  | { type: "task"; view: TaskView }
  | { type: "problem"; message: string }
  | { type: "reveal"; handle: string }
  | { type: "text"; id: number; page?: Page; error?: string };

/** The only commands that the page can run, always on its own task. */
export const pageCommands = [
  "condense", "preview", "undo", "undoRewind", "cancelSummary", "search", "showSent", "compareWithSent", "pinNote", "pinMessage", "unpin", "openOriginal",
] as const;

export type FromPage =
  | { type: "ready" }
  | { type: "read"; id: number; handle: string; offset: number; asSent: boolean }
  | { type: "command"; command: (typeof pageCommands)[number]; handle?: string };

export interface GuideAction {
  id: "turnOn" | "setWindow";
  label: string;
}

export interface GuideStep {
  heading: string;
  rows: { name: string; value: string; copy?: boolean }[];
  note?: string;
  actions?: GuideAction[];
}

export interface Guide {
  title: string;
  steps: GuideStep[];
}

/** How the wait for an agent's first request stands. */
export interface Progress {
  state: "waiting" | "problem" | "connected";
  message: string;
}

export interface ToGuide {
  guide: Guide;
  progress: Progress;
}

export type FromGuide = { type: "ready" } | { type: "copy"; text: string } | { type: "action"; id: GuideAction["id"] };
