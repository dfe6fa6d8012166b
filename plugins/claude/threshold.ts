// No plugin can start a compaction in the middle of a turn. So Claude Code's own threshold is lowered,
// just before it is next checked, and put back as soon as it has been.
import type { Engine } from "./api.ts";

/** The user's own values, while ours stand in their place. */
let own: { window: string | undefined; percent: string | undefined } | undefined;
let changing: Promise<unknown> = Promise.resolve();

export const isLowered = (): boolean => own !== undefined;

async function set($: Engine, window: string | undefined, percent: string | undefined): Promise<void> {
  await Promise.all([$.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window), $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent)]);
}

/** Sub-agents run side by side, and none may take another's lowered values for the user's. */
function inTurn(change: () => Promise<void>): Promise<void> {
  const changed = changing.then(change);
  changing = changed.catch(() => undefined);
  return changed;
}

export function lowerThreshold($: Engine): Promise<void> {
  return inTurn(async () => {
    own ??= { window: await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"), percent: await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") };
    await set($, "100000", "1");
  });
}

export function restoreThreshold($: Engine): Promise<void> {
  return inTurn(async () => {
    if (own) await set($, own.window, own.percent);
    own = undefined;
  });
}
