// The status bar meter for the active task.
import { MarkdownString, StatusBarAlignment, ThemeColor, window } from "vscode";
import { withoutMarkdown } from "./escape";
import * as format from "./format";
import type { Status } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

const resultShownFor = 15_000;

/** What is happening to a task, or just did. */
type Activity = { kind: "condensing" } | { kind: "condensed"; handle: string } | { kind: "failed"; message: string };

export class Meter {
  private readonly item = window.createStatusBarItem("meter", StatusBarAlignment.Right, 100);
  private readonly activities = new Map<string, Activity>();

  constructor(
    private readonly sidecar: Sidecar,
    private readonly tasks: Tasks,
  ) {
    this.item.name = "Condenser";
    tasks.onDidChange(() => this.render());
    sidecar.onDidChangeState(() => {
      this.activities.clear();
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
      const color = activity?.kind === "failed" || status.tokens > status.limit ? "error" : status.level === "ok" ? undefined : "warning";
      this.show(label(status, activity), color, tooltip(status, activity), "showStatus");
    } else {
      this.item.hide();
    }
  }

  private show(text: string, color: "warning" | "error" | undefined, hover: string | MarkdownString, command: string): void {
    this.item.text = text;
    this.item.backgroundColor = color && new ThemeColor(`statusBarItem.${color}Background`);
    this.item.tooltip = hover;
    this.item.command = `condenser.${command}`;
    this.item.accessibilityInformation = { label: `Condenser, context window: ${text.replace(/\$\(.*?\) /, "")}`, role: "button" };
    this.item.show();
  }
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
  const { condensation } = status;
  const links = { openTask: "Open Task", condense: "Condense Now", preview: "Preview", ...(condensation && { undo: "Undo" }) };
  const rows = format.breakdown(status).map((part) => `| ${part.name} | ${format.tokens(part.tokens)} | ${format.percent(part.tokens, status.window)} |`);
  const facts = [
    activity?.kind === "failed" && activity.message,
    format.outlook(status),
    condensation && `${format.headline(condensation)} tokens after message ${condensation.length}.`,
    `Summary cost: ${format.spend(status.cost)}`,
  ].filter((fact) => typeof fact === "string");
  const markdown = new MarkdownString(
    [
      `**${withoutMarkdown(format.title(status, 60))}**  \n${withoutMarkdown(format.joined(format.usage(status), status.model))}`,
      ["| In the window | &emsp;Tokens | &emsp;Share |", "|:--|--:|--:|", ...rows].join("\n"),
      facts.map(withoutMarkdown).join("  \n"),
      "---",
      format.joined(...Object.entries(links).map(([command, name]) => `[${name}](command:condenser.${command})`)),
    ].join("\n\n"),
  );
  markdown.isTrusted = { enabledCommands: Object.keys(links).map((command) => `condenser.${command}`) };
  return markdown;
}
