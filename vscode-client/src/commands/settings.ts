// Commands that show the settings in force, and change them where that takes effect.
import { commands, QuickPickItemKind, Uri, window, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { saveSetting } from "../settings";
import { ask, notify, run } from "../show";
import type { Services } from "./target";

/** Opens the place where a source sets a setting. */
export async function revealSetting({ inForce }: Services, { name = "", source }: { name?: string; source: string }): Promise<void> {
  if (source === "file") await window.showTextDocument(Uri.file(inForce.report.file));
  else await commands.executeCommand(`workbench.action.open${source === "workspace" ? "Workspace" : ""}Settings`, { query: `condenser.${name}` });
}

export async function setCondensing({ sidecar, inForce }: Services, isOn: boolean): Promise<void> {
  await saveSetting("autoCondenseContext", isOn);
  await sidecar.configure();
  const now = inForce.get("autoCondenseContext");
  const message = `Auto-condensing is ${format.settingValue(now?.value)}, by ${format.sourceName(now?.source ?? "default")}.`;
  notify("info", message, { "Show Settings in Force": run("showSettings") });
}

export async function setWindow({ inForce, tasks }: Services): Promise<void> {
  const title = "Set a Model's Window";
  const model = await ask({ title, prompt: "The model's id, as your agent sends it.", value: tasks.active?.model });
  if (!model) return;
  const windows = { ...(inForce.get("modelWindows")?.value as Record<string, number> | null) };
  const tokens = await ask({
    title,
    prompt: `The context window of ${model}, in tokens.`,
    value: windows[model]?.toString(),
    validateInput: (text) => (/^[1-9]\d{3,8}$/.test(text.trim()) ? undefined : "Enter a whole number, such as 200000."),
  });
  if (!tokens) return;
  await saveSetting("modelWindows", { ...windows, [model]: Number(tokens) });
  notify("info", `The window of ${model} is set to ${format.tokens(Number(tokens))} tokens.`);
}

export async function showSettings(services: Services): Promise<void> {
  const { values, mistakes } = await services.sidecar.request("settings/get", {});
  const item = ({ name, value, source }: (typeof values)[number]) => ({
    label: withoutIcons(`${name}: ${format.settingValue(value)}`),
    description: format.joined(format.sourceName(source), typeof value === "boolean" && `choose to turn it ${value ? "off" : "on"}`),
    choose: async () => {
      if (typeof value !== "boolean") return revealSetting(services, { name, source });
      await saveSetting(name, !value);
      await services.sidecar.configure();
      return showSettings(services);
    },
  });
  const heading = (label: string) => ({ label, kind: QuickPickItemKind.Separator });
  const items: (QuickPickItem & { choose?: () => Promise<void> })[] = [
    heading("not applied"),
    ...mistakes.map((mistake) => ({
      label: `$(error) ${mistake.name ?? "A mistake"}`,
      description: format.sourceName(mistake.source),
      detail: withoutIcons(mistake.message),
      choose: () => revealSetting(services, mistake),
    })),
    heading("set"),
    ...values.filter(({ source }) => source !== "default").map(item),
    heading("defaults"),
    ...values.filter(({ source }) => source === "default").map(item),
  ];
  const placeHolder = "The workspace's settings lie over yours, and yours over config.json";
  const choice = await window.showQuickPick(items, { title: "Settings in Force", placeHolder, matchOnDescription: true });
  await choice?.choose?.();
}
