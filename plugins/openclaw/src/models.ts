// What OpenClaw knows of a chat's models, in the protocol's terms.
import type { Model } from "../../../vscode-client/src/protocol.ts";
import type { Chat } from "./chat.ts";
import type { Llm, PluginApi } from "./host.ts";

export function describeModel(api: PluginApi, provider: string | null | undefined, id: string, window?: number): Model {
  const configured = api.config.models?.providers?.[provider ?? ""]?.models?.find((model) => model.id === id);
  return { id, contextWindow: window ?? configured?.contextWindow, maxOutputTokens: configured?.maxTokens };
}

/** OpenClaw answers a plugin's model calls with the agent's default model, which need not be the chat's. */
export function offerSummarizer(api: PluginApi, chat: Chat, llm: Llm | undefined, agentId: string | undefined): void {
  if (!llm) return;
  const { provider, model } = api.runtime.modelConfig.resolveDefaultModelForAgent({ cfg: api.config, agentId });
  chat.summarizer = { llm, model: chat.setup.model?.id === model ? chat.setup.model : describeModel(api, provider, model) };
}
