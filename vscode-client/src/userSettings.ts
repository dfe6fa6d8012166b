import type { WorkspaceConfiguration } from "vscode";
import type { Settings, SummarizerSettings } from "./protocol";

type Configuration = Pick<WorkspaceConfiguration, "get" | "inspect">;

export const generalKeys: (keyof Settings)[] = [
  "autoCondenseContext", "threshold", "modelThresholds", "thresholdTokens", "modelWindows", "economy", "cacheSeconds",
  "warningThreshold", "target", "preserveRecent", "compressTools", "notifyUser", "autoRecall",
];
export const summarizerKeys: (keyof SummarizerSettings)[] = [
  "provider", "baseUrl", "model", "apiKeyEnv", "prompt", "contextWindow", "inputPrice", "outputPrice", "timeoutSeconds", "waitSeconds",
];

/**
 * Only what the user set, so that the data folder's config.json decides the rest. Values are passed on unchecked: the
 * sidecar judges them. VS Code itself keeps a workspace from setting those whose scope is "machine".
 */
export function userSettings(configuration: Configuration): Settings {
  const chosen = (prefix: string, keys: string[]) =>
    Object.fromEntries(
      keys.flatMap((key) => {
        const layers = configuration.inspect(prefix + key);
        const value = configuration.get(prefix + key);
        const isSet = (layers?.workspaceValue ?? layers?.globalValue) !== undefined && value !== null && value !== "";
        return isSet ? [[key, value]] : [];
      }),
    );
  return { ...chosen("", generalKeys), summarizer: chosen("summarizer.", summarizerKeys) };
}

/** A key is kept for one endpoint, so that changing the endpoint never sends it somewhere else. */
export function secretName(summarizer: SummarizerSettings = {}): string {
  return `summarizerKey ${summarizer.provider ?? "auto"} ${summarizer.baseUrl ?? ""}`;
}
