// Times npm's tokenizers on the text that BenchmarkCount in internal/tokens reads:
// the conversations under CONDENSER_CORPUS as stored, or without it the checkout's Go files.
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { performance } from "node:perf_hooks";
import { env, stdout } from "node:process";
import { fileURLToPath, URL } from "node:url";

/** @type {Record<string, () => Promise<(text: string) => number>>} */
const loaders = {
  "tiktoken (WASM)": async () => {
    const encoding = (await import("tiktoken")).get_encoding("o200k_base");
    return (text) => encoding.encode_ordinary(text).length;
  },
  "gpt-tokenizer": async () => {
    const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
    const ordinary = { disallowedSpecial: new Set() };
    return (text) => countTokens(text, ordinary);
  },
};

/**
 * @param {string} folder
 * @param {string[]} extensions
 * @returns {Buffer[]}
 */
function readTexts(folder, extensions) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      return entry.name.startsWith(".") || entry.name === "node_modules" ? [] : readTexts(path, extensions);
    }
    return extensions.includes(extname(path)) ? [readFileSync(path)] : [];
  });
}

const files = env.CONDENSER_CORPUS
  ? readTexts(env.CONDENSER_CORPUS, [".json", ".jsonl", ".traj"])
  : readTexts(fileURLToPath(new URL("../..", import.meta.url)), [".go"]);
const megabytes = files.reduce((sum, file) => sum + file.length, 0) / 1e6;
const texts = files.map(String);

stdout.write(`${files.length} files, ${megabytes.toFixed(1)} MB, one cold pass\n`);
for (const [name, load] of Object.entries(loaders)) {
  const started = performance.now();
  const count = await load();
  const loaded = performance.now();
  const tokens = texts.reduce((sum, text) => sum + count(text), 0);
  const speed = megabytes / ((performance.now() - loaded) / 1000);
  stdout.write(`${name.padEnd(16)} ${speed.toFixed(2)} MB/s  ${tokens} tokens  load ${Math.round(loaded - started)} ms\n`);
}
