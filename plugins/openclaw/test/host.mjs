// Calls the plugin as OpenClaw does, with the real sidecar behind it. e2e/ checks these habits against OpenClaw itself.
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import plugin from "../index.js";

export const WINDOW = 20_000;
export const NARRATIVE = "The logs were read in order, and the slow shard was traced to the billing queue.";
const BINARY = new URL("../../../bin/condenser", import.meta.url).pathname;

export const textOf = (messages) => JSON.stringify(messages.map((message) => message.content));
const respell = (message) => JSON.parse(JSON.stringify(message).replaceAll('"call_', '"call'));

export function startHost(t, { config, sessionKey = "agent:main:main" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "condenser-plugin-"));
  const program = join(folder, "condenser");
  const session = { sessionKey, sessionId: "session" };
  const registered = { hooks: {}, commands: {}, tools: {} };
  let prompt;
  let clock = 1_700_000_000_000;
  let entry = { sessionId: session.sessionId, sessionStartedAt: clock };

  const host = {
    folder,
    program,
    transcript: [],
    /** OpenClaw shows the engine only this many of the newest turns. */
    visibleTurns: Infinity,
    sendPolicy: "allow",
    shown: [],
    summaries: [],
    complete: () => setTimeout(50, { text: NARRATIVE, stopReason: "stop", usage: { inputTokens: 1000, outputTokens: 100 } }),
    installSidecar: () => writeFileSync(program, `#!/bin/sh\necho $$ >"$0.pid"\nexec "${BINARY}" "$@"\n`, { mode: 0o755 }),
    sidecarPid: () => Number(readFileSync(`${program}.pid`, "utf8")),
    configure: (text) => writeFileSync(join(folder, "config.json"), text),
  };
  const llm = {
    complete(request) {
      host.summaries.push(request);
      return host.complete(request);
    },
  };
  const runtimeContext = { provider: "local", model: "stand-in", tokenBudget: WINDOW, llm };
  const api = {
    registrationMode: "full",
    config: { models: { providers: { local: { models: [{ id: "stand-in", contextWindow: WINDOW, maxTokens: 1000 }] } } } },
    pluginConfig: { folder, dataDir: join(folder, "data") },
    logger: { info() {}, warn() {} },
    lifecycle: { onDispose: (cleanup) => (registered.dispose = cleanup) },
    runtime: {
      channel: { outbound: { loadAdapter: async () => ({ sendText: async ({ text }) => host.shown.push(text) }) } },
      modelConfig: { resolveDefaultModelForAgent: () => ({ provider: "local", model: "stand-in" }) },
      agent: { session: { getSessionEntry: () => entry } },
    },
    on: (name, handler) => (registered.hooks[name] = handler),
    registerContextEngine: (_, create) => (registered.engine = create()),
    registerCommand: (command) => (registered.commands[command.name] = command),
    registerTool: (create, { name }) => (registered.tools[name] = create),
  };

  function dispatch(body) {
    const ctx = { CommandBody: body, CommandAuthorized: true };
    const event = { sessionKey, sendPolicy: host.sendPolicy, originatingChannel: "telegram", originatingTo: "42", ctx };
    return registered.hooks.reply_dispatch(event, { dispatcher: {} });
  }

  function view() {
    const starts = host.transcript.flatMap((message, index) => (message.role === "user" ? [index] : []));
    return host.transcript.slice(starts.at(-host.visibleTurns) ?? 0).map(respell);
  }

  /** The context for the next model call: assembled before the turn, and again from that answer as the turn grows to each of `steps` tokens. */
  async function assemble(...steps) {
    const { engine, hooks } = registered;
    const call = (messages, tokenBudget, promptTokenBudget) => {
      const runtimeSettings = { model: { provider: "local" }, limits: { promptTokenBudget } };
      return engine.assemble({ ...session, messages, tokenBudget, runtimeSettings, model: "stand-in", prompt, availableTools: new Set(Object.keys(registered.tools)) });
    };
    await engine.bootstrap({ ...session, runtimeContext });
    const first = await call(view(), WINDOW / 2, WINDOW / 2);
    hooks.llm_input({ sessionId: session.sessionId, systemPrompt: "You are a personal assistant.", tools: host.tools }, session);
    let context;
    for (const pending of [10, ...steps]) context = await call(first.messages, WINDOW - pending, WINDOW);
    await setImmediate();
    return context.messages;
  }

  /** A turn with one tool call. It returns the history that the model was sent. */
  async function turn(text = "Read the next log.", lines = 60) {
    await dispatch(text);
    prompt = text;
    const context = await assemble();
    prompt = undefined;
    const id = host.transcript.length / 4 + 1;
    const log = Array.from({ length: lines }, (_, line) => `shard ${id} request ${line} served from the cache after ${(line * 37) % 900} ms of waiting`);
    log.splice(30, 0, `ticket QUARTZ${id}X`);
    const reply = { role: "assistant", api: "openai-completions", provider: "local", model: "stand-in" };
    const messages = [
      { role: "user", content: text },
      { ...reply, content: [{ type: "toolCall", id: `call_${id}`, name: "read", arguments: { path: `shard-${id}.log` } }], stopReason: "toolUse" },
      { role: "toolResult", toolCallId: `call_${id}`, toolName: "read", content: [{ type: "text", text: log.join("\n") }], isError: false },
      { ...reply, content: [{ type: "text", text: `Log ${id} is read.` }], stopReason: "stop", usage: host.usage },
    ].map((message) => ({ ...message, timestamp: (clock += 1000) }));
    host.transcript.push(...messages);
    await host.commit(messages);
    await setImmediate();
    return context;
  }

  host.installSidecar();
  if (config === undefined) copyFileSync(new URL("../config.json", import.meta.url), join(folder, "config.json"));
  else host.configure(config);
  plugin.register(api);
  t.after(async () => {
    await registered.dispose();
    await rm(folder, { recursive: true, maxRetries: 5 });
  });

  return Object.assign(host, {
    assemble,
    dispatch,
    turn,
    view,
    async turns(count) {
      for (let done = 0; done < count; done++) {
        await turn();
        await host.idle();
      }
    },
    /** Waits for a background summary, since the sidecar puts off condensing while one is being written. */
    async idle() {
      while ((await registered.commands["compress-status"].handler(session)).text.includes("writing now")) await setTimeout(20);
    },
    commit: (messages, more) => registered.engine.commitTurn({ ...session, messages, ...more }),
    compact: ({ trigger, ...params }) => registered.engine.compact({ ...session, ...params, runtimeContext: { ...runtimeContext, trigger } }),
    tool: async (name, args) => (await registered.tools[name](session).execute("call", args)).content[0].text,
    async command(name, args) {
      await dispatch(`/${name}`);
      return (await registered.commands[name].handler({ ...session, args, runtimeContext: { llm } })).text;
    },
    async restart() {
      await registered.dispose();
      plugin.register(api);
    },
    reset() {
      host.transcript = [];
      entry = { ...entry, sessionStartedAt: clock };
    },
  });
}
