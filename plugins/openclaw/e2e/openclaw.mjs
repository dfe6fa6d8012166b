// Real OpenClaw in a home of its own, and a chat client for its gateway.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { textOf } from "./model-server.mjs";

const PATIENCE_MS = 300_000;

export async function until(what, probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function offlineConfig({ home, workspace, port, token }, model) {
  const cost = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
  const models = [{ id: "stand-in", name: "Stand-in", contextWindow: model.window, maxTokens: 2000, cost, compat: { supportsUsageInStreaming: true } }];
  return {
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    browser: { enabled: false },
    cron: { enabled: false },
    discovery: { mdns: { mode: "off" } },
    logging: { file: join(home, "openclaw.log") },
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token } },
    models: {
      mode: "replace",
      catalogRefresh: { enabled: false },
      providers: { local: { baseUrl: model.url, apiKey: "none", api: "openai-completions", models } },
    },
    agents: { defaults: { workspace, skipBootstrap: true, skills: [], model: { primary: "local/stand-in" }, heartbeat: { every: "0m" } } },
    // Its review of finished chats would call the model at a time of its own choosing.
    skills: { workshop: { autonomous: { mode: "off" } } },
    tools: { profile: "coding" },
    // An allow list keeps the bundled plugins from loading, and the installer has to add to it.
    plugins: { allow: ["device-pair"], slots: { memory: "none" } },
  };
}

export async function createOpenClaw(model) {
  const home = mkdtempSync(join(tmpdir(), "condenser-openclaw-"));
  const host = { home, state: join(home, ".openclaw"), workspace: join(home, "workspace"), port: await freePort(), token: randomUUID() };
  const env = {
    HOME: home,
    PATH: [join(process.env.OPENCLAW_PREFIX, "node_modules/.bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    NODE_COMPILE_CACHE: join(process.env.OPENCLAW_PREFIX, "compile-cache"),
    OPENCLAW_OFFLINE: "1",
    OPENCLAW_NO_AUTO_UPDATE: "1",
    OPENCLAW_DISABLE_BONJOUR: "1",
    OPENCLAW_SKIP_CHANNELS: "1",
  };
  const configFile = join(host.state, "openclaw.json");
  mkdirSync(host.state);
  mkdirSync(host.workspace);
  writeFileSync(configFile, JSON.stringify(offlineConfig(host, model), null, 2));

  return {
    ...host,
    config: () => JSON.parse(readFileSync(configFile, "utf8")),
    run: (program, args) => promisify(execFile)(program, args, { env, cwd: home }),
    async startGateway() {
      const log = openSync(join(home, "gateway.log"), "a");
      const child = spawn("openclaw", ["gateway", "run"], { env, cwd: home, detached: true, stdio: ["ignore", log, log] });
      const exited = once(child, "exit");
      const stop = async () => {
        if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
        await exited;
      };
      process.once("exit", stop);
      const client = await until("the gateway", () => {
        if (child.exitCode !== null) throw new Error(`the gateway exited; see ${home}/gateway.log`);
        return connect(host).catch(() => undefined);
      });
      return { ...client, pid: child.pid, stop };
    },
  };
}

async function connect({ home, port, token }) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  const waiting = new Map();
  const events = [];
  socket.addEventListener("message", ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.event === "chat") events.push(frame.payload);
    else waiting.get(frame.id ?? frame.event)?.(frame);
  });
  const closed = new Promise((_, reject) => {
    for (const name of ["close", "error"]) socket.addEventListener(name, () => reject(new Error("the gateway hung up")));
  });
  const expect = (id) => Promise.race([closed, new Promise((resolve) => waiting.set(id, resolve))]);
  async function call(method, params) {
    const id = randomUUID();
    socket.send(JSON.stringify({ type: "req", id, method, params }));
    const frame = await expect(id);
    if (!frame.ok) throw new Error(`${method}: ${JSON.stringify(frame.error)}`);
    return frame.payload;
  }
  await expect("connect.challenge");
  const client = { id: "gateway-client", mode: "backend", version: "1", platform: process.platform };
  await call("connect", { minProtocol: 4, maxProtocol: 4, client, role: "operator", scopes: ["operator.admin"], auth: { token } });

  /** Sends a message as the person in the chat, and returns all that the chat shows in answer. */
  async function say(message, sessionKey = "agent:main:main") {
    const since = Date.now();
    const params = { sessionKey, message, idempotencyKey: randomUUID() };
    const { runId } = await call("chat.send", params);
    // Repeating a send only asks how it is going. It stays in flight until its last notice is out.
    const running = () => call("chat.send", params).then(({ status }) => ["started", "in_flight"].includes(status));
    await until(`the answer to "${message}"`, async () => !(await running()));
    // The web chat shows a command's reply as it comes, and after a turn reloads the history.
    const shown = message.startsWith("/")
      ? events.filter((event) => event.runId === runId && event.state === "final").map((event) => event.message ?? {})
      : (await call("chat.history", { sessionKey, limit: 10 })).messages.filter((entry) => entry.role === "assistant" && entry.timestamp >= since);
    const text = shown.map(textOf).join("\n").trim();
    appendFileSync(join(home, "chat.log"), `> ${message}\n${text}\n\n`);
    return text;
  }
  return { call, say };
}
