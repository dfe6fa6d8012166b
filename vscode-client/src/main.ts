import { lm, window, workspace, type ExtensionContext } from "vscode";
import { createExports } from "./agents";
import type { CondenserExports } from "./api";
import { registerCommands } from "./commands/table";
import { taskInFront } from "./commands/target";
import { updateLastingBinary } from "./connect/binary";
import { provideDocuments } from "./documents";
import { EditorModel } from "./editorModel";
import { Gateways } from "./gateway";
import { InForce } from "./inForce";
import { Meter } from "./meter";
import { Notices } from "./notices";
import { Pages } from "./pages";
import { Previews } from "./preview";
import { offerRecall } from "./recall";
import { createSetupTree } from "./setupTree";
import { messageOf } from "./show";
import { Sidecar } from "./sidecar";
import { Tasks } from "./tasks";
import { Terminals } from "./terminals";
import { throttle } from "./throttle";
import { createTree } from "./tree";

let running: Sidecar | undefined;

/** Returns without waiting for the sidecar: requests do that. */
export function activate(context: ExtensionContext): CondenserExports {
  const log = window.createOutputChannel("Condenser", { log: true });
  const editorModel = new EditorModel(context, log);
  const sidecar = new Sidecar(context, editorModel, log);
  const tasks = new Tasks(sidecar, context.workspaceState);
  const pages = new Pages(sidecar, tasks, context.extensionUri);
  const previews = new Previews(sidecar, context.workspaceState);
  const gateways = new Gateways(sidecar);
  const inForce = new InForce(sidecar);
  const terminals = new Terminals(sidecar, tasks, () => taskInFront(pages) !== undefined);
  running = sidecar;
  new Notices(sidecar, tasks, editorModel, context.globalState);
  updateLastingBinary(context).catch((error: unknown) => log.warn(`The binary that agents use was not updated: ${messageOf(error)}`));

  // Some versions of VS Code never announce a new model, so we also look while a task is under way.
  const offerEditorModel = throttle(10_000, () => sidecar.offerEditorModel());
  tasks.onDidChange(() => {
    if (tasks.active) offerEditorModel();
  });

  context.subscriptions.push(
    pages,
    previews,
    terminals,
    new Meter(sidecar, tasks),
    createTree(sidecar, tasks),
    createSetupTree(sidecar, gateways, inForce),
    provideDocuments(sidecar, tasks),
    offerRecall(context, sidecar),
    registerCommands({ context, sidecar, editorModel, tasks, pages, previews, gateways, inForce, terminals }),
    lm.onDidChangeChatModels(throttle(500, () => sidecar.offerEditorModel())),
    context.languageModelAccessInformation.onDidChange(() => sidecar.configure()),
    context.secrets.onDidChange(() => sidecar.configure()),
    workspace.onDidGrantWorkspaceTrust(() => sidecar.configure()),
    workspace.onDidChangeWorkspaceFolders(() => sidecar.configure()),
    inForce.onDidChange(() => tasks.refreshQuietly()),
    // config.json may have named another summarizer.
    inForce.onDidChange(() => sidecar.configure()),
    workspace.onDidChangeConfiguration(async (change) => {
      const affects = (section: string) => change.affectsConfiguration(section);
      if (affects("condenser.path") || affects("condenser.dataDirectory")) await sidecar.restart();
      else if (affects("condenser")) await sidecar.configure();
      if (affects("condenser.gateway")) await gateways.apply();
    }),
  );
  return createExports(sidecar, tasks);
}

export function deactivate(): Promise<void> | undefined {
  return running?.dispose();
}
