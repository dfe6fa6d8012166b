import { Uri, window, type ExtensionContext } from "vscode";
import { documentIn, subjectOf, type Match } from "../documents";
import type { EditorModel } from "../editorModel";
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { Gateways } from "../gateway";
import type { InForce } from "../inForce";
import type { Place } from "../pageMessages";
import type { Pages } from "../pages";
import type { Previews } from "../preview";
import { notify, pick, run, type Actions } from "../show";
import type { Sidecar } from "../sidecar";
import type { Tasks } from "../tasks";
import type { Terminals } from "../terminals";

/** What the tree, the page and notifications pass to a command. The palette passes nothing, and means the task in front. */
export interface Subject extends Place {
  taskId: string;
  match?: Match;
}

export interface Target extends Subject {
  /** The task's title, short. */
  name: string;
}

export interface Services {
  context: ExtensionContext;
  sidecar: Sidecar;
  editorModel: EditorModel;
  tasks: Tasks;
  pages: Pages;
  previews: Previews;
  gateways: Gateways;
  inForce: InForce;
  terminals: Terminals;
}

/** Says what a command did, and to which task. */
export function report({ name }: Target, message: string, actions?: Actions): void {
  notify("info", format.inTask(message, name), actions);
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
    detail: withoutIcons(format.joined(format.usage(task), task.project && format.folderName(task.project), format.agentOf(task), format.ago(task.updatedAt))),
  }));
  return (await pick(items, { placeHolder: "Choose a task", matchOnDetail: true }))?.taskId;
}

/** The task whose document or page the user is looking at. */
export function taskInFront(pages: Pages): string | undefined {
  const uri = documentIn(window.tabGroups.activeTabGroup.activeTab);
  return (uri && subjectOf(uri)?.taskId) ?? pages.inFront();
}

/** The task that a command is aimed at, as far as that is known without asking. */
export async function taskMeant({ tasks, pages, terminals }: Services, argument: unknown): Promise<Subject | undefined> {
  if (argument instanceof Uri) return subjectOf(argument);
  if (typeof argument === "object" && argument !== null && "taskId" in argument) return argument as Subject;
  const taskId = (await terminals.taskInFront()) ?? taskInFront(pages) ?? tasks.activeId;
  return taskId ? { taskId } : undefined;
}

async function resolveSubject(services: Services, argument: unknown): Promise<Subject | undefined> {
  const { tasks } = services;
  const meant = await taskMeant(services, argument);
  if (meant || argument instanceof Uri) return meant;
  const taskId = await pickTask(tasks);
  if (!taskId) return undefined;
  tasks.activate(taskId);
  return { taskId };
}

export async function resolveTarget(services: Services, argument: unknown): Promise<Target | undefined> {
  const subject = await resolveSubject(services, argument);
  return subject && { ...subject, name: services.tasks.nameOf(subject.taskId) };
}
