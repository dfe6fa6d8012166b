// The extension that `condenser run` gives pi. The launcher defines `run` above it.
import { spawn } from "node:child_process";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const condensable = ["anthropic-messages", "openai-completions", "openai-responses", "openai-codex-responses", "google-generative-ai"];

function gatewayFor(upstream) {
  return new Promise((resolve, reject) => {
    const answer = async (reply) => {
      const body = await text(reply);
      if (reply.statusCode === 200) resolve(JSON.parse(body));
      else reject(new Error(body));
    };
    request({ socketPath: run.control, method: "POST", path: "/gateway" }, answer).on("error", reject).end(JSON.stringify(upstream));
  });
}

// Makes one call to the MCP server.
async function recall(method, params) {
  const server = spawn(run.recall[0], run.recall.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  server.on("error", () => server.stdout.destroy());
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pi", version: "0" } } });
  for await (const line of createInterface(server.stdout)) {
    const reply = JSON.parse(line);
    if (reply.id === 1) {
      send({ method: "notifications/initialized" });
      send({ id: 2, method, params });
    } else if (reply.id === 2) {
      server.stdin.end();
      if (reply.error) throw new Error(reply.error.message);
      return reply.result;
    }
  }
  throw new Error("Condenser's recall server ended without an answer.");
}

function routeModels(pi) {
  // A provider has one base URL at a time, so each model's own is noted before any is replaced.
  const upstreams = new Map();
  const nameOf = (model) => `${model.provider}/${model.id}`;
  const route = async (_, ctx) => {
    const model = ctx.model;
    if (!model) return;
    for (const known of [...ctx.modelRegistry.getAll(), model]) {
      if (!upstreams.has(nameOf(known))) upstreams.set(nameOf(known), known.baseUrl);
    }
    if (!condensable.includes(model.api)) {
      const warning = `Condenser can't condense the API ${model.api}. Choose another model, or pi compacts by itself.`;
      if (ctx.hasUI) ctx.ui.notify(warning, "warning");
      else console.error(warning);
      return;
    }
    const baseUrl = await gatewayFor(run.upstream || upstreams.get(nameOf(model)));
    pi.registerProvider(model.provider, { baseUrl });
    // A model that pi's registry doesn't list is not reached by that.
    ctx.model.baseUrl = baseUrl;
  };
  pi.on("before_agent_start", route);
  pi.on("model_select", route);
}

async function addRecallTools(pi) {
  const { tools } = await recall("tools/list", {});
  for (const { name, title, description, inputSchema } of tools) {
    const execute = async (_, input) => {
      const { content, isError } = await recall("tools/call", { name, arguments: input });
      if (isError) throw new Error(content[0].text);
      return { content, details: {} };
    };
    pi.registerTool({ name, label: title, description, parameters: inputSchema, execute });
  }
}

export default async function (pi) {
  routeModels(pi);
  if (run.observe) return;
  // pi doesn't start if an extension fails.
  await addRecallTools(pi).catch((error) => console.error(`Condenser has no recall tools for pi: ${error.message}`));
}
