// The warning that a context is filling up. It is a progress notification, the only kind that can be taken back once it is stale.
import { ProgressLocation, window } from "vscode";
import { commandLink, withoutLinks } from "./escape";
import type { Sidecar } from "./sidecar";

/** After this, the meter's colour carries on the warning. */
const shownFor = 30_000;

export class Warnings {
  private readonly shown = new Map<string, () => void>();

  constructor(sidecar: Sidecar) {
    sidecar.event("context/willCondense")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("context/didCondense")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("task/didDelete")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("context/didChange")(({ taskId, level }) => {
      if (level === "ok") this.withdraw(taskId);
    });
    // It says what will happen next, and new settings may change that.
    sidecar.event("settings/didChange")(() => this.shown.forEach((_, taskId) => this.withdraw(taskId)));
  }

  show(taskId: string, message: string, share: number): void {
    this.withdraw(taskId);
    const stale = new Promise<void>((resolve) => this.shown.set(taskId, resolve));
    const timer = setTimeout(() => this.withdraw(taskId), shownFor);
    void stale.then(() => clearTimeout(timer));
    // Only the start shows until the user expands it.
    const [lead, ...rest] = withoutLinks(message).split(/(?<=\.) /);
    const title = [lead, commandLink("Condense Now", "condense", { taskId }), "·", commandLink("Show", "openTask", { taskId }), "·", ...rest].join(" ");
    void window.withProgress({ location: ProgressLocation.Notification, title }, (progress) => {
      progress.report({ increment: Math.min(99, 100 * share) });
      return stale;
    });
  }

  private withdraw(taskId: string): void {
    this.shown.get(taskId)?.();
    this.shown.delete(taskId);
  }
}
