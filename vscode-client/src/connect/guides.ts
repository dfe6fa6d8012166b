// What to set in an agent that Condenser can't start itself.
import type { Guide, GuideStep } from "../pageMessages";

/** One of the providers that an agent's settings offer. */
export interface Provider {
  label: string;
  detail?: string;
  /** What the agent calls unless it has been given a base URL. */
  upstream?: string;
  /** The settings that lead it to the gateway's URL. */
  rows: (url: string) => GuideStep["rows"];
  /** The setting that gives the window at which the agent drops old messages, even with its condensing off. */
  windowSetting?: string;
}

export interface EditorAgent {
  name: string;
  /** What it calls the choice among its providers, and where that is made. */
  choice?: string;
  heading: string;
  providers: Provider[];
  /** Where its own condensing is turned off. */
  ownCondensing: string;
  /** How its MCP settings are opened. It is left out for an agent that has the tools already. */
  mcpSettings?: string;
  /** The field of an MCP server's entry that lists the tools which need no approval, and the switch without which that is ignored. */
  approval?: { field: string; switch: string };
  caveat?: string;
}

const anthropic = "https://api.anthropic.com";
const openai = "https://api.openai.com/v1";
const farWindow = "1000000";

function apiProvider(label: string, field: string, upstream?: string): Provider {
  return { label, upstream, rows: (url) => [{ name: "API Provider", value: label }, { name: field, value: url, copy: true }] };
}

const compatible = apiProvider("OpenAI Compatible", "Base URL");
const custom = "Use custom base URL";

function rooLike(name: string): EditorAgent {
  return {
    name,
    choice: "API Provider",
    heading: `In ${name}'s provider settings`,
    providers: [
      apiProvider("Anthropic", custom, anthropic),
      apiProvider("OpenAI", custom, openai),
      apiProvider("OpenRouter", custom, "https://openrouter.ai/api/v1"),
      apiProvider("Google Gemini", custom, "https://generativelanguage.googleapis.com"),
      apiProvider("LM Studio", "Base URL (optional)", "http://localhost:1234"),
      { ...compatible, detail: "Also for any other, such as Ollama at http://localhost:11434/v1", windowSetting: "Providers → Context Window Size" },
    ],
    ownCondensing: "Context → Automatically trigger intelligent context condensing",
    mcpSettings: "MCP Servers → Edit Global MCP",
    approval: { field: "alwaysAllow", switch: "Auto-Approve → MCP" },
  };
}

function customEndpoint(label: string, upstream: string, path: string, ...more: GuideStep["rows"]): Provider {
  const rows = (url: string) => [
    { name: "API type", value: label },
    { name: "The model's url, in chatLanguageModels.json", value: url + path, copy: true },
    { name: "Its toolCalling", value: "true" },
    ...more,
  ];
  return { label, upstream, rows, windowSetting: "The model's maxInputTokens" };
}

export const editorAgents: EditorAgent[] = [
  rooLike("Roo Code"),
  rooLike("Zoo Code"),
  {
    name: "Cline",
    choice: "API Provider",
    heading: "In Cline's provider settings",
    providers: [apiProvider("Anthropic", custom, anthropic), { ...compatible, detail: "Also for any other, such as OpenAI, OpenRouter or Ollama" }],
    ownCondensing: "Features → Auto Compact",
    mcpSettings: "MCP Servers → Configure MCP Servers",
    approval: { field: "autoApprove", switch: "Auto-approve → Use MCP servers" },
  },
  {
    name: "Copilot Chat",
    choice: "API type",
    heading: "In Chat: Manage Language Models → Add Models → Custom Endpoint",
    providers: [
      customEndpoint("Chat Completions", openai, "/chat/completions"),
      // Otherwise it leaves the history on the provider's server.
      customEndpoint("Responses", openai, "/responses", { name: "Its zeroDataRetentionEnabled", value: "true" }),
      customEndpoint("Messages", anthropic, "/v1/messages"),
    ],
    ownCondensing: "github.copilot.chat.summarizeAgentConversationHistory.enabled",
    caveat: "Not run: these settings come from VS Code's documentation. They need VS Code 1.122 or later and a key of your own. Copilot's own models can't go through Condenser.",
  },
];

export const otherAgent: EditorAgent = {
  name: "your agent",
  heading: "Point it at Condenser",
  providers: [{ label: "Any", rows: (url) => [{ name: "Base URL", value: url, copy: true }] }],
  ownCondensing: "Its own compaction",
  mcpSettings: "its MCP settings",
};

export interface Setup {
  agent: EditorAgent;
  provider: Provider;
  upstream: string;
  url: string;
  recall: { command: string; args: string[] };
  isCondensing: boolean;
}

function providerStep({ agent, provider, upstream, url }: Setup): GuideStep {
  const note = `This takes the place of ${upstream}. Your key and model stay as they are. The URL works while a VS Code window is open.`;
  return { heading: agent.heading, rows: provider.rows(url), note };
}

function condensingStep({ agent, provider, isCondensing }: Setup): GuideStep {
  const step: Required<Omit<GuideStep, "lines">> = { heading: "Leave the context to Condenser", rows: [{ name: agent.ownCondensing, value: "off" }], note: "", actions: [] };
  if (provider.windowSetting) {
    step.rows.push({ name: provider.windowSetting, value: farWindow, copy: true });
    step.note = `${agent.name} drops old messages near the size that it is given. Tell Condenser the real one, unless the model is well known.`;
    step.actions.push({ id: "setWindow", label: "Set the Real Window…" });
  }
  if (!isCondensing) {
    step.note += " Auto-condensing is off, so a full window loses its oldest messages. With it on, a summary call can cost money.";
    step.actions.unshift({ id: "turnOn", label: "Turn On Auto-Condensing" });
  }
  return step;
}

function recallStep({ agent: { mcpSettings, approval }, recall }: Setup): GuideStep {
  const heading = "Let it recall what was condensed";
  if (!mcpSettings) return { heading, rows: [], note: "It has Condenser's two tools already. Leave them ticked under Configure Tools." };
  const server = { ...recall, ...(approval && { [approval.field]: ["condenser_search", "condenser_read"] }) };
  const entry = { name: `Add to ${mcpSettings}`, value: JSON.stringify({ mcpServers: { condenser: server } }, null, 2), copy: true };
  const note = "This path stays the same when the extension is updated.";
  if (!approval) return { heading, rows: [entry], note };
  return { heading, rows: [{ name: approval.switch, value: "on" }, entry], note: `${note} Unless auto-approval and that switch are on, every recall asks you first.` };
}

export function guideFor(setup: Setup): Guide {
  return { title: `Connect ${setup.agent.name}`, caveat: setup.agent.caveat, steps: [providerStep(setup), condensingStep(setup), recallStep(setup)] };
}
