// Stands in for a paid provider: an OpenAI-compatible server on loopback that wants a key.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const key = "e2e-key-for-the-loopback-server";

/** It answers with a text, or with what a function makes of the request. */
export async function startUpstream(answering) {
  const requests = [];
  let script;
  const server = createServer(async (request, response) => {
    const send = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const refuse = (status, message) => send(status, { error: { message, type: "invalid_request_error" } });
    if (request.url !== "/v1/chat/completions") return refuse(404, "Unknown URL.");
    if (request.headers.authorization !== `Bearer ${key}`) return refuse(401, "Incorrect API key provided.");
    const body = await json(request);
    if (!body.model || !body.messages?.length) return refuse(400, "A model and messages are required.");
    requests.push(body);
    if (script) return script(response);

    const answer = typeof answering === "string" ? answering : answering(body);
    const message = { role: "assistant", content: answer };
    const usage = { prompt_tokens: Math.ceil(JSON.stringify(body.messages).length / 4), completion_tokens: Math.ceil(answer.length / 4) };
    const reply = { id: "chatcmpl-1", model: body.model, usage };
    if (!body.stream) return send(200, { ...reply, object: "chat.completion", choices: [{ index: 0, message, finish_reason: "stop" }] });
    const chunk = { ...reply, object: "chat.completion.chunk", choices: [{ index: 0, delta: message, finish_reason: "stop" }] };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  /** Resolves to the response to the next request, with a stream's headers sent, for the test to write. */
  const next = () =>
    new Promise((resolve) => {
      script = (response) => {
        script = undefined;
        response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
        resolve(response);
      };
    });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, next, stop: () => server.close().closeAllConnections() };
}
