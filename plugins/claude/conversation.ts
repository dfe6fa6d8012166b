// What Claude Code knows of the main conversation, or of a sub-agent's.
import type { Conversation } from "../../vscode-client/src/protocol.ts";
import type { Engine } from "./api.ts";
import { isLowered } from "./threshold.ts";

/** Whose conversation each task is, and the model that it last asked. */
export const loops = new Map<string, { agentId?: string; model: string }>();

interface Limits {
  window: number;
  compactsAt?: number;
  compactsByItself: boolean;
}

/** They change with the settings, and are not all known at the start, so each turn asks anew. */
export const limitsByModel = new Map<string, Limits>();

/** A message that arrives in mid-turn is no row, but hangs on the one before it. This has the last one's id, by that row's. */
export const delivered = new Map<string | undefined, string>();

export async function noteDelivery($: Engine, uuid: string, agentId?: string): Promise<void> {
  const rows = await $.session.messages({ last: 1, agentId });
  if (Array.isArray(rows)) delivered.set(rows[0]?.uuid, uuid);
}

export async function taskIdOf($: Engine, agentId?: string): Promise<string> {
  return ["claude", await $.session.id(), agentId].filter(Boolean).join("-");
}

/** Claude Code tells the limits of the session's model alone. */
async function limitsOf($: Engine, model: string): Promise<Limits | undefined> {
  if (!limitsByModel.has(model) && !isLowered() && model === (await $.session.model())) {
    const { window, breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
    limitsByModel.set(model, { window, compactsAt: breakdown?.autoCompactThreshold, compactsByItself: breakdown?.isAutoCompactEnabled ?? true });
  }
  return limitsByModel.get(model);
}

/** The switch holds for every model that the session asks. */
async function isAutoCompactOff($: Engine): Promise<boolean> {
  return (await limitsOf($, await $.session.model()))?.compactsByItself === false;
}

/** It is undefined for a loop that has no log, such as one of Claude Code's own side questions. */
export async function conversationOf($: Engine, agentId?: string, asked?: string): Promise<Conversation | undefined> {
  const [rows, taskId, { transcriptPath }, project] = await Promise.all([
    $.session.messages({ last: 1, agentId }), taskIdOf($, agentId), $.session.info(), $.session.root(),
  ]);
  if (!Array.isArray(rows) || !transcriptPath) return undefined;
  const model = asked ?? (agentId && loops.get(taskId)?.model) ?? (await $.session.model());
  loops.set(taskId, { agentId, model });
  const limits = await limitsOf($, model);
  return {
    taskId,
    agent: "Claude Code",
    project,
    parent: agentId && (await taskIdOf($)),
    model: { id: model.replace(/\[1m]$/, ""), loggedWindow: limits?.window },
    compactsAt: limits?.compactsAt,
    onlyByHand: await isAutoCompactOff($),
    log: agentId ? transcriptPath.replace(/\.jsonl$/, () => `/subagents/agent-${agentId}.jsonl`) : transcriptPath,
    newest: delivered.get(rows[0]?.uuid) ?? rows[0]?.uuid,
  };
}
