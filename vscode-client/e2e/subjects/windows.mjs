// One word for all: two windows with different workspaces, a real terminal agent, and a gateway that changes hands.
import assert from "node:assert/strict";
import { join } from "node:path";
import { writeJson } from "../host.mjs";
import { callGateway, code, connectBySetting, host, look, narrative, subject, text, upstream, useWindow } from "../session.mjs";
import { key, startUpstream } from "../upstream.mjs";
import { hasEnded, until, Workbench } from "../workbench.mjs";

const request = "Split the invoices table.";
const longAnswer = "Every line of this module was read, and it works. ".repeat(250);

export default () => {
  const step = subject("windows", { thresholdTokens: 12_000 });
  let provider, other, url;
  const turns = () => provider.requests.filter((body) => body.tools);
  const summaryCalls = () => provider.requests.length - turns().length;
  const isCondensed = (body) => text(body).includes("<condensed_history");
  const statusOf = async (title) => {
    const { tasks } = JSON.parse(await host.commandLine("tasks", "--all", "--json"));
    return JSON.parse(await host.commandLine("status", "--json", tasks.find((task) => task.title.includes(title)).taskId));
  };

  async function tellPi(times) {
    for (const last = turns().length + times; turns().length < last; ) {
      const number = turns().length + 1;
      await code.probe("exec", "workbench.action.terminal.focus");
      await code.page.locator(".xterm.focus").first().waitFor();
      await code.page.keyboard.type(`audit module ${number}.`);
      await code.terminal.filter({ hasText: `audit module ${number}.` }).waitFor();
      await code.page.keyboard.press("Enter");
      await code.terminal.filter({ hasText: `Done with ${number}.` }).waitFor();
    }
  }

  step("Setup says that terminal agents condense by default, and commands act on the one in front although another task took a turn", async () => {
    await code.setupRow(/Auto-condensing: off.*default/).waitFor();
    await code.setupRow(/For terminal agents and plugins: on.*default/).waitFor();
    provider = await startUpstream((body) => (body.tools ? `${longAnswer}\n\nDone with ${turns().length}.` : narrative));
    const models = [{ id: "gpt-4o", contextWindow: 128_000 }];
    writeJson(join(host.home, ".pi/agent/models.json"), { providers: { shop: { baseUrl: provider.url, api: "openai-completions", apiKey: key, models } } });
    writeJson(join(host.home, ".pi/agent/settings.json"), { defaultProvider: "shop", defaultModel: "gpt-4o" });
    url = await connectBySetting();
    await code.command("Condenser: Connect an Agent…");
    await code.pick("condenser run -- pi");
    await code.pick("Condense in terminals only");
    await code.terminal.filter({ hasText: "gpt-4o" }).waitFor();
    await tellPi(3);
    await code.tooltip(/lowered from 102k to 12k, by thresholdTokens.*default under condenser run: auto-condensing on/s);
    await look("windows-sources");
    assert.ok(await callGateway(url, request, 1));
    await code.tooltip(request);

    await code.command("Condenser: Show Settings in Force");
    await code.option(/autoCondenseContext: on.*under condenser run/).waitFor();
    await look("windows-in-force");
    await code.page.keyboard.press("Escape");
    await code.command("Condenser: Condense Context Now");
    await code.saw(/Context condensed.*gpt-4o summary.*audit module 1/);
    assert.ok(await callGateway(url, request, 2));
    await code.tooltip(request);
    await code.command("Condenser: Undo Condensation");
    await code.saw(/Condensation undone/);
    assert.equal((await statusOf("audit module 1")).held, true);
    await code.command("Condenser: Condense Context Now");
    await until("the task to be condensed again", async () => (await statusOf("audit module 1")).condensation);
  });

  step("after Turn Off in another window, and after the builtin is chosen, the terminal's provider sees no summary call", async () => {
    const folder = join(host.home, "other");
    writeJson(join(folder, ".vscode/settings.json"), { "condenser.autoCondenseContext": true, "condenser.thresholdTokens": 4000 });
    other = await Workbench.open(host, folder);
    await code.setupRow(/For tasks in other: on/).waitFor();
    await other.command("Condenser: Turn Off Auto-Condensing");
    await other.saw(/Auto-condensing is off/);
    const calls = summaryCalls();
    const { condensations } = await statusOf("audit module 1");
    await tellPi(5);
    const off = await statusOf("audit module 1");
    assert.ok(off.tokens > off.condenseAt && calls > 0);
    assert.deepEqual([summaryCalls(), off.condensations], [calls, condensations]);
    await code.tooltip(/off: the agent compacts by itself.*user settings.*auto-condensing off/s);

    await other.command("Condenser: Choose Summarizer");
    await other.pick("Never calls a model");
    await other.saw(/costs nothing/);
    await other.command("Condenser: Turn On Auto-Condensing");
    await other.saw(/Auto-condensing is on/);
    await tellPi(1);
    assert.equal((await statusOf("audit module 1")).condensation.method, "builtin");
    assert.ok(isCondensed(turns().at(-1)));
    assert.equal(summaryCalls(), calls);
    await code.probe("exec", "workbench.action.terminal.killAll");
    provider.stop();
  });

  step("a gateway's task keeps its settings when a window with another workspace's takes the gateway over", async () => {
    await other.probe("set", "autoCondenseContext", null);
    await code.setupRow(/Auto-condensing: off.*default/).waitFor();
    await other.probe("exec", "condenser.setup.focus");
    await other.setupRow(/Auto-condensing: on.*workspace settings of other/).waitFor();
    await other.setupRow(/Elsewhere: off.*for other agents/).waitFor();
    await look("windows-setup");
    assert.ok(await callGateway(url, request, 8));
    const before = await statusOf(request);

    const first = code;
    const hosting = host.sidecars().at(-2);
    useWindow(other);
    await first.page.close({ runBeforeUnload: true });
    await until("the first window's sidecar to end", () => hasEnded(hosting));
    await until("the other window to answer", () => callGateway(url, request, 9));
    assert.ok(!isCondensed(upstream.requests.at(-1)));
    assert.deepEqual((await statusOf(request)).settings, before.settings);
    assert.equal(host.settings()["condenser.autoCondenseContext"], undefined);
  });
};
