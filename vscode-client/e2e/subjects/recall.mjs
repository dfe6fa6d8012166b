import assert from "node:assert/strict";
import { code, host, look, subject } from "../session.mjs";

const filler = (lines) => "The 😀 build went on as usual.\r\n".repeat(lines);
const history = [
  { role: "user", content: "Keep the public API as it is." },
  { role: "assistant", content: `${filler(60)}The ledger export listens on the port named zebrafish.\r\n${filler(10)}` },
  ...Array.from({ length: 61 }, (_, index) => ({ role: index % 2 ? "assistant" : "user", content: `Step ${index}.${" And so on.".repeat(100)}` })),
];

export default () => {
  const step = subject("recall", { autoRecall: true });

  step("a search shows the match, pins from the list, and opens the original at the match", async () => {
    await code.probe("sync", "searched", "openai-chat", 60_000, history);
    await code.probe("condense", "searched");
    await code.command("Condenser: Search History…");
    await code.quickInput.getByPlaceholder("Words, a path").waitFor();
    // As a tree does that is redrawn at this moment.
    await code.probe("exec", "condenser.tasks.focus");
    await code.quickInput.getByPlaceholder("Words, a path").fill("zebrafish");
    await code.option("«zebrafish»").hover();
    await code.option("«zebrafish»").getByLabel("Pin this message").click();
    await code.option("m2 · pinned").waitFor();
    await look("search");
    await code.pick("«zebrafish»");
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "zebrafish" }).waitFor();
    assert.equal((await code.probe("editor")).selected, "zebrafish");
    assert.deepEqual((await code.probe("status", "searched")).pins.map(({ handle }) => handle), ["m2"]);
    await code.closeEditors();
  });

  step("all tasks can be searched at once", async () => {
    await code.probe("chat", "elsewhere", 100_000, 3, 5);
    await code.command("Condenser: Search All Tasks…");
    await code.quickInput.getByPlaceholder("Words, a path").fill("zebrafish");
    await code.option(/searched.*«zebrafish»/s).waitFor();
    await code.page.keyboard.press("Escape");
  });

  step("language model tools and the command line find the same store", async () => {
    const { hits } = await code.probe("tool", "condenser_search", { taskId: "searched", query: "public API" });
    assert.match((await code.probe("tool", "condenser_read", { taskId: "searched", handle: hits[0].handle })).text, /Keep the public API as it is/);
    assert.match(await host.commandLine("tasks"), /searched/);
  });

  step("the task page shows what was recalled for a turn", async () => {
    const call = { id: "call_1", type: "function", function: { name: "read_file", arguments: '{"path":"limits.md"}' } };
    const folded = [
      history[0],
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: `${filler(200)}The quota for okapi uploads is 37 files.\n${filler(200)}` },
      ...history.slice(3),
      { role: "assistant", content: "Done." },
    ];
    await code.probe("sync", "recalled", "openai-chat", 60_000, folded);
    await code.probe("condense", "recalled");
    await code.probe("sync", "recalled", "openai-chat", 60_000, [...folded, { role: "user", content: "What was the quota for okapi uploads?" }]);
    await code.probe("prepare", "recalled");
    await code.command("Condenser: Open Task Page");
    await code.taskPage.getByText(/recalled \d passages?/).click();
    await code.taskPage.locator(".passage").filter({ hasText: "37 files" }).scrollIntoViewIfNeeded();
    await look("recalled");
    await code.closeEditors();
  });

  step("VS Code can start the MCP server", async () => {
    await code.command("MCP: List Servers");
    await code.pick("Condenser");
    await code.pick("Start Server");
    await code.page.locator(".part.panel .view-lines").filter({ hasText: /Discovered\s2\stools/ }).waitFor();
  });
};
