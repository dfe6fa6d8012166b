// Commands that show a condensation before it is made, and apply it.
import type { CancellationToken } from "vscode";
import * as format from "../format";
import { cancellable, dialog, notify, run } from "../show";
import { nothingCondensed, requestCondensation } from "./context";
import { report, type Services, type Target } from "./target";

export async function preview({ sidecar, previews }: Services, target: Target): Promise<void> {
  const { taskId } = target;
  const edit = previews.editOf(taskId);
  const request = (token: CancellationToken) =>
    sidecar.preview({ taskId, ...edit }, token).catch((error: unknown) => {
      // The edit may tell of messages that a rewind has left behind. It still comes back, in a preview of what there is now.
      if (!edit || token.isCancellationRequested) throw error;
      return sidecar.preview({ taskId, narrative: edit.narrative }, token);
    });
  const result = await cancellable("Preparing the preview…", request);
  if (!result) return;
  if (!result.changed) {
    report(target, `${nothingCondensed(result.reason)}${edit ? " Your edited narrative is kept for the next preview." : ""}`);
    return;
  }
  await previews.show(taskId, target.name, result);
  if (edit) report(target, "This preview has the narrative that you edited. Discard it to start afresh.");
  else if (result.reason) notify("warning", `The builtin wrote this narrative: ${result.reason}`, { "Choose Summarizer": run("chooseSummarizer") });
}

export async function applyPreview(services: Services): Promise<void> {
  const { previews, tasks } = services;
  const draft = previews.draft();
  if (!draft) {
    notify("info", "There is no preview to apply.", { "Preview Condensation": run("preview") });
    return;
  }
  const detail = "The model would get the ledger and the recent messages, and no account of the work. Discard the preview to get the narrative back.";
  const isEmptied = previews.editOf(draft.taskId)?.narrative.trim() === "";
  if (isEmptied && !(await dialog("warning", "Condense with an empty narrative?", detail, "Condense"))) return;
  const outcome = await requestCondensation(services, draft);
  if (!outcome) return;
  const lacksEdit = previews.editOf(draft.taskId) !== undefined && outcome.method !== "edited";
  if (outcome.changed && !lacksEdit) {
    await previews.discard();
    return;
  }
  const cause = outcome.changed ? "Another condensation came first." : nothingCondensed(outcome.reason);
  notify("warning", format.inTask(`${cause} The preview stays open, so that you can apply it again.`, tasks.nameOf(draft.taskId)));
}
