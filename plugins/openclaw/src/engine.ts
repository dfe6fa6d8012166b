// OpenClaw's context engine slot. No method throws: OpenClaw would switch the engine off until its next start.
import type { Condensation } from "../../../vscode-client/src/protocol.ts";
import { messageOf } from "../../client/connection.ts";
import type { Chat } from "./chat.ts";
import { condenserFor } from "./condenser.ts";
import type { AssembleParams, CompactParams, CompactResult, ContextEngine, EngineParams, PluginApi } from "./host.ts";
import { describeModel, offerSummarizer } from "./models.ts";
import { writeToTranscript } from "./notices.ts";
import { TOOL_NAMES } from "./tools.ts";

const info = {
  id: "condenser",
  name: "Condenser",
  ownsCompaction: true,
  // Without these two OpenClaw skips the engine.
  transcriptSemantics: { currentTurnFence: "before-current-turn-entry-v1", turnAdvancementIdempotency: "atomic-idempotent-v1" },
};

export function createEngine(api: PluginApi): ContextEngine {
  /** Gives undefined when OpenClaw has to manage alone. */
  async function attempt<Result>(params: EngineParams & { abortSignal?: AbortSignal }, work: (chat: Chat) => Result | Promise<Result>) {
    const condenser = condenserFor(api);
    let chat: Chat | undefined;
    try {
      chat = condenser.chatFor(api, { ...params, agentId: params.agentId ?? params.sessionTarget?.agentId });
      return chat && (await work(chat));
    } catch (error) {
      if (chat && !params.abortSignal?.aborted) condenser.reportFailure(chat, error);
      else api.logger.warn(messageOf(error));
      return undefined;
    } finally {
      if (chat) condenser.reportProblems(chat);
    }
  }

  function learnModel(chat: Chat, { runtimeContext, sessionTarget }: EngineParams): void {
    const { provider, model, tokenBudget, llm } = runtimeContext ?? {};
    if (model && tokenBudget) chat.setup.model = describeModel(api, provider, model, tokenBudget);
    offerSummarizer(api, chat, llm, sessionTarget?.agentId);
  }

  async function assemble(chat: Chat, params: AssembleParams) {
    const { model, tokenBudget, availableTools, runtimeSettings } = params;
    // Within a turn the budget is the window less the turn so far, which OpenClaw adds behind our answer.
    const window = runtimeSettings?.limits.promptTokenBudget ?? tokenBudget;
    const pending = window && tokenBudget ? Math.max(0, window - tokenBudget) : 0;
    if (model && (pending > 0 || chat.setup.model?.id !== model)) {
      chat.setup.model = describeModel(api, runtimeSettings?.model.provider, model, window);
    }
    if (availableTools) chat.setup.recall = TOOL_NAMES.every((name) => availableTools.has(name));
    // Only within a turn does it name just the tools that are sent.
    if (availableTools && pending > 0) chat.setup.tools = chat.allTools?.filter(({ name }) => availableTools.has(name));
    // The call before the turn may word the prompt otherwise, and its answer is not what the model gets.
    const prompt = pending > 0 ? params.prompt : undefined;
    // If the sidecar died, the second try starts a new one.
    const tryOnce = () => chat.assemble(params.messages, pending, prompt);
    const context = await tryOnce().catch(tryOnce);
    condenserFor(api).reportRecovery(chat);
    return context;
  }

  async function compact(chat: Chat, params: CompactParams): Promise<CompactResult | undefined> {
    learnModel(chat, params);
    const { tokens } = await chat.open();
    if (params.compactionTarget === "threshold") return resultOf(await chat.condense(params.customInstructions, params.abortSignal));
    if (chat.failure !== undefined) return undefined;
    if (params.runtimeContext?.trigger === "overflow") {
      // The running turn is hidden from us now. The retry shows it, so the condensing is done then.
      chat.overflowed = true;
      return { ok: true, compacted: true, result: { tokensBefore: tokens } };
    }
    // OpenClaw finds the context large by a rule of its own; the sidecar decides.
    return resultOf((await chat.prepare({}, params.abortSignal)).condensation);
  }

  return {
    info,
    ingest: () => Promise.resolve({ ingested: false }),

    async bootstrap(params) {
      await attempt(params, (chat) => { learnModel(chat, params); });
      return { bootstrapped: false };
    },

    async assemble(params) {
      return (await attempt(params, (chat) => assemble(chat, params))) ?? { messages: params.messages, estimatedTokens: 0 };
    },

    async commitTurn(params) {
      // OpenClaw drops idle heartbeats from the history. One that mattered arrives with the next view.
      const isNew = params.isHeartbeat ? true : await attempt(params, (chat) => chat.commit(params.messages));
      const { sessionKey, sessionId, sessionTarget } = params;
      const write = (text: string) => writeToTranscript(api, { ...sessionTarget, sessionKey, sessionId }, text);
      if (sessionKey) await condenserFor(api).noticesFor(sessionKey).endTurn(write);
      return { status: isNew === false ? "duplicate" : "committed" };
    },

    async compact(params) {
      return (await attempt(params, (chat) => compact(chat, params))) ?? (await delegate(params));
    },
  };
}

function resultOf(condensation: Condensation | undefined): CompactResult {
  // OpenClaw reads these words: it fails the turn on a reason that it doesn't know.
  if (!condensation) return { ok: true, compacted: false, reason: "below threshold" };
  if (!condensation.changed) return { ok: true, compacted: false, reason: "nothing to compact" };
  return { ok: true, compacted: true, result: { tokensBefore: condensation.tokensBefore, tokensAfter: condensation.tokensAfter } };
}

async function delegate(params: CompactParams): Promise<CompactResult> {
  try {
    params.abortSignal?.throwIfAborted();
    const { delegateCompactionToRuntime } = await import("openclaw/plugin-sdk/core");
    return await delegateCompactionToRuntime(params);
  } catch (error) {
    return { ok: false, compacted: false, reason: messageOf(error) };
  }
}
