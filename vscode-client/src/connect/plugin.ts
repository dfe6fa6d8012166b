// Installs Condenser's plugin in an agent, and shows how that stands and what is left to do.
import type { Disposable } from "vscode";
import type { Services } from "../commands/target";
import type { InForce } from "../inForce";
import type { Guide, GuideStep, Progress } from "../pageMessages";
import type { Enabled, PluginHost } from "../protocol";
import { cancellable, notify, run } from "../show";
import { openGuide } from "./guidePage";

function guideFor({ name }: PluginHost, { findings, notes, memoryOffer }: Enabled, inForce: InForce): Guide {
  const step = (heading: string, lines: string[], more?: Partial<GuideStep>): GuideStep => ({ heading, lines, rows: [], ...more });
  const steps = [step("What is in place", findings.map(({ message }) => message))];
  const remedies = findings.flatMap(({ remedy }) => remedy ?? []);
  if (remedies.length > 0) steps.push(step("Left to do", remedies, { actions: [{ id: "checkSetup", label: "Check Setup" }] }));

  // A plugin condenses unless it has been told not to.
  const flag = inForce.get("autoCondenseContext");
  const isOff = flag?.value === false && flag.source !== "default";
  const off: Partial<GuideStep> = { note: "You have turned auto-condensing off, so the agent compacts as it would alone.", actions: [{ id: "turnOn", label: "Turn On Auto-Condensing" }] };
  steps.push(step(`Use ${name}`, notes, isOff ? off : {}));

  const memory = inForce.get("projectMemory");
  if (memoryOffer && memory?.source === "default") {
    steps.push(step("Let a project's tasks remember each other, if you like", [memoryOffer], { actions: [{ id: "turnOnMemory", label: "Turn On Project Memory" }] }));
  }
  return { title: `Connect ${name}`, steps };
}

function awaitFirstTurn({ sidecar, tasks }: Services, { name }: PluginHost, report: (progress: Progress) => void): Disposable {
  const lengths = new Map(tasks.all.map(({ taskId, length }) => [taskId, length]));
  const waiting = sidecar.event("context/didChange")(({ taskId, agent, source, length }) => {
    if ((agent ?? source).toLowerCase() !== name.toLowerCase() || source === "gateway" || length === (lengths.get(taskId) ?? 0)) return;
    const message = `Connected: the plugin in ${name} has archived a conversation.`;
    waiting.dispose();
    report({ state: "connected", message });
    notify("info", message, { "Open Task": run("openTask", { taskId }) });
  });
  report({ state: "waiting", message: `Waiting for the first conversation in ${name}…` });
  return waiting;
}

export async function enablePlugin(services: Services, host: PluginHost): Promise<void> {
  const { sidecar, inForce } = services;
  const enabled = await cancellable(`Installing the plugin in ${host.name}…`, (token) => sidecar.request("agents/enable", { agent: host.command }, token));
  if (enabled) openGuide(services, () => guideFor(host, enabled, inForce), (report) => awaitFirstTurn(services, host, report));
}
