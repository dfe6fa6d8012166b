// The sidecar, started afresh when its config file or its program changes: a gateway runs for weeks.
import { existsSync, statSync } from "node:fs";
import { condenser } from "../../client/installed.ts";
import { node } from "../../client/node.ts";
import { Sidecar } from "../../client/sidecar.ts";
import type { Methods, SidecarOptions } from "../../client/sidecar.ts";

interface Options extends Omit<SidecarOptions, "runtime" | "argv"> {
  program: string;
  configFile: string;
  dataDir?: string;
}

export class ReloadingSidecar {
  private readonly options: Options;
  private current: { sidecar: Sidecar; fileTimes: string } | undefined;
  private calls = 0;

  constructor(options: Options) {
    this.options = options;
  }

  async request<Name extends keyof Methods>(method: Name, params: Methods[Name][0], signal?: AbortSignal): Promise<Methods[Name][1]> {
    const { program, configFile } = this.options;
    const fileTimes = [program, configFile].map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
    if (this.calls === 0 && this.current?.fileTimes !== fileTimes) void this.stop();
    this.current ??= { sidecar: new Sidecar({ ...this.options, runtime: node, argv: this.argv() }), fileTimes };
    this.calls++;
    try {
      return await this.current.sidecar.request(method, params, signal);
    } finally {
      this.calls--;
    }
  }

  async stop(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.sidecar.stop();
  }

  private argv(): string[] {
    const { program, configFile, dataDir } = this.options;
    // The flags that `condenser enable` was given come first, so that the plugin's own settings overrule them.
    return [program, ...condenser.slice(1), "serve", ...(existsSync(configFile) ? ["--config", configFile] : []), ...(dataDir ? ["--data-dir", dataDir] : [])];
  }
}
