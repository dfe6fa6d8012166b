// Turns the sidecar's notices into notifications. The sidecar words them and says whether to show them.
import { ProgressLocation, window, type Memento } from "vscode";
import { withoutLinks } from "./escape";
import { title } from "./format";
import type { Notice, Notifications } from "./protocol";
import { saveSetting } from "./settings";
import { notify, run, showFailure } from "./show";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

/** Quicker work shows no progress: it would only flicker, and VS Code hides the fourth toast of a burst. */
const progressDelay = 200;

export class Notices {
  /** Ends the progress notification of each task that is condensing. */
  private readonly progress = new Map<string, () => void>();

  constructor(
    private readonly sidecar: Sidecar,
    private readonly tasks: Tasks,
    private readonly memory: Memento,
  ) {
    sidecar.event("context/didWarn")((notice) => this.warn(notice));
    sidecar.event("context/willCondense")((notice) => this.begin(notice));
    sidecar.event("context/didCondense")((notice) => this.confirm(notice));
    sidecar.event("context/didFail")((notice) => this.fail(notice));
    sidecar.event("gateway/didNotice")(({ message }) => notify("warning", message));
    sidecar.onDidChangeState(() => {
      for (const taskId of this.progress.keys()) this.end(taskId);
    });
  }

  /** Whether to show a notice. Another process's work is shown only where the user is watching that task. */
  private admit(notice: Notice): boolean {
    return notice.notify && (!notice.remote || (window.state.focused && notice.taskId === this.tasks.activeId));
  }

  /** Names the task, unless it is the one in the status bar. */
  private words({ taskId, message }: Notice): string {
    const task = this.tasks.get(taskId);
    return task && taskId !== this.tasks.activeId ? `${title(task, 40)}: ${message}` : message;
  }

  private warn(notice: Notifications["context/didWarn"]): void {
    if (!this.admit(notice)) return;
    const task = { taskId: notice.taskId };
    if (notice.autoCondenseContext || !this.offerToTurnOn(this.words(notice))) {
      notify("warning", this.words(notice), { "Condense Now": run("condense", task), Show: run("openTask", task) });
    }
  }

  /** Makes the offer unless it has been made before, and says whether it did. */
  private offerToTurnOn(preface = ""): boolean {
    if (this.memory.get("offeredAutoCondense")) return false;
    void this.memory.update("offeredAutoCondense", true);
    const offer = "Condense automatically from now on? This is experimental, and a summary call can cost money.";
    notify("warning", `${preface} ${offer}`.trim(), { "Turn On": () => saveSetting("autoCondenseContext", true), "No Thanks": () => undefined });
    return true;
  }

  private begin(notice: Notice): void {
    const { taskId } = notice;
    if (!this.admit(notice) || this.progress.has(taskId)) return;
    const ended = new Promise<void>((resolve) => this.progress.set(taskId, resolve));
    const show = () =>
      window.withProgress({ location: ProgressLocation.Notification, title: withoutLinks(this.words(notice)), cancellable: true }, (_, token) => {
        token.onCancellationRequested(() => this.sidecar.request("context/cancel", { taskId }).catch(showFailure));
        return ended;
      });
    const timer = setTimeout(() => void show(), progressDelay);
    void ended.then(() => clearTimeout(timer));
  }

  private end(taskId: string): void {
    this.progress.get(taskId)?.();
    this.progress.delete(taskId);
  }

  private confirm(notice: Notifications["context/didCondense"]): void {
    this.end(notice.taskId);
    if (!this.admit(notice) || !notice.changed) return;
    const condensation = { taskId: notice.taskId, handle: notice.handle };
    const Show = run("openTask", condensation);
    if (notice.method === "truncation") {
      notify("warning", this.words(notice), { Show, "Condense Instead": run("condense", { taskId: notice.taskId }) });
      if (this.tasks.active?.autoCondenseContext === false) this.offerToTurnOn();
    } else {
      notify("info", this.words(notice), { Show, Undo: run("undo", condensation) });
    }
  }

  private fail(notice: Notifications["context/didFail"]): void {
    if (notice.final) this.end(notice.taskId);
    if (!this.admit(notice) || notice.cancelled) return;
    if (notice.final) notify("error", this.words(notice), { "Show Log": run("showLog") });
    else notify("warning", this.words(notice), { "Choose Summarizer": run("chooseSummarizer"), "Show Log": run("showLog") });
  }
}
