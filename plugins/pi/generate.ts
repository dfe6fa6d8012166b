// Has the session's own model write, on the user's sign-in.
import { randomUUID } from "node:crypto";
import type { GenerateParams, GenerateResult } from "../../vscode-client/src/protocol.ts";
import type { Context, Pi } from "./api.ts";
import { textOf } from "./messages.ts";

export async function generate(pi: Pi, ctx: Context, { system, prompt, maxTokens }: GenerateParams, signal: AbortSignal): Promise<GenerateResult> {
  if (!ctx.model) throw new Error("pi has no model selected");
  const request = { systemPrompt: system, messages: [{ role: "user", content: [{ type: "text", text: prompt }], timestamp: Date.now() }] };
  // These are the call and the options of pi's own summaries. Unlike `complete`, it also serves a virtual model.
  const reply = await ctx.modelRegistry.streamSimple(ctx.model, request, { maxTokens, signal, cacheRetention: "none", sessionId: randomUUID() }).result();
  const { provider, model, usage, stopReason, errorMessage } = reply;
  if (usage.totalTokens > 0) pi.appendUsage({ kind: "condenser", provider, model, usage });
  if (stopReason === "length") throw new Error("the reply was cut off");
  if (stopReason !== "stop") throw new Error(`pi got no reply (${errorMessage ?? stopReason})`);
  return { text: textOf(reply), usage };
}
