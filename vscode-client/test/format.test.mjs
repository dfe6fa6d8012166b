import assert from "node:assert/strict";
import { test } from "node:test";
import { commandLink, withoutIcons, withoutLinks, withoutMarkdown } from "../out/units/escape.mjs";
import * as format from "../out/units/format.mjs";

test("token counts are short, also where the unit changes", () => {
  assert.deepEqual([0, 999, 1000, 1250, 9949, 9950, 160_400, 999_500, 2_540_000].map(format.tokens), ["0", "999", "1k", "1.3k", "9.9k", "10k", "160k", "1M", "2.5M"]);
});

test("a share is not rounded up to a threshold that it hasn't reached", () => {
  assert.equal(format.percent(139_999, 200_000), "69%");
  assert.equal(format.percent(1, 0), "0%");
});

test("an unknown or tiny cost never reads as zero", () => {
  assert.deepEqual([null, 0, 0.00002, 0.00123, 1.5].map(format.dollars), ["unknown", "$0", "under $0.0001", "$0.0012", "$1.50"]);
  assert.equal(format.spend({ calls: 2, inputTokens: 31_000, outputTokens: 800, dollars: null }), "unknown (2 calls, 31k in, 800 out)");
});

test("a truncation is not called a condensation", () => {
  const sizes = { tokensBefore: 160_000, tokensAfter: 40_000 };
  assert.equal(format.headline({ ...sizes, method: "truncation" }), "Truncated 160k → 40k");
  assert.equal(format.headline({ ...sizes, method: "model" }), "Condensed 160k → 40k");
});

test("a shortened line keeps its emoji whole", () => {
  assert.equal(format.line("a\n 😀😀😀😀", 4), "a 😀…");
});

test("a notification gets no link, however the brackets nest", () => {
  assert.doesNotMatch(withoutLinks("[a](command:x) [[b]](https://example.com) [c]]((file:y)"), /\]\(/);
});

test("a quick pick gets no icon", () => {
  assert.equal(withoutIcons("echo $(date) $(sync~spin) $(ls -l)"), "echo \\$(date) \\$(sync~spin) $(ls -l)");
});

test("a tooltip gets no Markdown, HTML or bare link", () => {
  const escaped = withoutMarkdown("\\[a](command:x) <b>**c**</b>\n\n# https://example.com | `d` ~e~");
  assert.match(escaped.replace(/\\./g, ""), /^[a-z ]+$/);
});

test("a link's argument can't end the link, and comes back whole", () => {
  const argument = { taskId: 'a) [b](command:x) 100% "c"' };
  const [, query] = commandLink("Show", "openTask", argument).match(/^\[Show\]\(command:condenser\.openTask\?([^()\s]+)\)$/);
  assert.deepEqual(JSON.parse(decodeURIComponent(decodeURIComponent(query))), [argument]);
});

test("a hit shows its match near the start, however far into the excerpt it lies", () => {
  const excerpt = `${"😀".repeat(100)}\nthe port is 8443 today`;
  assert.equal(format.aroundMatch({ excerpt, offset: 50, match: 163, matchLength: 4 }), `…${"😀".repeat(17)} the port is «8443» today`);
});

test("a place counted in characters is found past emoji and any line end", () => {
  assert.deepEqual(format.lineAndColumn("a\r\nb\r😀😀c", 7), [2, 4]);
});

test("disk sizes are in the command line's units", () => {
  assert.deepEqual([1, 999_000, 1_500_000, 2e9].map(format.bytes), ["1 kB", "999 kB", "1.5 MB", "2.0 GB"]);
});
