import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NARRATIVE, startHost, textOf } from "./host.mjs";

test("/compress-now passes its focus to OpenClaw's model, and /compress-status counts what it cost", async (t) => {
  const host = startHost(t, { config: '{ "summarizer": { "inputPrice": 10, "outputPrice": 100 } }' });
  await host.turns(8);
  assert.match(await host.command("compress-now", "the queue depth"), /Compressed [\d.]+k → [\d.]+k? tokens/);
  assert.match(JSON.stringify(host.summaries), /the queue depth/);
  assert.ok(textOf(await host.assemble()).includes(NARRATIVE));
  const status = await host.command("compress-status");
  assert.match(status, /Usage: [\d.]+k? of 20k tokens \(\d+%\)[^]*Compressions: 1\n- Tokens saved: [\d.]+k/);
  assert.ok(status.includes(`Cost: $${(0.02 * host.summaries.length).toFixed(4)}`), status);
});

test("an unknown price reads unknown", async (t) => {
  const host = startHost(t);
  await host.turns(8);
  assert.match(await host.command("compress-now"), /Cost: unknown/);
});

test("the commands answer in a chat that has no messages yet", async (t) => {
  const host = startHost(t);
  assert.match(await host.command("compress-status"), /Usage: nothing yet/);
  assert.match(await host.command("compress-now"), /Nothing to compress/);
});

test("/compress-status names the editor that has turned condensing off", async (t) => {
  const host = startHost(t);
  const editors = [{ id: "1", name: "Code", settings: { autoCondenseContext: false } }];
  mkdirSync(join(host.folder, "data"), { recursive: true });
  writeFileSync(join(host.folder, "data/editors.json"), JSON.stringify({ editors }));
  await host.restart();
  assert.match(await host.command("compress-status"), /off, by user settings in Code/);
});

test("/compress-disable holds across a restart, until /compress-enable", async (t) => {
  const host = startHost(t);
  assert.match(await host.command("compress-disable"), /off in this chat/);
  await host.restart();
  await host.turns(15);
  assert.deepEqual(await host.assemble(), host.view());
  assert.deepEqual(host.summaries, []);
  await host.restart();
  assert.match(await host.command("compress-enable"), /is on, at 16k/);
  await host.assemble(); // it still fits, and so doesn't wait for the summary that it starts
  await host.idle();
  assert.ok((await host.assemble()).length < 30);
});

test("/compact condenses through the sidecar, with its focus", async (t) => {
  const host = startHost(t);
  await host.turns(8);
  const { compacted, result } = await host.compact({ trigger: "manual", compactionTarget: "threshold", customInstructions: "the queue depth" });
  assert.ok(compacted && result.tokensAfter < result.tokensBefore / 2);
  assert.match(JSON.stringify(host.summaries), /the queue depth/);
});

test("stopping /compact ends the model call, and is no failure of ours", async (t) => {
  const host = startHost(t);
  await host.turns(8);
  const stop = new AbortController();
  const ended = new Promise((resolve) => {
    host.complete = ({ signal }) => new Promise((_, reject) => {
      signal.addEventListener("abort", () => resolve(reject(signal.reason)));
      stop.abort();
    });
  });
  assert.equal((await host.compact({ compactionTarget: "threshold", abortSignal: stop.signal })).compacted, false);
  await ended;
  assert.deepEqual(await host.assemble(), host.view());
  await host.dispatch("Hello");
  assert.doesNotMatch(host.shown.join(), /not working/);
});

test("/status gains a line of usage", async (t) => {
  const host = startHost(t);
  await host.turns(2);
  await host.dispatch("/status");
  assert.match(host.shown.join(), /Condenser: [\d.]+k of 20k tokens \(\d+%\) · compressions: 0/);
});
