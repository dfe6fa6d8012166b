// What the subjects share: one VS Code, one stand-in provider, and the way to write steps.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Host, repository, writeJson } from "./host.mjs";
import { key, startUpstream } from "./upstream.mjs";
import { Workbench } from "./workbench.mjs";

export const narrative = `Goal: stop checkout from charging twice when it retries.
Decisions: the idempotency key comes from the order id, because a random key would differ on each retry.
State: every area read so far is fixed, and its tests pass.
Next step: read the next area, and fix its retry the same way.`;

export const evidence = join(repository, ".cache/e2e-vscode");
export const host = new Host();
export let code, upstream;

export const text = (messages) => JSON.stringify(messages);

export async function start() {
  upstream = await startUpstream(narrative);
  // If any of these were obeyed, the sidecar would not start, or the upstream would be called.
  writeJson(join(host.workspace, ".vscode/settings.json"), {
    "condenser.path": join(host.workspace, "not-condenser"),
    "condenser.summarizer.provider": "openai",
    "condenser.summarizer.model": "chosen-by-the-workspace",
    "condenser.summarizer.baseUrl": upstream.url,
    "condenser.summarizer.apiKeyEnv": "SOME_SECRET",
  });
  host.env.SOME_SECRET = key;
  await host.start();
  await openWindow();
}

/** From here on, `code` is that window. */
export function useWindow(window) {
  code = window;
}

export async function openWindow(folder) {
  useWindow(await Workbench.open(host, folder));
}

export async function finish() {
  upstream?.stop();
  await host.stop();
}

/** Returns `step` for a subject, which begins with the given settings and no editor open. Its steps build on each other, so a failure skips the rest. */
export function subject(name, settings = {}) {
  let isFirst = true;
  let failed = false;
  return (title, body) =>
    test(title, async (t) => {
      if (failed) return t.skip("an earlier step failed");
      try {
        if (isFirst) await code.reset(settings);
        isFirst = false;
        await code.clear();
        await body();
      } catch (error) {
        failed = true;
        mkdirSync(evidence, { recursive: true });
        writeFileSync(join(evidence, `${name}.txt`), [host.log(), ...code.errors, ...(await code.shown())].join("\n"));
        await code.page.screenshot({ path: join(evidence, `${name}.png`) });
        throw error;
      }
    });
}

const themes = { light: ["Light Modern", "vs"], contrast: ["Default High Contrast", "hc-black"], dark: ["Dark Modern", "vs-dark"] };

/** With SCREENSHOTS set, saves the screen in each kind of theme. `raise` brings up a tooltip, which a new theme would close. */
export async function look(name, raise) {
  if (!process.env.SCREENSHOTS) return;
  for (const [kind, [theme, style]] of Object.entries(themes)) {
    await code.probe("theme", theme);
    await code.page.locator(`.monaco-workbench.${style}`).waitFor();
    const pages = code.page.locator("iframe.webview").filter({ visible: true });
    const pageStyle = { light: "light", contrast: "high-contrast", dark: "dark" }[kind];
    if (await pages.count()) await code.taskPage.locator(`body.vscode-${pageStyle}`).waitFor();
    await raise?.();
    await code.page.screenshot({ path: join(evidence, "screens", `${name}-${kind}.png`) });
  }
}

/** Sends a conversation of this many turns to a gateway, as an agent would, less the first that it has `dropped`. Resolves to whether the model answered. */
export function callGateway(url, request, turns, { apiKey = key, dropped = 0 } = {}) {
  const turn = (index) => [{ role: "assistant", content: narrative }, { role: "user", content: `Part ${index}: ${"Look at this file too. ".repeat(400)}${request}` }];
  const messages = [{ role: "user", content: request }, ...Array.from({ length: turns }, (_, index) => turn(index)).slice(dropped).flat()];
  const tools = [{ type: "function", function: { name: "read_file", parameters: { type: "object", properties: {} } } }];
  const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
  const body = JSON.stringify({ model: "gpt-4o", messages, tools });
  return fetch(`${url}/chat/completions`, { method: "POST", headers, body, signal: AbortSignal.timeout(60_000) }).then(
    async (response) => (await response.json()).choices?.[0].message.content === narrative,
    () => false,
  );
}

/** Asks a gateway for a streamed reply. Resolves to the provider's end of it, and to what the agent will have read in the end. */
export async function streamThrough(url, request) {
  const body = JSON.stringify({ model: "gpt-4o", stream: true, messages: [{ role: "user", content: request }] });
  const provider = upstream.next();
  const read = fetch(`${url}/chat/completions`, { method: "POST", headers: { authorization: `Bearer ${key}` }, body }).then((response) => response.text()).catch(String);
  return { provider: await provider, read };
}

export const streamed = (content) => `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`;

/** Sets the released `gateway.upstream` setting, and returns the gateway's URL. */
export async function connectBySetting() {
  await code.probe("set", "gateway.upstream", upstream.url);
  await code.command("Condenser: Copy Gateway URL");
  await code.saw(/Copied the URL/);
  return code.probe("clipboard");
}
