// What this window knows of the tasks, and which of them is active.
import { commands, EventEmitter, type Memento } from "vscode";
import * as format from "./format";
import type { Status, TaskSummary } from "./protocol";
import { messageOf } from "./show";
import type { Sidecar } from "./sidecar";

export class Tasks {
  private readonly changes = new EventEmitter<string | undefined>();
  private readonly switches = new EventEmitter<void>();
  private known = new Map<string, TaskSummary & Partial<Status>>();
  private activeStatus?: Status;
  /** The user switched to the active task, so other tasks' turns don't take its place. */
  private held = false;

  activeId?: string;
  isLoaded = false;
  /** Files in the data folder that could not be read. */
  problems: string[] = [];
  /** Fires with the task that changed, or undefined when any may have. */
  readonly onDidChange = this.changes.event;
  /** The user has chosen the active task. */
  readonly onDidSwitch = this.switches.event;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly memory: Memento,
  ) {
    this.activeId = memory.get("activeTask");
    let hadTasks = false;
    this.onDidChange(() => {
      if (hadTasks || this.known.size === 0) return;
      hadTasks = true;
      void commands.executeCommand("setContext", "condenser.hasTasks", true);
    });
    sidecar.event("context/didChange")((status) => this.update(status));
    sidecar.event("task/didDelete")(({ taskId }) => this.forget(taskId));
    sidecar.onDidChangeState(() => {
      if (sidecar.state === "running") this.refreshQuietly();
    });
  }

  /** Newest first. */
  get all(): TaskSummary[] {
    return [...this.known.values()].sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  }

  get active(): Status | undefined {
    return this.activeStatus?.taskId === this.activeId ? this.activeStatus : undefined;
  }

  get(taskId: string): TaskSummary | undefined {
    return this.known.get(taskId);
  }

  nameOf(taskId: string): string {
    return format.title(this.known.get(taskId) ?? { taskId, title: "" }, 40);
  }

  /** Known once the task has changed, or been the active one. Until then, Undo is not offered. */
  canUndo(taskId: string): boolean {
    return this.known.get(taskId)?.canUndo ?? false;
  }

  async refresh(): Promise<void> {
    const { tasks, problems } = await this.sidecar.request("task/list", {});
    const newer = (listed: TaskSummary) => {
      const known = this.known.get(listed.taskId);
      // The settings may have changed the listed figures of a task that is otherwise the same.
      return known && known.revision > listed.revision ? known : { ...(known?.revision === listed.revision && known), ...listed };
    };
    this.known = new Map(tasks.map((task) => [task.taskId, newer(task)]));
    this.isLoaded = true;
    void commands.executeCommand("setContext", "condenser.loaded", true);
    this.problems = problems;
    if (!this.known.has(this.activeId ?? "")) this.activeId = undefined;
    this.changes.fire(undefined);
    this.loadActive();
  }

  refreshQuietly(): void {
    this.refresh().catch((error: unknown) => this.sidecar.log.warn(`The tasks can't be listed: ${messageOf(error)}`));
  }

  /** The sidecar doesn't announce a change to a project's pins. */
  projectChanged(): void {
    this.changes.fire(undefined);
  }

  activate(taskId: string, { hold = false } = {}): void {
    if (hold) this.switches.fire();
    if (taskId === this.activeId) {
      this.held ||= hold;
      return;
    }
    this.held = hold;
    this.activeId = taskId;
    void this.memory.update("activeTask", taskId);
    this.changes.fire(taskId);
    this.loadActive();
  }

  /** An agent took a turn in this task. */
  follow(taskId: string): void {
    if (!this.held || !this.activeId) this.activate(taskId);
  }

  update(status: Status): void {
    const before = this.known.get(status.taskId);
    if (before && before.revision > status.revision) return;
    this.known.set(status.taskId, status);
    // Any window may be the one that such an agent works in; other agents say so through the API.
    if (format.isFromOutside(status)) {
      if (!before) this.activate(status.taskId);
      else if (status.length !== before.length) this.follow(status.taskId);
    }
    if (status.taskId === this.activeId) this.activeStatus = status;
    this.changes.fire(status.taskId);
  }

  forget(taskId: string): void {
    this.known.delete(taskId);
    if (taskId === this.activeId) this.activeId = undefined;
    this.changes.fire(taskId);
  }

  private loadActive(): void {
    if (!this.activeId) return;
    this.sidecar.request("context/status", { taskId: this.activeId }).then(
      (status) => this.update(status),
      (error: unknown) => this.sidecar.log.warn(messageOf(error)),
    );
  }
}
