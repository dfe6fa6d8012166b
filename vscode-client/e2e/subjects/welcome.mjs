import assert from "node:assert/strict";
import { code, host, look, subject } from "../session.mjs";
import { until } from "../workbench.mjs";

export default () => {
  const step = subject("welcome");

  step("a new user gets a welcome view and a walkthrough", async () => {
    await code.sidebar.getByText("Take the tour").click();
    await code.page.getByText("Turn on condensing").waitFor();
    await look("welcome");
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
