// The sidecar's life: reloads, a second window, and a binary that is missing.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { callGateway, code, connectBySetting, host, openWindow, streamed, streamThrough, subject } from "../session.mjs";
import { hasEnded, until } from "../workbench.mjs";

const request = "Split the orders table.";

/** Those that have last taken each gateway's URL. */
async function servingProcesses() {
  const folder = join(host.home, ".config/condenser/gateway");
  const files = (await readdir(folder)).filter((name) => name.endsWith(".pid"));
  return Promise.all(files.map((name) => readFile(join(folder, name), "utf8").then(Number)));
}

export default () => {
  const step = subject("sidecar", { autoCondenseContext: true, "summarizer.provider": "builtin" });
  let url;

  step("a reload with a notification showing stops no request and cuts no reply, the old processes end, and the tree shows no welcome", async () => {
    url = await connectBySetting();
    assert.ok(await callGateway(url, request, 0));
    await code.notification("Copied the URL");
    const old = [await code.probe("pid"), host.sidecars().at(-1)];
    const { provider, read } = await streamThrough(url, "Think aloud.");
    provider.write(streamed("Before the reload."));
    await code.reload();
    await until("the old window to end", () => hasEnded(old[0]));
    assert.ok(await callGateway(url, request, 1));
    await until("the new sidecar to serve the URL", async () => (await servingProcesses()).includes(host.sidecars().at(-1)) && host.sidecars().at(-1) !== old[1]);
    provider.end(streamed("After it."));
    assert.match(await read, /Before the reload.*After it/s);
    await until("the old sidecar to end", () => hasEnded(old[1]));
    for (let turns = 2; turns <= 51; turns++) assert.ok(await callGateway(url, request, turns), `turn ${turns}`);
    await code.sidebar.getByText(request).waitFor();
    assert.ok(!(await code.shown()).includes("welcome"));
  });

  step("a second window shows the gateway's task live, and takes over when the first closes", async () => {
    const [first, hosting] = [code, host.sidecars().at(-1)];
    const folder = join(host.home, "second");
    mkdirSync(folder);
    await openWindow(folder);
    await code.command("Condenser: Switch Task");
    await code.pick(request);
    const earlier = await until("the meter", () => code.share());
    assert.ok(await callGateway(url, request, 54));
    await until("the second window's meter to move", async () => (await code.share()) !== earlier);

    await first.page.close({ runBeforeUnload: true });
    await until("the first window's sidecar to end", () => hasEnded(hosting));
    await until("the gateway to answer again", () => callGateway(url, request, 55));

    await code.command("Condenser: Disconnect Agents");
    await until("the gateway to stop", async () => !(await callGateway(url, request, 55)));
  });

  step("a missing binary gets a message with the remedy, and mending the setting mends it", async () => {
    await code.probe("set", "path", join(host.home, "no-such-file"));
    await code.saw(/binary is missing: .*no-such-file.*set condenser\.path/);
    await code.meter.and(code.page.locator(".error-kind")).waitFor();
    await code.probe("set", "path", null);
    await code.meter.filter({ hasText: "%" }).waitFor();
  });
};
