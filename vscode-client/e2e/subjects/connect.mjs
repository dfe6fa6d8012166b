// Connect an Agent…, for an agent in the editor and a real one in a terminal, each with its own upstream.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { updatedPi, writeJson } from "../host.mjs";
import { callGateway, code, host, look, narrative, subject, text, upstream } from "../session.mjs";
import { key, startUpstream } from "../upstream.mjs";
import { until } from "../workbench.mjs";

const request = "Tidy the billing module.";
const hostOf = ({ url }) => new URL(url).host;

async function copy(name) {
  await code.probe("clipboard", "");
  await code.taskPage.getByRole("button", { name }).click();
  return until("the clipboard", () => code.probe("clipboard"));
}

/** Starts an MCP server as an agent would. */
async function listTools(command, args) {
  const server = spawn(command, args, { env: host.env });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 2) {
      server.stdin.end();
      return result.tools;
    }
    send({ method: "notifications/initialized" });
    send({ id: 2, method: "tools/list" });
  }
}

async function connect(agent, { url }, provider = "OpenAI Compatible") {
  await code.command("Condenser: Connect an Agent…");
  await code.pick(agent);
  await code.pick(new RegExp(`^${provider}$`));
  await code.answer("base URL", url);
  await code.taskPage.getByText(`Waiting for the first request from ${agent}`).waitFor();
  return copy(/Copy: (Base URL|The model's url)/);
}

export default () => {
  const step = subject("connect");
  let firstUrl, secondUrl, second, third;
  after(() => [second, third].forEach((server) => server?.stop()));

  step("Roo Code gets its exact settings, with recall by a path that outlives updates, and the offer to condense", async () => {
    firstUrl = await connect("Roo Code", upstream);
    await code.taskPage.getByText("Auto-Approve → MCP").waitFor();
    await look("guide");
    const { command, args, alwaysAllow } = JSON.parse(await copy(/Copy: Add to MCP Servers/)).mcpServers.condenser;
    assert.doesNotMatch(command, /extensions|\d+\.\d+\.\d+/);
    const tools = await listTools(command, args);
    assert.deepEqual(tools.map(({ name }) => name).sort(), alwaysAllow.sort());
    await code.choose(code.taskPage, "Turn On Auto-Condensing");
    await code.setupRow("Auto-condensing: on").waitFor();
  });

  step("the first request is confirmed, after one that says what is wrong", async () => {
    assert.ok(!(await callGateway(firstUrl, request, 5, { apiKey: "a-wrong-key" })));
    await code.taskPage.getByText(/status 401.*API key/).waitFor();
    await code.setupRow(hostOf(upstream)).filter({ hasText: "failing" }).waitFor();
    await look("guide-failing");
    assert.ok(await callGateway(firstUrl, request, 5));
    await code.taskPage.getByText("Connected: a request from Roo Code").waitFor();
    await code.setupRow(hostOf(upstream)).filter({ hasText: "working" }).waitFor();
    await code.closeEditors();
  });

  step("the meter follows the agent, and a condensation reaches the provider", async () => {
    await until("the meter to show a tenth", async () => (await code.share()) >= 5 && (await code.share()) < 15);
    assert.ok(await callGateway(firstUrl, request, 20));
    await until("the meter to show a third", async () => (await code.share()) >= 25);
    await code.command("Condenser: Condense Context Now");
    await code.saw(/^meter: \d+k → /);
    assert.ok(await callGateway(firstUrl, request, 21));
    assert.ok(upstream.requests.at(-1).messages.length < 30);
    await code.command("Condenser: Show Context as Sent (JSON)");
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: '"tools"' }).waitFor();
    assert.deepEqual(JSON.parse((await code.probe("editor")).text).messages, upstream.requests.at(-1).messages);
    await code.closeEditors();
  });

  step("a second upstream leaves the first agent's URL working", async () => {
    second = await startUpstream(narrative);
    secondUrl = await connect("Cline", second);
    assert.ok(await callGateway(secondUrl, "Write the release notes.", 1));
    await code.taskPage.getByText("Connected: a request from Cline").waitFor();
    assert.ok(await callGateway(firstUrl, request, 22));
    assert.equal(second.requests.length, 1);
    await code.closeEditors();

    await code.command("Condenser: Disconnect Agents");
    await code.pick(hostOf(second));
    await code.saw(/Disconnected/);
    assert.ok(!(await callGateway(secondUrl, "Write the release notes.", 2)));
  });

  step("an upstream that is connected again gets another port if its last is taken", async () => {
    const stranger = createServer().listen(new URL(secondUrl).port, "127.0.0.1");
    await once(stranger, "listening");
    const url = await connect("Zoo Code", second).finally(() => stranger.close());
    assert.ok(await callGateway(url, "Write the release notes.", 2));
    await code.closeEditors();
  });

  step("Copilot Chat gets a custom endpoint, marked as not run", async () => {
    const url = await connect("Copilot Chat", upstream, "Chat Completions");
    assert.equal(url, `${firstUrl}/chat/completions`);
    await code.taskPage.getByText("Not run:").waitFor();
    await look("copilot");
    await code.closeEditors();
  });

  step("an agent that ends before its first request is reported", async () => {
    await code.command("Condenser: Connect an Agent…");
    await code.pick("Another command");
    await code.answer("starts your agent", "no-such-agent");
    await code.saw(/no-such-agent ended before any of its requests went through/);
    await code.probe("exec", "workbench.action.terminal.killAll");
  });

  step("real pi starts in a terminal under condenser run, and moves the meter beside the other upstream", async () => {
    third = await startUpstream(narrative);
    const models = [{ id: "gpt-4o", contextWindow: 128_000 }];
    writeJson(join(host.home, ".pi/agent/models.json"), { providers: { shop: { baseUrl: third.url, api: "openai-completions", apiKey: key, models } } });
    writeJson(join(host.home, ".pi/agent/settings.json"), { defaultProvider: "shop", defaultModel: "gpt-4o" });
    await code.command("Condenser: Connect an Agent…");
    await code.option("condenser run -- pi").waitFor();
    await look("which-agent");
    await code.pick("condenser run -- pi");
    await code.page.locator(".statusbar").getByText("first request").waitFor();
    await code.terminal.filter({ hasText: "gpt-4o" }).waitFor();
    await code.terminal.click({ force: true });
    await code.page.keyboard.insertText("Explain the wallet code.");
    await code.terminal.filter({ hasText: "Explain the wallet code." }).waitFor();
    await code.page.keyboard.press("Enter");
    await code.saw(/Connected: a request from pi went through/);
    assert.match(text(third.requests.at(-1)), /Explain the wallet code/);
    await code.tooltip(/Explain the wallet code.*Condenses at/s);

    assert.ok(await callGateway(firstUrl, request, 23));
    await code.tooltip(request);
    for (const server of [upstream, third]) await code.setupRow(hostOf(server)).filter({ hasText: "working" }).waitFor();
    await look("terminal");
    await code.probe("exec", "workbench.action.terminal.killAll");
    await code.setupRow(hostOf(third)).waitFor({ state: "hidden" });
  });

  step("pi's first choice is the plugin, which says what is left to do, offers project memory, and shares the editor's tasks", async () => {
    await code.command("Condenser: Connect an Agent…");
    await code.quickInput.locator(".monaco-list-row").first().getByText("condenser enable pi").click();
    await code.taskPage.getByText("pi: the plugin is enabled.").waitFor();
    await code.taskPage.getByRole("region", { name: "Left to do" }).getByText("Update it to").waitFor();
    await look("plugin");
    await code.choose(code.taskPage, "Turn On Project Memory");
    await code.taskPage.getByText("Turn On Project Memory").waitFor({ state: "hidden" });

    // It would otherwise look for another data folder.
    const env = { ...host.env, XDG_CONFIG_HOME: join(host.home, "elsewhere") };
    const pi = spawn(updatedPi, ["--print", "Name the coupon rules."], { env, cwd: host.workspace, stdio: "ignore" });
    await code.taskPage.getByText("Connected: the plugin in pi").waitFor().finally(() => pi.kill());
    await code.closeEditors();
    await host.commandLine("disable", "pi");
  });

  step("what the doctor finds is shown", async () => {
    writeFileSync(join(host.home, ".config/condenser/tasks/broken.db"), "This is no task.");
    await code.command("Condenser: Check Setup");
    await code.option(/broken.*Other tasks are not affected/s).waitFor();
    await code.setupRow("broken").waitFor();
    await look("doctor");
    await code.page.keyboard.press("Escape");
  });
};
