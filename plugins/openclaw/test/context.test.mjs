import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NARRATIVE, startHost, textOf, WINDOW } from "./host.mjs";

const INSTRUCTION = "Never restart the billing service.";

async function condensedChat(t, options) {
  const host = startHost(t, options);
  await host.turn(INSTRUCTION);
  await host.turns(9);
  assert.match(await host.command("compress-now"), /Compressed/);
  return host;
}

test("a short chat reaches the model exactly as OpenClaw spelt it", async (t) => {
  const host = startHost(t);
  await host.turns(3);
  assert.deepEqual(await host.assemble(), host.view());
  assert.match(await host.command("compress-status"), /Archive: 12 messages/);
  assert.deepEqual(host.shown, []);
});

test("a long chat is warned, then condensed, with no config file at all", async (t) => {
  const host = startHost(t);
  rmSync(join(host.folder, "config.json"));
  await host.turn(INSTRUCTION);
  await host.turns(17);
  const context = await host.assemble();
  assert.ok(textOf(context).length < textOf(host.transcript).length / 2);
  assert.ok(textOf(context).includes(INSTRUCTION));
  assert.deepEqual(context.at(-1), host.view().at(-1));
  assert.equal(host.shown.length, 3);
  assert.match(host.shown[0], /7\d%/);
  for (const notice of host.shown.slice(1)) assert.match(notice, /k → /);
  assert.doesNotMatch(textOf(context), /🗜️/);
});

test("notifyUser false condenses in silence", async (t) => {
  const host = startHost(t, { config: '{ "notifyUser": false, /* early */ "threshold": 0.5, "warningThreshold": 0.4, }' });
  await host.turns(11);
  assert.match(await host.command("compress-status"), /Compressions: 1/);
  assert.deepEqual(host.shown, []);
});

test("a chat that OpenClaw may not write to gets no notice", async (t) => {
  const host = startHost(t, { config: '{ "threshold": 0.5, "warningThreshold": 0.4 }' });
  host.sendPolicy = "deny";
  await host.turns(11);
  assert.match(await host.command("compress-status"), /Compressions: 1/);
  assert.deepEqual(host.shown, []);
});

test("messages that slide out of OpenClaw's view stay in the context, unchanged", async (t) => {
  const host = startHost(t);
  host.visibleTurns = 2;
  await host.turns(6);
  const context = await host.assemble();
  host.visibleTurns = Infinity;
  assert.deepEqual(context, host.view());
});

test("each context extends the one before it, across a restart too", async (t) => {
  const host = await condensedChat(t);
  const before = await host.turn();
  assert.ok(textOf(before).includes(NARRATIVE));
  await host.restart();
  const after = await host.turn();
  assert.deepEqual(after.slice(0, before.length), before);
  assert.equal(after.length, before.length + 4);
});

