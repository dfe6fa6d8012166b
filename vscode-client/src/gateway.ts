// Every window asks for the gateway while an upstream is set. The sidecars settle which of them hosts it.
import { env, window } from "vscode";
import type { Gateway } from "./protocol";
import { configuration, saveSetting } from "./settings";
import { askForUrl, dialog, messageOf, notify, run } from "./show";
import type { Sidecar } from "./sidecar";

const upstreams = [
  { label: "Anthropic", description: "https://api.anthropic.com" },
  { label: "OpenAI", description: "https://api.openai.com/v1" },
  { label: "OpenRouter", description: "https://openrouter.ai/api/v1" },
  { label: "Ollama", description: "http://localhost:11434/v1" },
];

const whereToPaste = `Roo Code, Zoo Code, Cline: the provider's Base URL
pi: baseUrl in ~/.pi/agent/models.json
Codex: base_url in ~/.codex/config.toml`;

function start(sidecar: Sidecar, upstream: string): Promise<Gateway> {
  const number = (key: string) => configuration().get<number | null>(key) ?? undefined;
  return sidecar.request("gateway/start", { upstream, port: number("gateway.port"), window: number("gateway.window") });
}

export function currentUpstream(): string {
  return configuration().get<string | null>("gateway.upstream")?.trim() ?? "";
}

/** Starts or stops the gateway, as the settings say. */
export async function applyGatewaySettings(sidecar: Sidecar): Promise<void> {
  const upstream = currentUpstream();
  try {
    await (upstream ? start(sidecar, upstream) : sidecar.request("gateway/stop", {}));
  } catch (error) {
    if (sidecar.state === "running") notify("error", `The gateway is not running: ${messageOf(error)}`, { "Open Settings": run("openSettings") });
  }
}

export async function connectAgent(sidecar: Sidecar): Promise<void> {
  const title = "Connect an Agent";
  const current = currentUpstream();
  const choice = await window.showQuickPick<{ label: string; description?: string }>(
    [
      ...(current ? [{ label: "Copy the URL again", description: current }] : []),
      ...upstreams.filter(({ description }) => description !== current),
      { label: "Another URL…" },
    ],
    { title, placeHolder: "Which provider does your agent call today?", matchOnDescription: true },
  );
  if (!choice) return;
  const upstream = choice.description ?? (await askForUrl({ title, prompt: "The base URL that your agent calls today.", placeHolder: "https://…" }));
  if (!upstream) return;

  const { url } = await start(sidecar, upstream);
  await saveSetting("gateway.upstream", upstream);
  await env.clipboard.writeText(url);
  const isOff = !configuration().get("autoCondenseContext");
  const detail = [
    url,
    `Paste it in place of ${upstream}:\n${whereToPaste}`,
    "Your key stays as it is. The URL works while a VS Code window is open.",
    ...(isOff ? ["Auto-condensing is off, so a full window loses its oldest messages. With it on, a summary call can cost money."] : []),
  ].join("\n\n");
  if (await dialog("info", "The gateway's URL is on your clipboard.", detail, ...(isOff ? ["Turn On Auto-Condensing"] : []))) {
    await saveSetting("autoCondenseContext", true);
  }
}

export async function disconnectAgents(): Promise<void> {
  const upstream = currentUpstream();
  await saveSetting("gateway.upstream", undefined);
  notify("info", upstream ? `The gateway is off. Set your agent's base URL back to ${upstream}.` : "The gateway is off.");
}
