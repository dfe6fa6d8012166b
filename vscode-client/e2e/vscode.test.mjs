// One user's session in real VS Code. The steps build on each other, so the first failure ends the run.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Host, repository, writeJson } from "./host.mjs";
import { key, startUpstream } from "./upstream.mjs";
import { until, Workbench } from "./workbench.mjs";

const hostile = '<img src=x onerror="document.title=1"><b>bold</b> [Run](command:workbench.action.terminal.new) $(bug)';
const narrative = `Goal: stop checkout from charging twice when it retries.
Decisions: the idempotency key comes from the order id, because a random key would differ on each retry.
State: every area read so far is fixed, and its tests pass.
Next step: read the next area, and fix its retry the same way.`;
const roo = [
  { role: "user", content: [{ type: "text", text: `<task>\n${hostile}\n</task>` }] },
  { role: "assistant", content: [{ type: "text", text: "That is only text." }] },
];

const host = new Host();
const evidence = join(repository, ".cache/e2e-vscode");
const rooFile = join(host.home, ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/1/api_conversation_history.json");
let code, upstream, gatewayUrl;
let failed = false;

const text = (messages) => JSON.stringify(messages);
const share = async () => Number((await code.meter.textContent()).match(/(\d+)%/)?.[1]);
const marker = (label) => code.taskPage.locator(".marker").filter({ hasText: label }).last();
/** In a container, nothing may ever reap an orphan. */
const hasEnded = (pid) => readFile(`/proc/${pid}/status`, "utf8").then((status) => status.includes("zombie"), () => true);

function step(name, body) {
  test(name, async (t) => {
    if (failed) return t.skip("an earlier step failed");
    try {
      await code.clear();
      await body();
    } catch (error) {
      failed = true;
      mkdirSync(evidence, { recursive: true });
      writeFileSync(join(evidence, "log.txt"), `${host.log()}\n${(await code.shown()).join("\n")}`);
      await code.page.screenshot({ path: join(evidence, "failure.png") });
      throw error;
    }
  });
}

before(async () => {
  rmSync(evidence, { recursive: true, force: true });
  writeJson(rooFile, roo);
  upstream = await startUpstream(narrative);
  // If any of these were obeyed, the sidecar would not start, or the upstream would be called.
  writeJson(join(host.workspace, ".vscode/settings.json"), {
    "condenser.path": join(host.workspace, "not-condenser"),
    "condenser.summarizer.provider": "openai",
    "condenser.summarizer.model": "chosen-by-the-workspace",
    "condenser.summarizer.baseUrl": upstream.url,
    "condenser.summarizer.apiKeyEnv": "SOME_SECRET",
  });
  host.env.SOME_SECRET = key;
  await host.start();
  code = await Workbench.open(host);
});

after(async () => {
  upstream?.stop();
  await host.stop();
});

step("a new user gets a welcome view and a walkthrough", async () => {
  await code.page.locator('.activitybar [aria-label^="Condenser"]').first().click();
  await code.sidebar.getByText("Take the tour").click();
  await code.page.getByText("Turn on condensing").waitFor();
  await code.closeEditors();
});

step("with the flag off, a full window is truncated and says so, and the flag is offered once", async () => {
  await code.probe("chat", "small-window", 4000, 15, 50);
  await code.respond("Condense automatically from now on?", "No Thanks");
  await code.clear();
  const { messages } = await code.probe("chat", "small-window", 4000, 41, 50);
  assert.ok(messages.length < 41);
  await code.saw(/^meter: Truncated [\d.]+k → [\d.]+k/);
  await code.saw(/^notification: .*(left out|truncat)/i);
  assert.doesNotMatch((await code.shown()).join("\n"), /from now on/);
});

step("the flag is an experimental setting, off until it is ticked", async () => {
  await code.command("Condenser: Open Settings");
  const setting = code.page.locator('.setting-item-contents[data-key="condenser.autoCondenseContext"]');
  await setting.filter({ hasText: "Intelligently condense the context window" }).filter({ hasText: "costs money" }).waitFor();
  await setting.getByText("Experimental", { exact: true }).waitFor();
  await code.page.getByText("Experimental Features").first().waitFor();
  await setting.getByRole("checkbox", { checked: false }).click();
  await until("the setting to be saved", () => readFileSync(join(host.userData, "User/settings.json"), "utf8").includes("autoCondenseContext"));
  await code.page.getByRole("button", { name: /Close Modal/ }).click();
});

step("the meter and a notification warn as the agent fills the window", async () => {
  await code.say("Keep the public API as it is.");
  await code.command("Condenser: Create Checkpoint");
  await code.answer("Create Checkpoint", "before the work");
  await code.saw(/Created the checkpoint/);
  await code.agent("Work Until Warned");
  await code.saw(/^notification: .*7\d%/);
  await code.meter.and(code.page.locator(".warning-kind")).filter({ hasText: /7\d%/ }).waitFor();
  await code.clear();
  await code.tooltip(/Tool output.*Condenses at 160k.*Summary cost/s);
});

step("Condense Context Now shrinks what the agent is handed, and Undo brings it back", async () => {
  const full = await code.say("How is it going?");
  await code.command("Condenser: Condense Context Now");
  const [, after] = await code.saw(/^meter: 1[45]\dk → (\d+)k/);
  assert.ok(Number(after) <= 40);
  await code.respond("Context condensed", "Show");
  await marker("builtin summary").locator("pre").filter({ hasText: "Never push to main." }).waitFor();
  await code.closeEditors();
  const condensed = await code.say("Carry on.");
  assert.ok(text(condensed).length < text(full).length / 3);
  assert.match(text(condensed[0]), /Never push to main/);
  assert.equal(upstream.requests.length, 0, "the workspace chose the summarizer's endpoint");

  await code.command("Condenser: Undo Condensation");
  await code.saw(/Condensation undone/);
  assert.deepEqual((await code.say("All of it again.")).slice(0, full.length), full);
});

step("a previewed narrative can be edited and applied, and undone from the notification", async () => {
  await code.command("Condenser: Preview Condensation");
  await code.page.locator(".monaco-diff-editor").waitFor();
  const editor = code.page.locator(".editor-group-container").filter({ hasText: "Apply with this narrative" }).last();
  await editor.locator(".view-line").first().click();
  await code.page.keyboard.press("Control+A");
  await code.page.keyboard.insertText("The refunds team must review this.");
  await editor.getByText("refunds team").waitFor();
  await code.page.getByText("Apply with this narrative").click();
  await code.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
  assert.match(text((await code.say("What next?"))[0]), /The refunds team must review this/);

  await code.respond("Context condensed", "Undo");
  await code.saw(/Condensation undone/);
  assert.doesNotMatch(text(await code.say("And now?")), /refunds team/);
});

step("a rewind hands the agent exactly the messages up to the checkpoint", async () => {
  await code.command("Condenser: Rewind to Checkpoint…");
  await code.pick("before the work");
  await code.choose(code.dialog, "Rewind");
  await code.saw(/Rewound to "before the work": 3 messages/);
  const messages = await code.say("Start over.");
  assert.deepEqual(messages.slice(1).map((message) => message.content), ["Keep the public API as it is.", "Noted. I'll keep to that.", "Start over."]);
  assert.equal(await share(), 0);
});

step("pausing shows in the status, and resuming ends it", async () => {
  await code.command("Condenser: Pause Auto-Condensing");
  await code.saw(/Auto-condensing is paused/);
  await code.command("Condenser: Show Status");
  await code.pick("Resume Auto-Condensing");
  await code.saw(/Auto-condensing resumed. Condenses at 160k/);
});

step("with the flag on, the editor's model writes the summary, a pin survives, and the cost is unknown rather than zero", async () => {
  await code.probe("model", { offered: true, answer: narrative });
  await code.command("Condenser: Pin a Note…");
  await code.answer("Pin a Note", "Release on Thursday, 09:00 UTC.");
  await until("the model to be found", () => host.log().includes("language model for summaries: probe-1"));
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

step("the task page charts the task, and a marker opens to its summary, cost and originals by keyboard", async () => {
  await code.sidebar.getByText("Fix double charges in checkout").click();
  await code.taskPage.getByText("Condense 160k").waitFor();
  await code.taskPage.getByRole("region", { name: "Cost and savings" }).getByText(/^unknown \(\d+ calls?/).waitFor();
  await code.taskPage.locator(".mark").last().press("Enter");
  await marker("model summary").locator("pre").filter({ hasText: "Goal: stop checkout" }).waitFor();
  await code.page.keyboard.press("ArrowDown");
  await code.page.keyboard.press("ArrowRight");
  const first = marker("model summary").locator(".message[open]");
  await first.locator("pre").filter({ hasText: "Customers are charged twice" }).waitFor();
  await code.choose(first, "Pin");
  await code.choose(code.taskPage.locator(".pins li").filter({ hasText: "Customers are charged" }), "Unpin");
  await first.getByText("pinned", { exact: true }).waitFor({ state: "hidden" });
  await code.closeEditors();
});

step("condensed messages can be found in the editor, by language model tools and by the command line", async () => {
  await code.command("Condenser: Search History…");
  await code.quickInput.getByPlaceholder("Words, a path").fill("src/payments/attempt.ts");
  await code.pick("attempt.ts");
  await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "src/payments/attempt.ts" }).waitFor();
  await code.closeEditors();

  const { hits } = await code.probe("tool", "condenser_search", { taskId: "example-checkout", query: "public API" });
  assert.match((await code.probe("tool", "condenser_read", { taskId: "example-checkout", handle: hits[0].handle })).text, /Keep the public API as it is/);
  assert.match(await host.commandLine("tasks"), /example-checkout/);
});

step("VS Code can start the MCP server", async () => {
  await code.command("MCP: List Servers");
  await code.pick("Condenser");
  await code.pick("Start Server");
  await code.page.locator(".part.panel .view-lines").filter({ hasText: /Discovered\s2\stools/ }).waitFor();
  await code.page.keyboard.press("Control+J");
});

step("a summary can be cancelled, and a failed one falls back on the builtin and says why", async () => {
  await code.probe("model", { behaviour: "stall", prompts: [] });
  await code.probe("chat", "stalled", 100_000, 201, 50);
  await code.command("Condenser: Condense with Focus…");
  await code.answer("Condense with Focus", "the number 42");
  await code.saw(/^meter: spinner Condensing/);
  assert.match(await until("the model to be asked", async () => (await code.probe("model")).prompts[0]), /the number 42/);
  await code.respond("Condensing the context", "Cancel");
  await code.meter.filter({ hasText: "%" }).waitFor();

  await code.probe("model", { behaviour: "fail" }); // the stalled call now answers, too late
  assert.equal((await code.probe("chat", "stalled", 100_000, 201, 50)).messages.length, 201);
  await code.command("Condenser: Condense Context Now");
  await code.saw(/^notification: .*quota is used up/);
  await code.saw(/^meter: \d+k → /);
});

step("a preview that is applied unedited stays the model's summary, and is paid for once", async () => {
  await code.probe("model", { behaviour: "answer", prompts: [] });
  await code.probe("chat", "previewed", 100_000, 201, 50);
  await code.command("Condenser: Preview Condensation");
  await code.page.getByText("Apply with this narrative").waitFor();
  await code.command("Condenser: Apply Previewed Condensation");
  await code.saw(/^notification: Context condensed.*probe-1 summary/);
  await code.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
  assert.equal((await code.probe("model")).prompts.length, 1);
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
  // A bad setting makes the sidecar refuse the others, the new endpoint among them.
  await code.probe("set", "threshold", 80);
  await choose(`${upstream.url}/elsewhere`, key);
  await code.saw(/failed its test.*Unknown URL/);
  await code.probe("set", "threshold", null);
  await choose(upstream.url, key);
  await code.saw(/The summarizer works: .*small-model/);
  for (const file of ["User/settings.json", "Machine/settings.json"]) assert.ok(!readFileSync(join(host.userData, file), "utf8").includes(key));
  assert.ok(!host.log().includes(key));

  await code.command("Condenser: Choose Summarizer");
  await code.pick("Needs no key");
  await code.pick("Probe One");
  await code.saw(/The summarizer works: .*probe-1/);
});

step("after the sidecar is killed, the agent carries on where it was", async () => {
  const earlier = await code.say("Before the crash.");
  process.kill(host.sidecars().at(-1), "SIGKILL");
  const later = await code.say("After the crash.");
  assert.deepEqual(later.slice(0, -2), earlier);
  assert.equal(later.at(-1).content, "After the crash.");
});

step("Restart Sidecar frees the calls that wait for a hung sidecar", async () => {
  process.kill(host.sidecars().at(-1), "SIGSTOP");
  await code.command("Example Agent: Send a Message…");
  await code.answer("Your message", "During the hang.");
  await code.command("Condenser: Restart Sidecar");
  await code.page.locator('[id="condenser.example-agent.progress"]').filter({ hasText: "over" }).waitFor();
  assert.equal(host.handedToAgent().at(-1).content, "During the hang.");
});

step("the API keeps appends in order, recovers from an overflow, and rewinds", async () => {
  const history = await code.probe("appendWithoutWaiting", "in-order", 30);
  assert.deepEqual(history.map((message) => Number(message.content.match(/\d+/))), Array.from({ length: 30 }, (_, index) => index + 1));
  const { before, after, trigger, rewoundTo } = await code.probe("overflow", "too-long");
  assert.ok(before > 12_000 && after < 12_000, `${before} → ${after}`);
  assert.deepEqual([trigger, rewoundTo], ["overflow", 20]);
});

step("settings apply at once, and a bad one is named", async () => {
  await code.command("Condenser: Switch Task");
  await code.pick("Fix double charges");
  await code.probe("set", "threshold", 0.9);
  await code.command("Condenser: Show Status");
  await code.option("Condenses at 180k").waitFor();
  await code.page.keyboard.press("Escape");
  await code.probe("set", "threshold", 80);
  await code.saw(/^notification: .*threshold.*0\.8/);
  await code.probe("set", "threshold", null);
});

step("the condensed context can be copied, and the task exported", async () => {
  await code.command("Condenser: Copy Condensed Context");
  await code.saw(/Copied the condensed context/);
  assert.match(await code.probe("clipboard"), /Never push to main/);
  await code.command("Condenser: Export Task…");
  await code.pick("Markdown");
  await until("the suggested name", async () => (await code.quickInput.locator(".quick-input-box input").inputValue()).endsWith(".md"));
  await code.page.keyboard.press("Enter");
  await code.saw(/Exported to/);
  assert.match(readFileSync(join(host.workspace, "example-checkout.md"), "utf8"), /Keep the public API as it is/);
});

step("an imported message full of HTML and command links shows as text everywhere", async () => {
  await code.command("Condenser: Import Conversation…");
  await code.pick("<img src=x");
  await code.taskPage.locator("h1").filter({ hasText: "<img src=x" }).waitFor();
  await code.taskPage.locator(".message summary").first().click();
  await code.taskPage.locator("pre").filter({ hasText: hostile }).waitFor();
  assert.equal(await code.taskPage.locator("img, b, a").count(), 0);
  assert.deepEqual(JSON.parse(readFileSync(rooFile, "utf8")), roo);

  const hover = await code.tooltip("<b>bold</b> [Run](");
  assert.deepEqual(await hover.locator("a").allTextContents(), ["Open Task", "Condense Now", "Preview"]);

  await code.command("Condenser: Create Checkpoint");
  await code.answer("Create Checkpoint", "[Run](command:workbench.action.terminal.new)");
  const message = (await code.notification("[Run]")).locator(".notification-list-item-message");
  assert.doesNotMatch(await message.innerHTML(), /<a\b/);
});

step("the tree shows disk use, a task can be deleted, and pruning spares recent ones", async () => {
  await code.sidebar.getByText(/[KM]B on disk/).first().waitFor();
  await code.command("Condenser: Delete Task");
  await code.choose(code.dialog, "Delete");
  await code.sidebar.getByText("<img src=x").waitFor({ state: "hidden" });
  await code.command("Condenser: Prune Old Tasks…");
  await code.answer("Prune Old Tasks", "30");
  await code.saw(/No task is older than 30 days/);
});

step("the task page stays small at 5,000 messages", async () => {
  await code.probe("chat", "long", 1_000_000, 5000, 5);
  await code.command("Condenser: Open Task Page");
  await code.taskPage.getByText("Message number 5000.").waitFor();
  assert.equal(await code.taskPage.locator(".message").count(), 200);
  await code.taskPage.getByText("Show earlier messages (4,800 more)").click();
  await code.taskPage.getByText("Message number 3801.").waitFor();
  await code.closeEditors();
});

/** Sends a conversation of this many turns through the gateway, as an agent would. */
function callGateway(turns) {
  const turn = (index) => [{ role: "assistant", content: narrative }, { role: "user", content: `Part ${index}: ${"Look at this file too. ".repeat(400)}` }];
  const messages = [{ role: "user", content: "Tidy the billing module." }, ...Array.from({ length: turns }, (_, index) => turn(index)).flat()];
  const tools = [{ type: "function", function: { name: "read_file", parameters: { type: "object", properties: {} } } }];
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  return fetch(`${gatewayUrl}/chat/completions`, { method: "POST", headers, body: JSON.stringify({ model: "gpt-4o", messages, tools }) }).then(
    async (response) => (await response.json()).choices?.[0].message.content === narrative,
    () => false,
  );
}

step("the meter moves for an agent connected through the gateway", async () => {
  await code.command("Condenser: Connect an Agent…");
  await code.pick("Another URL");
  await code.answer("base URL", upstream.url);
  await code.choose(code.dialog.filter({ hasText: "Roo Code" }), "OK");
  gatewayUrl = await code.probe("clipboard");
  assert.match(gatewayUrl, /^http:\/\/127\.0\.0\.1:/);

  assert.ok(await callGateway(5));
  await code.sidebar.getByText("Tidy the billing module.").waitFor();
  await until("the meter to show a tenth", async () => (await share()) >= 5 && (await share()) < 15);
  assert.ok(await callGateway(20));
  await until("the meter to show a third", async () => (await share()) >= 25);
  await code.command("Condenser: Condense Context Now");
  await code.saw(/^meter: \d+k → /);
  assert.ok(await callGateway(21));
  assert.ok(upstream.requests.at(-1).messages.length < 30);
});

step("a second window shows the gateway's task live, and takes over when the first closes", async () => {
  const [first, hosting] = [code, host.sidecars().at(-1)];
  code = await Workbench.open(host, join(host.home, "probe"));
  await code.command("Condenser: Switch Task");
  await code.pick("Tidy the billing module.");
  const earlier = await until("the meter", share);
  assert.ok(await callGateway(24));
  await until("the second window's meter to move", async () => (await share()) > earlier);

  await first.page.close({ runBeforeUnload: true });
  await until("the first window's sidecar to end", () => hasEnded(hosting));
  await until("the gateway to answer again", () => callGateway(25));

  await code.command("Condenser: Disconnect Agents");
  await until("the gateway to stop", async () => !(await callGateway(25)));
});

step("a missing binary gets a message with the remedy, and mending the setting mends it", async () => {
  await code.probe("set", "path", join(host.home, "no-such-file"));
  await code.saw(/binary is missing: .*no-such-file.*set condenser\.path/);
  await code.meter.and(code.page.locator(".error-kind")).waitFor();
  await code.probe("set", "path", null);
  await code.meter.filter({ hasText: "%" }).waitFor();
  await code.clear();
  await code.command("Condenser: Restart Sidecar");
  await code.saw(/sidecar restarted/);
});
