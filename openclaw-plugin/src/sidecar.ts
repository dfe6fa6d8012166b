// The sidecar's life: started on first use, and again after it dies or its config file changes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { CancellationTokenSource, ConnectionError, createMessageConnection, ErrorCodes, ResponseError } from "vscode-jsonrpc/node";
import type { CancellationToken, MessageConnection } from "vscode-jsonrpc/node";
import type { Commands, GenerateParams, GenerateResult, Notice, Notifications, Requests } from "../../vscode-client/src/protocol";

const ANSWER_TIMEOUT_MS = 60_000;
const SUMMARY_TIMEOUT_MS = 600_000;
const REST_AFTER_HANG_MS = 300_000;
const EXIT_TIMEOUT_MS = 2_000;
const MAY_SUMMARIZE = new Set(["context/prepare", "context/condense", "context/overflow"]);
const NOTICES = ["context/didWarn", "context/willCondense", "context/didCondense", "context/didFail"] as const;

type Methods = Requests & { "workspace/executeCommand": [{ command: keyof Commands; arguments: string[] }, Commands[keyof Commands]] };

export type NoticeName = (typeof NOTICES)[number];

export interface SidecarOptions {
  program: string;
  configFile: string;
  dataDir?: string;
  onNotice(name: NoticeName, notice: Notice & Partial<Pick<Notifications["context/didCondense"], "trigger">>): void;
  /** Something that concerns no one task: a bad setting, or a crash. */
  onProblem(message: string): void;
  onLog(message: string): void;
  generate(params: GenerateParams, signal: AbortSignal): Promise<GenerateResult>;
}

interface Running {
  connection: MessageConnection;
  configTime: number | undefined;
  ready: Promise<unknown>;
  /** Rejects, with the cause, when the process is gone. */
  ended: Promise<never>;
  stop(): Promise<void>;
}

const LOST = new Set<number>([ErrorCodes.MessageWriteError, ErrorCodes.PendingResponseRejected]);
const isBrokenPipe = (error: unknown) => error instanceof ConnectionError || (error instanceof ResponseError && LOST.has(error.code));

export class Sidecar {
  private running: Running | undefined;
  private calls = 0;
  private hungAt = 0;

  constructor(private readonly options: SidecarOptions) {}

  async request<Name extends keyof Methods>(method: Name, params: Methods[Name][0], signal?: AbortSignal): Promise<Methods[Name][1]> {
    signal?.throwIfAborted();
    if (Date.now() - this.hungAt < REST_AFTER_HANG_MS) throw new Error("the sidecar stopped answering");
    if (this.running && this.calls === 0 && this.running.configTime !== this.configTime()) void this.stop();
    const running = (this.running ??= this.start());
    const cancellation = new CancellationTokenSource();
    const cancel = () => { cancellation.cancel(); };
    signal?.addEventListener("abort", cancel);
    const giveUp = () => {
      this.hungAt = Date.now();
      void running.stop();
    };
    const watchdog = setTimeout(giveUp, MAY_SUMMARIZE.has(method) ? SUMMARY_TIMEOUT_MS : ANSWER_TIMEOUT_MS);
    this.calls++;
    try {
      await running.ready;
      // No race with `ended`: that would hold every answer in memory for as long as the sidecar lives.
      return await running.connection.sendRequest<Methods[Name][1]>(method, params, cancellation.token);
    } catch (error) {
      // A broken pipe says less than the exit that comes with it.
      throw isBrokenPipe(error) ? await running.ended : error;
    } finally {
      this.calls--;
      clearTimeout(watchdog);
      signal?.removeEventListener("abort", cancel);
    }
  }

  async stop(): Promise<void> {
    const running = this.running;
    this.running = undefined;
    await running?.stop();
  }

  private configTime(): number | undefined {
    return statSync(this.options.configFile, { throwIfNoEntry: false })?.mtimeMs;
  }

  private start(): Running {
    const { program, configFile, dataDir } = this.options;
    const configTime = this.configTime();
    const args = ["serve", ...(configTime === undefined ? [] : ["--config", configFile]), ...(dataDir ? ["--data-dir", dataDir] : [])];
    const child = spawn(program, args, { windowsHide: true });
    const connection = createMessageConnection(child.stdout, child.stdin);
    let state: "starting" | "serving" | "stopping" = "starting";

    createInterface(child.stderr).on("line", (line) => { this.options.onLog(line); });
    // A one-shot OpenClaw command must be free to exit; the sidecar follows when its stdin closes.
    child.unref();
    for (const pipe of child.stdio) (pipe as Socket | null)?.unref();

    const ended = once(child, "exit")
      .then(
        ([code, signal]) => (state === "stopping" ? "the sidecar stopped answering" : `the sidecar ended (${String(signal ?? `status ${String(code)}`)})`),
        (error: unknown) => `${program} can't be started (${String((error as NodeJS.ErrnoException).code)}); run install.sh again`,
      )
      .then((cause) => {
        if (this.running === running) this.running = undefined;
        if (state === "serving") this.options.onProblem(`${cause} and starts again by itself. The archive is intact.`);
        connection.dispose();
        throw new Error(cause);
      });

    const initialize = async () => {
      // Unlike once(), this stays pending when the start fails, and leaves the explaining to `ended`.
      await new Promise((resolve) => child.once("spawn", resolve));
      this.listen(connection);
      const initializationOptions = { defaults: { autoCondenseContext: true } };
      await connection.sendRequest("initialize", { processId: process.pid, capabilities: {}, initializationOptions });
      await connection.sendNotification("initialized", {});
      state = "serving";
    };

    const running: Running = {
      connection,
      configTime,
      ended,
      ready: Promise.race([ended, initialize()]),
      async stop() {
        state = "stopping";
        child.stdin.end();
        const kill = setTimeout(() => child.kill("SIGKILL"), EXIT_TIMEOUT_MS);
        await ended.catch(() => { clearTimeout(kill); });
      },
    };
    return running;
  }

  private listen(connection: MessageConnection): void {
    const { options } = this;
    for (const name of NOTICES) connection.onNotification(name, (notice: Notice) => { options.onNotice(name, notice); });
    connection.onNotification("window/showMessage", ({ message }: { message: string }) => { options.onProblem(message); });
    connection.onNotification("window/logMessage", ({ message }: { message: string }) => { options.onLog(message); });
    connection.onRequest("summary/generate", (params: GenerateParams, token: CancellationToken) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => { abort.abort(); });
      return options.generate(params, abort.signal);
    });
    connection.listen();
  }
}
