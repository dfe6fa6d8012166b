import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Hang, Refusal } from "../connection.ts";
import { node } from "../node.ts";
import { Sidecar } from "../sidecar.ts";
import { createClock, createProgram } from "./program.mjs";

const TASK = { taskId: "logs" };
const MODEL = { id: "stand-in", contextWindow: 40_000 };
const NARRATIVE = "The logs were read in order, and the slow shard was traced to the billing queue.";
const REST_MS = 300_000;

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

function start(t, { script, generate } = {}) {
  const lost = [];
  const events = new EventEmitter();
  t.after(() => sidecar.stop());
  const program = createProgram(t, script);
  const clock = createClock();
  async function* watched(output) {
    for await (const piece of output) {
      yield piece;
      events.emit("output");
    }
  }
  const spawn = (argv) => {
    const child = node.spawn(argv);
    return { ...child, output: watched(child.output) };
  };
  const sidecar = new Sidecar({
    runtime: { spawn, ticker: clock.ticker },
    argv: [program.path, "serve"],
    on: { "context/didCondense": (notice) => events.emit("didCondense", notice) },
    generate(params, signal) {
      events.emit("generate", params, signal);
      return generate(params, signal);
    },
    onLost: (cause) => lost.push(cause),
  });
  return { sidecar, program, clock, lost, events };
}

async function store(sidecar, messages) {
  await sidecar.request("task/open", { ...TASK, format: "openai-chat", model: MODEL });
  await sidecar.request("task/append", { ...TASK, messages });
}

/** A task that is worth condensing, and too short for a summary in the background. */
async function storeLongTask(sidecar) {
  await sidecar.request("summary/configure", { hostModel: MODEL });
  const report = (shard) => Array.from({ length: 30 }, (_, line) => `Shard ${shard} served request ${line} after ${(line * 37) % 900} ms.`).join("\n");
  const exchange = (_, shard) => [{ role: "user", content: `Read log ${shard}.` }, { role: "assistant", content: report(shard) }];
  await store(sidecar, Array.from({ length: 40 }, exchange).flat());
}

test("text survives a pipe that cuts it inside a character", async (t) => {
  const { sidecar } = start(t, { script: `"$condenser" "$@" | "${process.execPath}" "${beside("byte-by-byte.mjs")}"` });
  const messages = [{ role: "user", content: "é 漢 🗜️" }];
  await store(sidecar, messages);
  assert.deepEqual(await sidecar.request("task/history", TASK), { messages });
});

test("a message far larger than a pipe's buffer comes back whole", async (t) => {
  const { sidecar } = start(t);
  const messages = [{ role: "user", content: "漢字 🗜️ and words\n".repeat(30_000) }];
  await store(sidecar, messages);
  assert.deepEqual(await sidecar.request("task/history", TASK), { messages });
});

test("a refusal costs only its own call", async (t) => {
  const { sidecar, program } = start(t);
  await assert.rejects(sidecar.request("context/status", TASK), Refusal);
  assert.deepEqual((await sidecar.request("task/list", {})).tasks, []);
  assert.equal(program.pids().length, 1);
});

test("a missing program is named with the remedy, and tried again after a rest", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const { sidecar, program, lost } = start(t);
  program.remove();
  await assert.rejects(sidecar.request("task/list", {}), { message: `${program.path} can't be started (ENOENT); run 'condenser enable' again` });
  program.install();
  await assert.rejects(sidecar.request("task/list", {}), /ENOENT/);
  t.mock.timers.tick(REST_MS);
  assert.deepEqual((await sidecar.request("task/list", {})).tasks, []);
  assert.deepEqual(lost, []);
});

