// A stand-in for an OpenAI-compatible provider. It refuses what a provider would, and records every request.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const { countTokens } = createRequire(new URL("../../dev/", import.meta.url))("gpt-tokenizer/encoding/o200k_base");

export const NARRATIVE = "The logs were read in order, and the slow shard was traced to the billing queue.";

export const textOf = (message) =>
  typeof message.content === "string" ? message.content : (message.content ?? []).map((part) => part.text ?? "").join("\n");

function measure({ messages, tools }) {
  const calls = (message) => (message.tool_calls ?? []).map((call) => call.function.name + call.function.arguments).join("");
  const sizes = messages.map((message) => 4 + countTokens(textOf(message) + calls(message)));
  return sizes.reduce((sum, size) => sum + size, tools ? countTokens(JSON.stringify(tools)) : 0);
}

function findFault(messages) {
  const open = new Set();
  const seen = new Set();
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      if (!open.delete(message.tool_call_id)) return `messages[${index}] answers no open tool call`;
      continue;
    }
    if (open.size > 0) return `messages[${index}] comes before the result of ${[...open].join(", ")}`;
    if (!["system", "developer", "user", "assistant"].includes(message.role)) return `messages[${index}] has an unknown role`;
    if (!textOf(message) && !message.tool_calls?.length) return `messages[${index}] is empty`;
    for (const { id } of message.tool_calls ?? []) {
      if (seen.has(id)) return `tool call ${id} occurs twice`;
      seen.add(id);
      open.add(id);
    }
  }
  return open.size > 0 ? `${[...open].join(", ")} has no result` : undefined;
}

function refusal({ body, tokens }, window) {
  const fault = findFault(body.messages);
  if (fault) return { type: "invalid_request_error", code: "invalid_messages", message: fault };
  if (tokens <= window) return undefined;
  const message = `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`;
  return { type: "invalid_request_error", code: "context_length_exceeded", message };
}

/** The chat model makes the tool calls in `script`, one a request, and then answers. A request without tools asks for a summary. */
export async function startModelServer(window) {
  const model = { window, requests: [], script: [] };

  function reply(request) {
    if (request.kind === "summary") return { content: NARRATIVE };
    const step = model.script.shift();
    const serial = model.requests.length;
    if (!step) return { content: `Finished at step ${serial}.` };
    const call = { name: step.tool, arguments: JSON.stringify(step.args) };
    return { tool_calls: [{ index: 0, id: `call_${serial}`, type: "function", function: call }] };
  }

  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const request = { body, kind: body.tools?.length ? "chat" : "summary", tokens: measure(body), text: body.messages.map(textOf).join("\n") };
    request.error = refusal(request, model.window);
    model.requests.push(request);
    if (request.error) {
      response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: request.error }));
      return;
    }
    const delta = { role: "assistant", ...reply(request) };
    const output = countTokens(JSON.stringify(delta));
    const chunks = [
      { choices: [{ index: 0, delta }] },
      { choices: [{ index: 0, delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }] },
      { choices: [], usage: { prompt_tokens: request.tokens, completion_tokens: output, total_tokens: request.tokens + output } },
    ];
    const head = { id: `reply-${model.requests.length}`, object: "chat.completion.chunk", model: body.model };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(chunks.map((chunk) => `data: ${JSON.stringify({ ...head, ...chunk })}\n\n`).join("") + "data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close() });
}
