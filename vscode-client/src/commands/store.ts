// Commands that bring tasks in, take them out, and delete them.
import { homedir } from "node:os";
import { ProgressLocation, Uri, window, workspace, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { TaskSummary } from "../protocol";
import { ask, dialog, notify, pick } from "../show";
import { pickTask, type Services, type Target } from "./target";

export async function switchTask({ tasks }: Services): Promise<void> {
  const taskId = await pickTask(tasks);
  if (taskId) tasks.activate(taskId, { hold: true });
}

async function pickLog({ sidecar }: Services): Promise<string | undefined> {
  const title = "Import Conversation";
  const items = sidecar.request("logs/find", {}).then(({ logs }): (QuickPickItem & { path?: string })[] => [
    { label: "$(folder-opened) Browse…", description: logs.length > 0 ? undefined : "No conversations were found in the usual folders", alwaysShow: logs.length === 0 },
    ...logs.map((log) => ({
      path: log.path,
      label: withoutIcons(format.line(log.title || log.path)),
      detail: format.joined(log.agent, format.ago(log.modifiedAt), format.bytes(log.bytes)),
    })),
  ]);
  const choice = await pick(items, { title, placeHolder: "Choose a conversation. Its file is only read.", matchOnDetail: true });
  if (!choice) return undefined;
  return choice.path ?? (await window.showOpenDialog({ title, openLabel: "Import" }))?.[0]?.fsPath;
}

export async function importConversation(services: Services): Promise<void> {
  const { sidecar, tasks, pages } = services;
  const path = await pickLog(services);
  if (!path) return;
  const status = await window.withProgress({ location: ProgressLocation.Notification, title: "Importing the conversation…" }, () =>
    sidecar.request("task/import", { path }),
  );
  tasks.update(status);
  tasks.activate(status.taskId);
  pages.open(status.taskId);
  if (status.warnings.length > 0) notify("warning", `Imported with warnings: ${status.warnings.join(" ")}`);
}

export async function exportTask({ sidecar }: Services, { taskId, name }: Target): Promise<void> {
  const title = format.joined("Export Task", name);
  const kind = await pick(
    [
      { label: "Markdown", description: "to read", as: "markdown" as const, extension: "md" },
      { label: "JSON", description: "the original messages, to import again", as: "json" as const, extension: "json" },
    ],
    { title },
  );
  if (!kind) return;
  const folder = workspace.workspaceFolders?.[0]?.uri ?? Uri.file(homedir());
  const defaultUri = Uri.joinPath(folder, `${taskId.replace(/[^\p{L}\p{N}_-]+/gu, "-")}.${kind.extension}`);
  const uri = await window.showSaveDialog({ title, defaultUri, filters: { [kind.label]: [kind.extension] } });
  if (!uri) return;
  const { text } = await sidecar.request("task/export", { taskId, as: kind.as });
  await workspace.fs.writeFile(uri, Buffer.from(text));
  notify("info", `Exported to ${uri.fsPath}.`, { Open: () => window.showTextDocument(uri) });
}

export async function deleteTask({ sidecar, tasks, pages }: Services, { taskId, name }: Target): Promise<void> {
  if (!(await dialog("warning", `Delete “${name}”?`, "Its history, checkpoints and condensations are removed for good.", "Delete"))) return;
  await sidecar.request("task/delete", { taskId });
  pages.close(taskId);
  tasks.forget(taskId);
}

/** A dialog has room for only so many names. More are listed in a picker first, where the user can spare some. */
async function confirmDeletion(old: TaskSummary[]): Promise<TaskSummary[] | undefined> {
  const dialogRoom = 10;
  const items = old.map((task) => ({ task, label: withoutIcons(format.title(task, 60)), description: format.ago(task.updatedAt), picked: true }));
  const options = { title: "Prune Old Tasks", placeHolder: "The ticked tasks will be deleted", canPickMany: true } as const;
  const chosen = old.length > dialogRoom ? (await pick(items, options))?.map((item) => item.task) : old;
  if (!chosen?.length) return undefined;
  const detail = chosen.length > dialogRoom ? "Those that you left ticked." : chosen.map((task) => format.joined(format.title(task, 60), format.ago(task.updatedAt))).join("\n");
  const question = `Delete ${format.count(chosen.length, "task")} for good, and free ${format.diskUse(chosen)}?`;
  return (await dialog("warning", question, detail, "Delete")) ? chosen : undefined;
}

export async function prune({ sidecar, tasks }: Services): Promise<void> {
  await tasks.refresh();
  const days = await ask({
    title: "Prune Old Tasks",
    prompt: `Condenser keeps ${format.count(tasks.all.length, "task")} in ${format.diskUse(tasks.all)}. Delete those unchanged for how many days?`,
    value: "30",
    validateInput: (text) => (/^[1-9]\d{0,4}$/.test(text.trim()) ? undefined : "Enter a whole number of days, 1 or more."),
  });
  if (!days) return;
  const olderThanDays = Number(days);
  const { tasks: old } = await sidecar.request("store/prune", { olderThanDays, dryRun: true });
  if (old.length === 0) {
    notify("info", `No task is older than ${format.count(olderThanDays, "day")}.`);
    return;
  }
  const listed = await confirmDeletion(old);
  if (!listed) return;
  const { tasks: deleted } = await sidecar.request("store/prune", { olderThanDays, taskIds: listed.map((task) => task.taskId) });
  await tasks.refresh();
  const spared = listed.length > deleted.length ? ` ${format.count(listed.length - deleted.length, "task")} had changed meanwhile, and stayed.` : "";
  notify("info", `Deleted ${format.count(deleted.length, "task")} and freed ${format.diskUse(deleted)}.${spared}`);
}
