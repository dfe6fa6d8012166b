// Has the session's own model write, on the user's sign-in.
import type { GenerateParams, GenerateResult } from "../../vscode-client/src/protocol.ts";
import type { Engine } from "./api.ts";
import { loops } from "./conversation.ts";

export async function generate($: Engine, params: GenerateParams, signal: AbortSignal): Promise<GenerateResult> {
  const { taskId, system, prompt, maxTokens, followUp } = params;
  const { agentId, model } = loops.get(taskId) ?? {};
  // Claude Code refuses a follow-up where it no longer has the request.
  const cached = followUp && (await $.model.complete({ from: { agentId }, prompt: followUp, maxTokens }, { signal }).catch(() => undefined));
  const { isAnswered, text = "", reason, status, usage } = cached && cached.text ? cached : await $.model.complete({ model, system, prompt, maxTokens }, { signal });
  if (!isAnswered) throw new Error(`Claude Code got no reply (${[reason, status].filter(Boolean).join(" ")})`);
  if (usage.output_tokens >= maxTokens) throw new Error("the reply was cut off");
  return { text, usage };
}
