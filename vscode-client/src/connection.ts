// One run of the sidecar process. sidecar.ts replaces it when it ends.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { ExtensionContext, LogOutputChannel } from "vscode";
import { CloseAction, ErrorAction, LanguageClient, Message, type ShowMessageParams } from "vscode-languageclient/node";
import { pathSetting } from "./settings";
import { messageOf, notify, run } from "./show";

const patience = 60_000;

export interface CommandLine {
  command: string;
  args: string[];
}

export interface Connection {
  client: LanguageClient;
  /** Resolves when the process is gone. */
  ended: Promise<void>;
  stop(): Promise<void>;
  /** Lets the process end by itself, once its gateways have been taken over or have waited in vain for that. */
  leave(): Promise<void>;
}

export function commandLine(context: ExtensionContext, subcommand: "serve" | "mcp" | "run" | "report"): CommandLine {
  const dataDirectory = pathSetting("dataDirectory");
  return {
    command: pathSetting("path") ?? context.asAbsolutePath(process.platform === "win32" ? "bin/condenser.exe" : "bin/condenser"),
    args: dataDirectory ? [subcommand, "--data-dir", dataDirectory] : [subcommand],
  };
}

const remedy = "Reinstall the extension for this platform, or set condenser.path to a condenser binary.";

/** Starts the binary. No shell reads its arguments, so on Windows it can't be npm's condenser.cmd. */
export async function start({ command, args }: CommandLine): Promise<ChildProcessWithoutNullStreams> {
  if (/\.(cmd|bat|ps1)$/i.test(command)) throw new Error(`${command} is a script. Set condenser.path to condenser.exe, or clear it to use the extension's own.`);
  try {
    const child = spawn(command, args, { cwd: homedir(), windowsHide: true });
    await once(child, "spawn");
    return child;
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(`The Condenser binary ${missing ? "is missing" : `can't be run (${messageOf(error)})`}: ${command}. ${remedy}`, { cause: error });
  }
}

/** The library's own error pop-ups name no remedy, so they go to the log alone. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Takes window/showMessage from the library, which would render its links. */
function handleMessage(message: Message, next: (message: Message) => void | Promise<void>): void | Promise<void> {
  if (!Message.isNotification(message) || message.method !== "window/showMessage") return next(message);
  const params = message.params as ShowMessageParams;
  notify(params.type === 1 ? "error" : params.type === 2 ? "warning" : "info", params.message, { "Show Settings in Force": run("showSettings") });
}

export async function connect(
  { command, args }: CommandLine,
  log: LogOutputChannel,
  listen: (client: LanguageClient) => void,
): Promise<Connection> {
  const child = await start({ command, args });
  log.info(`Started ${command} as process ${String(child.pid)}.`);

  let lastWords = "";
  createInterface(child.stderr).on("line", (line) => {
    // After a panic, the rest is a stack trace.
    if (!lastWords.startsWith("panic:")) lastWords = line.trim() || lastWords;
    log.info(line);
  });
  const ended = new Promise<void>((resolve) => {
    child.once("close", (code, signal) => {
      log.info(`The sidecar ended (${signal ?? `exit code ${String(code)}`}).`);
      resolve();
    });
  });
  const kill = () => {
    child.kill("SIGKILL");
    return ended;
  };

  const client = new QuietClient("condenser", "Condenser", () => Promise.resolve({ reader: child.stdout, writer: child.stdin }), {
    outputChannel: log,
    connectionOptions: { messageStrategy: { handleMessage } },
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => ({ action: CloseAction.DoNotRestart, handled: true, message: "The connection to the sidecar closed." }),
    },
  });
  listen(client);

  const watchdog = setTimeout(() => void kill(), patience);
  try {
    await Promise.race([client.start(), ended.then(() => Promise.reject(new Error("it ended at once")))]);
  } catch (error) {
    await kill();
    throw new Error(`The Condenser sidecar did not start: ${lastWords || `${messageOf(error)}. ${remedy}`}`, { cause: error });
  } finally {
    clearTimeout(watchdog);
  }

  const stop = async () => {
    const impatience = setTimeout(() => void kill(), 2000);
    // The kill must come before the library's time-out, which would leave open requests unanswered for ever.
    await client.dispose(patience).catch(() => undefined);
    child.stdin.end();
    await ended;
    clearTimeout(impatience);
  };
  const leave = async () => {
    // One that hangs would keep its ports for ever.
    const impatience = setTimeout(() => void kill(), 3000);
    await client.sendRequest("gateway/list", {}).catch(() => undefined);
    clearTimeout(impatience);
    child.stdin.end();
  };
  return { client, ended, stop, leave };
}
