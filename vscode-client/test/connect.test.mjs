import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { editorAgents, guideFor } from "../out/units/guides.mjs";
import { shellLine } from "../out/units/shell.mjs";

test("a shell gets each word as it was", { skip: process.platform === "win32" }, () => {
  const words = ["/Users/Ann O'Neil/Application Support/condenser", "$HOME `id` \\n", "--"];
  assert.equal(execFileSync("sh", ["-c", shellLine("/bin/zsh", ["printf", "%s|", ...words])], { encoding: "utf8" }), `${words.join("|")}|`);
});

test("PowerShell and cmd get their own quoting", () => {
  const words = ["C:\\Ann's\\condenser.exe", "run", "--"];
  assert.equal(shellLine("C:\\Program Files\\PowerShell\\pwsh.exe", words), "& 'C:\\Ann''s\\condenser.exe' 'run' '--'");
  assert.equal(shellLine("C:\\Windows\\cmd.exe", words), `"C:\\Ann's\\condenser.exe" run --`);
});

function guide(name, label, state) {
  const agent = editorAgents.find((known) => known.name === name);
  const provider = agent.providers.find((known) => known.label === label);
  return guideFor({ agent, provider, upstream: "https://llm.example.com", url: "URL", recall: {}, isCondensing: true, ...state });
}

test("a guide keeps Roo Code from sliding its window first, and offers only what is still to do", () => {
  const offered = (...choice) => {
    const [, { rows, actions }] = guide(...choice).steps;
    return [...rows.slice(1).map((row) => row.value), ...actions.map((action) => action.id)];
  };
  assert.deepEqual(offered("Roo Code", "Anthropic"), []);
  assert.deepEqual(offered("Zoo Code", "OpenAI Compatible"), ["1000000", "setWindow"]);
  assert.deepEqual(offered("Cline", "OpenAI Compatible", { isCondensing: false }), ["turnOn"]);
});

test("a guide goes by the provider that the user named, whatever its URL", () => {
  const values = (...choice) => guide(...choice).steps[0].rows.map((row) => row.value);
  assert.deepEqual(values("Roo Code", "Anthropic"), ["Anthropic", "URL"]);
  assert.deepEqual(values("Roo Code", "OpenAI Compatible", { upstream: "https://api.anthropic.com/v1" }), ["OpenAI Compatible", "URL"]);
  assert.equal(values("Copilot Chat", "Messages")[1], "URL/v1/messages");
});
