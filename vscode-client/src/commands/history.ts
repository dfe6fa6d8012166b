// Commands on a task's history: checkpoints, search and pins.
import { ThemeIcon, window, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { openOriginal } from "../originals";
import { ask, dialog, messageOf, notify, run } from "../show";
import { throttle } from "../throttle";
import type { Services, Target } from "./target";

type MessageItem = QuickPickItem & { handle: string };

function messageItem(handle: string, author: string, text: string): MessageItem {
  return { handle, label: format.authorNames[author] ?? "Pin", description: handle, detail: withoutIcons(format.line(text, 200)) };
}

export async function checkpoint({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const { checkpoints, length } = await sidecar.request("context/status", { taskId });
  const name = await ask({
    title: "Create Checkpoint",
    prompt: "A name for this point in the conversation.",
    value: `After message ${length}`,
    validateInput(text) {
      if (!text.trim()) return "A checkpoint needs a name.";
      return checkpoints.some((taken) => taken.name === text.trim()) ? "There is a checkpoint with this name already." : undefined;
    },
  });
  if (!name) return;
  await sidecar.request("task/checkpoint", { taskId, checkpoint: name });
  notify("info", `Created the checkpoint "${name}".`);
}

export async function rewind({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const { checkpoints } = await sidecar.request("context/status", { taskId });
  if (checkpoints.length === 0) {
    notify("info", "This task has no checkpoints yet.", { "Create Checkpoint": run("checkpoint", { taskId }) });
    return;
  }
  const items = checkpoints.toReversed().map(({ name, length, createdAt }) => ({
    name,
    label: withoutIcons(name),
    description: format.joined(format.count(length, "message"), format.ago(createdAt)),
  }));
  const name = target.checkpoint ?? (await window.showQuickPick(items, { title: "Rewind to Checkpoint" }))?.name;
  const detail = "Later messages, and the condensations that cover them, leave the context. Your files are not changed.";
  if (!name || !(await dialog("warning", `Rewind to "${name}"?`, detail, "Rewind"))) return;
  const status = await sidecar.request("task/rewind", { taskId, checkpoint: name });
  notify("info", `Rewound to "${name}": ${format.count(status.length, "message")}, ${format.usage(status)}.`);
}

export function search({ sidecar }: Services, { taskId }: Target): void {
  const title = "Search History";
  const pinButton = { iconPath: new ThemeIcon("pin"), tooltip: "Pin this message" };
  const picker = window.createQuickPick<MessageItem>();
  picker.title = title;
  picker.placeholder = "Words, a path or an identifier. Condensed messages are searched too.";
  picker.onDidChangeValue(
    throttle(150, async () => {
      const query = picker.value.trim();
      picker.busy = true;
      try {
        const { hits } = query ? await sidecar.request("task/search", { taskId, query, limit: 50 }) : { hits: [] };
        picker.items = hits.map((hit) => ({ ...messageItem(hit.handle, hit.author, hit.excerpt), alwaysShow: true, buttons: [pinButton] }));
        picker.title = query ? `${title}: ${format.count(hits.length, "result")}` : title;
      } catch (error) {
        picker.items = [];
        picker.title = messageOf(error);
      }
      picker.busy = false;
    }),
  );
  picker.onDidAccept(() => {
    const [item] = picker.selectedItems;
    if (!item) return;
    void run("openOriginal", { taskId, handle: item.handle, sought: picker.value.trim() })();
    picker.hide();
  });
  picker.onDidTriggerItemButton(({ item }) => run("pinMessage", { taskId, handle: item.handle })());
  picker.onDidHide(() => picker.dispose());
  picker.show();
}

export async function showOriginal(_: Services, target: Target & { sought?: string }): Promise<void> {
  const handle = target.handle ?? (await ask({ title: "Open Original", prompt: "A handle from the condensed message.", placeHolder: "m12" }));
  if (handle) await openOriginal(target.taskId, handle, target.sought);
}

export async function pinMessage({ sidecar }: Services, { taskId, handle }: Target): Promise<void> {
  const pick = async () => {
    const { entries } = await sidecar.request("task/outline", { taskId });
    const items = entries.filter((entry) => !entry.pinned).map((entry) => messageItem(entry.handle, entry.author, entry.preview));
    return (await window.showQuickPick(items.reverse(), { title: "Pin a Message", matchOnDescription: true, matchOnDetail: true }))?.handle;
  };
  handle ??= await pick();
  if (!handle) return;
  await sidecar.request("task/pin", { taskId, handle });
  notify("info", `Pinned ${handle}, word for word.`);
}

export async function pinNote({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const note = await ask({ title: "Pin a Note", prompt: "Every condensed message will carry it word for word.", placeHolder: "Never push to main." });
  if (!note) return;
  await sidecar.request("task/pin", { taskId, note });
  notify("info", "Pinned the note, word for word.");
}

export async function unpin({ sidecar }: Services, { taskId, handle }: Target): Promise<void> {
  if (!handle) {
    const { pins } = await sidecar.request("context/status", { taskId });
    if (pins.length === 0) {
      notify("info", "Nothing is pinned in this task.");
      return;
    }
    handle = (await window.showQuickPick(pins.map((pin) => messageItem(pin.handle, "", pin.preview)), { title: "Unpin", matchOnDetail: true }))?.handle;
  }
  if (handle) await sidecar.request("task/unpin", { taskId, handle });
}
