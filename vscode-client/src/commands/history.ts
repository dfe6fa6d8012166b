// Commands on a task's messages: opening and pinning them.
import type { QuickPickItem } from "vscode";
import { openOriginal } from "../documents";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { ask, pick } from "../show";
import { report, type Services, type Target } from "./target";

function messageItem(handle: string, author: string, text: string): QuickPickItem & { handle: string } {
  return { handle, label: format.authorNames[author] ?? "Pin", description: handle, detail: withoutIcons(format.line(text, 200)) };
}

export async function showOriginal({ sidecar }: Services, target: Target): Promise<void> {
  const title = format.joined("Open Original", target.name);
  const handle = target.handle ?? (await ask({ title, prompt: "A handle from the condensed message.", placeHolder: "m12" }));
  if (handle) await openOriginal(sidecar, target.taskId, handle, target.match);
}

export async function pinMessage({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const choose = async () => {
    const { entries } = await sidecar.request("task/outline", { taskId, readable: true });
    const items = entries.filter((entry) => entry.preview && !entry.pinned).map((entry) => messageItem(entry.handle, entry.author, entry.rows?.map(format.row).join(" · ") ?? entry.preview));
    const options = { title: format.joined("Pin a Message", target.name), matchOnDescription: true, matchOnDetail: true };
    return (await pick(items.reverse(), options))?.handle;
  };
  const handle = target.handle ?? (await choose());
  if (!handle) return;
  const { pins } = await sidecar.request("task/pin", { taskId, handle });
  report(target, format.pinned(handle, pins.find((pin) => pin.handle === handle)));
}

export async function pinNote({ sidecar }: Services, target: Target): Promise<void> {
  const title = format.joined("Pin a Note", target.name);
  const note = await ask({ title, prompt: "Every condensed message will carry it word for word, less any secret.", placeHolder: "Never push to main." });
  if (!note) return;
  const { pins } = await sidecar.request("task/pin", { taskId: target.taskId, note });
  report(target, format.pinned("the note", pins.at(-1)));
}

export async function unpin({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  if (target.handle) {
    await sidecar.request("task/unpin", { taskId, handle: target.handle });
    return;
  }
  const { pins } = await sidecar.request("context/status", { taskId });
  if (pins.length === 0) {
    report(target, "Nothing is pinned.");
    return;
  }
  const items = pins.map((pin) => messageItem(pin.handle, "", pin.preview));
  const choice = await pick(items, { title: format.joined("Unpin", target.name), matchOnDetail: true });
  if (!choice) return;
  await sidecar.request("task/unpin", { taskId, handle: choice.handle });
  report(target, `Unpinned ${choice.handle}.`);
}
