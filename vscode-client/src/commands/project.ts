// Commands on a task's project: its pins, and which of its tasks the others are told of.
import { openBriefing } from "../documents";
import * as format from "../format";
import type { TaskSummary } from "../protocol";
import { ask, notify, run } from "../show";
import { search } from "./search";
import { report, type Services, type Target } from "./target";

function projectOf(task: TaskSummary | undefined, { name }: Target): string {
  if (!task?.project) throw new Error(`“${name}” belongs to no project, as its folder is not known. Choose a task that was begun in one.`);
  return task.project;
}

/** Pins the words of the target's message or pin, or else asks for a note. */
export async function pinToProject({ sidecar, tasks }: Services, target: Target): Promise<void> {
  const { taskId, handle } = target;
  const name = format.folderName(projectOf(tasks.get(taskId), target));
  const note = handle ? undefined : await ask({ title: format.joined("Pin to the Project", name), prompt: "Every task of the project will be told it.", placeHolder: "Amounts are in cents." });
  if (!handle && !note) return;
  const { pins, projectMemory } = await sidecar.request("project/pin", { taskId, handle, note });
  tasks.projectChanged();
  const done = format.pinned(`it to ${name}`, pins.at(-1));
  if (projectMemory) notify("info", `${done} A task that is under way gets it at its next condensation.`);
  else notify("warning", `${done} No task is told until projectMemory is on.`, { "Show Settings": run("showSettings") });
}

export async function unpinFromProject({ sidecar, tasks }: Services, { taskId, handle = "" }: Target): Promise<void> {
  await sidecar.request("project/unpin", { taskId, handle });
  tasks.projectChanged();
}

export function showBriefing({ tasks }: Services, target: Target): Promise<void> {
  return openBriefing(projectOf(tasks.get(target.taskId), target));
}

export function searchProject(services: Services, target: Target): void {
  search(services, { project: projectOf(services.tasks.get(target.taskId), target) });
}

export async function setPrivate({ sidecar }: Services, target: Target, isPrivate: boolean): Promise<void> {
  await sidecar.request("task/setPrivate", { taskId: target.taskId, private: isPrivate });
  report(target, isPrivate ? "It is private now, with its sub-agents: no other task is told of it, or can recall it." : "It is shared with its project again.");
}
