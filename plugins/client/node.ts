// Runs the sidecar from a host that has Node's modules.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Child } from "./connection.ts";
import type { Runtime } from "./sidecar.ts";

const EXIT_TIMEOUT_MS = 2_000;

function start([program = "", ...args]: string[]): Child {
  const child = spawn(program, args, { windowsHide: true });
  // It writes there only to say why it fails.
  let complaint = "";
  createInterface(child.stderr).once("line", (line) => (complaint = `: ${line}`));
  const exit = once(child, "close").then(
    ([code, signal]) => `the sidecar ended (${String(signal ?? `status ${String(code)}`)}${complaint})`,
    (error: unknown) => String((error as NodeJS.ErrnoException).code),
  );
  child.stdin.on("error", () => undefined);
  // A host that has finished must be free to exit. The sidecar follows when its stdin closes.
  child.unref();
  for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Partial<Socket>).unref?.();

  async function* output(): AsyncIterable<string> {
    yield* child.stdout.setEncoding("utf8");
    throw new Error(await exit);
  }
  return {
    output: output(),
    send: (text) => new Promise((resolve) => child.stdin.write(text, resolve)),
    kill() {
      child.stdin.end();
      setTimeout(() => child.kill("SIGKILL"), EXIT_TIMEOUT_MS).unref();
    },
  };
}

export const node: Runtime = {
  spawn: start,
  ticker(tick) {
    const timer = setInterval(tick, 1000);
    return () => { clearInterval(timer); };
  },
};
