// Reading a task's record on its page, and putting it right.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../host.mjs";
import { code, host, look, subject, text, upstream } from "../session.mjs";
import { hasFocus, openPage, pageButton, row } from "../taskPage.mjs";
import { until } from "../workbench.mjs";

const user = (...content) => ({ role: "user", content });
const words = (said) => ({ type: "text", text: said });
const reply = (said) => ({ role: "assistant", content: [words(said)] });
const exchange = (id, name, input, content, failed = false) => [
  { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
  user({ type: "tool_result", tool_use_id: id, content, is_error: failed }),
];
const icon = readFileSync(join(repository, "vscode-client/media/icon.png")).toString("base64");

/** It names the stand-in provider, which would notice a request. */
const opening = () => [
  user(words("<system-reminder>\nThe shell is bash.\n</system-reminder>"), words("The cart's total is **wrong**."), { type: "image", source: { type: "base64", media_type: "image/png", data: icon } }),
  ...exchange("a", "Read", { file_path: "shop/cart.go" }, "package cart"),
  ...exchange("b", "Bash", { command: "go test ./..." }, "Exit code 1\n--- FAIL: TestTotal", true),
  ...exchange("c", "Edit", { file_path: "shop/cart.go", old_string: "sum := 0\nreturn sum", new_string: "sum := 0\nreturn sum + tax" }, "Edited."),
  reply(`## Fixed\n\n- See [the diff](command:workbench.action.terminal.new)\n- ![a chart](${upstream.url}/chart.png) <img src="${upstream.url}/x">`),
  user(words("Deploy on port 8080. The door code is quokka-7731-zebra."), { type: "image", source: { type: "url", url: `${upstream.url}/photo.png` } }),
  reply("Noted."),
];
const laterWork = Array.from({ length: 24 }, (_, part) => exchange(`w${part}`, "Bash", { command: `make part${part}` }, `built part ${part} of the shop\n`.repeat(150))).flat();
const handed = async () => text(await code.probe("prepare", "cart"));
const chapter = () => code.taskPage.locator(".marker .chapter").first();

/** Runs in the page. Within one frame the page is narrowed, its rows change, and the focus moves. Resolves to whether it still draws what is added. */
async function drawsAfterResizing(main) {
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const { style } = window.frameElement;
  const { width } = style;
  style.width = "350px";
  for (const part of main.querySelectorAll("h1, .told-line > summary, .badges")) part.replaceChildren(...part.childNodes);
  main.querySelector(".chapter > summary").focus();
  await nextFrame();
  style.width = width;
  await nextFrame();
  return main.querySelector("header").appendChild(document.createElement("div")).checkVisibility();
}

export default () => {
  const step = subject("record");

  step("rows say what was done, with diffs, pictures, checkpoints and branches in their place, and text stays text", async () => {
    const requested = [];
    code.page.on("request", (request) => request.url().startsWith(upstream.url) && requested.push(request.url()));
    await code.probe("sync", "cart", "anthropic", 1_000_000, opening().slice(0, 7));
    await code.probe("checkpoint", "cart", "Tax added");
    await code.probe("sync", "cart", "anthropic", 1_000_000, [...opening().slice(0, 7), reply("A first try.")]);
    await code.probe("sync", "cart", "anthropic", 1_000_000, opening());
    await openPage();
    const lines = await code.taskPage.locator(".conversation :is(.headline, .checkpoint .preview):visible").allTextContents();
    const expected = [/^You The cart's total is wrong\./, /^Read cart\.go in shop$/, /^Ran go test \.\/\.\.\. → exit 1$/, /^Edited cart\.go/, /^Checkpoint Tax added/, /^Another branch/, /^Assistant Fixed · See the diff/];
    expected.forEach((pattern, index) => assert.match(lines[index], pattern));
    await until("the picture", () => code.taskPage.locator(".message img").evaluate((picture) => picture.naturalWidth > 0));
    assert.equal(await code.taskPage.getByText("The shell is bash.").isVisible(), false);
    assert.ok((await code.taskPage.locator(".chart svg text").allTextContents()).every((label) => !/\d{3}k|M/.test(label)));

    for (const opened of [row("Edited"), row("Fixed"), code.taskPage.locator(".branch")]) await opened.locator("summary").first().click();
    assert.equal(await row("Edited").locator("ins").textContent(), "return sum + tax");
    await row("A first try.").waitFor();
    await row("Fixed").locator("li").first().waitFor();
    await code.taskPage.getByText("is not fetched").waitFor();
    assert.equal(await code.taskPage.locator("a, img:not([src^='data:'])").count(), 0);
    assert.deepEqual(requested, []);
    await row("Read").evaluate((element) => element.scrollIntoView());
    await look("rows");

    await row("Ran").getByTitle("Open the original").click();
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: /call.Bash/ }).waitFor();
  });

  step("a chapter opens beside its originals, and is corrected there by keyboard", async () => {
    await code.offerModel({ answer: "The cart keeps its totals in Redis. Tax is added last." });
    await code.probe("sync", "cart", "anthropic", 60_000, [...opening(), ...laterWork]);
    await code.probe("condense", "cart");
    await openPage();
    await code.taskPage.locator(".marker:visible > summary").press("ArrowRight");
    await chapter().waitFor();
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"]) await code.page.keyboard.press(key);
    await chapter().locator(".originals").getByText("go test ./...").waitFor();
    const [told, originals] = await Promise.all([".told", ".originals"].map((part) => chapter().locator(part).boundingBox()));
    assert.ok(originals.x >= told.x + told.width);

    for (const key of ["Tab", "Enter"]) await code.page.keyboard.press(key);
    await chapter().getByRole("textbox").fill("The cart keeps its totals in Valkey. Tax is added last.");
    await code.page.keyboard.press("Control+Enter");
    await chapter().getByText("corrected by you").waitFor();
    await chapter().locator(".told").getByText("in Valkey").waitFor();
    await hasFocus(chapter().getByRole("button", { name: "Correct…" }));
    assert.match(await handed(), /totals in Valkey/);
    assert.equal(await code.taskPage.locator(".marker:visible").count(), 1);
    await code.clear();
    await chapter().evaluate((element) => element.scrollIntoView());
    await look("chapter");
    await look("sections", () => code.taskPage.locator(".marker:visible").evaluate((element) => element.scrollIntoView()));
  });

  step("the page goes on drawing when its rows change during a resize", async () => {
    assert.ok(await code.taskPage.locator("main").evaluate(drawsAfterResizing));
  });

  step("nothing is wider than a page of 350 px", async () => {
    const size = code.page.viewportSize();
    await code.probe("exec", "workbench.action.closeSidebar");
    await code.page.setViewportSize({ width: 398, height: size.height });
    try {
      await until("the page to fit", () => code.taskPage.locator("html").evaluate((page) => window.innerWidth === 350 && page.scrollWidth <= page.clientWidth));
      await chapter().evaluate((element) => element.scrollIntoView());
      await look("narrow");
      await look("narrow-top", () => code.taskPage.locator("h1").scrollIntoViewIfNeeded());
    } finally {
      await code.page.setViewportSize(size);
      await code.probe("exec", "condenser.tasks.focus");
    }
  });

  step("a line and a message are dropped, and the drop is taken back", async () => {
    await code.choose(chapter().locator(".told"), "Drop a Line…");
    await code.pick("Tax is added last.");
    await code.taskPage.locator(".drops").getByText("Tax is added last.").waitFor();
    assert.doesNotMatch(await handed(), /Tax is added last/);
    await code.clear();
    await pageButton("Take Back").click();
    await chapter().locator(".told").getByText("Tax is added last.").waitFor();

    const line = code.taskPage.locator(".told-line.line").filter({ hasText: "The cart's total" });
    await line.locator("summary").first().click();
    await code.clear();
    await code.choose(line, "Drop This Line");
    await code.taskPage.locator(".drops li").waitFor();
    assert.doesNotMatch(await handed(), /total is \*\*wrong/);

    const last = row("make part23").last();
    await last.locator("summary").click();
    await code.clear();
    await code.choose(last.getByRole("group", { name: /^Result/ }), "Drop");
    await last.locator(".badge").getByText("dropped").waitFor();
    assert.doesNotMatch(await handed(), /built part 23/);
    await code.clear();
    await code.choose(last, "Take Back the Drop");
    await until("the result to be back", async () => /built part 23/.test(await handed()));
  });

  step("a message is erased only after a confirmation, and leaves the page and its open original", async () => {
    const secret = chapter().locator(".message.human").filter({ hasText: "Deploy on port" });
    await secret.getByTitle("Open the original").first().click();
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "quokka" }).waitFor();
    await code.command("Condenser: Open Task Page");
    await code.choose(secret, "Erase…");
    await code.dialog.getByText(/This can't be undone/).waitFor();
    await look("erase");
    await code.choose(code.dialog, "Cancel");
    assert.match(await host.commandLine("export", "cart"), /quokka/);
    await code.choose(secret, "Erase…");
    await code.choose(code.dialog, "Erase");
    assert.doesNotMatch((await code.saw(/Erased cart\/m\d+ for good.*/s))[0], /door code/);
    await until("the page to lose it", async () => !(await code.taskPage.locator("body").textContent()).includes("quokka"));
    await until("the open original to lose it", async () => !(await code.probe("documents")).includes("quokka"));
    assert.doesNotMatch(await host.commandLine("export", "cart"), /quokka/);
  });
};
