// Opens task pages and keeps them up to date. The page itself is in webview/.
import { ViewColumn, window, type Disposable, type Uri, type WebviewPanel } from "vscode";
import * as format from "./format";
import { pageCommands, pageMethods, type FromPage, type ToPage } from "./pageMessages";
import type { TaskRef } from "./protocol";
import { messageOf, run } from "./show";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";
import { throttle } from "./throttle";
import { loadPage } from "./webviews";

const viewType = "condenser.task";

export class Pages {
  private readonly pages = new Map<string, { panel: WebviewPanel; reveal: (handle?: string) => void }>();
  private readonly serializer: Disposable;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly tasks: Tasks,
    private readonly root: Uri,
  ) {
    sidecar.event("task/didDelete")(({ taskId }) => this.close(taskId));
    this.serializer = window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: (panel, state?: Partial<TaskRef>) => {
        if (state?.taskId && !this.pages.has(state.taskId)) this.attach(panel, state.taskId);
        else panel.dispose();
        return Promise.resolve();
      },
    });
  }

  /** With a handle, also opens that condensation's marker. */
  open(taskId: string, handle?: string): void {
    if (!this.pages.has(taskId)) {
      this.attach(window.createWebviewPanel(viewType, "Task", ViewColumn.Active, { enableFindWidget: true, retainContextWhenHidden: true }), taskId);
    }
    this.pages.get(taskId)?.reveal(handle);
  }

  /** The task whose page has the focus, or is the only page in sight. */
  inFront(): string | undefined {
    const visible = [...this.pages].filter(([, { panel }]) => panel.visible);
    const front = visible.length === 1 ? visible[0] : visible.find(([, { panel }]) => panel.active);
    return front?.[0];
  }

  close(taskId: string): void {
    this.pages.get(taskId)?.panel.dispose();
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private attach(panel: WebviewPanel, taskId: string): void {
    const { sidecar, tasks } = this;
    const { webview } = panel;
    const isOpen = () => this.pages.get(taskId)?.panel === panel;
    const post = (message: ToPage) => isOpen() && void webview.postMessage(message);
    let ready = false;
    let toReveal: string | undefined;

    const refresh = throttle(400, async () => {
      if (!ready || !isOpen() || !panel.visible) return;
      try {
        const [status, stats, outline, { cuts }, { branches }] = await Promise.all([
          sidecar.request("context/status", { taskId }),
          sidecar.request("store/stats", { taskId }),
          sidecar.request("task/outline", { taskId, readable: true }),
          sidecar.request("context/cuts", { taskId }),
          sidecar.request("task/branches", { taskId }),
        ]);
        if (isOpen()) panel.title = format.title(status, 32);
        post({ type: "task", view: { status, stats, cuts, branches, ...outline, condensations: format.withoutReplaced(outline.condensations) } });
        if (toReveal) post({ type: "reveal", handle: toReveal });
        toReveal = undefined;
      } catch (error) {
        post({ type: "problem", message: messageOf(error) });
      }
    });

    webview.onDidReceiveMessage((message: FromPage) => {
      if (message.type === "ready") {
        ready = true;
        refresh();
      } else if (message.type === "request" && pageMethods.includes(message.method)) {
        const { id } = message;
        sidecar.request(message.method, { ...message.params, taskId }).then(
          (result) => post({ type: "reply", id, result }),
          (error: unknown) => post({ type: "reply", id, error: messageOf(error) }),
        );
      } else if (message.type === "command" && pageCommands.includes(message.command)) {
        void run(message.command, { ...message.subject, taskId })();
      }
    });
    const subscription = tasks.onDidChange((changed) => {
      if (changed === undefined || changed === taskId) refresh();
    });
    panel.onDidChangeViewState(() => {
      if (panel.active) tasks.activate(taskId);
      refresh();
    });
    panel.onDidDispose(() => {
      subscription.dispose();
      this.pages.delete(taskId);
    });

    const reveal = (handle?: string) => {
      toReveal = handle;
      panel.reveal();
      refresh();
    };
    this.pages.set(taskId, { panel, reveal });
    panel.title = format.title(tasks.get(taskId) ?? { taskId, title: "" }, 32);
    loadPage(panel, this.root, "page");
  }
}
