// Turns the sidecar's notices into notifications. The sidecar words them and says whether to show them.
import { ProgressLocation, window, type Memento } from "vscode";
import type { EditorModel } from "./editorModel";
import { withoutLinks } from "./escape";
import * as format from "./format";
import type { Notice, Notifications, Status } from "./protocol";
import { notify, run, showFailure, type Actions } from "./show";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";
import { Warnings } from "./warnings";

/** Quicker work shows no progress: it would only flicker, and VS Code hides the fourth toast of a burst. */
const progressDelay = 200;

export class Notices {
  private readonly warnings: Warnings;
  /** Ends the progress notification of each task that is condensing. */
  private readonly progress = new Map<string, () => void>();
  /** Tasks whose background summary has failed, as the user has been told. */
  private readonly failuresTold = new Set<string>();
  /** Tasks with a rewind that still stands. */
  private readonly rewound = new Set<string>();

  constructor(
    private readonly sidecar: Sidecar,
    private readonly tasks: Tasks,
    private readonly editorModel: EditorModel,
    private readonly memory: Memento,
  ) {
    this.warnings = new Warnings(sidecar, tasks);
    sidecar.event("context/didWarn")((notice) => this.warn(notice));
    sidecar.event("context/willCondense")((notice) => this.begin(notice));
    sidecar.event("context/didCondense")((notice) => this.confirm(notice));
    sidecar.event("context/didFail")((notice) => this.fail(notice));
    sidecar.event("context/didChange")((status) => this.followRewind(status));
    sidecar.event("gateway/didNotice")(({ message }) => notify("warning", message));
    sidecar.onDidChangeState(() => {
      for (const taskId of this.progress.keys()) this.end(taskId);
    });
  }

  /** Whether to show a notice. Another process's work is shown only where the user is watching that task, or asked for it. */
  private admit(notice: Notice & { trigger?: string }): boolean {
    const isWatched = window.state.focused && (notice.taskId === this.tasks.activeId || notice.trigger === "manual");
    return notice.notify && (!notice.remote || isWatched);
  }

  /** Names the task, unless it is the one in the status bar and no command of the user's was aimed at it. */
  private words({ taskId, message, trigger }: Notice & { trigger?: string }): string {
    const isPlain = taskId === this.tasks.activeId && trigger !== "manual";
    return isPlain ? message : format.inTask(message, this.tasks.nameOf(taskId));
  }

  private warn(notice: Notifications["context/didWarn"]): void {
    if (!this.admit(notice)) return;
    // What the agent has done stays true, while a warning goes with the level that it warned of.
    if (notice.byAgent) notify("warning", this.words(notice), { Show: run("openTask", { taskId: notice.taskId }) });
    else this.warnings.show(notice);
    if (!notice.autoCondenseContext) this.offerToTurnOn();
  }

  private offerOnce(key: string, level: "info" | "warning", offer: string, accept: Actions): void {
    if (this.memory.get(key)) return;
    void this.memory.update(key, true);
    notify(level, offer, { ...accept, "No Thanks": () => undefined });
  }

  private offerToTurnOn(): void {
    const offer = "Condense automatically from now on? This is experimental, and a summary call can cost money.";
    this.offerOnce("offeredAutoCondense", "warning", offer, { "Turn On": run("turnOn") });
  }

  /** A connected agent's summaries never go to a VS Code model under `auto`. */
  private offerEditorModel(taskId: string): void {
    const model = this.editorModel.passedOver();
    const task = this.tasks.get(taskId);
    if (!model || !task || format.isFromOutside(task)) return;
    const offer = `${model.name} can write the summaries, which then count against your plan for it. Until you choose it, the builtin writes them.`;
    this.offerOnce(`offered ${model.vendor}/${model.id}`, "info", offer, { "Choose Summarizer": run("chooseSummarizer") });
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
    const { taskId, handle, reason } = notice;
    const wasTold = this.failuresTold.delete(taskId) && notice.trigger !== "manual";
    this.end(taskId);
    if (!this.admit(notice) || !notice.changed) return;
    const actions: Actions = { Show: run("openTask", { taskId, handle }) };
    if (notice.method === "truncation") {
      notify("warning", this.words(notice), { ...actions, "Condense Instead": run("condense", { taskId }) });
      if (this.tasks.active?.autoCondenseContext === false) this.offerToTurnOn();
      return;
    }
    if (this.tasks.canUndo(taskId)) actions.Undo = run("undo", { taskId, handle });
    if (!reason) notify("info", this.words(notice), actions);
    else if (wasTold) notify("info", this.words({ ...notice, message: `Context condensed: ${format.change(notice)} tokens (builtin summary).` }), actions);
    else notify("warning", this.words(notice), { ...actions, "Choose Summarizer": run("chooseSummarizer") });
    if (notice.method === "builtin") this.offerEditorModel(taskId);
  }

  private fail(notice: Notifications["context/didFail"]): void {
    const { taskId } = notice;
    if (notice.final) this.end(taskId);
    if (!this.admit(notice) || notice.cancelled) return;
    if (notice.final) {
      notify("error", this.words(notice), { "Show Log": run("showLog") });
    } else if (!this.progress.has(taskId) && !this.sidecar.isPreviewing(taskId)) {
      // Where someone waits for the summary, the outcome that follows at once gives the reason.
      this.failuresTold.add(taskId);
      notify("warning", this.words(notice), { "Choose Summarizer": run("chooseSummarizer"), "Show Log": run("showLog") });
    }
  }

  private followRewind({ taskId, rewind }: Status): void {
    const stood = this.rewound.delete(taskId);
    if (rewind?.cancelled === false) this.rewound.add(taskId);
    if (!stood || !rewind?.cancelled) return;
    const message = "The rewind was cancelled: the agent sent the later messages again. To make it last, go back in the agent itself.";
    notify("warning", format.inTask(message, this.tasks.nameOf(taskId)), { Show: run("openTask", { taskId }) });
  }
}
