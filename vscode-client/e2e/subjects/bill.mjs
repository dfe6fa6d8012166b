// The page of `condenser report`, in a browser and in VS Code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { code, evidence, host, look, subject } from "../session.mjs";
import { hasEnded, until } from "../workbench.mjs";

const hostile = '</blockquote><img src=x onerror="document.title=1"><style>*{display:none}</style> [Run](command:x)';
const unbroken = "W".repeat(200);

/** Claude Code's log of two requests, a compaction that drops them, and a third. */
function logOf(number) {
  const cwd = `/projects/${number % 40 === 1 ? `<img src=x>${unbroken}` : `shop-${number % 40}`}`;
  const reply = (step, size) => ({
    type: "assistant",
    message: {
      id: `${number}-${step}`, model: number % 40 === 2 ? `<b>${unbroken}` : "claude-opus-4-5", content: [{ type: "text", text: "Done." }],
      usage: { input_tokens: 10, cache_creation_input_tokens: 20_000, cache_read_input_tokens: size, output_tokens: 500 + (number % 13) * 900 },
    },
  });
  const user = (content, more) => ({ type: "user", message: { role: "user", content }, ...more });
  const records = [
    user(hostile), reply(1, 0), user(unbroken), reply(2, 20_000),
    { type: "system", subtype: "compact_boundary" }, user("Work went on.", { isCompactSummary: true }), user("Carry on."), reply(3, 0),
  ];
  const at = (index) => new Date(Date.UTC(2025, 0, 6 + ((number * 3) % 500), 12, index)).toISOString();
  return records.map((record, index) => `${JSON.stringify({ ...record, uuid: `${number}-${index}`, sessionId: `s${number}`, cwd, timestamp: at(index) })}\n`).join("");
}

function writeLogs(folder, count) {
  mkdirSync(folder, { recursive: true });
  for (let number = 0; number < count; number++) writeFileSync(join(folder, `s${number}.jsonl`), logOf(number));
  return folder;
}

/** Runs in the page. Returns the lowest contrast of any kind of text with what lies behind it, as WCAG measures that. */
function lowestContrast(body) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colors) => {
    for (const color of colors) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => (part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) => (element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : []);
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent.trim());
  const kinds = new Map([...body.querySelectorAll("*")].filter(hasText).map((element) => [`${element.parentElement.className} ${element.tagName} ${element.className}`, element]));
  return Math.min(...[...kinds.values()].map((element) => {
    const pair = [luminance(behind(element)), luminance([...behind(element), getComputedStyle(element).color])];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  }));
}

/** Runs in the page. */
function sticksOut(body) {
  const root = body.parentElement;
  return root.scrollWidth > root.clientWidth || [...body.querySelectorAll("section")].some((section) => section.scrollWidth > section.clientWidth);
}

const isDark = (body) => Number(/\d+/.exec(getComputedStyle(body).backgroundColor)[0]) < 128;

async function checkText(page, total) {
  assert.ok((await page.locator("h1").textContent()).includes(`$${total.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`));
  assert.equal(await page.locator("blockquote").first().textContent(), hostile);
  assert.equal(await page.locator("main :is(img, style, script, a)").count(), 0);
}

