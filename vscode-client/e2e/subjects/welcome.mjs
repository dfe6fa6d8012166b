import assert from "node:assert/strict";
import { code, host, look, subject } from "../session.mjs";
import { until } from "../workbench.mjs";

export default () => {
  const step = subject("welcome");

  step("a new user gets a welcome view and a walkthrough", async () => {
    await code.sidebar.getByText("Take the tour").click();
    await code.page.getByText("Turn on condensing").waitFor();
    await look("welcome");
  });

  step("the walkthrough ticks only what was done", async () => {
    const ticked = () => code.page.locator(".getting-started-step").filter({ has: code.page.locator(".complete") }).locator("h3").allTextContents();
    for (const command of ["Connect an Agent…", "Import Conversation…"]) {
      await code.command(`Condenser: ${command}`);
      await code.option(/Browse|Another agent/).waitFor();
      await code.page.keyboard.press("Escape");
    }
    await code.command("Condenser: Open Task Page");
    await code.saw(/no tasks yet/);
    for (const value of [false, null]) await code.probe("set", "autoCondenseContext", value);
    assert.deepEqual(await ticked(), []);
    await code.probe("chat", "first", 100_000, 3, 5);
    await until("a tick", async () => (await ticked()).length > 0);
    assert.deepEqual(await ticked(), ["Bring a conversation"]);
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
    const setting = code.setting("autoCondenseContext");
    await setting.filter({ hasText: "Intelligently condense the context window" }).filter({ hasText: "costs money" }).waitFor();
    await setting.getByText("Experimental", { exact: true }).waitFor();
    await code.page.getByText("Experimental Features").first().waitFor();
    await setting.getByRole("checkbox", { checked: false }).click();
    await until("the setting to be saved", () => host.settings()["condenser.autoCondenseContext"]);
    await code.page.getByRole("button", { name: /Close Modal/ }).click();
  });
};