test("a program that fails at its start is quoted", async (t) => {
  const { sidecar } = start(t, { script: 'exec "$condenser" "$@" --no-such-flag' });
  await assert.rejects(sidecar.request("task/list", {}), /can't be started \(the sidecar ended \(status \d: .*--no-such-flag/);
});

test("a program that prints something else before the protocol is not waited for", async (t) => {
  const { sidecar } = start(t, { script: 'echo Welcome; exec "$condenser" "$@"' });
  await assert.rejects(sidecar.request("task/list", {}), /printed "Welcome", which is not its protocol/);
});

test("a killed sidecar fails the call in flight, and the next call starts another", async (t) => {
  const { sidecar, program, lost } = start(t);
  const messages = [{ role: "user", content: "Never restart billing." }];
  await store(sidecar, messages);
  program.signal("SIGKILL");
  await assert.rejects(sidecar.request("task/history", TASK), { message: "the sidecar ended (SIGKILL)" });
  assert.deepEqual(await sidecar.request("task/history", TASK), { messages });
  assert.deepEqual(lost, ["the sidecar ended (SIGKILL)"]);
});

test("a hung sidecar is given up after ten silent seconds, and replaced after a rest", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const { sidecar, program, clock, lost } = start(t);
  await sidecar.request("task/list", {});
  program.hang();
  const call = assert.rejects(sidecar.request("task/list", {}), Hang);
  await setImmediate();
  clock.pass(10);
  await setImmediate();
  assert.deepEqual(lost, []);
  clock.pass(1);
  await call;
  program.signal("SIGCONT");
  assert.deepEqual(lost, ["the sidecar stopped answering"]);

  await assert.rejects(sidecar.request("task/list", {}), Hang);
  t.mock.timers.tick(REST_MS);
  await sidecar.request("task/list", {});
  assert.equal(program.pids().length, 2);
});

test("the host's model writes the narrative, and may take longer than a hang", async (t) => {
  const { sidecar, clock, events, lost } = start(t, { generate: () => reply });
  const reply = once(events, "reply").then(([result]) => result);
  await storeLongTask(sidecar);
  const asked = once(events, "generate");
  const announced = once(events, "didCondense");
  const call = sidecar.request("context/condense", TASK);
  assert.equal((await asked)[0].taskId, TASK.taskId);
  for (let second = 0; second < 60; second++) {
    clock.pass(1);
    await once(events, "output");
  }
  events.emit("reply", { text: NARRATIVE });
  assert.equal((await call).method, "model");
  assert.equal((await announced)[0].taskId, TASK.taskId);
  assert.ok((await sidecar.request("context/sent", TASK)).text.includes(NARRATIVE));
  assert.deepEqual(lost, []);
});

test("the failure of the host's model reaches the sidecar, and the builtin stands in", async (t) => {
  const { sidecar } = start(t, { generate: () => Promise.reject(new Error("the plan is used up")) });
  await storeLongTask(sidecar);
  const { method, reason } = await sidecar.request("context/condense", TASK);
  assert.equal(method, "builtin");
  assert.match(reason, /the plan is used up/);
});

for (const [what, end] of Object.entries({ "calling a call off": ({ abort }) => abort.abort(), "a killed sidecar": ({ program }) => program.signal("SIGKILL") })) {
  test(`${what} calls off the host's model, and nothing is condensed`, async (t) => {
    const { sidecar, program, events } = start(t, { generate: (_, signal) => once(signal, "abort").then(() => signal.throwIfAborted()) });
    await storeLongTask(sidecar);
    const abort = new AbortController();
    const call = assert.rejects(sidecar.request("context/condense", TASK, abort.signal));
    const [, signal] = await once(events, "generate");
    const calledOff = once(signal, "abort");
    end({ abort, program });
    await call;
    assert.equal((await sidecar.request("context/status", TASK)).condensations, 0);
    await calledOff;
  });
}

test("a call that was called off before it began is not sent", async (t) => {
  const { sidecar } = start(t);
  await assert.rejects(sidecar.request("task/open", { ...TASK, format: "pi", model: MODEL }, AbortSignal.abort()), { name: "AbortError" });
  assert.deepEqual((await sidecar.request("task/list", {})).tasks, []);
});

test("a stopped sidecar is no loss, and the next call starts another", async (t) => {
  const { sidecar, program, lost } = start(t);
  await sidecar.request("task/list", {});
  await sidecar.stop();
  await sidecar.request("task/list", {});
  assert.equal(program.pids().length, 2);
  assert.deepEqual(lost, []);
});

test("a host that has finished exits, and the sidecar follows it", { timeout: 60_000 }, async (t) => {
  const program = createProgram(t, '"$condenser" "$@" && touch "$HOME/ended"');
  assert.equal(execFileSync(process.execPath, [beside("one-shot.mjs"), program.path], { encoding: "utf8", timeout: 60_000 }), "[]\n");
  while (!existsSync(join(program.folder, "ended"))) await setTimeout(10, undefined, { signal: t.signal });
});
