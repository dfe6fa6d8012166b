// The settings as the sidecar has them: each value, and where it comes from.
import { commands, EventEmitter, workspace, type Disposable } from "vscode";
import type { SettingsReport, SettingValue } from "./protocol";
import { configuration, saveSetting } from "./settings";
import { showFailure } from "./show";
import type { Sidecar } from "./sidecar";

export class InForce {
  private readonly changes = new EventEmitter<void>();
  private readonly subscription: Disposable;
  /** What each checkbox in the Settings editor showed when it was last looked at. */
  private boxes = new Map<string, unknown>();

  report: SettingsReport = { values: [], mistakes: [], file: "" };
  readonly onDidChange = this.changes.event;

  constructor(sidecar: Sidecar) {
    sidecar.event("settings/didChange")((report) => this.take(report));
    this.subscription = workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("condenser")) this.honourBoxes(sidecar).catch(showFailure);
    });
  }

  get(name: string): SettingValue | undefined {
    return this.report.values.find((value) => value.name === name);
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private take(report: SettingsReport): void {
    this.report = report;
    if (this.boxes.size === 0) this.boxes = this.readBoxes();
    void commands.executeCommand("setContext", "condenser.condensing", this.get("autoCondenseContext")?.value);
    this.changes.fire();
  }

  private readBoxes(): Map<string, unknown> {
    return new Map(this.report.values.filter(({ value }) => typeof value === "boolean").map(({ name }) => [name, configuration().get(name)]));
  }

  /** VS Code removes a setting that is given its default, which would hand a box that the user just changed back to config.json. */
  private async honourBoxes(sidecar: Sidecar): Promise<void> {
    const before = this.boxes;
    this.boxes = this.readBoxes();
    const changed = [...this.boxes].filter(([name, shown]) => typeof shown === "boolean" && before.get(name) !== shown);
    if (changed.length === 0) return;
    await sidecar.configure();
    for (const [name, shown] of changed) {
      const now = this.get(name);
      if (now?.source === "file" && now.value !== shown) await saveSetting(name, shown);
    }
  }
}
