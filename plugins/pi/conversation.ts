// What pi knows of its conversation.
import { existsSync } from "node:fs";
import type { Conversation } from "../../vscode-client/src/protocol.ts";
import type { Context, Model, Pi, Reply } from "./api.ts";

const USUAL_RESERVE_TOKENS = 16_384;

export const taskIdOf = (ctx: Context): string => `pi-${ctx.sessionManager.getSessionId()}`;

export const compactsByItself = (pi: Pi): boolean => pi.getSettings().compaction?.enabled ?? true;

/** A virtual model hands each request to a real one. */
function answeringModel({ model, modelRegistry, sessionManager }: Context): Model | undefined {
  if (model?.api !== "pi-virtual") return model;
  const reply = sessionManager.getBranch().findLast(({ message }) => message?.role === "assistant")?.message as Reply | undefined;
  return (reply && modelRegistry.find(reply.provider, reply.model)) ?? model;
}

function reserveFor(pi: Pi, { provider, id }: Model): number {
  const { compaction } = pi.getSettings();
  return compaction?.modelOverrides?.[`${provider}/${id}`]?.reserveTokens ?? compaction?.reserveTokens ?? USUAL_RESERVE_TOKENS;
}

export function conversationOf(pi: Pi, ctx: Context): Conversation {
  const conversation: Conversation = { taskId: taskIdOf(ctx), agent: "pi", project: ctx.cwd, onlyByHand: !compactsByItself(pi) };
  const [log, newest, model] = [ctx.sessionManager.getSessionFile(), ctx.sessionManager.getLeafId(), answeringModel(ctx)];
  // pi writes its log from the first message on. It has no newest entry after /tree has gone back to the very start.
  if (log && newest && existsSync(log)) Object.assign(conversation, { log, newest });
  if (!model) return conversation;
  conversation.model = { id: model.id, loggedWindow: model.contextWindow };
  if (compactsByItself(pi)) conversation.compactsAt = Math.max(model.contextWindow - reserveFor(pi, ctx.model ?? model), 0);
  return conversation;
}
