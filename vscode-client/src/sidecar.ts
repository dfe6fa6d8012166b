// The one owner of the sidecar's life, and the typed way to talk to it.
import { setTimeout as delay } from "node:timers/promises";
import { commands, env, EventEmitter, workspace, type CancellationToken, type Disposable, type Event, type ExtensionContext, type LogOutputChannel } from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError, type LanguageClient } from "vscode-languageclient/node";
import { commandLine, connect, type Connection } from "./connection";
import type { EditorModel } from "./editorModel";
import type { Commands, GenerateParams, Notifications, Requests, SettingsReport, Shared } from "./protocol";
import { configuration, editorId, workspaceFolders } from "./settings";
import { messageOf, notify, run } from "./show";
import { secretName, userSettings, workspaceSettings } from "./userSettings";

const crashLimit = 5;
const crashWindow = 60_000;

/** Requests that are harmless to send twice, and so are sent again after a crash. An append is, with expectLength. */
const repeatable = new Set<string>([
  "task/open", "task/append", "task/sync", "task/history", "task/checkpoint", "task/rewind", "task/list", "task/outline", "task/search",
  "task/read", "task/export", "context/prepare", "context/status", "context/overflow", "store/stats", "logs/find", "gateway/start",
  "gateway/stop", "gateway/list", "context/sent", "context/cuts", "task/branches", "settings/get", "task/inTerminal",
  "summary/writers", "agents/list", "doctor/run",
] satisfies (keyof Requests)[]);

/** Requests by which a user asks for a summary. */
const summarizing = new Set<string>(["context/condense", "context/preview"] satisfies (keyof Requests)[]);

/** The notifications that listeners get as they come. The compiler checks that none is missing. */
const passedOn = Object.keys({
  "context/didChange": true, "context/didWithdraw": true, "context/didWarn": true, "context/willCondense": true,
  "context/didCondense": true, "context/didFail": true, "task/didDelete": true, "gateway/didNotice": true,
} satisfies Record<Exclude<keyof Notifications, "settings/didChange">, true>);

