import assert from "node:assert/strict";
import { test } from "node:test";
import { ceiling, curve, folds, levelsOf, ticks } from "../out/units/timeline.mjs";

const entries = [10, 20, 30, 15, 25, 35].map((contextTokens) => ({ contextTokens }));

test("each message is in one fold or in the tail, and an undone condensation hides none", () => {
  const layout = folds({ entries, condensations: [{ cut: 2 }, { cut: 5, undone: true }, { cut: 4 }] });
  assert.deepEqual(layout.folds.map(({ from, to }) => [from, to]), [[0, 2], [2, 2], [2, 4]]);
  assert.equal(layout.kept, 4);
});

test("the curve drops at a condensation, unless it was undone", () => {
  const condensations = [{ length: 3, tokensBefore: 30, tokensAfter: 5 }, { length: 5, tokensBefore: 25, tokensAfter: 6, undone: true }];
  assert.deepEqual(curve({ entries, condensations }), [[1, 10], [2, 20], [3, 30], [3, 5], [4, 15], [5, 25], [6, 35]]);
});

test("axis ticks are round, and whole for a task of one message", () => {
  assert.deepEqual(ticks(200_000, 4), [0, 50_000, 100_000, 150_000, 200_000]);
  assert.deepEqual(ticks(1, 10), [0, 1]);
});

test("the chart reaches a level that the task has come near, and none far above it", () => {
  const levels = [200_000, 700_000, 800_000, 1_000_000];
  assert.equal(ceiling([[1, 20_000]], levels), 21_000);
  assert.equal(ceiling([[1, 600_000]], levels), 800_000);
});

test("the chart has a line for condensing only where reaching it will condense the task", () => {
  const on = { autoCondenseContext: true, target: 20, warnAt: 70, condenseAt: 80, window: 100 };
  assert.deepEqual(levelsOf(on), [["Target", 20], ["Warn", 70], ["Condense", 80], ["Window", 100]]);
  for (const state of [{ autoCondenseContext: false }, { paused: true }, { held: true }, { hosted: { addsOnly: true } }, { hosted: { onlyByHand: true } }]) {
    assert.deepEqual(levelsOf({ ...on, ...state }), [["Target", 20], ["Warn", 70], ["Window", 100]], JSON.stringify(state));
  }
});
