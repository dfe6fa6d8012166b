// Builds the conversation that follows a compaction of ours.
import type { Compaction } from "../../vscode-client/src/protocol.ts";
import type { Compacted, CompactEvent, Row } from "./api.ts";

/** The first row after a compaction carries the list of loaded tools into the next stub, and so is kept short. */
const LEAD = "Condenser has condensed the earlier conversation.";
const OWN_SUMMARY = "This session is being continued from a previous conversation";
const STUB_INSTRUCTIONS = "The summary has been written elsewhere. Skip the analysis and every section, and reply with only: <summary>Done.</summary>";

const row = (role: Row["role"], text: string): Row => ({ role, text, toolUses: [] });

const isThinking = ({ role, text, toolUses }: Row) => role === "assistant" && !text && toolUses.length === 0;

function keptOf(rows: readonly Row[], { keep = [], dropThinking }: Compaction): Row[] {
  const ids = new Set<string | undefined>(keep);
  const first = rows.findIndex(({ handle }) => ids.has(handle));
  return first < 0 ? [] : rows.slice(first).filter((kept) => !(dropThinking && isThinking(kept)));
}

/** The rows from which Claude Code learns which deferred tools are loaded: an earlier compaction's first, and each search with its result. */
function toolLoadsIn(rows: readonly Row[]): Row[] {
  const searches = new Set(rows.flatMap(({ toolUses }) => toolUses).filter(({ tool }) => tool === "ToolSearch").map((use) => use.tool_use_id));
  const isSearch = ({ toolUses, toolResults = [] }: Row) => [...toolUses, ...toolResults].some((part) => searches.has(part.tool_use_id));
  return rows.filter((one, at) => isSearch(one) || (at === 0 && (one.text === LEAD || one.text.startsWith(OWN_SUMMARY))));
}

/**
 * Claude Code restores skills, plan mode, file notes and loaded tools only when it compacts by itself.
 * So it gets a stub to summarize, which ends in our summary. It keeps that last row, and hangs what it restores on it.
 */
export async function replace(event: CompactEvent, compaction: Compaction, compactOwn: (event: CompactEvent) => Promise<Compacted>): Promise<Compacted> {
  const summary = row("user", compaction.summary ?? "");
  const exchange = [row("user", "Nothing has happened yet."), row("assistant", "Understood.")];
  const stub = { ...event, instructions: STUB_INSTRUCTIONS, messages: [...toolLoadsIn(event.messages), ...exchange, ...exchange, summary] };
  const { messages, skip } = await compactOwn(stub);
  if (!messages) return { skip };
  const last = messages.at(-1);
  // A version that keeps no row has hung it all on its own summary.
  const restored = last?.text === summary.text ? [last] : [...messages, summary];
  return { messages: [row("user", LEAD), ...restored, ...keptOf(event.messages, compaction)] };
}