async function checkInBrowser(count) {
  const file = join(host.home, "bill.html");
  const report = JSON.parse(execFileSync(host.program, ["report", "--json", "--html", file, writeLogs(join(host.home, `${count}-logs`), count)], { env: host.env, maxBuffer: 1e8, stdio: "pipe" }));
  const context = await host.browser.newContext();
  const page = await context.newPage();
  const body = page.locator("body");
  const seen = [];
  context.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  await checkText(page, report.total.dollars);
  assert.equal(await page.locator("article").count(), count);
  assert.equal(await page.getByRole("img", { name: /weeks, by project/ }).count(), count > 1 ? 1 : 0);
  await page.getByRole("heading", { name: "With Condenser Estimate" }).waitFor();

  for (const [colorScheme, width] of [["light", 1200], ["dark", 1200], ["light", 360], ["dark", 360]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    assert.equal(await body.evaluate(isDark), colorScheme === "dark");
    assert.equal(await body.evaluate(sticksOut), false);
    assert.ok((await body.evaluate(lowestContrast)) >= 4.5, `the contrast in ${colorScheme}`);
    assert.ok((await body.boundingBox()).height < 8000, "long lists are folded");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(evidence, "screens", `bill-${count}-${colorScheme}-${width}.png`), fullPage: true });
  }
  await page.locator("#projects summary").first().press("Enter");
  await page.locator("#projects").getByRole("table").first().waitFor();
  await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
  assert.equal(await body.evaluate(sticksOut), false);
  assert.deepEqual(seen, [pathToFileURL(file).href]);
  await context.close();
}

export default () => {
  const step = subject("bill");
  const logs = join(host.home, ".claude/projects/bill");
  const page = () => code.taskPage;

  for (const count of [1, 2000]) {
    step(`in a browser, the page of ${count} log(s) is readable in light, dark and on a phone, keeps text as text, and asks for nothing`, () => checkInBrowser(count));
  }

  step("VS Code shows the page in its own theme, and a second time in the same tab", async () => {
    for (const count of [30, 31]) {
      writeLogs(logs, count);
      const { total, compactions } = JSON.parse(await host.commandLine("report", "--json"));
      await code.command("Condenser: Show My Bill");
      await page().locator("article").nth(compactions.length - 1).waitFor({ state: "attached" });
      await checkText(page(), total.dollars);
    }
    assert.equal(await code.page.getByRole("tab", { name: "My Bill" }).count(), 1);
    for (const [theme, style] of [["Light Modern", "light"], ["Default High Contrast", "high-contrast"], ["Dark Modern", "dark"]]) {
      await code.probe("theme", theme);
      const body = page().locator(`body.vscode-${style}`);
      assert.equal(await body.evaluate(isDark), style !== "light");
      assert.ok((await body.evaluate(lowestContrast)) >= 4.5, `the contrast in ${theme}`);
    }
    await look("bill");
    rmSync(logs, { recursive: true });
    await code.closeEditors();
  });

  step("a long report shows its progress and can be cancelled, and a failure gives its cause", async () => {
    const [wrapper, pidFile] = [join(host.home, "slow-condenser"), join(host.home, "report.pid")];
    const slowOnce = `if [ -e '${pidFile}' ]; then exec '${host.program}' "$@" /no/such/log; fi; echo $$ >'${pidFile}'; echo 'Reading 2 GB of logs: 40%' >&2; exec sleep 600`;
    writeFileSync(wrapper, `#!/bin/sh\nif [ "$1" = report ]; then ${slowOnce}; fi\nexec '${host.program}' "$@"\n`, { mode: 0o700 });
    await code.probe("set", "path", wrapper);
    await until("the setting to apply", () => host.log().includes(`Started ${wrapper}`));
    await code.command("Condenser: Show My Bill");
    await code.respond("Reading 2 GB of logs: 40%", "Cancel");
    await until("the report to end", () => existsSync(pidFile) && hasEnded(Number(readFileSync(pidFile, "utf8"))));
    assert.equal(await code.page.getByRole("tab", { name: "My Bill" }).count(), 0);
    await code.command("Condenser: Show My Bill");
    await code.saw(/There is no bill to show: .*\/no\/such\/log/);
  });

  step("a path to npm's batch file is refused with its remedy", async () => {
    await code.probe("set", "path", join(host.home, "condenser.cmd"));
    await code.saw(/condenser\.cmd is a script\. Set condenser\.path to condenser\.exe/);
    const before = host.sidecars().length;
    await code.probe("set", "path", null);
    await until("the sidecar to start again", () => host.sidecars().length > before);
  });
};
