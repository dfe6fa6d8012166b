// Which terminal agent's task is in front. VS Code doesn't say where the focus is, so this goes by what the user turned to last.
import { Disposable, TabInputTerminal, window } from "vscode";
import { messageOf } from "./show";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

export class Terminals {
  private readonly subscriptions: Disposable;
  /** The user has turned to a task by other means since the active terminal came to the front. */
  private isBehind = false;

  constructor(
    private readonly sidecar: Sidecar,
    tasks: Tasks,
    showsTask: () => boolean,
  ) {
    const noteTab = () => (this.isBehind = showsTask());
    this.subscriptions = Disposable.from(
      window.tabGroups.onDidChangeTabs(({ opened, closed, changed }) => [...opened, ...closed, ...changed].some((tab) => tab.isActive) && noteTab()),
      tasks.onDidSwitch(() => (this.isBehind = true)),
      window.onDidChangeActiveTerminal(async () => {
        this.isBehind = false;
        const taskId = await this.taskInFront();
        if (taskId) tasks.activate(taskId);
      }),
    );
  }

  async taskInFront(): Promise<string | undefined> {
    const isTab = window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputTerminal;
    const processId = this.isBehind && !isTab ? undefined : await window.activeTerminal?.processId;
    if (!processId) return undefined;
    try {
      return (await this.sidecar.request("task/inTerminal", { processId })).taskId || undefined;
    } catch (error) {
      this.sidecar.log.warn(`The terminal's task is not known: ${messageOf(error)}`);
      return undefined;
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
