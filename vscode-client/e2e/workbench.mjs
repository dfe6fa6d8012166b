// One VS Code window, driven as a user would. Each step waits for what it expects, not for a fixed time.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

const patience = Number(process.env.E2E_PATIENCE_SECONDS ?? 120) * 1000;

/** Polls until `check` gives something truthy, and returns it. */
export async function until(what, check) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await delay(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** The extension takes the same click within half a second for the second of a double click. */
export const outlastDoubleClick = () => delay(1000);

/** In a container, nothing may ever reap an orphan. */
export const hasEnded = (pid) => readFile(`/proc/${pid}/status`, "utf8").then((status) => status.includes("zombie"), () => true);

/** Runs in the page. It notes what the meter, the status bar's message, notifications and the welcome view showed, however briefly. */
function watchScreen() {
  window.shown = new Set();
  new MutationObserver(() => {
    for (const element of document.querySelectorAll('[id="condenser.condenser.meter"], .notification-list-item-message')) {
      // The closed list keeps rows that are long gone.
      if (element.closest(".notifications-center:not(.visible)")) continue;
      const spins = element.querySelector(".codicon-modifier-spin, .codicon-loading") ? "spinner " : "";
      window.shown.add(`${element.id ? "meter" : "notification"}: ${spins}${element.textContent.trim()}`);
    }
    const status = document.querySelector('[id$="status.extensionMessage"]')?.textContent.trim();
    if (status) window.shown.add(`status: ${status}`);
    if (document.querySelector(".sidebar .pane-body.welcome")?.textContent.includes("Take the tour")) window.shown.add("welcome");
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

/** Runs in the page, in one step, so that a retry never runs a command twice. */
function clickIfVisible(element) {
  const visible = element.checkVisibility();
  if (visible) element.click();
  return visible;
}

let lastJob = 0;

export class Workbench {
  static async open(host, folder = host.workspace) {
    const page = await host.newPage();
    page.setDefaultTimeout(patience);
    await page.addInitScript(watchScreen);
    await page.goto(`${host.url}/?folder=${encodeURIComponent(folder)}`, { waitUntil: "commit" });
    await page.locator('.activitybar [aria-label^="Condenser"]').first().waitFor();
    return new Workbench(host, page, folder);
  }

  constructor(host, page, folder) {
    this.jobs = join(host.probeFolder, basename(folder));
    this.errors = [];
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    this.host = host;
    this.page = page;
    this.meter = page.locator('[id="condenser.condenser.meter"]');
    this.quickInput = page.locator(".quick-input-widget");
    this.sidebar = page.locator(".part.sidebar");
    this.terminal = page.locator(".xterm-rows").filter({ visible: true }).first();
    this.dialog = page.locator(".monaco-dialog-box");
    this.taskPage = page.locator("iframe.webview").filter({ visible: true }).contentFrame().frameLocator("#active-frame");
  }

  async reload() {
    const loaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await loaded;
  }

  /** Leaves nothing of the last subject on the screen, even if that one failed. */
  async reset(settings) {
    await this.page.keyboard.press("Escape");
    await this.probe("reset", settings);
    await this.probe("exec", "condenser.discardPreview", "workbench.action.closeAllEditors", "workbench.action.closePanel", "condenser.tasks.focus");
    // The newest task is at the top, and the tree draws only the rows in sight.
    await this.probe("exec", "list.focusFirst");
  }

  /** Has the probe offer its language model, and lets Condenser use it. */
  async offerModel(traits) {
    await this.probe("model", { offered: true, answer: "ready" });
    await this.command("Condenser: Choose Summarizer");
    await this.pick("Automatic");
    await this.saw(/The summarizer works: probe-1/);
    await this.clear();
    await this.probe("model", { prompts: [], ...traits });
  }

  /** Has the probe offer a model with a new id, and waits until Condenser has found it, which a new task makes it do. */
  async installModel(traits) {
    await this.probe("model", { offered: true, prompts: [], ...traits });
    await this.probe("chat", `finds-${traits.id}`, 100_000, 1, 0);
    await until("the model to be found", () => this.host.log().includes(`has the language model ${traits.id}.`));
  }

  setupRow(text) {
    return this.sidebar.getByRole("tree", { name: "Setup" }).getByRole("treeitem").filter({ hasText: text }).first();
  }

  setting(name) {
    return this.page.locator(`.setting-item-contents[data-key="condenser.${name}"]`);
  }

  async share() {
    return Number((await this.meter.textContent()).match(/(\d+)%/)?.[1]);
  }

  /** A mouse that rests anywhere else may raise a tooltip over what is to be clicked. */
  parkMouse() {
    return this.page.mouse.move(0, 0);
  }

  async command(title) {
    await this.parkMouse();
    const row = this.quickInput.locator(".monaco-list-row").filter({ has: this.page.getByText(title, { exact: true }) }).first();
    // The palette closes when something else takes the focus, and lacks commands that came after it opened.
    await until(`the command "${title}"`, async () => {
      try {
        await this.page.keyboard.press("F1");
        await this.quickInput.locator("input[type=text]").fill(`>${title}`, { timeout: 5000 });
        return await row.evaluate(clickIfVisible, undefined, { timeout: 5000 });
      } catch {
        await this.page.keyboard.press("Escape");
        return false;
      }
    });
  }

  /** Goes by what shows: a row that is used again keeps hidden text from its last list. */
  option(text) {
    const words = this.page.getByText(text).filter({ visible: true });
    return this.quickInput.locator(".monaco-list-row").filter({ has: words }).first();
  }

  async pick(text) {
    await this.parkMouse();
    await this.option(text).click();
  }

  /** Answers the input box that shows `prompt`, and waits for it to go: until then, the next command would cancel it. */
  async answer(prompt, text) {
    const box = this.quickInput.filter({ hasText: prompt }).locator(".quick-input-message").filter({ hasText: "'Enter'", visible: true });
    await box.waitFor();
    await this.quickInput.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
    await box.waitFor({ state: "hidden" });
  }

  /** Like `until`. VS Code hides toasts that are old or come in a burst, so after a while this looks behind the bell. */
  async untilNotified(what, check) {
    let lookedAt = Date.now();
    return until(what, async () => {
      const result = await check();
      if (!result && Date.now() - lookedAt > 3000) {
        // A list that stays open keeps its place, and adds new notifications above it, out of sight.
        await this.probe("exec", "notifications.hideList", "notifications.showList");
        lookedAt = Date.now();
      }
      return result;
    });
  }

  async notification(text) {
    const item = this.page.locator(".notification-list-item").filter({ hasText: text, visible: true }).first();
    await this.untilNotified(`the notification "${text}"`, () => item.isVisible());
    return item;
  }

  /** Presses a notification's button. Finding and pressing are one step, since a toast may hide between two. */
  async respond(text, label) {
    const buttons = this.page.locator(".notification-list-item").filter({ hasText: text }).getByRole("button", { name: label, exact: true });
    await this.untilNotified(`"${label}" in the notification "${text}"`, () => buttons.evaluateAll(([first]) => (first?.click(), Boolean(first))));
  }

  /** Returns the meter's tooltip once it shows `text`. A tooltip closes when the focus moves, so this hovers again. */
  async tooltip(text) {
    const hover = this.page.locator(".monaco-hover").filter({ hasText: text });
    await until(`the tooltip to show ${text}`, async () => {
      await this.parkMouse();
      await this.meter.hover();
      return hover.waitFor({ timeout: 5000 }).then(() => true, () => false);
    });
    return hover;
  }

  async choose(within, label) {
    await this.parkMouse();
    await within.getByRole("button", { name: label, exact: true }).click();
  }

  async shown() {
    return this.page.evaluate(() => [...window.shown]);
  }

  /** Waits until the screen has shown this since the last `clear`, and returns the match. */
  async saw(pattern) {
    return this.untilNotified(`the screen to show ${pattern}`, async () => (await this.shown()).map((text) => text.match(pattern)).find(Boolean));
  }

  async clear() {
    await this.parkMouse();
    await this.probe("exec", "notifications.clearAll", "notifications.hideList", "notifications.hideToasts");
    await this.page.locator(".notification-toast").first().waitFor({ state: "hidden" });
    await this.page.evaluate(() => window.shown.clear());
  }

  async closeEditors() {
    await this.probe("exec", "workbench.action.closeAllEditors");
  }

  /** Runs one of the example agent's commands to its end, and returns what Condenser last handed it. */
  async agent(title, message) {
    const progress = this.page.locator('[id="condenser.example-agent.progress"]');
    const turn = async () => Number((await progress.allTextContents()).join().match(/Turn (\d+) over/)?.[1] ?? 0);
    const before = await turn();
    await this.command(`Example Agent: ${title}`);
    if (message) await this.answer("Your message", message);
    await until("the agent to finish", async () => (await turn()) > before);
    return this.host.handedToAgent();
  }

  say(message) {
    return this.agent("Send a Message…", message);
  }

  /** Runs a job of e2e/probe in this window. */
  async probe(name, ...args) {
    const id = ++lastJob;
    const file = (ending) => join(this.jobs, `${id}.${ending}`);
    const resultFile = file("done");
    mkdirSync(this.jobs, { recursive: true });
    writeFileSync(file("new"), JSON.stringify({ name, args }));
    renameSync(file("new"), file("job"));
    await until(`the probe's job ${name}`, () => existsSync(resultFile));
    const { result, error } = JSON.parse(readFileSync(resultFile, "utf8"));
    if (error) throw new Error(error);
    return result;
  }
}
