// Commands that change what the model is sent.
import { env } from "vscode";
import * as format from "../format";
import type { Condensation, Requests } from "../protocol";
import { ask, cancellable, run } from "../show";
import { report, type Services, type Target } from "./target";

export function nothingCondensed(reason: string | undefined): string {
  return `Nothing was condensed${reason ? ` (${reason})` : ""}.`;
}

/** The sidecar's notices show the progress and the outcome. Undefined means that it failed, and the user has been told. */
export async function requestCondensation({ sidecar }: Services, params: Requests["context/condense"][0]): Promise<Condensation | undefined> {
  const failure = { shown: false };
  const subscription = sidecar.event("context/didFail", params.taskId)((notice) => {
    failure.shown = notice.final && (notice.notify || notice.cancelled === true);
  });
  try {
    return await sidecar.request("context/condense", { ...params, inRun: !sidecar.summarizerNeedsEditor });
  } catch (error) {
    if (!failure.shown) throw error;
    return undefined;
  } finally {
    subscription.dispose();
  }
}

export async function condense(services: Services, target: Target, focus?: string): Promise<void> {
  const outcome = await requestCondensation(services, { taskId: target.taskId, focus });
  if (outcome?.changed === false) report(target, nothingCondensed(outcome.reason));
}

export async function condenseWithFocus(services: Services, target: Target): Promise<void> {
  const title = format.joined("Condense with Focus", target.name);
  const focus = await ask({ title, prompt: "What should the summary keep in most detail?", placeHolder: "the database migration" });
  if (focus) await condense(services, target, focus);
}

export async function cancelSummary({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  if (!(await sidecar.request("context/status", { taskId })).summarizing) {
    report(target, "No summary is being written.");
    return;
  }
  await sidecar.request("context/cancel", { taskId });
  report(target, "The summary was cancelled. Unless you ask for another, the builtin writes the next condensation.");
}

export async function undo({ sidecar }: Services, target: Target): Promise<void> {
  const { taskId, handle } = target;
  const { condensation } = await sidecar.request("context/status", { taskId });
  // An old notification's Undo must not take back a newer condensation.
  if (handle && condensation?.handle !== handle) {
    report(target, "That condensation is no longer the one in force.", { Show: run("openTask", { taskId, handle }) });
  } else if (!condensation) {
    report(target, "There is no condensation to undo.");
  } else {
    const status = await sidecar.request("context/undo", { taskId });
    report(target, `Condensation undone: the context is back at ${format.usage(status)}. ${format.outlook(status)}`);
  }
}

export async function pause({ sidecar }: Services, target: Target): Promise<void> {
  report(target, format.outlook(await sidecar.execute("compress-disable", target.taskId)));
}

export async function resume({ sidecar }: Services, target: Target): Promise<void> {
  const status = await sidecar.execute("compress-enable", target.taskId);
  if (status.autoCondenseContext) report(target, `Auto-condensing resumed. ${format.outlook(status)}`);
  else report(target, format.outlook(status), { "Turn On": run("turnOn") });
}

export async function copyContext({ sidecar }: Services, target: Target): Promise<void> {
  const handoff = await cancellable("Condensing for a fresh chat…", (token) => sidecar.request("context/handoff", { taskId: target.taskId }, token));
  if (!handoff) return;
  await env.clipboard.writeText(handoff.text);
  report(target, "Copied the condensed context. Paste it into a fresh chat to carry on there.");
}
