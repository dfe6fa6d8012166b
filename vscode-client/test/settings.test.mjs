import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { generalKeys, secretName, summarizerKeys, userSettings, workspaceSettings } from "../out/units/userSettings.mjs";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const { capabilities, contributes } = JSON.parse(read("../package.json"));
const declared = Object.assign({}, ...contributes.configuration.map((group) => group.properties));

function configuration(user, workspace = {}) {
  return {
    inspect: (key) => ({ globalValue: user[key], workspaceValue: workspace[key] }),
    get: (key) => workspace[key] ?? user[key] ?? declared[`condenser.${key}`].default,
  };
}

test("defaults and emptied fields are not sent, so config.json can decide them", () => {
  assert.deepEqual(userSettings(configuration({ "summarizer.model": "", "summarizer.inputPrice": null })), { summarizer: {} });
});

test("false and zero are choices, and the workspace's are kept apart from the user's", () => {
  const both = configuration({ compressTools: false, threshold: 0.9, "summarizer.inputPrice": 0, path: "/bin/x" }, { threshold: 0.5 });
  assert.deepEqual(userSettings(both), { compressTools: false, threshold: 0.9, summarizer: { inputPrice: 0 } });
  assert.deepEqual(workspaceSettings(both), { threshold: 0.5, summarizer: {} });
});

test("a key belongs to one endpoint", () => {
  const openai = (baseUrl, model) => secretName({ provider: "openai", baseUrl, model });
  assert.notEqual(openai("https://a.example"), openai("https://b.example"));
  assert.equal(openai("https://a.example", "small"), openai("https://a.example", "large"));
});

test("every setting of the protocol is in the Settings editor, and is sent", () => {
  const fields = (name) => [...read("../src/protocol.ts").match(new RegExp(`interface ${name} {([^}]*)}`))[1].matchAll(/^ {2}(\w+)\?/gm)].map((match) => match[1]);
  assert.deepEqual([...generalKeys, "summarizer"].sort(), fields("Settings").sort());
  assert.deepEqual([...summarizerKeys].sort(), fields("SummarizerSettings").sort());
  for (const key of [...generalKeys, ...summarizerKeys.map((name) => `summarizer.${name}`)]) assert.ok(declared[`condenser.${key}`], key);
});

test("a workspace can't choose the binary, the data folder, what is deleted, an endpoint or a key's variable", () => {
  for (const key of ["path", "dataDirectory", "keepDays", "gateway.upstream", "gateway.upstreams", "summarizer.provider", "summarizer.baseUrl", "summarizer.apiKeyEnv"]) {
    assert.equal(declared[`condenser.${key}`].scope, "machine", key);
  }
});

test("an untrusted workspace can set nothing", () => {
  const open = Object.keys(declared).filter((key) => declared[key].scope !== "machine");
  assert.deepEqual(open.sort(), capabilities.untrustedWorkspaces.restrictedConfigurations.toSorted());
});

test("the manual names every setting and every command", () => {
  const manual = read("../../docs/vscode.md") + read("../../docs/reference.md");
  for (const key of Object.keys(declared)) assert.ok(manual.includes(`\`${key.replace("condenser.", "")}\``), key);
  for (const { title } of contributes.commands) assert.ok(manual.includes(title), title);
});