test("a result that the sidecar shortens keeps OpenClaw's id for its call", async (t) => {
  const host = startHost(t);
  await host.turn(INSTRUCTION, 3000);
  const context = await host.assemble();
  assert.ok(textOf(context).length < WINDOW * 4);
  const calls = context.flatMap((message) => message.content).filter((block) => block.type === "toolCall");
  const results = context.filter((message) => message.role === "toolResult");
  assert.deepEqual(results.map((result) => result.toolCallId), calls.map((call) => call.id));
  assert.doesNotMatch(JSON.stringify(context), /"call_/);
});

test("a running turn that fills the window has the history condensed to make room", async (t) => {
  const host = startHost(t);
  await host.turns(9);
  assert.equal((await host.assemble()).length, 36);
  await host.assemble(WINDOW / 2); // it still fits, and so doesn't wait for the summary that it starts
  await host.idle();
  const context = await host.assemble(WINDOW / 2);
  assert.ok(textOf(context).includes(NARRATIVE));
  assert.ok(textOf(context).length < textOf(host.transcript).length / 2);
});

test("a running turn earns one warning, not one for each of its steps", async (t) => {
  const host = startHost(t);
  await host.turns(4);
  await host.dispatch("Read them all.");
  await host.assemble(10_000, 10_300, 10_600);
  assert.equal(host.shown.length, 1, host.shown.join("\n"));
});

test("the provider's usage counts, until OpenClaw starts to blank tool output", async (t) => {
  const host = startHost(t, { config: '{ "autoCondenseContext": false }' });
  const used = async () => Number((await host.command("compress-status")).match(/Usage: ([\d.]+)k/)[1]);
  await host.turns(8);
  host.usage = { input: 12_000, output: 10, cacheRead: 0, cacheWrite: 0, totalTokens: 12_010 };
  await host.turn();
  assert.equal(Math.round(await used()), 12);
  await host.turns(4);
  assert.ok((await used()) > 15);
});

test("tools count as usage only when OpenClaw sends them", async (t) => {
  const host = startHost(t);
  host.tools = ["condenser_read", "behind_tool_search"].map((name) => ({ name, description: "word ".repeat(3000), parameters: {} }));
  await host.assemble();
  await host.turn("Hello.", 0);
  assert.match(await host.command("compress-status"), /Usage: 3\.\d+k/);
});

test("going back in the chat leaves no word of what came later", async (t) => {
  const host = await condensedChat(t);
  host.transcript.length = 8;
  assert.deepEqual(await host.assemble(), host.view());
  host.transcript.length = 0;
  assert.deepEqual(await host.assemble(), []);
});

test("a reset starts a new task, even when OpenClaw carries some messages over", async (t) => {
  const host = await condensedChat(t);
  const carried = host.transcript.slice(-4);
  host.reset();
  host.transcript.push(...carried);
  assert.deepEqual(await host.assemble(), host.view());
});

test("a turn that is committed twice is stored once, and an idle heartbeat never", async (t) => {
  const host = startHost(t);
  await host.turn();
  assert.deepEqual(await host.commit(host.transcript), { status: "duplicate" });
  await host.commit([{ role: "user", content: "heartbeat", timestamp: Date.now() }], { isHeartbeat: true });
  assert.match(await host.command("compress-status"), /Archive: 4 messages/);
});

test("our commands, which the web chat records, don't reach the model", async (t) => {
  const host = startHost(t);
  await host.turn();
  host.transcript.push({ role: "user", content: "/compress-status", timestamp: Date.now() });
  assert.deepEqual(await host.assemble(), host.view().slice(0, 4));
});

test("after the provider refuses a request, the retry is smaller", async (t) => {
  const host = startHost(t);
  await host.turns(9);
  assert.equal((await host.compact({ trigger: "overflow", compactionTarget: "budget" })).compacted, true);
  assert.ok(textOf(await host.assemble()).length < textOf(host.transcript).length / 2);
});

test("OpenClaw's own size check doesn't override the threshold", async (t) => {
  const host = startHost(t);
  await host.turns(9);
  assert.deepEqual(await host.compact({ trigger: "budget", compactionTarget: "budget" }), { ok: true, compacted: false, reason: "below threshold" });
});

test("the agent can search and read this chat's archive, and no other's", async (t) => {
  const host = await condensedChat(t);
  const [, taskId] = (await host.command("compress-status")).match(/`(.*)`/);
  const [handle] = (await host.tool("condenser_search", { query: "QUARTZ1X" })).match(/m\d+/);
  assert.match(await host.tool("condenser_read", { handle }), /shard 1 request 29 .*\nticket QUARTZ1X/);
  host.reset();
  await host.turn();
  await assert.rejects(host.tool("condenser_read", { handle: `${taskId}/${handle}` }), /only task/);
});

test("autoRecall puts a folded fact ahead of the turn that asks for it, where it stays", async (t) => {
  const host = await condensedChat(t, { config: '{ "autoRecall": true }' });
  assert.doesNotMatch(textOf(await host.turn("Go on.", 0)), /recalled_history/);
  const asked = await host.turn("What came just before the ticket QUARTZ2X?", 0);
  assert.match(textOf(asked.slice(-1)), /recalled_history.*shard 2 request 29 /);
  await host.restart();
  assert.deepEqual((await host.turn("Thanks.", 0)).slice(0, asked.length), asked);
  assert.match(await host.command("compress-status"), /Archive: 52 messages/);
});

test("an incognito chat never reaches the disk", async (t) => {
  const host = startHost(t, { sessionKey: "agent:main:dashboard:incognito-1" });
  await host.turns(2);
  assert.deepEqual(await host.assemble(), host.view());
  assert.match(await host.command("compress-now"), /incognito/);
  assert.ok(!existsSync(join(host.folder, "data")));
});
