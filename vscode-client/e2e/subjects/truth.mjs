// The screen says what happened, and nothing else.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { code, connectBySetting, host, look, streamed, streamThrough, subject, text, upstream } from "../session.mjs";
import { outlastDoubleClick, until } from "../workbench.mjs";

const pageButton = (name) => code.taskPage.getByRole("button", { name, exact: true }).first();
const hasFocus = (locator) => until("the focus", () => locator.evaluate((element) => document.hasFocus() && element === document.activeElement));
const tab = (name) => code.page.getByRole("tab").filter({ hasText: name });

export default () => {
  const step = subject("truth", { "summarizer.provider": "builtin" });

  step("an upstream that hangs, or streams only an error, is not working", async () => {
    const url = await connectBySetting();
    const row = (state) => code.setupRow(new URL(upstream.url).host).filter({ hasText: state }).waitFor();
    const { provider } = await streamThrough(url, "Think it over.");
    await row("no reply");
    await look("no-reply");
    provider.end(`data: ${text({ error: { message: "Overloaded." } })}\n\n`);
    await row("failing");
    (await streamThrough(url, "Try again.")).provider.end(streamed("Done."));
    await row("working");
  });

  step("a warning's figure follows the context, and names its task once the meter shows another", async () => {
    await code.probe("chat", "filling", 20_000, 71, 50);
    await code.saw(/^notification: Context 7\d% full/);
    await code.probe("chat", "filling", 20_000, 85, 50);
    await code.saw(/^notification: Context [89]\d% full/);
    await code.probe("chat", "told", 100_000, 201, 50);
    await code.saw(/^notification: Context [89]\d% full · filling/);
    await look("warning");
  });

  step("a pin that was redacted says so", async () => {
    await code.command("Condenser: Pin a Note…");
    await code.answer("Pin a Note", "Deploy with API_KEY=sk-ant-api03-Zq81LmNw0pXv7TgHj5KdR2sYb9CeUf4A.");
    await code.saw(/Pinned the note, redacted/);
  });

  step("a cut result that is pinned goes once and whole, and its row no longer says cut", async () => {
    const output = (part) => `Part ${part} begins.\n${"compiled one more module of the billing service\n".repeat(500)}`;
    const exchange = (part) => [
      { role: "assistant", content: null, tool_calls: [{ id: part, type: "function", function: { name: "shell", arguments: text({ command: `make ${part}` }) } }] },
      { role: "tool", tool_call_id: part, content: output(part) },
    ];
    await code.probe("sync", "cut", "openai-chat", 40_000, [{ role: "user", content: "Build it." }, ...["a", "b", "c", "d"].flatMap(exchange)]);
    await code.probe("condense", "cut");
    await code.command("Condenser: Open Task Page");
    const marks = code.taskPage.getByText(/cut from [\d,]+ to/);
    await marks.first().waitFor();
    const before = await marks.count();
    await host.commandLine("pin", "cut/m3");
    await until("one mark to go", async () => (await marks.count()) === before - 1);
    const sent = (await code.probe("prepare", "cut")).map(({ content }) => content);
    assert.deepEqual(sent.filter((content) => content?.includes("Part a begins.\ncompiled")), [output("a")]);
    await code.closeEditors();
    await code.probe("chat", "told", 100_000, 201, 50);
  });

  step("an emptied narrative is applied only when the user has said so", async () => {
    await code.command("Condenser: Preview Condensation");
    const editor = code.page.locator(".editor-group-container").filter({ hasText: "Apply with this narrative" }).last();
    await editor.locator(".view-line").first().click();
    await code.page.keyboard.press("Control+A");
    await code.page.keyboard.press("Delete");
    await until("the narrative to be empty", async () => (await code.probe("editor")).text === "");
    await code.command("Condenser: Apply Previewed Condensation");
    await code.dialog.getByText("empty narrative").waitFor();
    await look("empty-narrative");
    await code.choose(code.dialog, "Cancel");
    assert.equal((await code.probe("status", "told")).condensations, 0);
    await outlastDoubleClick();
    await code.command("Condenser: Apply Previewed Condensation");
    await code.choose(code.dialog, "Condense");
    await code.saw(/^notification: Context condensed.*edited/);
  });

  step("the focus returns after Search, the palette and a closed document", async () => {
    await code.closeEditors();
    await code.command("Condenser: Open Task Page");
    const escape = async () => {
      await code.quickInput.locator("input:focus").waitFor();
      await code.page.keyboard.press("Escape");
      await code.quickInput.waitFor({ state: "hidden" });
    };
    await pageButton("Pin a Note").waitFor();
    await pageButton("Search").click();
    await escape();
    await hasFocus(pageButton("Search"));

    await pageButton("As Sent").focus();
    await code.page.keyboard.press("F1");
    await escape();
    await hasFocus(pageButton("As Sent"));

    await code.page.keyboard.press("Enter");
    await code.page.locator(".monaco-editor.focused").filter({ hasText: "condensed_history" }).waitFor();
    await code.probe("exec", "workbench.action.closeActiveEditor");
    await hasFocus(pageButton("As Sent"));
  });

  step("a deleted task's documents close, and its import announces no old condensation and names an edit that it doesn't apply", async () => {
    const file = join(host.workspace, "told.json");
    writeFileSync(file, (await host.commandLine("export", "told")).replace("Deploy with", "Ship with"));
    await pageButton("As Sent").click();
    await tab("As sent").waitFor();
    await code.command("Condenser: Delete Task");
    await code.choose(code.dialog, "Delete");
    await tab("As sent").waitFor({ state: "hidden" });

    await code.command("Condenser: Import Conversation…");
    await code.pick("Browse");
    const path = code.quickInput.locator(".quick-input-box input");
    await until("the file dialog", async () => (await path.inputValue()).startsWith("/"));
    // The dialog moves the caret once it has listed its folder, which can turn a replacement into an addition.
    await code.option("..").waitFor();
    await until("the dialog to take the path", async () => {
      await path.fill(file);
      return (await path.inputValue()) === file;
    });
    await code.option("told.json").waitFor();
    await code.page.keyboard.press("Enter");
    await code.saw(/under "pins" was not applied/);
    await code.probe("chat", "told", 100_000, 301, 50);
    await host.commandLine("now", "told");
    await code.saw(/^notification: Context condensed.*builtin/);
    assert.doesNotMatch((await code.shown()).join("\n"), /edited summary/);
  });
};
