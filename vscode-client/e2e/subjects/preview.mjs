import assert from "node:assert/strict";
import { code, look, narrative, subject, text } from "../session.mjs";

const editor = () => code.page.locator(".editor-group-container").filter({ hasText: "Apply with this narrative" }).last();
const closed = () => code.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });

export default () => {
  const step = subject("preview", { autoCondenseContext: true });

  step("an edited narrative outlives a second preview", async () => {
    await code.probe("chat", "edited", 100_000, 201, 50);
    await code.command("Condenser: Preview Condensation");
    await editor().locator(".view-line").first().click();
    await code.page.keyboard.press("Control+A");
    await code.page.keyboard.insertText("The refunds team must review this.");
    await editor().getByText("refunds team").waitFor();
    await code.command("Condenser: Preview Condensation");
    await code.saw(/has the narrative that you edited/);
    await editor().getByText("refunds team").waitFor();
    await look("preview");
  });

  step("it still applies after an automatic condensation has overtaken it, and can be undone", async () => {
    assert.ok((await code.probe("chat", "edited", 100_000, 401, 50)).condensation);
    await code.saw(/^notification: Context condensed.*builtin/);
    await code.clear();
    await code.page.getByText("Apply with this narrative").click();
    await closed();
    assert.match(text((await code.probe("chat", "edited", 100_000, 401, 50)).messages[0]), /The refunds team must review this/);

    await code.respond("edited summary", "Undo");
    await code.saw(/Condensation undone/);
    assert.doesNotMatch(text(await code.probe("chat", "edited", 100_000, 401, 50)), /refunds team/);
  });

  step("a preview that is applied unedited stays the model's summary, and is paid for once", async () => {
    await code.probe("chat", "previewed", 100_000, 201, 50);
    await code.offerModel({ answer: narrative });
    await code.command("Condenser: Preview Condensation");
    await code.page.getByText("Apply with this narrative").waitFor();
    const calls = async () => (await code.probe("model")).prompts.length;
    const forThePreview = await calls();
    await code.command("Condenser: Apply Previewed Condensation");
    await code.saw(/^notification: Context condensed.*probe-1 summary/);
    await closed();
    assert.ok(forThePreview > 0);
    assert.equal(await calls(), forThePreview);
  });

  step("a builtin summary that bears a preview's cost says what was paid for", async () => {
    await code.probe("chat", "discarded", 100_000, 201, 50);
    await code.command("Condenser: Preview Condensation");
    await code.page.getByText("Discard", { exact: true }).click();
    await closed();
    await code.probe("set", "summarizer.provider", "builtin");
    await code.setupRow(/Summarizer\s*builtin/).waitFor();
    await code.probe("condense", "discarded", "the numbers");
    await code.saw(/builtin summary, cost .* to a model before the builtin took over/);
  });
};
