import { window } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { Pages } from "../pages";
import type { Previews } from "../preview";
import { notify, run } from "../show";
import type { Sidecar } from "../sidecar";
import type { Tasks } from "../tasks";

/** What a command acts on. The tree, the page and notifications pass one; the palette means the active task. */
export interface Target {
  taskId: string;
  handle?: string;
  checkpoint?: string;
}

export interface Services {
  sidecar: Sidecar;
  tasks: Tasks;
  pages: Pages;
  previews: Previews;
}

export async function pickTask(tasks: Tasks): Promise<string | undefined> {
  await tasks.refresh();
  if (tasks.all.length === 0) {
    notify("info", "Condenser has no tasks yet.", { "Connect an Agent": run("connectAgent"), "Import Conversation": run("import") });
    return undefined;
  }
  const items = tasks.all.map((task) => ({
    taskId: task.taskId,
    label: withoutIcons(format.title(task)),
    description: task.taskId === tasks.activeId ? "active" : undefined,
    detail: withoutIcons(format.joined(format.usage(task), task.source, format.ago(task.updatedAt))),
  }));
  return (await window.showQuickPick(items, { placeHolder: "Choose a task", matchOnDetail: true }))?.taskId;
}

export async function resolveTarget(tasks: Tasks, argument: unknown): Promise<Target | undefined> {
  if (typeof argument === "object" && argument !== null && "taskId" in argument) return argument as Target;
  const taskId = tasks.activeId ?? (await pickTask(tasks));
  if (!taskId) return undefined;
  tasks.activate(taskId);
  return { taskId };
}
