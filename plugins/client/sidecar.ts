// The sidecar's life: started on first use, and again after it dies.
import type { Commands, InitializationOptions, Notifications, Requests, Settings } from "../../vscode-client/src/protocol.ts";
import { Connection, Hang, messageOf } from "./connection.ts";
import type { Child, Handlers, Ticker } from "./connection.ts";

/** How long a sidecar that hung or would not start is left alone. */
const REST_MS = 300_000;

export type Methods = Requests & {
  "workspace/executeCommand": [{ command: keyof Commands; arguments: string[] }, Commands[keyof Commands]];
};

type AllNotifications = Notifications & Record<"window/showMessage" | "window/logMessage", { message: string }>;

/** How a host runs a program. */
export interface Runtime {
  spawn(argv: string[]): Child | Promise<Child>;
  ticker: Ticker;
}

export interface SidecarOptions {
  runtime: Runtime;
  /** The program, and its arguments. */
  argv: string[];
  /** More settings for config.json to lie over. */
  defaults?: Settings;
  on: { [Name in keyof AllNotifications]?: (params: AllNotifications[Name]) => void };
  generate: Handlers["generate"];
  /** It died or hung after it had started well. */
  onLost(cause: string): void;
}

export class Sidecar {
  private readonly options: SidecarOptions;
  private connection: Promise<Connection> | undefined;
  private rest: { until: number; cause: unknown } | undefined;

  constructor(options: SidecarOptions) {
    this.options = options;
  }

  async request<Name extends keyof Methods>(method: Name, params: Methods[Name][0], signal?: AbortSignal): Promise<Methods[Name][1]> {
    if (this.rest && Date.now() < this.rest.until) throw this.rest.cause;
    const connection = await (this.connection ??= this.start().catch((cause: unknown) => {
      this.connection = undefined;
      this.rest = { until: Date.now() + REST_MS, cause };
      throw cause;
    }));
    return (await connection.request(method, params, signal)) as Methods[Name][1];
  }

  async stop(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    (await connection?.catch(() => undefined))?.end(new Stopped("the sidecar was stopped"));
  }

  private async start(): Promise<Connection> {
    const { runtime, argv, on, generate } = this.options;
    const listeners = on as Record<string, ((params: unknown) => void) | undefined>;
    let connection: Connection | undefined;
    try {
      connection = new Connection(await runtime.spawn(argv), runtime.ticker, { generate, notified: (method, params) => listeners[method]?.(params) });
      const initializationOptions: InitializationOptions = { defaults: { autoCondenseContext: true, ...this.options.defaults } };
      await connection.request("initialize", { capabilities: {}, initializationOptions });
    } catch (cause) {
      connection?.end(new Stopped());
      throw new Error(`${argv[0] ?? ""} can't be started (${messageOf(cause)}); run 'condenser enable' again`, { cause });
    }
    void connection.ended.then((cause) => { this.follow(cause); });
    return connection;
  }

  private follow(ending: Error): void {
    if (ending instanceof Stopped) return;
    this.connection = undefined;
    if (ending instanceof Hang) this.rest = { until: Date.now() + REST_MS, cause: ending };
    this.options.onLost(ending.message);
  }
}

class Stopped extends Error {}
