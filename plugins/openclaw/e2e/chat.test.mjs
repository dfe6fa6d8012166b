// One long chat in real OpenClaw. The steps build on each other, so look at the first failure first.
import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NARRATIVE, startModelServer, textOf } from "./model-server.mjs";
import { createOpenClaw, until } from "./openclaw.mjs";

const WINDOW = 60_000;
const INSTRUCTION = "Investigate the slow shard, and never restart the billing service.";
const FACT = "the replica in the cellar rack lags by 47 seconds";
const BINARY = join(import.meta.dirname, "../../../bin/condenser");

const model = await startModelServer(WINDOW);
const host = await createOpenClaw(model);
const folder = join(host.state, "condenser");
const condenser = (command) => host.run(BINARY, [command, "openclaw"]);
const chatRequests = () => model.requests.filter((request) => request.kind === "chat");
const summaryRequests = () => model.requests.filter((request) => request.kind === "summary");
const lastRequest = () => chatRequests().at(-1);
let gateway;
let logs = 0;

/** A call that reads a new log of about 3,100 tokens. They are short ones, so the window fills before OpenClaw's cap on characters. */
function readLog() {
  const id = ++logs;
  const lines = Array.from({ length: 150 }, (_, line) => `10:${line % 60}:07 s${id} GET /v1/q/${line} 200 ${(line * id * 37) % 900}ms hit`);
  lines[75] = `ticket opened for shard ${id}: QUARTZ${id}X`;
  if (id === 2) lines[90] = FACT;
  writeFileSync(join(host.workspace, `shard-${id}.log`), lines.join("\n"));
  return { tool: "read", args: { path: `shard-${id}.log` } };
}

async function turn(message, script = []) {
  model.script = script;
  const shown = await gateway.say(message);
  assert.match(shown, /Finished at step/);
  return shown;
}

const work = (reads = 2) => turn(`Read the next ${reads} logs, from number ${logs + 1}.`, Array.from({ length: reads }, readLog));

async function workUntil(done, reads) {
  for (let turns = 0; turns < 20; turns++) {
    const shown = await work(reads);
    if (done(shown)) return shown;
  }
  assert.fail("20 turns were not enough");
}

/** The sidecar puts off condensing while a background summary is being written. */
const idle = () => until("the summary's end", async () => !(await gateway.say("/compress-status")).includes("writing now"));

function editConfig(edit) {
  const file = join(folder, "config.json");
  writeFileSync(file, edit(readFileSync(file, "utf8")));
}

