import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { ConfigurationTarget, env, UIKind, workspace, type ExtensionContext, type WorkspaceConfiguration } from "vscode";

export function configuration(): WorkspaceConfiguration {
  return workspace.getConfiguration("condenser");
}

export function workspaceFolders(): string[] {
  return (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
}

/** Tells this editor's user settings from another's. Only the global state tells profiles apart, but in a browser that is each browser's own. */
export async function editorId({ globalStorageUri, globalState }: ExtensionContext): Promise<string> {
  if (env.uiKind === UIKind.Web) return globalStorageUri.fsPath;
  if (!globalState.get("profileId")) await globalState.update("profileId", randomUUID());
  return `${globalStorageUri.fsPath}#${globalState.get("profileId", "")}`;
}

/** Writes a setting where it takes effect: in the workspace if that already sets it, else for the user. */
export async function saveSetting(key: string, value: unknown): Promise<void> {
  const inWorkspace = configuration().inspect(key)?.workspaceValue !== undefined;
  await configuration().update(key, value, inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global);
}

/** A relative path is refused: it would name something in whichever folder is open. */
export function pathSetting(key: "path" | "dataDirectory"): string | undefined {
  const path = (configuration().get<string | null>(key) ?? "").trim().replace(/^~(?=$|[\\/])/, homedir);
  if (path && !isAbsolute(path)) throw new Error(`The setting condenser.${key} must be an absolute path, not "${path}".`);
  return path || undefined;
}
