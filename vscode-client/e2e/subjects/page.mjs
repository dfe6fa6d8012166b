// The task page, and the view of the context as it is sent.
import assert from "node:assert/strict";
import { code, look, subject } from "../session.mjs";
import { hasFocus, openPage, pageButton, row } from "../taskPage.mjs";
import { outlastDoubleClick, until } from "../workbench.mjs";

/** A Responses history with sealed reasoning before each call. */
function codexHistory() {
  const output = (size) => Array.from({ length: size }, (_, line) => `compiled module ${line} of the billing service`).join("\n");
  const exchange = (size, index) => [
    { type: "reasoning", id: `rs_${index}`, summary: [], encrypted_content: "sealed" },
    { type: "function_call", call_id: `call_${index}`, name: "shell", arguments: JSON.stringify({ command: `make part${index}` }) },
    { type: "function_call_output", call_id: `call_${index}`, output: output(size) },
  ];
  return [{ role: "user", content: "Build the billing service." }, ...[400, 400, 400, 2, 1100].flatMap(exchange)];
}

export default () => {
  const step = subject("page");

  step("a message that was cut is marked, with both sizes and both texts, and sealed reasoning has no row", async () => {
    await code.probe("sync", "codex", "responses", 40_000, codexHistory());
    await openPage();
    assert.equal(await code.taskPage.locator(".message").count(), 6);
    await pageButton("Condense Now").click();
    const cut = row(/cut from [\d,]+ to [\d,]+ characters/).last();
    await cut.locator("summary").click();
    await until("both texts", async () => (await cut.locator("pre").filter({ hasText: "compiled module" }).count()) === 2);
    const [original, sent] = await cut.locator("pre").filter({ hasText: "compiled module" }).allTextContents();
    const sizes = [codexHistory().at(-1).output, sent].map((text) => [...text].length.toLocaleString("en"));
    assert.match(original, /^compiled module 0 of/);
    assert.match(await cut.locator("summary").textContent(), new RegExp(`cut from ${sizes[0]} to ${sizes[1]} characters`));
    const handed = await code.probe("prepare", "codex");
    assert.ok(handed.some(({ output }) => output === sent));
    await code.clear();
    await cut.getByRole("button", { name: "Original" }).last().scrollIntoViewIfNeeded();
    await look("cut-message");
  });

  step("the context as sent is what the agent is handed", async () => {
    await pageButton("As Sent").click();
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "condensed_history" }).waitFor();
    await look("as-sent");
    await code.page.getByRole("button", { name: "Show Context as Sent (JSON)" }).click();
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: '"messages"' }).waitFor();
    assert.deepEqual(JSON.parse((await code.probe("editor")).text).messages, await code.probe("prepare", "codex"));
  });

  step("a command acts on the task in front and names it, though another took a turn last", async () => {
    await code.probe("chat", "in-front", 100_000, 201, 50);
    await openPage();
    await code.probe("chat", "behind", 100_000, 3, 50);
    await code.meter.filter({ hasText: "0%" }).waitFor();
    await code.command("Condenser: Pin a Note…");
    await code.answer("Pin a Note · in-front", "Ask before deleting.");
    await code.saw(/Pinned the note.*in-front/);
    await code.taskPage.locator(".pins").getByText("Ask before deleting.").waitFor();
  });

  step("an open row and the focus survive a condensation, Undo and Unpin", async () => {
    const reading = row("Message number 100.");
    await reading.locator("summary").click();
    await code.choose(reading, "Pin");
    await reading.getByText("pinned", { exact: true }).waitFor();
    await code.probe("condense", "in-front");
    await code.taskPage.locator(".marker .message[open] .document").filter({ hasText: "Message number 100." }).waitFor();
    await hasFocus(reading.getByRole("button", { name: "Unpin" }));

    await code.taskPage.locator(".pins").getByRole("button", { name: "Unpin" }).first().press("Enter");
    await until("one pin to be left", async () => (await code.taskPage.locator(".pins li").count()) === 1);
    await hasFocus(code.taskPage.locator(".pins").getByRole("button", { name: "Unpin" }));

    await pageButton("Undo").press("Enter");
    await code.taskPage.locator(".marker.undone").waitFor();
    await hasFocus(pageButton("Undo"));
    await reading.locator(".document").waitFor();
  });

  step("a double click on Undo takes back one condensation", async () => {
    await code.probe("condense", "in-front");
    await code.probe("chat", "in-front", 100_000, 301, 50);
    await code.probe("condense", "in-front");
    await until("three markers", async () => (await code.taskPage.locator(".marker:visible").count()) === 3);
    await code.clear();
    await outlastDoubleClick();
    await pageButton("Undo").dblclick();
    await code.saw(/Condensation undone/);
    await code.taskPage.getByText("2 more, counted only in the costs").waitFor();
    assert.equal((await code.probe("status", "in-front")).condensation.handle, "c2");
  });

  step("Undo is not offered where the context would not fit", async () => {
    await code.probe("chat", "too-full", 10_000, 101, 50);
    await openPage();
    await code.taskPage.locator(".marker:visible").waitFor();
    assert.equal(await pageButton("Undo").getAttribute("aria-disabled"), "true");
    assert.deepEqual(await (await code.tooltip("too-full")).locator("a").allTextContents(), ["Open Task", "Condense Now", "Preview"]);
  });

  step("the page stays small at 5,000 messages, and showing more keeps the focus in the list", async () => {
    await code.probe("chat", "long", 1_000_000, 5000, 5);
    await openPage();
    await code.taskPage.getByText("Message number 5000.").waitFor();
    assert.equal(await code.taskPage.locator(".message").count(), 200);
    await code.taskPage.getByText("Show earlier rows (4,800 more)").press("Enter");
    await code.taskPage.getByText("Message number 3801.").waitFor();
    await hasFocus(row("Message number 4800.").locator("summary"));
  });
};
