// The built binary behind a script that a test can change, and a clock that a test moves.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BINARY = fileURLToPath(new URL("../../../bin/condenser", import.meta.url));

/** The script has a home of its own, and ends with the shell command `last`, in which $condenser is the binary. */
export function createProgram(t, last = 'exec "$condenser" "$@"') {
  const folder = mkdtempSync(join(tmpdir(), "condenser-client-"));
  const path = join(folder, "condenser");
  const install = () => {
    const script = ["#!/bin/sh", 'echo $$ >>"$0.pids"', `export HOME="${folder}" CONDENSER_DATA_DIR="${folder}/data" condenser="${BINARY}"`, "unset XDG_CONFIG_HOME", last];
    writeFileSync(path, script.join("\n"), { mode: 0o755 });
  };
  const pids = () => (existsSync(`${path}.pids`) ? readFileSync(`${path}.pids`, "utf8").trim().split("\n").map(Number) : []);
  const signal = (name) => process.kill(pids().at(-1), name);
  // The signal takes hold a moment after it is sent, and the sidecar could answer in that moment.
  const hang = () => {
    do signal("SIGSTOP");
    while (!execFileSync("ps", ["-o", "stat=", "-p", pids().at(-1)]).includes("T"));
  };
  install();
  // A sidecar that is ending may still write there. Unlike rmSync, rm lists the folder anew when it tries again.
  t.after(() => rm(folder, { recursive: true, maxRetries: 5 }));
  return { folder, path, install, remove: () => rmSync(path), pids, signal, hang };
}

/** Stands in for a runtime's ticker. Like a real timer, it keeps Node running while it is in use. */
export function createClock() {
  const ticks = new Set();
  return {
    ticker(tick) {
      const timer = setInterval(() => {}, 60_000);
      ticks.add(tick);
      return () => {
        ticks.delete(tick);
        clearInterval(timer);
      };
    },
    pass(seconds) {
      for (let second = 0; second < seconds; second++) for (const tick of ticks) tick();
    },
  };
}
