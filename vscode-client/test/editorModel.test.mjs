import assert from "node:assert/strict";
import { test } from "node:test";
import { EditorModel } from "../out/units/editorModel.mjs";

test("a slow search for models doesn't undo what a later one found", async () => {
  globalThis.searches = [];
  const editorModel = new EditorModel({}, { info: () => undefined });
  const [slow, quick] = [editorModel.discover(), editorModel.discover()];
  globalThis.searches[1]([{ id: "new" }]);
  await quick;
  globalThis.searches[0]([{ id: "old" }]);
  await slow;
  assert.deepEqual(editorModel.models, [{ id: "new" }]);
});
