import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { startHost, textOf } from "./host.mjs";

test("without the sidecar the chat carries on, is told once, and catches up later", async (t) => {
  const host = startHost(t, { config: '{ "notifyUser": false }' });
  rmSync(host.program);
  await host.turns(3);
  assert.deepEqual(await host.assemble(), host.view());
  assert.equal(host.shown.length, 1);
  assert.match(host.shown[0], /not working: .*condenser can't be started \(ENOENT\); run 'condenser enable' again/);
  assert.match(await host.command("compress-now"), /failed: .*can't be started/);

  host.installSidecar();
  await host.turn();
  assert.match(host.shown.at(-1), /working again/);
  assert.match(await host.command("compress-status"), /Archive: 16 messages/);
});

test("a sidecar that exits at its start doesn't stop the chat", async (t) => {
  const host = startHost(t);
  writeFileSync(host.program, "#!/bin/sh\nexit 3\n");
  await host.turns(2);
  assert.deepEqual(await host.assemble(), host.view());
  assert.equal(host.shown.length, 1);
  assert.match(host.shown[0], /not working: .*the sidecar ended \(status 3\)/);
});

test("a killed sidecar is reported and started again, with the condensation intact", async (t) => {
  const host = startHost(t);
  await host.turns(8);
  await host.command("compress-now");
  const before = await host.assemble();
  process.kill(host.sidecarPid(), "SIGKILL");
  await host.turn();
  assert.match(host.shown.join(), /the sidecar ended \(SIGKILL\)/);
  assert.deepEqual((await host.assemble()).slice(0, before.length), before);
});

test("a reply that was cut off is not used as the narrative", async (t) => {
  const host = startHost(t);
  host.complete = async () => ({ text: "The logs were read in order, and the slow shard was HALFWAY", stopReason: "length" });
  await host.turns(8);
  assert.match(await host.command("compress-now"), /Compressed .*builtin.*did not finish \(length\)/);
  assert.doesNotMatch(textOf(await host.assemble()), /HALFWAY/);
});

test("a bad setting is named in the chat, and its repair applies without a restart", async (t) => {
  const host = startHost(t, { config: '{ "threshold": 80 }' });
  await host.turn();
  assert.match(host.shown.join(), /⚠️ Condenser: .*threshold/);
  assert.match(await host.command("compress-status"), /on, at 16k/);
  host.configure('\uFEFF{\r\n  "threshold": 0.75 // as Notepad saves it\r\n}\r\n');
  assert.match(await host.command("compress-status"), /on, at 15k/);
});
