// What docs/protocol.md says that an agent extension can rely on.
import assert from "node:assert/strict";
import { code, host, subject } from "../session.mjs";

export default () => {
  const step = subject("api");

  step("appends stay in order, an overflow is recovered from, and a rewind goes back", async () => {
    const history = await code.probe("appendWithoutWaiting", "in-order", 30);
    assert.deepEqual(history.map((message) => Number(message.content.match(/\d+/))), Array.from({ length: 30 }, (_, index) => index + 1));
    const { before, after, trigger, rewoundTo } = await code.probe("overflow", "too-long");
    assert.ok(before > 12_000 && after < 12_000, `${before} → ${after}`);
    assert.deepEqual([trigger, rewoundTo], ["overflow", 20]);
  });

  step("after the sidecar is killed, the agent carries on where it was, and the restart is shown quietly", async () => {
    const earlier = await code.say("Before the crash.");
    await code.clear();
    process.kill(host.sidecars().at(-1), "SIGKILL");
    await code.saw(/^status: .*sidecar restarted/);
    const later = await code.say("After the crash.");
    assert.deepEqual(later.slice(0, -2), earlier);
    assert.equal(later.at(-1).content, "After the crash.");
    assert.deepEqual((await code.shown()).filter((shown) => shown.startsWith("notification")), []);
  });

  step("Restart Sidecar frees the calls that wait for a hung sidecar", async () => {
    process.kill(host.sidecars().at(-1), "SIGSTOP");
    await code.command("Example Agent: Send a Message…");
    await code.answer("Your message", "During the hang.");
    await code.command("Condenser: Restart Sidecar");
    await code.page.locator('[id="condenser.example-agent.progress"]').filter({ hasText: "over" }).waitFor();
    assert.equal(host.handedToAgent().at(-1).content, "During the hang.");
  });
};
