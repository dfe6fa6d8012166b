// Commands that change, or show, what the model is sent.
import { env, ProgressLocation, QuickPickItemKind, window, type CancellationToken, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import type { Requests } from "../protocol";
import { ask, notify, run } from "../show";
import type { Services, Target } from "./target";

/** Runs a long request under a progress notification. Undefined means that the user cancelled. */
export async function cancellable<R>(title: string, request: (token: CancellationToken) => Promise<R>): Promise<R | undefined> {
  return window.withProgress({ location: ProgressLocation.Notification, title, cancellable: true }, (_, token) =>
    request(token).catch((error: unknown) => {
      if (!token.isCancellationRequested) throw error;
      return undefined;
    }),
  );
}

function nothingToGain(reason: string | undefined): void {
  notify("info", `Nothing was condensed${reason ? ` (${reason})` : ""}.`);
}

/** The sidecar's notices show the progress and the outcome. Resolves to whether the context changed. */
async function requestCondensation({ sidecar }: Services, params: Requests["context/condense"][0]): Promise<boolean> {
  const failure = { shown: false };
  const subscription = sidecar.event("context/didFail", params.taskId)((notice) => {
    failure.shown = notice.final && (notice.notify || notice.cancelled === true);
  });
  try {
    const { changed, reason } = await sidecar.request("context/condense", params);
    if (!changed) nothingToGain(reason);
    return changed;
  } catch (error) {
    if (!failure.shown) throw error;
    return false;
  } finally {
    subscription.dispose();
  }
}

export async function condense(services: Services, { taskId }: Target): Promise<void> {
  await requestCondensation(services, { taskId });
}

export async function condenseWithFocus(services: Services, { taskId }: Target): Promise<void> {
  const focus = await ask({ title: "Condense with Focus", prompt: "What should the summary keep in most detail?", placeHolder: "the database migration" });
  if (focus) await requestCondensation(services, { taskId, focus });
}

export async function preview({ sidecar, previews }: Services, { taskId }: Target): Promise<void> {
  const result = await cancellable("Preparing the preview…", (token) => sidecar.request("context/preview", { taskId }, token));
  if (result?.changed) await previews.show(taskId, result);
  else if (result) nothingToGain(result.reason);
}

export async function applyPreview(services: Services): Promise<void> {
  const draft = await services.previews.draft();
  if (!draft) notify("info", "There is no preview to apply.", { "Preview Condensation": run("preview") });
  else if (await requestCondensation(services, draft)) await services.previews.close();
}

export async function undo({ sidecar }: Services, { taskId, handle }: Target): Promise<void> {
  // An old notification's Undo must not take back a newer condensation.
  if (handle && (await sidecar.request("context/status", { taskId })).condensation?.handle !== handle) {
    notify("info", "That condensation is no longer the one in force.", { Show: run("openTask", { taskId, handle }) });
    return;
  }
  const status = await sidecar.request("context/undo", { taskId });
  notify("info", `Condensation undone: the context is back at ${format.usage(status)}. ${format.outlook(status)}`);
}

export async function pause({ sidecar }: Services, { taskId }: Target): Promise<void> {
  notify("info", format.outlook(await sidecar.execute("compress-disable", taskId)));
}

export async function resume({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const status = await sidecar.execute("compress-enable", taskId);
  if (status.autoCondenseContext) notify("info", `Auto-condensing resumed. ${format.outlook(status)}`);
  else notify("info", format.outlook(status), { "Open Settings": run("openSettings") });
}

export async function copyContext({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const handoff = await cancellable("Condensing for a fresh chat…", (token) => sidecar.request("context/handoff", { taskId }, token));
  if (!handoff) return;
  await env.clipboard.writeText(handoff.text);
  notify("info", "Copied the condensed context. Paste it into a fresh chat to carry on there.");
}

export async function showStatus({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const status = await sidecar.execute("compress-status", taskId);
  const item = (icon: string, label: string, command: string, description = "", detail?: string) => ({
    label: `$(${icon}) ${withoutIcons(label)}`,
    description: withoutIcons(description),
    detail,
    command,
  });
  const parts = format.breakdown(status).sort((a, b) => b.tokens - a.tokens).map((part) => `${part.name} ${format.tokens(part.tokens)}`);
  const items: (QuickPickItem & { command?: string })[] = [
    item("graph-line", format.usage(status), "openTask", `${status.model}, window ${format.windowSources[status.windowSource]}`, format.joined(...parts)),
    item("settings-gear", format.outlook(status), "openSettings"),
    item("sparkle", `Summary cost: ${format.spend(status.cost)}`, "chooseSummarizer", status.summarizer),
    { label: "", kind: QuickPickItemKind.Separator },
    item("fold", "Condense Context Now", "condense"),
    item("diff", "Preview Condensation", "preview"),
    ...(status.condensation ? [item("discard", "Undo Condensation", "undo", format.headline(status.condensation))] : []),
    status.paused ? item("play", "Resume Auto-Condensing", "resume") : item("debug-pause", "Pause Auto-Condensing", "pause"),
    item("search", "Search History…", "search", format.count(status.length, "message")),
    item("arrow-swap", "Switch Task", "switchTask"),
  ];
  const choice = await window.showQuickPick(items, { title: format.title(status), placeHolder: "Choose an action" });
  if (choice?.command) await run(choice.command, { taskId })();
}
