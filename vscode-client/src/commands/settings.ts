// Commands that show the settings in force, and change them where that takes effect.
import { commands, ConfigurationTarget, QuickPickItemKind, Uri, window, type QuickPickItem } from "vscode";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { gatewayWindow, upstreams } from "../gateway";
import type { SettingValue } from "../protocol";
import { configuration, saveSetting } from "../settings";
import { ask, notify, pick, run } from "../show";
import { taskMeant, type Services } from "./target";

/** Opens the place where a source sets a setting. */
export async function revealSetting({ inForce }: Services, { name = "", source, file }: { name?: string; source: string; file?: string }): Promise<void> {
  if (source === "file") await window.showTextDocument(Uri.file(file ?? inForce.report.file));
  else await commands.executeCommand(`workbench.action.open${source === "workspace" ? "Workspace" : ""}Settings`, { query: `condenser.${name}` });
}

/** It is for all tasks, so it is saved for the user, and also in this workspace if that would overrule them. */
export async function setCondensing({ sidecar, inForce }: Services, isOn: boolean): Promise<void> {
  await configuration().update("autoCondenseContext", isOn, ConfigurationTarget.Global);
  await saveSetting("autoCondenseContext", isOn);
  await sidecar.shareAgain();
  const now = inForce.get("autoCondenseContext");
  const exceptions = inForce.exceptions.map(({ tasks, isOn, from }) => ` It stays ${format.settingValue(isOn)} for ${tasks}, by ${from}.`);
  const message = `Auto-condensing is ${format.settingValue(now?.value)}, by ${now?.from ?? "the default"}.${exceptions.join("")}`;
  notify(exceptions.length > 0 || now?.value !== isOn ? "warning" : "info", message, { "Show Settings in Force": run("showSettings") });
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

/** The extension's own, which the sidecar gets with each gateway that it starts. */
function gatewaySettings(): SettingValue[] {
  const values = {
    "gateway.upstreams": upstreams().map(format.hostOf).join(", "),
    "gateway.port": configuration().get("gateway.port"),
    "gateway.window": gatewayWindow(),
  };
  return Object.entries(values).filter(([, value]) => value).map(([name, value]) => ({ name, value, source: "user", from: "user settings" }));
}

/** Shows those of the task in front. With none, or with "window", it shows those of a task that is begun in this window. */
export async function showSettings(services: Services, argument?: unknown): Promise<void> {
  const subject = argument === "window" ? undefined : await taskMeant(services, argument);
  const { values, mistakes, file } = await services.sidecar.request("settings/get", { taskId: subject?.taskId });
  const status = subject && (await services.sidecar.request("context/status", { taskId: subject.taskId }));
  const row = (label: string, description: string, name: string, source: string) => ({
    label: withoutIcons(label),
    description: withoutIcons(description),
    choose: () => revealSetting(services, { name, source, file }),
  });
  const tableRows = ({ name, value, source, from }: SettingValue) =>
    Object.entries(value as Record<string, number>).map(([model, entry]) => row(`${name}: ${model} = ${entry}`, from, name, source));
  const plainRow = ({ name, value, source, from }: SettingValue) => ({
    ...row(`${name}: ${format.settingValue(value)}`, format.joined(from, typeof value === "boolean" && `choose to turn it ${value ? "off" : "on"}`), name, source),
    choose: async () => {
      if (typeof value !== "boolean") return revealSetting(services, { name, source, file });
      await saveSetting(name, !value);
      await services.sidecar.configure();
      return showSettings(services, subject ?? "window");
    },
  });
  const rows = (setting: SettingValue) => (setting.value && typeof setting.value === "object" ? tableRows(setting) : [plainRow(setting)]);
  const heading = (label: string) => ({ label, kind: QuickPickItemKind.Separator });
  const items: (QuickPickItem & { choose?: () => Promise<void> })[] = [
    heading("not applied"),
    ...mistakes.map((mistake) => ({
      label: `$(error) ${mistake.name ?? "A mistake"}`,
      description: format.sourceName(mistake.source),
      detail: withoutIcons(mistake.message),
      choose: () => revealSetting(services, mistake),
    })),
    heading("for this task"),
    ...(status ? [format.outlook(status), ...format.lowerings(status), `The window is ${format.tokens(status.window)}, ${format.windowSources[status.windowSource]}.`] : [])
      .map((sentence) => ({ label: `$(info) ${withoutIcons(sentence)}` })),
    heading("set"),
    ...values.filter(({ source }) => source !== "default").flatMap(rows),
    ...gatewaySettings().flatMap(rows),
    heading("defaults"),
    ...values.filter(({ source }) => source === "default").flatMap(rows),
  ];
  const placeHolder = "The workspace's settings lie over yours, and yours over config.json";
  const choice = await pick(items, { title: format.joined("Settings in Force", subject && services.tasks.nameOf(subject.taskId)), placeHolder, matchOnDescription: true });
  await choice?.choose?.();
}
