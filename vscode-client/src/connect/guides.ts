// What to set in an agent that Condenser can't start itself.
import type { Guide, GuideStep } from "../pageMessages";

export interface EditorAgent {
  name: string;
  /** Where its own condensing is turned off, and how its MCP settings are opened. */
  ownCondensing: string;
  mcpSettings: string;
  /** The field of an MCP server's entry that lists the tools which need no approval. */
  approved?: string;
  /** It drops old messages by itself near the window that it believes in, even with its condensing off. */
  slidesWindow?: boolean;
}

const roo = {
  ownCondensing: "Context → Automatically trigger intelligent context condensing",
  mcpSettings: "MCP Servers → Edit Global MCP",
  approved: "alwaysAllow",
  slidesWindow: true,
};

export const editorAgents: EditorAgent[] = [
  { name: "Roo Code", ...roo },
  { name: "Zoo Code", ...roo },
  { name: "Cline", ownCondensing: "Features → Auto Compact", mcpSettings: "MCP Servers → Configure MCP Servers", approved: "autoApprove" },
];

export const otherAgent: EditorAgent = { name: "your agent", ownCondensing: "Its own compaction", mcpSettings: "its MCP settings" };

export interface Setup {
  agent: EditorAgent;
  upstream: string;
  url: string;
  recall: { command: string; args: string[] };
  isCondensing: boolean;
}

function providerStep({ agent, upstream, url }: Setup, isAnthropic: boolean): GuideStep {
  const note = "Your key and model stay as they are. The URL works while a VS Code window is open.";
  if (agent === otherAgent) return { heading: "Point it at Condenser", rows: [{ name: "Base URL", value: url, copy: true }], note: `This takes the place of ${upstream}. ${note}` };
  const rows = [
    { name: "API Provider", value: isAnthropic ? "Anthropic" : "OpenAI Compatible" },
    { name: isAnthropic ? "Use custom base URL" : "Base URL", value: url, copy: true },
  ];
  return { heading: `In ${agent.name}'s provider settings`, rows, note };
}

function condensingStep({ agent, isCondensing }: Setup, isAnthropic: boolean): GuideStep {
  const step: Required<GuideStep> = { heading: "Leave the context to Condenser", rows: [{ name: agent.ownCondensing, value: "off" }], note: "", actions: [] };
  if (agent.slidesWindow && !isAnthropic) {
    step.rows.push({ name: "Providers → Context Window Size", value: "1000000", copy: true });
    step.note = `${agent.name} drops old messages near the size that it is given. Tell Condenser the real one, unless the model is well known.`;
    step.actions.push({ id: "setWindow", label: "Set the Real Window…" });
  }
  if (!isCondensing) {
    step.note += " Auto-condensing is off, so a full window loses its oldest messages. With it on, a summary call can cost money.";
    step.actions.unshift({ id: "turnOn", label: "Turn On Auto-Condensing" });
  }
  return step;
}

function recallStep({ agent, recall }: Setup): GuideStep {
  const server = { ...recall, ...(agent.approved && { [agent.approved]: ["condenser_search", "condenser_read"] }) };
  return {
    heading: "Let it recall what was condensed",
    rows: [{ name: `Add to ${agent.mcpSettings}`, value: JSON.stringify({ mcpServers: { condenser: server } }, null, 2), copy: true }],
    note: "This path stays the same when the extension is updated.",
  };
}

export function guideFor(setup: Setup): Guide {
  const isAnthropic = /anthropic/i.test(setup.upstream);
  return { title: `Connect ${setup.agent.name}`, steps: [providerStep(setup, isAnthropic), condensingStep(setup, isAnthropic), recallStep(setup)] };
}
