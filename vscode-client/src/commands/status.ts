import { QuickPickItemKind, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { pick, run } from "../show";
import type { Services, Target } from "./target";

function item(icon: string, label: string, command: string, description = "", detail?: string): QuickPickItem & { command: string } {
  return { label: `$(${icon}) ${withoutIcons(label)}`, description: withoutIcons(description), detail, command };
}

export async function showStatus({ sidecar }: Services, { taskId }: Target): Promise<void> {
  const status = await sidecar.execute("compress-status", taskId);
  const { condensation } = status;
  const parts = format.breakdown(status).sort((a, b) => b.tokens - a.tokens).map((part) => `${part.name} ${format.tokens(part.tokens)}`);
  const items: ((QuickPickItem & { command?: string }) | false | undefined)[] = [
    item("graph-line", format.usage(status), "openTask", `${status.model}, window ${format.windowSources[status.windowSource]}`, format.joined(...parts)),
    item("settings-gear", format.outlook(status), "showSettings", "", [...format.lowerings(status), ...format.settingSources(status)].join(" ")),
    item("sparkle", `Summary cost: ${format.spend(status.cost)}`, "chooseSummarizer", status.summarizer),
    { label: "", kind: QuickPickItemKind.Separator },
    status.summarizing && item("debug-stop", "Cancel Summary", "cancelSummary"),
    item("fold", "Condense Context Now", "condense"),
    item("diff", "Preview Condensation", "preview"),
    status.canUndo && condensation && item("discard", "Undo Condensation", "undo", format.headline(condensation)),
    status.rewind?.cancelled === false && item("redo", "Undo Rewind", "undoRewind"),
    status.paused ? item("play", "Resume Auto-Condensing", "resume") : item("debug-pause", "Pause Auto-Condensing", "pause"),
    item("eye", "Show Context as Sent", "showSent"),
    item("search", "Search History…", "search", format.count(status.length, "message")),
    item("arrow-swap", "Switch Task", "switchTask"),
  ];
  const choice = await pick(items.filter((entry) => typeof entry === "object"), { title: format.title(status), placeHolder: "Choose an action" });
  if (choice?.command) await run(choice.command, { taskId, handle: choice.command === "undo" ? condensation?.handle : undefined })();
}
