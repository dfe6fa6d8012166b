// Who writes a summary, and what happens when it stalls or fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { code, host, look, narrative, subject, upstream } from "../session.mjs";
import { key } from "../upstream.mjs";
import { until } from "../workbench.mjs";

const prompts = async () => (await code.probe("model")).prompts;

export default () => {
  // A stalled summary ends when a step cancels it, however slow the machine.
  const step = subject("summaries", { autoCondenseContext: true, "summarizer.timeoutSeconds": 600 });

  step("a summary that was asked for can be cancelled", async () => {
    await code.probe("chat", "stalled", 100_000, 201, 50);
    await code.offerModel({ behaviour: "stall", answer: narrative });
    await code.command("Condenser: Condense with Focus…");
    await code.answer("Condense with Focus", "the number 42");
    await code.saw(/^meter: spinner Condensing/);
    assert.match(await until("the model to be asked", async () => (await prompts())[0]), /the number 42/);
    await code.respond("Condensing the context", "Cancel");
    await code.meter.filter({ hasText: "%" }).waitFor();
  });

  step("a failed summary is one notice, which says why the builtin stood in", async () => {
    await code.probe("model", { behaviour: "fail" }); // the stalled call now answers, too late
    assert.equal((await code.probe("chat", "stalled", 100_000, 201, 50)).messages.length, 201);
    await code.command("Condenser: Condense Context Now");
    await code.saw(/^notification: Context condensed.*quota is used up/);
    assert.equal((await code.shown()).filter((shown) => shown.includes("quota")).length, 1);
    await code.setupRow(/Seen lately.*1 problem/).waitFor();
  });

  step("a background summary can be cancelled, and a warning goes once it is stale", async () => {
    await code.probe("model", { behaviour: "stall" });
    await code.probe("chat", "background", 20_000, 71, 50);
    await code.saw(/^notification: .*7\d% full/);
    await (await code.tooltip("being written in the background")).getByText("Cancel Summary").click();
    await code.saw(/The summary was cancelled/);
    await code.meter.locator(".codicon-modifier-spin").waitFor({ state: "hidden" });
    await code.probe("model", { behaviour: "answer" });
    await code.probe("chat", "background", 20_000, 11, 50);
    await code.meter.filter({ hasText: /1\d%/ }).waitFor();
    await code.probe("exec", "notifications.showList");
    const list = code.page.locator(".notifications-center");
    await list.getByText("The summary was cancelled").waitFor();
    assert.doesNotMatch(await list.textContent(), /% full/);
  });

  step("Choose Summarizer tests the choice, and keeps the key out of the settings and from other endpoints", async () => {
    const choose = async (url, apiKey) => {
      await code.command("Condenser: Choose Summarizer");
      await code.pick("OpenAI-compatible server");
      await code.answer("base URL", url);
      await code.answer("model's id", "small-model");
      await code.answer("API key", apiKey);
    };
    await choose(upstream.url, "a-wrong-key");
    await code.saw(/failed its test.*Incorrect API key/);
    await code.setupRow(/Summarizer.*failed its test/).waitFor();
    await look("failed-test");
    await choose(`${upstream.url}/elsewhere`, key);
    await code.saw(/failed its test.*Unknown URL/);
    await choose(upstream.url, key);
    await code.saw(/The summarizer works: .*small-model at 127\.0\.0\.1:\d+, and billed to the key/);
    await code.setupRow("failed its test").waitFor({ state: "hidden" });
    for (const file of ["User/settings.json", "Machine/settings.json"]) assert.ok(!readFileSync(join(host.userData, file), "utf8").includes(key));
    assert.ok(!host.log().includes(key));
  });

  step("Automatic says that a connected agent's key pays", async () => {
    await code.probe("model", { offered: false });
    await code.command("Condenser: Choose Summarizer");
    await code.pick("Automatic");
    const [said] = await code.saw(/^notification: .*that agent's own model, and billed to the agent's key.*builtin.*/);
    assert.doesNotMatch(said, /\$0/);
    await look("who-pays");
  });

  step("a model's consent is asked for in Choose Summarizer, and never by a background summary", async () => {
    await code.installModel({ id: "probe-guarded", name: "Probe Guarded", guarded: true });
    await code.probe("chat", "unasked", 20_000, 71, 50);
    await code.probe("chat", "unasked", 20_000, 83, 50);
    await code.saw(/^notification: Context condensed.*builtin summary/);
    assert.equal(await code.dialog.count(), 0);
    assert.deepEqual(await prompts(), []);
    await look("model-offer");

    await code.respond("Probe Guarded can write the summaries", "Choose Summarizer");
    await code.option("Needs no key").waitFor();
    await look("summarizers");
    await code.pick("Needs no key");
    await code.pick("Probe Guarded");
    await code.choose(code.dialog, "Allow");
    await code.saw(/The summarizer works: probe-guarded.*your plan/);
  });

  step("a model that was named in the settings writes once the user has asked for a summary", async () => {
    await code.probe("set", "summarizer.model", "probe-2");
    await code.installModel({ id: "probe-2", name: "Probe Two", guarded: false });
    await code.probe("chat", "named", 20_000, 71, 50);
    await code.saw(/^notification: No model summary.*may not use Probe Two yet/);
    assert.deepEqual(await prompts(), []);
    await code.command("Condenser: Condense Context Now");
    await code.saw(/^notification: Context condensed.*probe-2 summary/);
  });
};
