// Commands that take something out of a task: a drop, which can be taken back, and an erasure, which can't.
import { readWhole } from "../documents";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { dialog, pick, run } from "../show";
import { report, type Services, type Target } from "./target";

async function drop({ sidecar }: Services, target: Target, line?: string): Promise<void> {
  const { taskId, handle } = target;
  const { message, drops } = await sidecar.request("task/drop", { taskId, handle, line });
  report(target, message, { "Take Back": run("undrop", { taskId, handle: drops?.[0]?.handle }) });
}

export function dropMessage(services: Services, target: Target): Promise<void> {
  return drop(services, target);
}

/** Without a line, it offers the sentences of the text that the target names. */
export async function dropLine(services: Services, target: Target): Promise<void> {
  const choose = async () => {
    const text = target.within ?? (await readWhole(services.sidecar, target));
    const items = format.sentences(text).map((line) => ({ line, label: withoutIcons(format.line(line, 300)) }));
    const options = { title: format.joined(`Drop a Line of ${target.handle}`, target.name), placeHolder: "The model will no longer get it. You can take that back." };
    return (await pick(items, options))?.line;
  };
  const line = target.line ?? (await choose());
  if (line) await drop(services, target, line);
}

export async function undrop({ sidecar }: Services, target: Target): Promise<void> {
  report(target, (await sidecar.request("task/undrop", { taskId: target.taskId, handle: target.handle ?? "" })).message);
}

export async function erase(services: Services, target: Target): Promise<void> {
  const { sidecar } = services;
  const { taskId, handle = "" } = target;
  const { text, dropped } = await sidecar.request("task/read", { taskId, handle, limit: 400, abandoned: true, dropped: true });
  const detail = [
    `“${format.line(text, 200)}”`,
    "This can't be undone. The message leaves Condenser's archive, with its copies in other tasks and the chapters that were written from it, corrected ones too.",
    "The agent's own log, your exports and the provider keep theirs. A drop only keeps it from the model, and can be taken back.",
  ];
  // Enter chooses the first.
  const buttons = dropped ? ["Keep It Dropped", "Erase"] : ["Drop Instead", "Erase"];
  const choice = await dialog("warning", `Erase ${handle} of “${target.name}” for good?`, detail.join("\n\n"), ...buttons);
  if (choice === "Drop Instead") await drop(services, target);
  if (choice !== "Erase") return;
  const { message, status } = await sidecar.request("task/erase", { taskId, handle });
  // The old title may be the erased words.
  report({ ...target, name: format.title(status, 40) }, message);
}
