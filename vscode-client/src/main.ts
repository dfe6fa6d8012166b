import { lm, window, workspace, type ExtensionContext } from "vscode";
import { createExports } from "./agents";
import type { CondenserExports } from "./api";
import { registerCommands } from "./commands/table";
import { EditorModel } from "./editorModel";
import { applyGatewaySettings, currentUpstream } from "./gateway";
import { Meter } from "./meter";
import { Notices } from "./notices";
import { provideOriginals } from "./originals";
import { Pages } from "./pages";
import { Previews } from "./preview";
import { offerRecall } from "./recall";
import { Sidecar } from "./sidecar";
import { Tasks } from "./tasks";
import { throttle } from "./throttle";
import { createTree } from "./tree";

let running: Sidecar | undefined;

/** Returns without waiting for the sidecar: requests do that. */
export function activate(context: ExtensionContext): CondenserExports {
  const log = window.createOutputChannel("Condenser", { log: true });
  const editorModel = new EditorModel(context.languageModelAccessInformation);
  const sidecar = new Sidecar(context, editorModel, log);
  const tasks = new Tasks(sidecar, context.workspaceState);
  const pages = new Pages(sidecar, tasks, context.extensionUri);
  const previews = new Previews();
  running = sidecar;
  new Notices(sidecar, tasks, context.globalState);

  // Some versions of VS Code never announce a new model, so we also look while a task is under way.
  const offerEditorModel = throttle(10_000, () => sidecar.offerEditorModel());
  tasks.onDidChange(() => {
    if (tasks.active) offerEditorModel();
  });

  context.subscriptions.push(
    pages,
    previews,
    new Meter(sidecar, tasks),
    createTree(sidecar, tasks),
    provideOriginals(sidecar),
    offerRecall(context, sidecar),
    registerCommands(context, { sidecar, tasks, pages, previews }, editorModel),
    lm.onDidChangeChatModels(offerEditorModel),
    context.languageModelAccessInformation.onDidChange(() => sidecar.configure()),
    context.secrets.onDidChange(() => sidecar.configure()),
    sidecar.onDidChangeState(() => {
      if (sidecar.state === "running" && currentUpstream()) void applyGatewaySettings(sidecar);
    }),
    workspace.onDidChangeConfiguration(async (change) => {
      const affects = (section: string) => change.affectsConfiguration(section);
      if (affects("condenser.path") || affects("condenser.dataDirectory")) {
        await sidecar.restart();
      } else if (affects("condenser")) {
        await sidecar.configure();
        if (affects("condenser.gateway")) await applyGatewaySettings(sidecar);
        tasks.refreshQuietly();
      }
    }),
  );
  return createExports(sidecar, tasks);
}

export function deactivate(): Promise<void> | undefined {
  return running?.dispose();
}
