// The settings of a task begun in this window, as the sidecar has them: each value, and where it comes from.
import { commands, EventEmitter } from "vscode";
import type { Scope, SettingsReport, SettingValue } from "./protocol";
import type { Sidecar } from "./sidecar";

export class InForce {
  private readonly changes = new EventEmitter<void>();

  report: SettingsReport = { values: [], mistakes: [], file: "", scopes: [] };
  readonly onDidChange = this.changes.event;

  constructor(sidecar: Sidecar) {
    sidecar.event("settings/didChange")((report) => this.take(report));
  }

  get(name: string): SettingValue | undefined {
    return this.report.values.find((value) => value.name === name);
  }

  /** The kinds of task for which the flag is not as it is in this window. */
  get exceptions(): Scope[] {
    return this.report.scopes.filter(({ isOn }) => isOn !== this.get("autoCondenseContext")?.value);
  }

  private take(report: SettingsReport): void {
    this.report = report;
    void commands.executeCommand("setContext", "condenser.onSomewhere", report.scopes.some(({ isOn }) => isOn));
    void commands.executeCommand("setContext", "condenser.offSomewhere", report.scopes.some(({ isOn }) => !isOn));
    this.changes.fire();
  }
}
