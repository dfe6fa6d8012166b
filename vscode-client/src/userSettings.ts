import type { WorkspaceConfiguration } from "vscode";
import type { Settings, SummarizerSettings } from "./protocol";

type Configuration = Pick<WorkspaceConfiguration, "get" | "inspect">;

export const generalKeys: (keyof Settings)[] = [
  "autoCondenseContext", "threshold", "modelThresholds", "thresholdTokens", "modelWindows", "economy", "cacheSeconds",
  "warningThreshold", "target", "preserveRecent", "compressTools", "notifyUser", "autoRecall", "projectMemory", "keepDays",
];
export const summarizerKeys: (keyof SummarizerSettings)[] = [
  "provider", "baseUrl", "model", "apiKeyEnv", "prompt", "contextWindow", "inputPrice", "outputPrice", "timeoutSeconds", "waitSeconds",
];

/** Values are passed on unchecked: the sidecar judges them. VS Code itself keeps a workspace from setting those whose scope is "machine". */
function settingsIn(configuration: Configuration, place: "globalValue" | "workspaceValue"): Settings {
  const chosen = (prefix: string, keys: string[]) => {
    const entries = keys.map((key): [string, unknown] => [key, configuration.inspect(prefix + key)?.[place]]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null && value !== ""));
  };
  return { ...chosen("", generalKeys), summarizer: chosen("summarizer.", summarizerKeys) };
}

/** Only what the user set, so that the data folder's config.json decides the rest. */
export function userSettings(configuration: Configuration): Settings {
  return settingsIn(configuration, "globalValue");
}

/** A workspace's tables add to the user's, as they do in the Settings editor. */
export function workspaceSettings(configuration: Configuration): Settings {
  const settings = settingsIn(configuration, "workspaceValue");
  const tables = Object.keys(settings).filter((key) => key !== "summarizer" && typeof configuration.get(key) === "object");
  return { ...settings, ...Object.fromEntries(tables.map((key) => [key, configuration.get(key)])) };
}

/** A key is kept for one endpoint, so that changing the endpoint never sends it somewhere else. */
export function secretName(summarizer: SummarizerSettings = {}): string {
  return `summarizerKey ${summarizer.provider ?? "auto"} ${summarizer.baseUrl ?? ""}`;
}
