// Every command in package.json, in one place.
import { commands, Disposable, type ExtensionContext } from "vscode";
import type { EditorModel } from "../editorModel";
import { connectAgent, disconnectAgents } from "../gateway";
import { notify, showFailure } from "../show";
import * as context from "./context";
import * as history from "./history";
import * as store from "./store";
import { chooseSummarizer } from "./summarizer";
import { resolveTarget, type Services, type Target } from "./target";

export function registerCommands({ extension, secrets }: ExtensionContext, services: Services, editorModel: EditorModel): Disposable {
  const { sidecar, tasks, pages, previews } = services;
  const onTask = (command: (services: Services, target: Target) => unknown) => async (argument: unknown) => {
    const target = await resolveTarget(tasks, argument);
    if (target) await command(services, target);
  };

  const table: Record<string, (argument: unknown) => unknown> = {
    condense: onTask(context.condense),
    condenseWithFocus: onTask(context.condenseWithFocus),
    preview: onTask(context.preview),
    applyPreview: () => context.applyPreview(services),
    discardPreview: () => previews.close(),
    undo: onTask(context.undo),
    showStatus: onTask(context.showStatus),
    pause: onTask(context.pause),
    resume: onTask(context.resume),
    copyContext: onTask(context.copyContext),

    checkpoint: onTask(history.checkpoint),
    rewind: onTask(history.rewind),
    search: onTask(history.search),
    openOriginal: onTask(history.showOriginal),
    pinMessage: onTask(history.pinMessage),
    pinNote: onTask(history.pinNote),
    unpin: onTask(history.unpin),

    openTask: onTask((_, { taskId, handle }) => {
      tasks.activate(taskId);
      pages.open(taskId, handle);
    }),
    switchTask: () => store.switchTask(services),
    import: () => store.importConversation(services),
    export: onTask(store.exportTask),
    deleteTask: onTask(store.deleteTask),
    prune: () => store.prune(services),
    refresh: () => tasks.refresh(),

    chooseSummarizer: () => chooseSummarizer(sidecar, editorModel, secrets),
    connectAgent: () => connectAgent(sidecar),
    disconnectAgents,
    restart: async () => {
      if (await sidecar.restart()) notify("info", "The Condenser sidecar restarted.");
    },
    showLog: () => sidecar.log.show(),
    openSettings: () => commands.executeCommand("workbench.action.openSettings", `@ext:${extension.id}`),
    getStarted: async () => {
      // VS Code loads extensions' walkthroughs only once it has opened one, so a window's first request can miss.
      const open = () => commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`);
      await open();
      await open();
    },
  };

  return Disposable.from(
    ...Object.entries(table).map(([name, command]) =>
      commands.registerCommand(`condenser.${name}`, (argument: unknown) => Promise.resolve(argument).then(command).catch(showFailure)),
    ),
  );
}