const lostConnectionCodes = new Set<number>([ErrorCodes.PendingResponseRejected, ErrorCodes.MessageWriteError, ErrorCodes.ConnectionInactive]);

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export class Sidecar {
  private readonly notifications = new EventEmitter<{ method: string; params: unknown }>();
  private readonly stateChanges = new EventEmitter<void>();
  private readonly accessChanges = new EventEmitter<void>();
  private current: Promise<Connection>;
  private configured: Promise<unknown> = Promise.resolve();
  private modelOffered = "null";
  private settingsReported = "";
  private lastShared?: { client: LanguageClient; shared: Shared };
  private readonly previewing = new Set<string>();
  private summariesAwaited = 0;
  private crashes: number[] = [];
  private disposed = false;

  state: "starting" | "running" | "down" = "starting";
  /** The summarizer is VS Code's model, or has its key in the secret storage, so no other process can call it. */
  summarizerNeedsEditor = false;
  readonly onDidChangeState = this.stateChanges.event;
  /** The sidecar has been told again of VS Code's model and the key. */
  readonly onDidChangeAccess = this.accessChanges.event;

  constructor(
    private readonly context: ExtensionContext,
    private readonly editorModel: EditorModel,
    readonly log: LogOutputChannel,
  ) {
    this.current = this.watch(this.launch());
  }

  request<M extends keyof Requests>(method: M, params: Requests[M][0], token?: CancellationToken): Promise<Requests[M][1]> {
    return summarizing.has(method) ? this.summarize(method, params, token) : this.send(method, params, token);
  }

  execute<C extends keyof Commands>(command: C, taskId: string): Promise<Commands[C]> {
    return this.send("workspace/executeCommand", { command, arguments: [taskId] });
  }

  async preview(params: Requests["context/preview"][0], token: CancellationToken): Promise<Requests["context/preview"][1]> {
    this.previewing.add(params.taskId);
    return this.request("context/preview", { ...params, inRun: !this.summarizerNeedsEditor }, token).finally(() => this.previewing.delete(params.taskId));
  }

  isPreviewing(taskId: string): boolean {
    return this.previewing.has(taskId);
  }

  /** The event outlives restarts. */
  event<M extends keyof Notifications>(method: M, taskId?: string): Event<Notifications[M]> {
    return (listener, thisArg?: unknown, disposables?: Disposable[]) =>
      this.notifications.event(
        (notification) => {
          const params = notification.params as Notifications[M];
          if (notification.method !== method) return;
          if (taskId === undefined || ("taskId" in params && params.taskId === taskId)) listener.call(thisArg, params);
        },
        undefined,
        disposables,
      );
  }

  /** Sends the settings, the key and the editor's model as they now are. Calls take turns, so the newest wins. */
  configure(): Promise<unknown> {
    this.configured = this.configured.then(() => this.current).then(({ client }) => this.sendSettings(client), () => undefined);
    return this.configured;
  }

  /** Is `configure`, even if nothing has changed here: the data folder's copy may have been dropped. */
  shareAgain(): Promise<unknown> {
    this.lastShared = undefined;
    return this.configure();
  }

  /** Looks again for VS Code's language models. Their providers can be slow to answer, so callers wait only briefly. */
  async offerEditorModel(): Promise<void> {
    const look = async () => {
      await this.editorModel.discover();
      if (JSON.stringify(this.editorModel.offer()) !== this.modelOffered) await this.configure();
    };
    const looking = look().catch((error: unknown) => this.log.warn(`VS Code's language models can't be listed: ${messageOf(error)}`));
    await Promise.race([looking, delay(3000)]);
  }

  /** If the new sidecar doesn't start, the user is told why. */
  async restart(): Promise<void> {
    this.lastShared = undefined;
    this.crashes = [];
    const stopped = this.current.then((connection) => connection.stop(), () => undefined);
    this.current = this.watch(stopped.then(() => this.launch()));
    await this.current.catch(() => undefined);
  }

  dispose(): Promise<void> {
    this.disposed = true;
    return this.current.then((connection) => connection.leave(), () => undefined);
  }

  private async summarize<R>(method: string, params: object, token?: CancellationToken): Promise<R> {
    await this.offerEditorModel();
    this.summariesAwaited++;
    return this.send<R>(method, params, token).finally(() => this.summariesAwaited--);
  }

  private async send<R>(method: string, params: object, token?: CancellationToken): Promise<R> {
    for (let attempt = 1; ; attempt++) {
      const { client, ended } = await this.current;
      try {
        return await (token ? client.sendRequest<R>(method, params, token) : client.sendRequest<R>(method, params));
      } catch (error) {
        const answered = error instanceof ResponseError && !lostConnectionCodes.has(error.code);
        if (answered || !(await Promise.race([ended.then(() => true), delay(5000, false)]))) throw error;
        if (attempt === 3 || !repeatable.has(method)) {
          throw new Error("The Condenser sidecar stopped before it answered. The history is safe; try again.", { cause: error });
        }
      }
    }
  }

  private async sendSettings(client: LanguageClient): Promise<void> {
    try {
      const user = userSettings(configuration());
      const summarizerKey = await this.key(secretName(user.summarizer));
      // The key must not reach an endpoint that config.json names.
      if (summarizerKey) user.summarizer = { baseUrl: "", ...user.summarizer };
      const editor = { id: await editorId(this.context), name: env.appName, hasSummarizer: summarizerKey !== "" || user.summarizer?.provider === "editor" };
      const report = await this.share(client, { editor, user, workspace: workspace.isTrusted ? workspaceSettings(configuration()) : {}, folders: workspaceFolders() });
      this.editorModel.follow(report.values.find(({ name }) => name === "summarizer.provider")?.value);
      const hostModel = this.editorModel.offer();
      await client.sendRequest("summary/configure", { hostModel, summarizerKey });
      this.summarizerNeedsEditor = this.editorModel.isRequired || summarizerKey !== "";
      this.reportSettings(report);
      if (JSON.stringify(hostModel) !== this.modelOffered) this.log.info(`VS Code's language model for summaries: ${hostModel?.id ?? "none"}.`);
      this.modelOffered = JSON.stringify(hostModel);
      this.accessChanges.fire();
    } catch (error) {
      this.log.warn(`The settings were not sent: ${messageOf(error)}`);
    }
  }

  /** Only news is stored, so that a window which has yet to hear of another's change doesn't undo it. */
  private async share(client: LanguageClient, shared: Shared): Promise<SettingsReport> {
    const last = this.lastShared;
    if (last?.client === client && isSame(last.shared, shared)) return client.sendRequest<SettingsReport>("settings/get", {});
    const keepsUser = isSame([last?.shared.editor, last?.shared.user], [shared.editor, shared.user]);
    const report = await client.sendRequest<SettingsReport>("settings/share", { ...shared, keepsUser });
    this.lastShared = { client, shared };
    return report;
  }

  /** A report comes both as an answer and as news. Listeners hear each one once. */
  private reportSettings(report: SettingsReport): void {
    if (JSON.stringify(report) === this.settingsReported) return;
    this.settingsReported = JSON.stringify(report);
    this.notifications.fire({ method: "settings/didChange", params: report });
  }

  private async key(name: string): Promise<string> {
    try {
      return (await this.context.secrets.get(name)) ?? "";
    } catch (error) {
      this.log.warn(`The secret storage can't be read: ${messageOf(error)}`);
      return "";
    }
  }

  private async launch(): Promise<Connection> {
    const connection = await connect(commandLine(this.context, "serve"), this.log, (client) => this.listen(client));
    await this.sendSettings(connection.client);
    return connection;
  }

  private listen(client: LanguageClient): void {
    for (const method of passedOn) client.onNotification(method, (params: unknown) => this.notifications.fire({ method, params }));
    client.onNotification("settings/didChange", (report: SettingsReport) => this.reportSettings(report));
    client.onRequest("summary/generate", (params: GenerateParams, token: CancellationToken) =>
      this.editorModel.generate(params, token, this.summariesAwaited > 0).catch((error: unknown) => {
        throw new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error).replace(/\.$/, ""));
      }),
    );
  }

  /** Follows a start: reports its failure, and replaces the process if it ends unasked. */
  private watch(starting: Promise<Connection>): Promise<Connection> {
    const isCurrent = () => this.current === starting && !this.disposed;
    this.enter("starting");
    starting.then(
      (connection) => {
        // This listener is the first on `ended`, so a request that waits for the end finds the next process.
        void connection.ended.then(() => {
          if (isCurrent()) this.current = this.watch(this.relaunch());
        });
        if (isCurrent()) this.enter("running");
      },
      (error: unknown) => {
        if (!isCurrent()) return;
        this.log.error(messageOf(error));
        this.enter("down");
        notify("error", messageOf(error), { "Open Settings": run("openSettings"), "Restart Sidecar": run("restart"), "Show Log": run("showLog") });
      },
    );
    return starting;
  }

  private async relaunch(): Promise<Connection> {
    this.crashes = [...this.crashes.filter((time) => Date.now() - time < crashWindow), Date.now()];
    if (this.crashes.length >= crashLimit) {
      throw new Error(`The Condenser sidecar stopped ${crashLimit} times in a minute, and stays off until you restart it. Your tasks are safe on disk.`);
    }
    return this.launch();
  }

  private enter(state: Sidecar["state"]): void {
    this.state = state;
    void commands.executeCommand("setContext", "condenser.down", state === "down");
    this.stateChanges.fire();
  }
}
