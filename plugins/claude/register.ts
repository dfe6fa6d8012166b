// Claude Code's hooks. Where this module doesn't load, or its sidecar fails, the command hooks in hooks.json add to Claude Code's own compaction.
import type { Recalled } from "../client/recalled.ts";
import type { CompactParams, Hosted } from "../../vscode-client/src/protocol.ts";
import { COMMAND, Plugin } from "../client/plugin.ts";
import type { Compacted, CompactEvent, Engine, Next, On, ToolCall } from "./api.ts";
import { callerOfThisHook } from "./caller.ts";
import { conversationOf, delivered, limitsByModel, loops, noteDelivery, taskIdOf } from "./conversation.ts";
import { generate } from "./generate.ts";
import { replace } from "./rows.ts";
import { readingFor, runtimeOf } from "./runtime.ts";
import { holdingNotices, showMeter, tell, withMeter, withRecordFolded } from "./screen.ts";
import { isLowered, lowerThreshold, restoreThreshold } from "./threshold.ts";

/** The first version whose plugins can keep a process open. */
const OLDEST = "2.1.345";
/** How many rows back a running call is looked for. */
const MOST_CALLS = 50;
const HUMAN_ORIGINS = ["composer", "bridge", "sdk"];

let plugin: Plugin | undefined;
const due = new Set<string>();
const session = {
  isInteractive: false,
  isBusy: false,
  /** Under an organisation's policy our compaction hook is skipped, and prompt.context with it. That one shows it ahead. */
  hooksRun: false,
  /** Another hook has vetoed a compaction, or it failed, so we ask for no more. */
  wasRefused: false,
  /** A compaction has been tried since the last turn ended. If the user called it off, we must not start it again. */
  hasTried: false,
  /** The /compact that is on its way is ours. */
  askedIdly: false,
  /** How many compactions are being replaced. The command hook must add nothing to those. */
  replacing: 0,
};

async function start($: Engine): Promise<void> {
  const [{ version }, run] = await Promise.all([$.session.version(), $.env.get("CONDENSER_RUN")]);
  if (run || version.localeCompare(OLDEST, "en", { numeric: true }) < 0) return;
  // The sidecar serves every hook, so no Esc may cut its calls.
  const inSession = callerOfThisHook();
  plugin = new Plugin({
    runtime: runtimeOf($, inSession, () => void plugin?.stop()),
    generate: (params, signal) => inSession(() => generate($, params, signal)),
    show: (message, _level, taskId = "") => { tell($, loops.get(taskId)?.agentId ? `In a sub-agent: ${message}` : message); },
    changed: (taskId, hosted) => void inSession(() => changed($, taskId, hosted)),
  });
  await $.command.register({ ...COMMAND, immediate: true });
  void follow($);
}

async function changed($: Engine, taskId: string, hosted: Hosted | undefined): Promise<void> {
  if (hosted?.due && session.hooksRun && !session.wasRefused) due.add(taskId);
  else due.delete(taskId);
  if (taskId !== (await taskIdOf($))) return;
  await showMeter($, hosted?.meter);
  await $.env.set("CONDENSER_FOLLOWS", hosted && (await $.session.id()));
  if (hosted?.due === "now" && due.has(taskId) && session.isInteractive && !session.isBusy && !session.hasTried && !session.askedIdly) {
    session.askedIdly = true;
    await runCompact($, "");
    session.askedIdly = false;
  }
}

async function runCompact($: Engine, focus: string): Promise<void> {
  await $.command.run({ command: "compact", args: focus }).catch(() => { $.ui.log("Claude Code would not run /compact."); });
}

/** Returns once the sidecar has been told, and doesn't wait for it. */
async function follow($: Engine, agentId?: string, askedModel?: string): Promise<void> {
  const conversation = plugin && (await conversationOf($, agentId, askedModel));
  if (!plugin || !conversation) return;
  void plugin.follow({ ...conversation, isAsking: askedModel !== undefined, addsOnly: !session.hooksRun });
  if (askedModel && !session.hooksRun) {
    plugin.tellOnce("policy", "Claude Code's policy keeps plugins from replacing its compaction, so Condenser adds your words, pins and ledger after it.");
  } else if (askedModel && conversation.onlyByHand) {
    plugin.tellOnce("off", "Claude Code's auto-compact is off, so Condenser condenses only on /compact. Turn it on in /config.");
  }
}

async function compactIfDue($: Engine, agentId?: string): Promise<void> {
  if (due.size > 0 && due.has(await taskIdOf($, agentId))) await lowerThreshold($);
}

