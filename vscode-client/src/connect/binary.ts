// A path to the binary that outlives updates. The extension's own folder is named after its version.
import { copyFile, mkdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { ExtensionContext } from "vscode";
import { commandLine, type CommandLine } from "../connection";
import { pathSetting } from "../settings";

const modified = (path: string) => stat(path).then(({ mtimeMs, size }) => `${size} ${mtimeMs}`, () => undefined);

function paths(context: ExtensionContext): { bundled: string; lasting: string } {
  const bundled = commandLine(context, "mcp").command;
  return { bundled, lasting: join(context.globalStorageUri.fsPath, "bin", basename(bundled)) };
}

async function copyIfChanged(context: ExtensionContext): Promise<string> {
  const { bundled, lasting } = paths(context);
  const version = await modified(bundled);
  if (context.globalState.get("lastingBinary") === version && (await modified(lasting))) return lasting;
  const fresh = `${lasting}.${process.pid}.new`;
  const old = `${lasting}.${process.pid}.old`;
  await mkdir(dirname(lasting), { recursive: true });
  await copyFile(bundled, fresh);
  // Windows lets a running program be renamed, but not replaced or removed.
  if (process.platform === "win32") await rename(lasting, old).then(() => rm(old)).catch(() => undefined);
  await rename(fresh, lasting);
  await context.globalState.update("lastingBinary", version);
  return lasting;
}

/** A command line that is fit for other programs' settings, and for a shell's history. */
export async function lastingCommandLine(context: ExtensionContext, subcommand: "mcp" | "run"): Promise<CommandLine> {
  return { ...commandLine(context, subcommand), command: pathSetting("path") ?? (await copyIfChanged(context)) };
}

/** After an update, brings along the copy that agents have been told of. */
export async function updateLastingBinary(context: ExtensionContext): Promise<void> {
  if (!pathSetting("path") && (await modified(paths(context).lasting))) await copyIfChanged(context);
}
