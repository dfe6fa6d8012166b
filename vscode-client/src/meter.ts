// The status bar meter for the active task.
import { MarkdownString, StatusBarAlignment, ThemeColor, window } from "vscode";
import { commandLink, withoutMarkdown } from "./escape";
import * as format from "./format";
import type { Status } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

const resultShownFor = 15_000;
const restartShownFor = 10_000;

/** What is happening to a task, or just did. */
type Activity = { kind: "condensing" } | { kind: "condensed"; handle: string } | { kind: "failed"; message: string };

export class Meter {
  private readonly item = window.createStatusBarItem("meter", StatusBarAlignment.Right, 100);
  private readonly activities = new Map<string, Activity>();
  private hasRun = false;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly tasks: Tasks,
  ) {
    this.item.name = "Condenser";
    tasks.onDidChange(() => this.render());
    sidecar.onDidChangeState(() => {
      this.activities.clear();
      if (sidecar.state === "running") this.noteStart();
      this.render();
    });
    sidecar.event("context/willCondense")(({ taskId }) => this.record(taskId, { kind: "condensing" }));
    sidecar.event("context/didCondense")(({ taskId, changed, handle }) => this.record(taskId, changed ? { kind: "condensed", handle } : undefined));
    sidecar.event("context/didFail")(({ taskId, final, cancelled, message }) => {
      if (final) this.record(taskId, cancelled ? undefined : { kind: "failed", message });
    });
  }

  dispose(): void {
    this.item.dispose();
  }

  private noteStart(): void {
    if (this.hasRun) window.setStatusBarMessage("$(sync) The Condenser sidecar restarted", restartShownFor);
    this.hasRun = true;
  }

  private record(taskId: string, activity: Activity | undefined): void {
    if (activity) this.activities.set(taskId, activity);
    else this.activities.delete(taskId);
    if (activity && activity.kind !== "condensing") {
      setTimeout(() => {
        if (this.activities.get(taskId) === activity) this.record(taskId, undefined);
      }, resultShownFor);
    }
    this.render();
  }

  private render(): void {
    const status = this.tasks.active;
    if (this.sidecar.state === "down") {
      this.show("$(error) Condenser", "error", "The Condenser sidecar is not running. Click to restart it.", "restart");
    } else if (status) {
      const activity = this.activities.get(status.taskId);
      this.show(label(status, activity), colorOf(status, activity), tooltip(status, activity), "showStatus", { taskId: status.taskId });
    } else {
      this.item.hide();
    }
  }

  private show(text: string, color: "warning" | "error" | undefined, hover: string | MarkdownString, command: string, argument?: object): void {
    this.item.text = text;
    this.item.backgroundColor = color && new ThemeColor(`statusBarItem.${color}Background`);
    this.item.tooltip = hover;
    this.item.command = { title: "Condenser", command: `condenser.${command}`, arguments: [argument] };
    this.item.accessibilityInformation = { label: `Condenser, context window: ${text.replace(/\$\(.*?\) /, "")}`, role: "button" };
    this.item.show();
  }
}

function colorOf(status: Status, activity: Activity | undefined): "warning" | "error" | undefined {
  if (activity?.kind === "failed" || status.unstored || status.tokens > status.limit) return "error";
  return status.level === "ok" ? undefined : "warning";
}

function label(status: Status, activity: Activity | undefined): string {
  const share = format.percent(status.tokens, status.window);
  const { condensation } = status;
  if (activity?.kind === "condensing") return `$(loading~spin) Condensing ${format.tokens(status.tokens)}…`;
  if (activity?.kind === "failed") return `$(error) Condensing failed · ${share}`;
  if (activity && condensation?.handle === activity.handle) {
    return condensation.method === "truncation" ? `$(warning) ${format.headline(condensation)}` : `$(check) ${format.change(condensation)}`;
  }
  return `$(${status.summarizing ? "sync~spin" : status.paused ? "debug-pause" : "fold"}) ${share}`;
}

function tooltip(status: Status, activity: Activity | undefined): MarkdownString {
  const { condensation, taskId } = status;
  const links = {
    openTask: "Open Task", condense: "Condense Now", preview: "Preview",
    ...(status.canUndo && { undo: "Undo" }),
    ...(status.summarizing && { cancelSummary: "Cancel Summary" }),
  };
  const link = ([command, name]: [string, string]) => commandLink(name, command, { taskId, handle: command === "undo" ? condensation?.handle : undefined });
  const rows = format.breakdown(status).map((part) => `| ${part.name} | ${format.tokens(part.tokens)} | ${format.percent(part.tokens, status.window)} |`);
  const facts = [
    activity?.kind === "failed" && activity.message,
    status.unstored,
    format.outlook(status),
    ...format.lowerings(status),
    ...format.settingSources(status),
    condensation && `${format.headline(condensation)} tokens after message ${condensation.length}.`,
    condensation && status.hosted && (status.canUndo ? "The agent takes it at its next pause or request." : status.hosted.undo),
    `Summary cost: ${format.spend(status.cost)}`,
  ].filter((fact) => typeof fact === "string");
  const markdown = new MarkdownString(
    [
      `**${withoutMarkdown(format.title(status, 60))}**  \n${withoutMarkdown(format.joined(format.usage(status), status.model))}`,
      ["| In the window | &emsp;Tokens | &emsp;Share |", "|:--|--:|--:|", ...rows].join("\n"),
      facts.map(withoutMarkdown).join("  \n"),
      "---",
      format.joined(...Object.entries(links).map(link)),
    ].join("\n\n"),
  );
  markdown.isTrusted = { enabledCommands: Object.keys(links).map((command) => `condenser.${command}`) };
  return markdown;
}