async function compact($: Engine, event: CompactEvent, next: Next<CompactEvent, Compacted>): Promise<Compacted> {
  const isOurs = event.trigger === "auto" ? isLowered() : session.askedIdly;
  const by: CompactParams["by"] = isOurs ? "due" : event.trigger === "auto" ? "agent" : "user";
  session.hooksRun = true;
  session.hasTried ||= !event.agentId;
  await restoreThreshold($);
  const conversation = plugin && (await conversationOf($, event.agentId));
  if (!plugin || !conversation) return isOurs ? { skip: "Condenser has nothing to condense" } : next(event);
  due.delete(conversation.taskId);
  const starts = event.messages.flatMap(({ handle }) => handle ?? []);
  const compaction = await readingFor($, plugin.compact({ ...conversation, by, focus: event.instructions, starts }, next.signal));
  if (compaction.skip) return { skip: compaction.skip };
  if (!compaction.summary) return next(event);
  session.replacing++;
  await $.env.set("CONDENSER_COMPACTS", await $.session.id());
  let compacted: Compacted | undefined;
  try {
    compacted = await replace(event, compaction, next);
    return compacted;
  } finally {
    if (!compacted?.messages) {
      session.wasRefused ||= !next.signal.aborted;
      tell($, "Claude Code did not take the condensation, so the conversation is as it was.");
      void plugin.follow({ ...conversation, declined: true });
    }
    if (--session.replacing === 0) await $.env.set("CONDENSER_COMPACTS", undefined);
  }
}

async function command($: Engine, line: string): Promise<string> {
  const conversation = await conversationOf($);
  if (!plugin || !conversation) return "This session keeps no log, so Condenser leaves it alone.";
  const { text, compact: focus } = await readingFor($, plugin.command({ ...conversation, addsOnly: !session.hooksRun }, line));
  // One command can't be run from inside another.
  if (focus !== undefined) $.clock.after(1, () => void runCompact($, focus));
  return text;
}

async function recall($: Engine, call: ToolCall): Promise<Recalled | undefined> {
  // The event has the tool's name in the place of an argument called "tool".
  const rows = await $.session.messages({ last: MOST_CALLS, agentId: call.agentId });
  const use = (Array.isArray(rows) ? rows : []).flatMap(({ toolUses }) => toolUses).find(({ tool_use_id }) => tool_use_id === call.tool_use_id);
  const name = call.tool.slice(call.tool.lastIndexOf("__") + 2);
  return plugin?.callTool(await taskIdOf($, call.agentId), name, use?.input ?? { ...call, tool: undefined });
}

export function register(on: On): void {
  on("session.start", async ($, event, next) => {
    session.isInteractive = event.isInteractive;
    const started = await next(event);
    await start($);
    return started;
  });
  on("session.load", async ($, event, next) => {
    const loaded = await next(event);
    delivered.clear();
    await showMeter($, undefined);
    await follow($);
    return loaded;
  });
  on("session.end", async ($, event, next) => {
    await showMeter($, undefined);
    return next(event);
  });
  on("session.append", { message: { name: "queued_command" } }, async ($, event, next) => {
    const appended = await next(event);
    if (plugin) await noteDelivery($, event.uuid, event.agentId);
    return appended;
  });
  on("prompt.context", (_, event, next) => {
    session.hooksRun = true;
    return next(event);
  });
  on("prompt.submit", async ($, event, next) => {
    const isHuman = HUMAN_ORIGINS.includes(event.origin.kind) && !event.command;
    const text = await plugin?.prompt({ taskId: await taskIdOf($), project: await $.session.root() }, isHuman ? event.text : "");
    await compactIfDue($);
    return next(text ? { ...event, context: [...(event.context ?? []), text] } : event);
  });
  on("turn.start", (_, event, next) => {
    session.isBusy ||= !event.agentId;
    if (!event.agentId && !isLowered()) limitsByModel.clear();
    return next(event);
  });
  on("turn.step", async function* ($, event, next) {
    const told = restoreThreshold($).then(() => follow($, event.agentId, event.model));
    const reply: unknown = yield* next(event);
    await told;
    return reply;
  });
  on("classic.PostToolBatch", async ($, event, next) => {
    const result = await next(event);
    await compactIfDue($, event.agent_id);
    return result;
  });
  on("turn.complete", async ($, event, next) => {
    if (!event.agentId) session.isBusy = session.hasTried = false;
    await Promise.all([restoreThreshold($), follow($, event.agentId)]);
    // A headless run may end right after this, and the sidecar with it.
    if (!session.isInteractive) await plugin?.settle();
    return next(event);
  });
  on("session.compact", ($, event, next) => {
    if (event.trigger === "precompute") return plugin ? Promise.resolve({ skip: "Condenser writes its chapters ahead" }) : next(event);
    return holdingNotices($, compact($, event, next));
  });
  on("ui.render", { component: "SessionMode" }, (_, event, next) => next(withMeter(event)));
  on("ui.render", { component: "UserMessage" }, (_, event, next) => next(withRecordFolded(event)));
  on("command.run", { command: "condenser" }, async ($, event) => ({ text: await command($, event.args), isTextDisplayOnly: true }));
  // The MCP server can't tell which conversation calls it.
  on("tool.call", { tool: /^mcp__plugin_condenser_condenser__/ }, async ($, event, next) => {
    const found = await recall($, event).catch(() => undefined);
    if (!found) return next(event);
    const images = found.pictures.map(({ mediaType, data }) => ({ type: "image", source: { type: "base64", media_type: mediaType, data } }));
    return { result: images.length === 0 ? found.text : [{ type: "text", text: found.text }, ...images] };
  });
}
