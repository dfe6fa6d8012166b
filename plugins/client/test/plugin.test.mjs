// Whatever becomes of the sidecar, a turn goes on and the user is told once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { node } from "../node.ts";
import { Plugin } from "../plugin.ts";
import { createClock, createProgram } from "./program.mjs";

const LOG = fileURLToPath(new URL("../../../internal/agent/pi/testdata/pi.jsonl", import.meta.url));
const CONVERSATION = { taskId: "logs", agent: "pi", log: LOG, model: { id: "gpt-5" } };

function start(t, script) {
  t.after(() => plugin.stop());
  const program = createProgram(t, script);
  const clock = createClock();
  const shown = [];
  const meters = new Map();
  const plugin = new Plugin({
    runtime: { spawn: ([, ...args]) => node.spawn([program.path, ...args]), ticker: clock.ticker },
    generate: assert.fail,
    show: (message, level) => shown.push(`${level}: ${message}`),
    changed: (taskId, hosted) => meters.set(taskId, hosted),
  });
  return { plugin, program, clock, shown, meters };
}

async function assertCarriesOn({ plugin, shown, meters }, cause) {
  for (let turn = 0; turn < 3; turn++) {
    await plugin.follow(CONVERSATION);
    assert.equal(await plugin.prompt(CONVERSATION, "Go on."), "");
    assert.deepEqual(await plugin.compact({ ...CONVERSATION, by: "agent" }), {});
  }
  await plugin.settle();
  assert.equal(shown.length, 1, shown.join("\n"));
  assert.match(shown[0], /^warning: Condenser failed: .*the agent compacts as it would alone/);
  assert.match(shown[0], cause);
  assert.deepEqual([...meters], [[CONVERSATION.taskId, undefined]]);
}

test("with the program missing", async (t) => {
  const host = start(t);
  host.program.remove();
  await assertCarriesOn(host, /can't be started \(ENOENT\)/);
  assert.match((await host.plugin.command(CONVERSATION, "now")).text, /did not work: .*can't be started/);
  await assert.rejects(host.plugin.callTool(CONVERSATION.taskId, "condenser_read", { handle: "m1" }), /can't be started/);
  assert.equal(host.shown.length, 1);
});

test("with a program that exits at once", async (t) => {
  await assertCarriesOn(start(t, "exit 3"), /status 3/);
});

test("with a sidecar that is killed twice, and starts again each time", async (t) => {
  const { plugin, program, shown, meters } = start(t);
  await plugin.follow(CONVERSATION);
  const working = meters.get(CONVERSATION.taskId);
  assert.ok(working.meter);
  for (let kills = 0; kills < 2; kills++) {
    program.signal("SIGKILL");
    await plugin.follow(CONVERSATION);
    assert.equal(meters.get(CONVERSATION.taskId), undefined);
    await plugin.follow(CONVERSATION);
    assert.deepEqual(meters.get(CONVERSATION.taskId), working);
  }
  assert.equal(shown.length, 1);
  assert.match((await plugin.callTool(CONVERSATION.taskId, "condenser_read", { handle: "m1" })).text, /Fix the parser/);
});

test("with a sidecar that is killed, and can't be started again", async (t) => {
  const host = start(t);
  await host.plugin.follow(CONVERSATION);
  host.program.remove();
  host.program.signal("SIGKILL");
  await assertCarriesOn(host, /SIGKILL/);
});

test("with a sidecar that hangs", async (t) => {
  const host = start(t);
  await host.plugin.follow(CONVERSATION);
  host.program.hang();
  const compaction = host.plugin.compact({ ...CONVERSATION, by: "agent" });
  await setImmediate();
  host.clock.pass(11);
  assert.deepEqual(await compaction, {});
  host.program.signal("SIGCONT");
  await assertCarriesOn(host, /stopped answering/);
});

test("with a sidecar that refuses the calls", async (t) => {
  const { plugin, shown } = start(t);
  const conversation = { ...CONVERSATION, taskId: "" };
  await plugin.follow(conversation);
  assert.deepEqual(await plugin.compact({ ...conversation, by: "agent" }), {});
  assert.equal(shown.length, 1);
});

test("a compaction that the user calls off is no failure", async (t) => {
  const { plugin, shown } = start(t);
  await assert.rejects(plugin.compact({ ...CONVERSATION, by: "user" }, AbortSignal.abort()), { name: "AbortError" });
  await plugin.settle();
  assert.deepEqual(shown, []);
});

test("a tail that doesn't join is followed by the whole, and is no failure", async (t) => {
  const { plugin, shown, meters } = start(t);
  const said = (role, text) => ({ info: { id: `msg_${role}`, role }, parts: [{ type: "text", text }] });
  const whole = { info: { id: "ses_1" }, messages: [said("user", "Mend the osprey valve."), said("assistant", "Done.")] };
  const tail = { ...whole, messages: whole.messages.slice(1) };
  let wholesSent = 0;
  for (let turn = 0; turn < 2; turn++) {
    await plugin.follow({ taskId: "tails", agent: "opencode", model: { id: "gpt-5" }, document: tail, isTail: true }, async () => (wholesSent++, whole));
  }
  assert.deepEqual([shown, wholesSent], [[], 1]);
  assert.ok(meters.get("tails").meter);
  assert.match((await plugin.callTool("tails", "condenser_read", { handle: "m1" })).text, /osprey valve/);
});
