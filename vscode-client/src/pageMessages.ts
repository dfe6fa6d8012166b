// What the extension and its pages say to each other.
import type { Branch, Cut, Outline, Requests, Stats, Status } from "./protocol";

export interface TaskView extends Outline {
  status: Status;
  stats: Stats;
  cuts: Cut[];
  branches: Branch[];
}

export type ToPage =
  | { type: "task"; view: TaskView }
  | { type: "problem"; message: string }
  | { type: "reveal"; handle: string }
  | { type: "reply"; id: number; result?: unknown; error?: string };

/** The only commands that the page can run, always on its own task. */
export const pageCommands = [
  "condense", "preview", "undo", "undoRewind", "cancelSummary", "search", "showSent", "compareWithSent", "pinNote", "pinMessage", "unpin", "openOriginal",
  "dropMessage", "dropLine", "undrop", "erase", "pinToProject", "rewind", "returnToBranch",
] as const;

/** The only requests that it can make, likewise. */
export const pageMethods = ["task/row", "task/sections", "task/outline", "task/correct", "context/sent"] as const;
export type PageMethod = (typeof pageMethods)[number];
export type PageParams<M extends PageMethod> = Omit<Requests[M][0], "taskId">;

/** What in a task a command is about. */
export interface Place {
  handle?: string;
  checkpoint?: string;
  /** The line to drop, or the text to choose it from. */
  line?: string;
  within?: string;
}

export type FromPage =
  | { type: "ready" }
  | { type: "request"; id: number; method: PageMethod; params: object }
  | { type: "command"; command: (typeof pageCommands)[number]; subject: Place };

export interface GuideAction {
  id: "turnOn" | "setWindow" | "turnOnMemory" | "checkSetup";
  label: string;
}

export interface GuideStep {
  heading: string;
  lines?: string[];
  rows: { name: string; value: string; copy?: boolean }[];
  note?: string;
  actions?: GuideAction[];
}

export interface Guide {
  title: string;
  caveat?: string;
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
