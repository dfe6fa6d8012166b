import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../package.json" with { type: "json" };
import { tools } from "../scripts/tools.mjs";

test("the manifest's tools are the sidecar's", () => {
  assert.deepEqual(manifest.contributes.languageModelTools, tools, "run: node scripts/tools.mjs --write");
});
