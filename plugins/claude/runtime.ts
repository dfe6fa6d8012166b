// Runs the sidecar through Claude Code, whose plugins have no other way to a process.
import type { Child } from "../client/connection.ts";
import type { Runtime } from "../client/sidecar.ts";
import type { Engine, Piece } from "./api.ts";
import { callerOfThisHook } from "./caller.ts";
import type { Caller } from "./caller.ts";

/** The reader of a hook that is waiting for the sidecar. Only a hook's own reads don't count against its time limit. */
let waiting: ((token: unknown) => Promise<Piece>) | undefined;

/** Lets a hook wait for the sidecar for as long as a summary takes. */
export async function readingFor<Result>($: Engine, answer: Promise<Result>): Promise<Result> {
  const inHook = callerOfThisHook();
  const read = (waiting = (token: unknown) => inHook(() => $.process.read({ token })));
  try {
    return await answer;
  } finally {
    if (waiting === read) waiting = undefined;
  }
}

async function* outputOf($: Engine, inSession: Caller, token: unknown, onClosed: () => void): AsyncIterable<string> {
  for (;;) {
    // A hook's read is cut short when the hook ends, and then has taken nothing.
    const piece = (await waiting?.(token).catch(() => undefined)) ?? (await inSession(() => $.process.read({ token })).catch(() => undefined));
    if (!piece) {
      onClosed();
      return;
    }
    if ("exit" in piece) throw new Error(`the sidecar ended (${piece.exit.signal ?? `status ${String(piece.exit.code)}`})`);
    if (piece.stream === "stdout") yield piece.text;
  }
}

/** onClosed is called when Claude Code itself takes the sidecar away, as it does before it exits. */
export function runtimeOf($: Engine, inSession: Caller, onClosed: () => void): Runtime {
  return {
    async spawn(argv): Promise<Child> {
      const { token } = await inSession(() => $.process.open({ argv }));
      let isKilled = false;
      return {
        output: outputOf($, inSession, token, () => { if (!isKilled) onClosed(); }),
        send: (text) => inSession(() => $.process.send({ token, text })),
        kill() {
          isKilled = true;
          void inSession(() => $.process.close({ token })).catch(() => undefined);
        },
      };
    },
    ticker(tick) {
      const timer = $.clock.every(1000, tick);
      return () => { timer.cancel(); };
    },
  };
}
