import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeJson } from "../host.mjs";
import { code, host, look, subject } from "../session.mjs";
import { openPage } from "../taskPage.mjs";
import { until } from "../workbench.mjs";

export default () => {
  const step = subject("settings");
  const config = join(host.home, ".config/condenser/config.json");

  step("config.json is watched, each value names its source, and a lowered target says so", async () => {
    await code.probe("chat", "settings", 200_000, 3, 5);
    writeJson(config, { autoCondenseContext: true, threshold: 0.5, target: 0.45 });
    await code.setupRow(/Auto-condensing: on.*config\.json/).waitFor();
    await code.tooltip(/Condenses at 100k.*The target is 75k, lowered from 90k/s);
    await openPage();
    await code.taskPage.getByText(/lowered from 90k.*config\.json/).waitFor();
    await look("sources", () => code.tooltip("lowered from 90k"));
    await code.closeEditors();
    await code.probe("set", "threshold", 0.9);
    await code.tooltip("Condenses at 180k");
    await code.command("Condenser: Show Settings in Force");
    await code.option(/threshold: 0\.9.*user settings/).waitFor();
    await code.option(/target: 0\.45.*config\.json/).waitFor();
    await look("settings");
  });

  step("a flag that config.json turns on can be turned off from that list, and by the box in Settings", async () => {
    await code.command("Condenser: Show Settings in Force");
    await code.pick("autoCondenseContext: on");
    await code.setupRow(/Auto-condensing: off.*user settings/).waitFor();
    await code.pick("autoCondenseContext: off");
    await code.option(/autoCondenseContext: on.*user settings/).waitFor();
    await code.page.keyboard.press("Escape");

    await code.command("Condenser: Open Settings");
    await code.setting("autoCondenseContext").getByRole("checkbox", { checked: true }).click();
    await until("the choice to be saved", () => host.settings()["condenser.autoCondenseContext"] === false);
    await code.page.getByRole("button", { name: /Close Modal/ }).click();
    await code.setupRow(/Auto-condensing: off.*user settings/).waitFor();
  });

  step("where the box is unticked and config.json has the flag on, Settings says so, and its link turns the flag off", async () => {
    await code.probe("set", "autoCondenseContext", true);
    await code.setupRow(/Auto-condensing: on.*user settings/).waitFor();
    await code.probe("set", "autoCondenseContext", null);
    await code.setupRow(/Auto-condensing: on.*config\.json/).waitFor();
    assert.equal(host.settings()["condenser.autoCondenseContext"], undefined);
    await code.command("Condenser: Open Settings");
    const setting = code.setting("autoCondenseContext").filter({ hasText: "it comes from config.json, whatever this box shows" });
    await setting.getByRole("checkbox", { checked: false }).waitFor();
    await look("settings-box");
    await setting.getByText("turn it off").click();
    await code.saw(/Auto-condensing is off, by user settings/);
    await code.page.getByRole("button", { name: /Close Modal/ }).click();
    rmSync(config);
  });

  step("one bad value in the workspace is named, and the others hold, also in a new sidecar", async () => {
    await code.probe("set", "threshold", 80, "workspace");
    await code.probe("set", "autoCondenseContext", true, "workspace");
    await code.saw(/^notification: .*workspace.*threshold.*0\.8/);
    await code.command("Condenser: Restart Sidecar");
    await code.saw(/^status: .*sidecar restarted/);
    await code.setupRow(/Not applied: threshold.*workspace/).waitFor();
    await code.tooltip("Condenses at 180k");
    await look("bad-setting");
    await code.probe("set", "threshold", null, "workspace");
    await code.probe("set", "autoCondenseContext", null, "workspace");
    await code.setupRow("Not applied").waitFor({ state: "hidden" });
  });
};
