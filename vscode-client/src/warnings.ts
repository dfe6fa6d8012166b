// The warning that a context is filling up. It is a progress notification, the only kind that can be taken back once it is stale.
import { ProgressLocation, window } from "vscode";
import { commandLink, withoutLinks } from "./escape";
import * as format from "./format";
import type { Notifications } from "./protocol";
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

  show({ taskId, tokens, window: size }: Notifications["context/didWarn"], message: string): void {
    this.withdraw(taskId);
    const stale = new Promise<void>((resolve) => this.shown.set(taskId, resolve));
    const timer = setTimeout(() => this.withdraw(taskId), shownFor);
    void stale.then(() => clearTimeout(timer));
    // Only one line shows until the user expands it, so a short lead takes the place of the first sentence.
    const outlook = withoutLinks(message).replace(/^.*?\. /, "");
    const links = [commandLink("Condense Now", "condense", { taskId }), commandLink("Show", "openTask", { taskId })];
    const title = format.joined(`Context ${format.percent(tokens, size)} full`, ...links, outlook);
    void window.withProgress({ location: ProgressLocation.Notification, title }, (progress) => {
      progress.report({ increment: Math.min(99, (100 * tokens) / size) });
      return stale;
    });
  }

  private withdraw(taskId: string): void {
    this.shown.get(taskId)?.();
    this.shown.delete(taskId);
  }
}
