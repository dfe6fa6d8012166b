// Bringing tasks in, taking them out, and deleting them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { backdate } from "../backdate.mjs";
import { writeJson } from "../host.mjs";
import { code, host, look, subject } from "../session.mjs";
import { until } from "../workbench.mjs";

const hostile = '<img src=x onerror="document.title=1"><b>bold</b> [Run](command:workbench.action.terminal.new) $(bug)';
const roo = [
  { role: "user", content: [{ type: "text", text: `<task>\n${hostile}\n</task>` }] },
  { role: "assistant", content: [{ type: "text", text: "That is only text." }] },
];

async function addOldTask(taskId) {
  await code.probe("chat", taskId, 100_000, 3, 5);
  backdate(join(host.home, ".config/condenser/tasks"), taskId);
}

async function beginPrune() {
  await code.command("Condenser: Prune Old Tasks…");
  await code.answer("Prune Old Tasks", "30");
}

async function oldTasksLeft() {
  const ids = (await host.commandLine("tasks")).match(/\bold-\w+/g);
  return [...new Set(ids)].sort();
}

export default () => {
  const step = subject("store");

  step("the condensed context can be copied, and the task exported", async () => {
    await code.probe("chat", "exported", 100_000, 201, 50);
    await code.command("Condenser: Copy Condensed Context");
    await code.saw(/Copied the condensed context/);
    assert.match(await code.probe("clipboard"), /<condensed_history.*Message number 201\./s);
    await code.command("Condenser: Export Task…");
    await code.pick("Markdown");
    await until("the suggested name", async () => (await code.quickInput.locator(".quick-input-box input").inputValue()).endsWith(".md"));
    await code.page.keyboard.press("Enter");
    await code.saw(/Exported to/);
    assert.match(readFileSync(join(host.workspace, "exported.md"), "utf8"), /Message number 100\./);
  });

  step("a task that an agent's plugin follows shows live, and says what stands in for an undo", async () => {
    const log = join(host.home, "session.jsonl");
    const writeAndHook = (...records) => {
      appendFileSync(log, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
      execFileSync(host.program, ["hook", "claude"], { env: host.env, input: JSON.stringify({ hook_event_name: "Stop", session_id: "live", transcript_path: log }) });
    };
    const reply = (uuid, content) => ({ type: "assistant", uuid, message: { id: uuid, model: "claude-haiku-4-5", content } });
    writeAndHook({ type: "user", uuid: "1", message: { content: "Count the boilers." } }, reply("2", "There are three. ".repeat(5000)));
    await code.tooltip("The agent compacts by itself");
    writeAndHook({ type: "system", subtype: "compact_boundary", uuid: "3" }, { type: "user", uuid: "4", isCompactSummary: true, message: { content: "Three." } });
    await code.saw(/The agent compacted the context by itself/);
    await code.clear();
    await code.tooltip("/rewind");
    await look("plugin-task");
  });

  step("an imported message full of HTML and command links shows as text everywhere", async () => {
    const rooFile = join(host.home, ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/1/api_conversation_history.json");
    writeJson(rooFile, roo);
    await code.command("Condenser: Import Conversation…");
    await code.pick("<img src=x");
    await code.taskPage.locator("h1").filter({ hasText: "<img src=x" }).waitFor();
    await code.taskPage.locator(".message summary").first().click();
    await code.taskPage.locator(".document").filter({ hasText: '<img src=x onerror="document.title=1"><b>bold</b> Run' }).waitFor();
    assert.equal(await code.taskPage.locator("img, b, a").count(), 0);
    assert.deepEqual(JSON.parse(readFileSync(rooFile, "utf8")), roo);

    const hover = await code.tooltip("bold Run $(bug)");
    assert.deepEqual(await hover.locator("a").allTextContents(), ["Open Task", "Condense Now", "Preview"]);

    await code.command("Condenser: Create Checkpoint");
    await code.answer("Create Checkpoint", "[Run](command:workbench.action.terminal.new)");
    const message = (await code.notification("[Run]")).locator(".notification-list-item-message");
    assert.doesNotMatch(await message.innerHTML(), /<a\b/);
  });

  step("the tree shows each share first and the disk use, a task can be deleted, and pruning spares recent ones", async () => {
    await code.sidebar.getByText(/^\d+% · <img src=x/).waitFor();
    await code.sidebar.getByText(/[kM]B on disk/).first().waitFor();
    await code.command("Condenser: Delete Task");
    await code.choose(code.dialog, "Delete");
    await code.sidebar.getByText("<img src=x").waitFor({ state: "hidden" });
    await beginPrune();
    await code.saw(/No task is older than 30 days/);
  });

  step("pruning deletes what its dialog listed, less a task that took a turn meanwhile", async () => {
    for (const taskId of ["old-listed", "old-resumed"]) await addOldTask(taskId);
    await beginPrune();
    await code.dialog.filter({ hasText: /Delete 2 tasks.*old-resumed · \d.* ago.*old-listed/s }).waitFor();
    await look("prune");
    await addOldTask("old-unlisted");
    await code.probe("chat", "old-resumed", 100_000, 5, 5);
    await code.choose(code.dialog, "Delete");
    await code.saw(/Deleted 1 task.*1 task had changed meanwhile, and stayed/);
    assert.deepEqual(await oldTasksLeft(), ["old-resumed", "old-unlisted"]);
  });

  step("of more old tasks than a dialog has room for, the user can spare some", async () => {
    for (let number = 1; number <= 11; number++) await addOldTask(`old-${number}`);
    await beginPrune();
    await code.pick("old-11");
    await code.quickInput.getByText("11 Selected").waitFor();
    await look("prune-many");
    await code.choose(code.quickInput, "OK");
    await code.choose(code.dialog.filter({ hasText: "Delete 11 tasks" }), "Delete");
    await code.saw(/Deleted 11 tasks/);
    assert.deepEqual(await oldTasksLeft(), ["old-11", "old-resumed"]);
  });
};
