// Commands that connect agents, and look after their gateways.
import { env, QuickPickItemKind, window, type QuickPickItem } from "vscode";
import { showGuide } from "../connect/guidePage";
import { editorAgents, otherAgent, type EditorAgent } from "../connect/guides";
import { startInTerminal } from "../connect/terminal";
import { withoutIcons } from "../escape";
import * as format from "../format";
import { upstreams } from "../gateway";
import type { KnownAgent } from "../protocol";
import { saveSetting } from "../settings";
import { ask, askForUrl, notify, run } from "../show";
import type { Services } from "./target";

const title = "Connect an Agent";

const providers = [
  { label: "Anthropic", description: "https://api.anthropic.com" },
  { label: "OpenAI", description: "https://api.openai.com/v1" },
  { label: "OpenRouter", description: "https://openrouter.ai/api/v1" },
  { label: "Ollama", description: "http://localhost:11434/v1" },
];

type AgentItem = QuickPickItem & { connect?: () => Promise<void> };

const heading = (label: string): AgentItem => ({ label, kind: QuickPickItemKind.Separator });

async function connectByUrl(services: Services, agent: EditorAgent): Promise<void> {
  const connected = upstreams();
  const items: QuickPickItem[] = [
    ...connected.map((description) => ({ label: `$(plug) ${format.hostOf(description)}`, description })),
    ...providers.filter(({ description }) => !connected.includes(description)),
    { label: "Another URL…" },
  ];
  const choice = await window.showQuickPick(items, { title, placeHolder: `Which provider does ${agent.name} call today?`, matchOnDescription: true });
  if (!choice) return;
  const upstream = choice.description ?? (await askForUrl({ title, prompt: `The base URL that ${agent.name} calls today.`, placeHolder: "https://…" }));
  if (upstream) await showGuide(services, agent, upstream);
}

async function connectInTerminal(services: Services, agent: { name: string; command: string }): Promise<void> {
  const flag = services.inForce.get("autoCondenseContext");
  if (flag?.value !== true) {
    const items = [
      { label: "Turn On Auto-Condensing", description: "for every agent", everywhere: true },
      { label: flag?.source === "default" ? "Condense in terminals only" : "Leave it off", everywhere: false },
    ];
    const choice = await window.showQuickPick(items, { title, placeHolder: "Auto-condensing is off. It is experimental, and a summary call can cost money." });
    if (!choice) return;
    if (choice.everywhere) await saveSetting("autoCondenseContext", true);
  }
  await startInTerminal(services, agent);
}

async function agentItems(services: Services): Promise<AgentItem[]> {
  const { agents } = await services.sidecar.request("agents/list", {});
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
    heading("in a terminal"),
    ...agents.filter((agent) => agent.installed).map(inTerminal),
    { label: "$(terminal) Another command…", description: "or one of these, with arguments", connect: anotherCommand },
    heading("in the editor"),
    ...editorAgents.map((agent) => ({ label: `$(extensions) ${agent.name}`, description: "shows its settings", connect: () => connectByUrl(services, agent) })),
    { label: "$(link) Another agent…", description: "any that takes a base URL", connect: () => connectByUrl(services, otherAgent) },
    heading("not found on PATH"),
    ...agents.filter((agent) => !agent.installed).map(inTerminal),
  ];
}

export async function connectAgent(services: Services): Promise<void> {
  const choice = await window.showQuickPick(agentItems(services), { title, placeHolder: "Which agent?", matchOnDescription: true });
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
  return (await window.showQuickPick(items, { title: options.title, placeHolder: "Which upstream?" }))?.chosen;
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