const steps = {
  async "enable selects the engine and keeps the rest of the configuration"() {
    const before = host.config();
    await condenser("enable");
    const after = host.config();
    assert.equal(after.plugins.slots.contextEngine, "condenser");
    assert.deepEqual(after.plugins.allow, [...before.plugins.allow, "condenser"]);
    for (const key of Object.keys(before).filter((name) => name !== "plugins")) assert.partialDeepStrictEqual(after[key], before[key]);
  },

  async "a second enable, into a running gateway, keeps the user's settings"() {
    editConfig((text) => text.replace('"provider": "auto"', '"provider": "auto", /* ours */ "inputPrice": 3, "outputPrice": 15,'));
    const before = host.config().plugins;
    gateway = await host.startGateway();
    await turn(INSTRUCTION, [readLog()]);
    await condenser("enable");
    assert.deepEqual(host.config().plugins, before);
    assert.match(readFileSync(join(folder, "config.json"), "utf8"), /ours/);
  },

  async "the chat is warned at 70%, and OpenClaw's model writes a summary in the background"() {
    await workUntil(() => lastRequest().tokens > 0.5 * WINDOW);
    const shown = await workUntil((text) => text.includes("🗜️"), 1);
    assert.match(shown, /7\d%/);
    assert.ok(lastRequest().tokens > 0.68 * WINDOW && lastRequest().tokens < 0.8 * WINDOW, `warned at ${lastRequest().tokens}`);
    await until("the summary", () => summaryRequests().length > 0);
    await idle();
  },

  async "past 80% the model gets a smaller context that still holds the first instruction"() {
    const shown = await workUntil(() => lastRequest().text.includes(NARRATIVE), 1);
    const peak = Math.max(...chatRequests().map((request) => request.tokens));
    console.log(`the largest request had ${peak} tokens, and the one after the condensation ${lastRequest().tokens}`);
    assert.ok(peak > 0.74 * WINDOW && peak < 0.82 * WINDOW, `the peak was ${peak}`);
    assert.ok(lastRequest().tokens < peak / 2.5);
    const announced = Number(shown.match(/condensed: .* → ([\d.]+)k/)[1]) * 1000;
    assert.ok(Math.abs(announced - lastRequest().tokens) < 0.05 * WINDOW, `${announced} were announced`);
    assert.ok(lastRequest().text.includes(INSTRUCTION));
    assert.ok(lastRequest().text.includes(`QUARTZ${logs}X`), "the newest result is there");
    assert.ok(!lastRequest().text.includes("QUARTZ1X"), "the oldest result is gone");
    assert.match(shown, /Condensing.* [\d.]+k → [\d.]+k[^]*condensed.* [\d.]+k → [\d.]+k/);
  },

  async "each later request extends the one before it"() {
    await work();
    // OpenClaw ends each request with a note of its own, which it doesn't keep.
    const before = lastRequest().body.messages.map(textOf).slice(0, -1);
    await work();
    assert.deepEqual(lastRequest().body.messages.map(textOf).slice(0, before.length), before);
  },

  async "the agent finds and reads what was condensed away"() {
    await turn("What was the first ticket?", [{ tool: "condenser_search", args: { query: "QUARTZ1X" } }]);
    const [handle] = textOf(lastRequest().body.messages.findLast((message) => message.role === "tool")).match(/m\d+/);
    await turn("Show me that log.", [{ tool: "condenser_read", args: { handle } }]);
    assert.match(lastRequest().text, /s1 GET \/v1\/q\/74 .*\nticket opened for shard 1: QUARTZ1X/);
  },

  async "with autoRecall, a folded fact comes back when the human asks about it, and stays in place"() {
    editConfig((text) => text.replace('"autoRecall": false', '"autoRecall": true'));
    await turn("Go on.");
    assert.ok(!lastRequest().text.includes(FACT));
    await turn("How far was that cellar replica lagging?");
    assert.ok(lastRequest().text.includes(FACT));
    const before = lastRequest().body.messages.map(textOf).slice(0, -1);
    await turn("Thanks.");
    assert.deepEqual(lastRequest().body.messages.map(textOf).slice(0, before.length), before);
    editConfig((text) => text.replace('"autoRecall": true', '"autoRecall": false'));
  },

  async "/compress-status and /status show usage, compressions, tokens saved and cost"() {
    const status = await gateway.say("/compress-status");
    assert.match(status, /Usage: [\d.]+k of 60k tokens \(\d+%\)[^]*Compressions: 1\n.*Tokens saved: [\d.]+k of context\n.*Cost: \$0\.\d*[1-9]/);
    const reported = Number(status.match(/Usage: ([\d.]+)k/)[1]) * 1000;
    assert.ok(Math.abs(reported - lastRequest().tokens) < 500, `${reported} against ${lastRequest().tokens}`);
    assert.match(await gateway.say("/status"), /Condenser: [\d.]+k of 60k tokens \(\d+%\) · compressions: 1/);
  },

  async "/compress-now and /compact condense, and pass their focus on"() {
    for (const [command, reply] of [["/compress-now", /Compressed [\d.]+k → [\d.]+k/], ["/compact", /Compacted \([\d.]+k → [\d.]+k\)/]]) {
      await work(3);
      const before = lastRequest().tokens;
      assert.match(await gateway.say(`${command} the queue depth of ${before}`), reply);
      assert.ok(summaryRequests().at(-1).text.includes(`the queue depth of ${before}`));
      await turn("Where were we?");
      assert.ok(lastRequest().tokens < before - 4000, `${before} became ${lastRequest().tokens}`);
      assert.ok(lastRequest().text.includes(INSTRUCTION));
    }
    assert.match(await gateway.say("/compress-status"), /Compressions: 3/);
  },

  async "/compress-disable lets the chat pass the threshold, and /compress-enable condenses again"() {
    assert.match(await gateway.say("/compress-disable"), /is off in this chat/);
    const summaries = summaryRequests().length;
    await workUntil(() => lastRequest().tokens > 0.82 * WINDOW);
    assert.equal(summaryRequests().length, summaries);
    assert.match(await gateway.say("/compress-enable"), /is on/);
    await turn("Go on."); // it still fits, and so doesn't wait for the summary that it starts
    await idle();
    await turn("Carry on.");
    assert.ok(lastRequest().tokens < 0.3 * WINDOW);
    assert.ok(lastRequest().text.includes(INSTRUCTION));
  },

  async "no request was refused, and none held a notice"() {
    assert.deepEqual(model.requests.flatMap((request) => request.error ?? []), []);
    for (const request of model.requests) assert.doesNotMatch(request.text, /🗜️|⚠️ Condenser|Tokens saved/);
  },

  async "one turn that outgrows the window is condensed and finishes"() {
    await work(20);
    assert.deepEqual(model.script, []);
    assert.deepEqual(model.requests.flatMap((request) => request.error?.code ?? []), ["context_length_exceeded"]);
    assert.ok(lastRequest().text.includes(INSTRUCTION));
    assert.ok(lastRequest().text.includes(`QUARTZ${logs}X`));
  },

  async "/new starts without the old chat's context"() {
    await gateway.say("/new");
    await turn("This is another matter: remember the code word TOPAZ.");
    assert.ok(!lastRequest().text.includes(INSTRUCTION));
  },

  async "with the sidecar missing or killed, the chat carries on and is told"() {
    const program = join(folder, "condenser");
    renameSync(program, `${program}.real`);
    editConfig((text) => `${text}\n`);
    assert.match(await work(1), /Condenser is not working: .*run 'condenser enable' again/);
    assert.ok(lastRequest().text.includes("TOPAZ"));
    assert.match(await gateway.say("/compact"), /Compacted/, "OpenClaw's own compaction stands in");

    writeFileSync(program, '#!/bin/sh\necho $$ >"$0.pid"\nexec "$0.real" "$@"\n', { mode: 0o755 });
    assert.match(await work(1), /Condenser is working again/);
    process.kill(Number(readFileSync(`${program}.pid`, "utf8")), "SIGKILL");
    assert.match(await work(1), /the sidecar ended \(SIGKILL\)/);
    assert.ok(lastRequest().text.includes("TOPAZ"));
  },

  async "disable gives the slot back and keeps the settings"() {
    await condenser("disable");
    const { plugins } = host.config();
    assert.equal(plugins.slots.contextEngine ?? "legacy", "legacy");
    assert.deepEqual(plugins.allow, ["device-pair"]);
    assert.ok(existsSync(join(folder, "config.json")));
    assert.ok(!existsSync(join(host.state, "extensions/condenser")));
  },
};

test("Condenser in OpenClaw", async (t) => {
  let passed = 0;
  t.after(async () => {
    await gateway?.stop();
    model.close();
    if (passed === Object.keys(steps).length && !process.env.CONDENSER_KEEP) return rmSync(host.home, { recursive: true });
    writeFileSync(join(host.home, "requests.json"), JSON.stringify(model.requests));
    console.log(`chat.log, gateway.log and requests.json are in ${host.home}`);
  });
  for (const [name, step] of Object.entries(steps)) {
    await t.test(name, async () => {
      await step();
      passed++;
    });
  }
});
