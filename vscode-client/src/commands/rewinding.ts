// Commands that move along a task's history, and between its branches.
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { Status } from "../protocol";
import { ask, dialog, pick, run } from "../show";
import { report, type Services, type Target } from "./target";

const resendWarning = "This agent sends its whole history with each request, so its next request cancels this. To make it last, go back in the agent itself.";

function position(status: Status): string {
  return `${format.count(status.length, "message")}, ${format.usage(status)}`;
}

function confirm(status: Status, question: string, detail: string, button: string): Promise<unknown> {
  if (status.hosted) throw new Error(`${status.agent ?? "The agent"} keeps this task's history itself. Go back there, and the task will follow.`);
  return dialog("warning", question, format.isFromGateway(status) ? `${resendWarning}\n\n${detail}` : detail, button);
}

export async function checkpoint({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const { checkpoints, length } = await sidecar.request("context/status", { taskId });
  const name = await ask({
    title: format.joined("Create Checkpoint", target.name),
    prompt: "A name for this point in the conversation.",
    value: `After message ${length}`,
    validateInput(text) {
      if (!text.trim()) return "A checkpoint needs a name.";
      return checkpoints.some((taken) => taken.name === text.trim()) ? "There is a checkpoint with this name already." : undefined;
    },
  });
  if (!name) return;
  await sidecar.request("task/checkpoint", { taskId, checkpoint: name });
  report(target, `Created the checkpoint “${name}”.`);
}

export async function rewind({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const before = await sidecar.request("context/status", { taskId });
  if (before.checkpoints.length === 0) {
    report(target, "There are no checkpoints yet.", { "Create Checkpoint": run("checkpoint", { taskId }) });
    return;
  }
  const items = before.checkpoints.toReversed().map(({ name, length, createdAt }) => ({
    name,
    label: withoutIcons(name),
    description: format.joined(format.count(length, "message"), format.ago(createdAt)),
  }));
  const name = target.checkpoint ?? (await pick(items, { title: format.joined("Rewind to Checkpoint", target.name) }))?.name;
  if (!name) return;
  const detail = "Later messages, and the condensations that cover them, leave the context. Your files are not changed, and you can undo the rewind.";
  if (!(await confirm(before, `Rewind “${target.name}” to “${name}”?`, detail, "Rewind"))) return;
  const status = await sidecar.request("task/rewind", { taskId, checkpoint: name });
  report(target, `Rewound to “${name}”: ${position(status)}.`, status.rewind && { "Undo Rewind": run("undoRewind", { taskId }) });
}

export async function undoRewind({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const { rewind: last } = await sidecar.request("context/status", { taskId });
  if (!last || last.cancelled) {
    report(target, "There is no rewind to undo.");
    return;
  }
  report(target, `Rewind undone: ${position(await sidecar.request("task/rewind", { taskId, handle: last.handle }))}.`);
}

export async function returnToBranch({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const [status, { branches }] = await Promise.all([sidecar.request("context/status", { taskId }), sidecar.request("task/branches", { taskId })]);
  if (branches.length === 0) {
    report(target, "No branch has been left behind.");
    return;
  }
  const items = branches.map(({ handle, first, messages, preview }) => ({
    handle,
    label: withoutIcons(format.line(preview)) || handle,
    description: format.joined(`${first}–${handle}`, format.count(messages, "message")),
  }));
  const choice = items.find(({ handle }) => handle === target.handle) ?? await pick(items, { title: format.joined("Return to a Branch", target.name), placeHolder: "Left behind by a rewind or an edit" });
  if (!choice) return;
  if (!(await confirm(status, `Return “${target.name}” to ${choice.handle}?`, "The present branch stays stored. Your files are not changed.", "Return"))) return;
  report(target, `Returned to ${choice.handle}: ${position(await sidecar.request("task/rewind", { taskId, handle: choice.handle }))}.`);
}
