// Every command in package.json, in one place.
import { commands, Disposable } from "vscode";
import { compareWithSent, openSent } from "../documents";
import { showFailure } from "../show";
import { showBill } from "./bill";
import * as connect from "./connect";
import * as context from "./context";
import { checkSetup } from "./doctor";
import * as history from "./history";
import * as previewing from "./previewing";
import * as project from "./project";
import * as rewinding from "./rewinding";
import { search } from "./search";
import * as settings from "./settings";
import { showStatus } from "./status";
import * as store from "./store";
import { chooseSummarizer } from "./summarizer";
import { resolveTarget, type Services, type Subject, type Target } from "./target";
import * as withdrawing from "./withdrawing";

const doubleClick = 500;

/** Commands that a second click would repeat, or answer with a puzzling refusal. */
const once = new Set(["condense", "preview", "applyPreview", "undo", "rewind", "undoRewind", "pinMessage", "unpin", "unpinFromProject", "deleteTask"]);

export function registerCommands(services: Services): Disposable {
  const { sidecar, tasks, pages, previews } = services;
  const { extension } = services.context;
  const onTask = (command: (services: Services, target: Target) => unknown) => async (argument: unknown) => {
    const target = await resolveTarget(services, argument);
    if (target) await command(services, target);
  };

  const table: Record<string, (argument: unknown) => unknown> = {
    condense: onTask((_, target) => context.condense(services, target)),
    condenseWithFocus: onTask(context.condenseWithFocus),
    cancelSummary: onTask(context.cancelSummary),
    undo: onTask(context.undo),
    pause: onTask(context.pause),
    resume: onTask(context.resume),
    copyContext: onTask(context.copyContext),
    showStatus: onTask(showStatus),
    showSent: onTask((_, { taskId, name }) => openSent(taskId, name, "text")),
    showSentJson: onTask((_, { taskId, name }) => openSent(taskId, name, "json")),
    compareWithSent: onTask((_, { taskId, handle }) => handle && compareWithSent(taskId, handle)),

    preview: onTask(previewing.preview),
    applyPreview: () => previewing.applyPreview(services),
    discardPreview: () => previews.discard(),

    checkpoint: onTask(rewinding.checkpoint),
    rewind: onTask(rewinding.rewind),
    undoRewind: onTask(rewinding.undoRewind),
    returnToBranch: onTask(rewinding.returnToBranch),
    search: onTask(search),
    searchAll: () => search(services),
    openOriginal: onTask(history.showOriginal),
    pinMessage: onTask(history.pinMessage),
    pinNote: onTask(history.pinNote),
    unpin: onTask(history.unpin),
    dropMessage: onTask(withdrawing.dropMessage),
    dropLine: onTask(withdrawing.dropLine),
    undrop: onTask(withdrawing.undrop),
    erase: onTask(withdrawing.erase),

    searchProject: onTask(project.searchProject),
    pinToProject: onTask(project.pinToProject),
    unpinFromProject: onTask(project.unpinFromProject),
    showBriefing: onTask(project.showBriefing),
    makePrivate: onTask((_, target) => project.setPrivate(services, target, true)),
    share: onTask((_, target) => project.setPrivate(services, target, false)),

    openTask: onTask((_, { taskId, handle }) => {
      tasks.activate(taskId);
      pages.open(taskId, handle);
      void commands.executeCommand("setContext", "condenser.openedTask", true);
    }),
    switchTask: () => store.switchTask(services),
    import: () => store.importConversation(services),
    export: onTask(store.exportTask),
    deleteTask: onTask(store.deleteTask),
    prune: () => store.prune(services),
    showBill: () => showBill(services),
    refresh: () => tasks.refresh(),

    connectAgent: () => connect.connectAgent(services),
    disconnectAgents: (argument) => connect.disconnectAgents(services, argument),
    copyUrl: (argument) => connect.copyUrl(services, argument),
    checkSetup: () => checkSetup(services),

    chooseSummarizer: () => chooseSummarizer(services),
    turnOn: () => settings.setCondensing(services, true),
    turnOff: () => settings.setCondensing(services, false),
    setWindow: () => settings.setWindow(services),
    showSettings: (argument) => settings.showSettings(services, argument),
    revealSetting: (argument) => settings.revealSetting(services, argument as Parameters<typeof settings.revealSetting>[1]),
    openSettings: () => commands.executeCommand("workbench.action.openSettings", `@ext:${extension.id}`),
    restart: () => sidecar.restart(),
    showLog: () => sidecar.log.show(),
    getStarted: async () => {
      // VS Code loads extensions' walkthroughs only once it has opened one, so a window's first request can miss.
      const open = () => commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`);
      await open();
      await open();
    },
  };

  let last = { click: "", at: 0 };
  const isSecondClick = (name: string, argument: unknown) => {
    const { taskId, handle, checkpoint } = (argument ?? {}) as Partial<Subject>;
    const previous = last;
    last = { click: JSON.stringify([name, taskId, handle, checkpoint]), at: Date.now() };
    const isClick = argument !== undefined || name === "applyPreview";
    return isClick && once.has(name) && previous.click === last.click && last.at - previous.at < doubleClick;
  };
  return Disposable.from(
    ...Object.entries(table).map(([name, command]) =>
      commands.registerCommand(`condenser.${name}`, async (argument: unknown) => {
        if (!isSecondClick(name, argument)) await Promise.resolve(argument).then(command).catch(showFailure);
      }),
    ),
  );
}
