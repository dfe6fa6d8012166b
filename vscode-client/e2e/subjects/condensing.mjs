// The example agent's task, from the warning to an automatic condensation.
import assert from "node:assert/strict";
import { code, host, look, narrative, subject, text, upstream } from "../session.mjs";
import { until } from "../workbench.mjs";

const marker = (label) => code.taskPage.locator(".marker").filter({ hasText: label }).last();

export default () => {
  const step = subject("condensing", { autoCondenseContext: true });

  step("the meter and a notification warn as the agent fills the window", async () => {
    await code.say("Keep the public API as it is.");
    await code.agent("Work Until Warned");
    await code.saw(/^notification: .*7\d% full/);
    await code.meter.and(code.page.locator(".warning-kind")).filter({ hasText: /7\d%/ }).waitFor();
    await look("warning");
    await code.tooltip(/Tool output.*Condenses at 160k.*Summary cost/s);
  });

  step("Condense Context Now shrinks what the agent is handed, and Undo brings it back", async () => {
    const calls = upstream.requests.length;
    const full = await code.say("How is it going?");
    await code.command("Condenser: Condense Context Now");
    const [, after] = await code.saw(/^meter: 1[45]\dk → (\d+)k/);
    assert.ok(Number(after) <= 40);
    await code.respond(/Context condensed.*Fix double charges/, "Show");
    await marker("builtin summary").locator(".told-line").filter({ hasText: "Never push to main." }).waitFor();
    const condensed = await code.say("Carry on.");
    assert.ok(text(condensed).length < text(full).length / 3);
    assert.match(text(condensed[0]), /Never push to main/);
    assert.equal(upstream.requests.length, calls, "the workspace chose the summarizer's endpoint");

    await code.command("Condenser: Undo Condensation");
    await code.saw(/Condensation undone/);
    await code.taskPage.getByText("1 more, counted only in the costs").waitFor();
    await code.closeEditors();
    assert.deepEqual((await code.say("All of it again.")).slice(0, full.length), full);
  });

  step("pausing shows in the status, and resuming ends it", async () => {
    await code.command("Condenser: Pause Auto-Condensing");
    await code.saw(/Auto-condensing is paused/);
    await code.command("Condenser: Show Status");
    await code.pick("Resume Auto-Condensing");
    await code.saw(/Auto-condensing resumed/);
    await code.command("Condenser: Condense Context Now");
    await code.saw(/^notification: Context condensed/);
  });

  step("the editor's model writes the summary, a pin survives, and the cost is unknown rather than zero", async () => {
    await code.offerModel({ answer: narrative });
    await code.command("Condenser: Pin a Note…");
    await code.answer("Pin a Note", "Release on Thursday, 09:00 UTC.");
    // The agent would carry on past the threshold while the summary is not ready.
    await code.agent("Work Until Warned");
    await code.tooltip("The summary is ready.");
    const [condensed] = await code.agent("Work Until Condensed");
    assert.match(text(condensed), /Goal: stop checkout from charging twice/);
    assert.match(text(condensed), /Release on Thursday, 09:00 UTC\./);
    await code.saw(/^meter: 16\dk → \d+k/);
    await code.saw(/^notification: .*→.*unknown/);
    assert.match((await code.probe("model")).prompts[0], /Customers are charged twice/);
  });

  step("the task page charts the task, a marker opens by keyboard, and the figures are the command line's", async () => {
    await code.sidebar.getByText("Fix double charges in checkout").click();
    await code.taskPage.getByText("Condense 160k").waitFor();
    const figures = code.taskPage.getByRole("region", { name: "Cost and savings" });
    await figures.getByText(/^unknown \(\d+ calls?/).waitFor();
    await code.clear();
    await look("task-page");
    const [, size, share] = (await code.taskPage.locator(".state strong").textContent()).match(/^(\S+) of .*\((\d+%)\)/);
    assert.match(await host.commandLine("status", "example-checkout"), new RegExp(`${size} tokens, ${share}`));
    const [, reduction] = (await figures.textContent()).match(/Reduction(\d+%)/);
    assert.match(await host.commandLine("stats", "example-checkout"), new RegExp(`${reduction} less`));
    const [, net] = (await host.commandLine("stats", "example-checkout")).match(/Net +(.*own compaction.*)/);
    await figures.getByText(net).waitFor();

    await code.taskPage.locator(".mark").last().press("Enter");
    await marker("model summary").locator(".chapter").filter({ hasText: "Goal: stop checkout" }).first().waitFor();
    await code.page.keyboard.press("ArrowDown");
    await code.page.keyboard.press("ArrowRight");
    await marker("model summary").getByText("This record stands for messages").first().waitFor();
    await code.closeEditors();
  });

  step("a focus takes effect straight after an automatic condensation", async () => {
    await code.probe("model", { answer: `${narrative}\nRefunds: every path is keyed by the order.`, prompts: [] });
    await code.command("Condenser: Condense with Focus…");
    await code.answer("Condense with Focus", "the refunds");
    await code.saw(/^notification: Context condensed.*probe-1 summary.*the refunds/);
    assert.match(await until("the model to be asked", async () => (await code.probe("model")).prompts[0]), /the refunds/);
    assert.match(text((await code.say("What of refunds?"))[0]), /every path is keyed by the order/);
  });
};
