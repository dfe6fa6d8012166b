// Commands that connect agents, and look after their gateways.
import { env, QuickPickItemKind, type QuickPickItem } from "vscode";
import { showGuide } from "../connect/guidePage";
import { editorAgents, otherAgent, type EditorAgent } from "../connect/guides";
import { enablePlugin } from "../connect/plugin";
import { startInTerminal } from "../connect/terminal";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { upstreams } from "../gateway";
import type { KnownAgent, PluginHost } from "../protocol";
import { saveSetting } from "../settings";
import { ask, askForUrl, notify, pick, run } from "../show";
import type { Services } from "./target";

const title = "Connect an Agent";

type AgentItem = QuickPickItem & { connect?: () => Promise<void> };

const heading = (label: string): AgentItem => ({ label, kind: QuickPickItemKind.Separator });

async function connectByUrl(services: Services, agent: EditorAgent): Promise<void> {
  const { choice, providers } = agent;
  const provider = choice ? await pick(providers, { title, placeHolder: `Which ${choice} do you use in ${agent.name}?`, matchOnDetail: true }) : providers[0];
  if (!provider) return;
  const upstream = await askForUrl({ title, prompt: `The base URL that ${agent.name} calls today.`, value: provider.upstream, placeHolder: "https://…/v1" });
  if (upstream) await showGuide(services, agent, provider, upstream);
}

async function connectInTerminal(services: Services, agent: { name: string; command: string }): Promise<void> {
  const flag = services.inForce.get("autoCondenseContext");
  if (flag?.value !== true) {
    const items = [
      { label: "Turn On Auto-Condensing", description: "for every agent", everywhere: true },
      { label: flag?.source === "default" ? "Condense in terminals only" : "Leave it off", everywhere: false },
    ];
    const choice = await pick(items, { title, placeHolder: "Auto-condensing is off. It is experimental, and a summary call can cost money." });
    if (!choice) return;
    if (choice.everywhere) await saveSetting("autoCondenseContext", true);
  }
  await startInTerminal(services, agent);
}

async function agentItems(services: Services): Promise<AgentItem[]> {
  const { agents, plugins } = await services.sidecar.request("agents/list", {});
  const withPlugin = (host: PluginHost): AgentItem => ({
    label: `$(plug) ${host.name}`,
    description: `condenser enable ${host.command}`,
    detail: `Installs a plugin, with no proxy. Start it as always${host.hasPanel ? ", in a terminal or in its own panel" : ""}.`,
    connect: () => enablePlugin(services, host),
  });
  const inTerminal = (agent: KnownAgent): AgentItem => ({
    label: `$(terminal) ${agent.name}`,
    description: `condenser run -- ${agent.command}`,
    detail: agent.installed ? undefined : `Install it with: ${agent.install}`,
    connect: () => connectInTerminal(services, agent),
  });
  const anotherCommand = async () => {
    const command = await ask({ title, prompt: "The command that starts your agent, with any arguments.", placeHolder: "claude --continue" });
    if (command) await connectInTerminal(services, { name: format.line(command.split(/\s/)[0] ?? command, 30), command });
  };
  return [
    heading("with a plugin"),
    ...plugins.filter((host) => host.installed).map(withPlugin),
    heading("in a terminal"),
    ...agents.filter((agent) => agent.installed).map(inTerminal),
    { label: "$(terminal) Another command…", description: "or one of these, with arguments", connect: anotherCommand },
    heading("in the editor"),
    ...editorAgents.map((agent) => ({ label: `$(extensions) ${agent.name}`, description: format.joined("shows its settings", agent.caveat && "not run"), connect: () => connectByUrl(services, agent) })),
    { label: "$(link) Another agent…", description: "any that takes a base URL", connect: () => connectByUrl(services, otherAgent) },
    heading("not found on PATH"),
    ...agents.filter((agent) => !agent.installed).map(inTerminal),
  ];
}

export async function connectAgent(services: Services): Promise<void> {
  const choice = await pick(agentItems(services), { title, placeHolder: "Which agent?", matchOnDescription: true });
  await choice?.connect?.();
}

/** The tree passes its upstream. From the palette the user picks, if there are several. */
async function chooseUpstreams(argument: unknown, options: { title: string; offerAll?: boolean }): Promise<string[] | undefined> {
  if (typeof argument === "object" && argument !== null && "upstream" in argument) return [String(argument.upstream)];
  const all = upstreams();
  if (all.length === 0) notify("info", "No agent is connected by URL.", { "Connect an Agent": run("connectAgent") });
  if (all.length <= 1) return all.length > 0 ? all : undefined;
  const items = all.map((upstream) => ({ label: withoutIcons(format.hostOf(upstream)), description: withoutIcons(upstream), chosen: [upstream] }));
  if (options.offerAll) items.push({ label: "All of them", description: "", chosen: all });
  return (await pick(items, { title: options.title, placeHolder: "Which upstream?" }))?.chosen;
}

export async function disconnectAgents({ gateways }: Services, argument: unknown): Promise<void> {
  const leaving = await chooseUpstreams(argument, { title: "Disconnect Agents", offerAll: true });
  if (!leaving) return;
  await gateways.remove(leaving);
  notify("info", `Disconnected. Set your agents' base URL back to ${leaving.join(" or ")}.`);
}

export async function copyUrl({ gateways }: Services, argument: unknown): Promise<void> {
  const [upstream] = (await chooseUpstreams(argument, { title: "Copy Gateway URL" })) ?? [];
  if (!upstream) return;
  await env.clipboard.writeText((await gateways.add(upstream)).url);
  notify("info", `Copied the URL that stands in for ${upstream}.`);
}
