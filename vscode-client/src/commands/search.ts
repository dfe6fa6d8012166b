// Search History: shows each match as the user types, opens the original at it, and pins it.
import { ThemeIcon, window, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { Hit, SearchParams } from "../protocol";
import { messageOf, run } from "../show";
import { throttle } from "../throttle";
import type { Services, Target } from "./target";

const pinButton = { iconPath: new ThemeIcon("pin"), tooltip: "Pin this message" };
const unpinButton = { iconPath: new ThemeIcon("pinned"), tooltip: "Unpin this message" };
const widenButton = { iconPath: new ThemeIcon("repo"), tooltip: "Search the whole project" };

function scopeOf(within?: Target | { project: string }): [title: string, Partial<SearchParams>] {
  if (!within) return ["Search All Tasks", { allTasks: true }];
  if ("project" in within) return [format.joined("Search Project", format.folderName(within.project)), within];
  return [format.joined("Search History", within.name), { taskId: within.taskId }];
}

/** Searches a task, a project or, with neither, all tasks. */
export function search(services: Services, within?: Target | { project: string }, query = ""): void {
  const { sidecar, tasks } = services;
  const [title, scope] = scopeOf(within);
  const project = tasks.get(scope.taskId ?? "")?.project;
  const picker = window.createQuickPick<QuickPickItem & { hit: Hit }>();
  picker.title = title;
  picker.placeholder = "Words, a path or an identifier. Condensed messages are searched too.";
  picker.keepScrollPosition = true;
  // For the same reason as in `pick`.
  picker.ignoreFocusOut = true;
  picker.buttons = project ? [widenButton] : [];

  const show = async (hits: Hit[]) => {
    const statuses = await Promise.all([...new Set(hits.map((hit) => hit.taskId))].map((taskId) => sidecar.request("context/status", { taskId })));
    const isPinned = (hit: Hit) => statuses.some(({ taskId, pins }) => taskId === hit.taskId && pins.some((pin) => pin.handle === hit.handle));
    picker.items = hits.map((hit) => ({
      hit,
      label: withoutIcons(hit.chapter ? `Chapter on ${hit.chapter}` : format.joined(format.authorNames[hit.author] ?? "Pin", hit.tool)),
      description: withoutIcons(format.joined(hit.handle, isPinned(hit) && "pinned", hit.abandoned && "abandoned branch", format.origin(hit), !scope.taskId && tasks.nameOf(hit.taskId))),
      detail: withoutIcons(format.aroundMatch(hit)),
      alwaysShow: true,
      buttons: hit.abandoned || hit.chapter ? [] : [isPinned(hit) ? unpinButton : pinButton],
    }));
  };
  const attempt = async (work: () => Promise<void>) => {
    picker.busy = true;
    await work().catch((error: unknown) => {
      picker.items = [];
      picker.title = messageOf(error);
    });
    picker.busy = false;
  };
  const find = async () => {
    const query = picker.value.trim();
    const { hits } = query ? await sidecar.request("task/search", { ...scope, query, limit: 50, abandoned: true }) : { hits: [] };
    await show(hits);
    picker.title = query ? `${title}: ${format.count(hits.length, "result")}` : title;
  };

  picker.onDidChangeValue(throttle(150, () => attempt(find)));
  picker.onDidAccept(() => {
    const hit = picker.selectedItems[0]?.hit;
    if (!hit) return;
    void run("openOriginal", { taskId: hit.taskId, handle: hit.handle, match: { offset: hit.match, length: hit.matchLength } })();
    picker.hide();
  });
  picker.onDidTriggerItemButton(({ item: { hit }, button }) =>
    attempt(async () => {
      await run(button === pinButton ? "pinMessage" : "unpin", { taskId: hit.taskId, handle: hit.handle })();
      await show(picker.items.map((item) => item.hit));
      picker.activeItems = picker.items.filter((item) => item.hit === hit);
    }),
  );
  picker.onDidTriggerButton(() => project && search(services, { project }, picker.value));
  picker.onDidHide(() => picker.dispose());
  picker.value = query;
  picker.show();
  if (query) void attempt(find);
}
