// Stands in for an agent: notes its arguments, answers what `enable` asks, and with --wait prints its base URL and stays until stdin closes.
const fs = require("node:fs");
const args = process.argv.slice(2);
fs.appendFileSync(process.env.CALLS, `${JSON.stringify(args)}\n`);
if (args[0] === "--version") console.log("2.1.358 (Claude Code)");
if (args.includes("--wait")) {
  console.log(process.env.ANTHROPIC_BASE_URL);
  process.stdin.resume();
}
process.exitCode = Number(process.env.STATUS ?? 0);
