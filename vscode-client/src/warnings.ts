// The warning that a context is filling up. It is a progress notification, the only kind that can be taken back once it is stale.
import { ProgressLocation, window } from "vscode";
import { commandLink, withoutLinks } from "./escape";
import * as format from "./format";
import type { Notifications } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

/** After this, the meter's colour carries on the warning. */
const shownFor = 30_000;

export class Warnings {
  private readonly shown = new Map<string, { end: () => void; render: () => void }>();

  constructor(
    sidecar: Sidecar,
    private readonly tasks: Tasks,
  ) {
    tasks.onDidChange(() => this.shown.forEach(({ render }) => render()));
    sidecar.event("context/willCondense")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("context/didCondense")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("task/didDelete")(({ taskId }) => this.withdraw(taskId));
    sidecar.event("context/didChange")(({ taskId, level }) => {
      if (level === "ok") this.withdraw(taskId);
    });
    // It says what will happen next, and new settings may change that.
    sidecar.event("settings/didChange")(() => this.shown.forEach((_, taskId) => this.withdraw(taskId)));
  }

  /** Its figure follows the task, which it names while the meter shows another. */
  show({ taskId, message, ...atFirst }: Notifications["context/didWarn"]): void {
    this.withdraw(taskId);
    // Only one line shows until the user expands it, so a short lead takes the place of the first sentence.
    const outlook = withoutLinks(message).replace(/^.*?\. /, "");
    const links = [commandLink("Condense Now", "condense", { taskId }), commandLink("Show", "openTask", { taskId })];
    void window.withProgress({ location: ProgressLocation.Notification }, async (progress) => {
      let bar = 0;
      const listed = this.tasks.get(taskId);
      const render = () => {
        // The warning may count what the task has yet to store.
        const now = this.tasks.get(taskId);
        const { tokens, window: size } = now && now.tokens !== listed?.tokens ? now : atFirst;
        const share = Math.min(99, (100 * tokens) / size);
        const name = taskId !== this.tasks.activeId && withoutLinks(this.tasks.nameOf(taskId));
        progress.report({ message: format.joined(`Context ${format.percent(tokens, size)} full`, name, ...links, outlook), increment: share - bar });
        bar = share;
      };
      const timer = setTimeout(() => this.withdraw(taskId), shownFor);
      render();
      await new Promise<void>((end) => this.shown.set(taskId, { end, render }));
      clearTimeout(timer);
    });
  }

  private withdraw(taskId: string): void {
    this.shown.get(taskId)?.end();
    this.shown.delete(taskId);
  }
}
