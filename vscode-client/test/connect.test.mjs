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

test("a guide keeps Roo Code from sliding its window first, and offers only what is still to do", () => {
  const offered = (name, upstream, state) => {
    const agent = editorAgents.find((known) => known.name === name);
    const [, { rows, actions }] = guideFor({ agent, upstream, url: "", recall: {}, isCondensing: true, ...state }).steps;
    return [...rows.slice(1).map((row) => row.value), ...actions.map((action) => action.id)];
  };
  assert.deepEqual(offered("Roo Code", "https://api.anthropic.com"), []);
  assert.deepEqual(offered("Zoo Code", "https://api.openai.com/v1"), ["1000000", "setWindow"]);
  assert.deepEqual(offered("Cline", "https://api.openai.com/v1", { isCondensing: false }), ["turnOn"]);
});
