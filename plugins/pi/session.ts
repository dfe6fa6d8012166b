// One session of pi's, from its start to its shutdown, with a sidecar of its own.
import type { Recalled } from "../client/recalled.ts";
import { setTimeout } from "node:timers/promises";
import type { CompactParams, Hosted } from "../../vscode-client/src/protocol.ts";
import { node } from "../client/node.ts";
import { Plugin } from "../client/plugin.ts";
import type { BeforeCompact, CompactAnswer, CompactionDraft, Context, Input, Pi, TurnEnd } from "./api.ts";
import { compactsByItself, conversationOf, taskIdOf } from "./conversation.ts";
import { entryOf } from "./entry.ts";
import { generate } from "./generate.ts";

/** How long the end of a session waits for its last messages to be archived. */
const EXIT_PATIENCE_MS = 3000;

type Level = "info" | "warning";

/** Without a screen, stdout is the model's answer. */
export function tell(ctx: Context, message: string, level: Level): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else console.error(message);
}

export class Session {
  private readonly pi: Pi;
  private readonly ctx: Context;
  private readonly plugin: Plugin;
  private due: Hosted["due"];
  /** The compaction that we have asked pi for because one was due. */
  private asked: Promise<unknown> | undefined;
  /** After one that failed, we ask for no other until the model has been asked again. */
  private mayAsk = true;
  /** pi redraws its screen after a compaction, so what the user is told meanwhile waits here. */
  private held: [string, Level][] | undefined;
  private hasEnded = false;

  constructor(pi: Pi, ctx: Context) {
    this.pi = pi;
    this.ctx = ctx;
    this.plugin = new Plugin({
      runtime: node,
      generate: (params, signal) => generate(pi, ctx, params, signal),
      show: (message, level) => { this.show(message, level); },
      changed: (_, hosted) => { this.changed(hosted); },
    });
  }

  follow(isAsking = false): void {
    void this.plugin.follow({ ...conversationOf(this.pi, this.ctx), isAsking });
  }

  /** What was known of the branch that the user has left no longer holds. */
  moved(): void {
    this.changed(undefined);
    this.follow();
  }

  asking(): void {
    this.mayAsk = true;
    this.follow(true);
    if (!compactsByItself(this.pi)) this.plugin.tellOnce("off", "pi's auto-compact is off, so Condenser condenses only on /compact. Turn it on in /settings.");
  }

  async input({ text, source }: Input): Promise<void> {
    const content = await this.plugin.prompt(conversationOf(this.pi, this.ctx), source === "extension" ? "" : text);
    await this.compactIdly();
    if (content) this.pi.sendMessage({ customType: "condenser", content, display: false }, this.ctx.isIdle() ? { deliverAs: "nextTurn" } : { triggerTurn: false });
  }

  /** Compacts between two requests of a run. After its last reply, that can wait for the next input. */
  async turnEnd({ toolResults, outcome, entries }: TurnEnd): Promise<Pick<TurnEnd, "entries"> | undefined> {
    if (!this.due || outcome !== "completed" || toolResults.length === 0) return undefined;
    const entry = await this.condense("due", undefined, this.ctx.signal);
    return entry && { entries: [...entries, { type: "compaction", ...entry }] };
  }

  async beforeCompact({ reason, customInstructions, preparation, signal }: BeforeCompact): Promise<CompactAnswer> {
    const by = this.asked ? "due" : reason === "manual" ? "user" : "agent";
    const entry = await this.condense(by, customInstructions, signal);
    return entry ? { compaction: { ...entry, tokensBefore: preparation.tokensBefore } } : { cancel: by === "due" || signal.aborted };
  }

  async command(line: string): Promise<void> {
    const { text, compact: focus } = await this.plugin.command(conversationOf(this.pi, this.ctx), line);
    this.show(text, "info");
    const error = focus === undefined ? undefined : await this.runCompact(focus);
    if (error && !this.ctx.hasUI) this.show(error.message, "warning");
  }

  callTool(name: string, input: object): Promise<Recalled> {
    return this.plugin.callTool(taskIdOf(this.ctx), name, input);
  }

  async end(): Promise<void> {
    this.mayAsk = false;
    this.follow();
    const isLate = await Promise.race([this.plugin.settle(), setTimeout(EXIT_PATIENCE_MS, true, { ref: false })]);
    if (isLate) this.plugin.fail("the last messages were not archived in time, and will be when the session is resumed");
    this.changed(undefined);
    this.hasEnded = true;
    await this.plugin.stop();
  }

  private show(message: string, level: Level): void {
    if (this.held) this.held.push([message, level]);
    else if (!this.hasEnded) tell(this.ctx, message, level);
  }

  private changed(hosted: Hosted | undefined): void {
    if (this.hasEnded) return;
    this.ctx.ui.setStatus("condenser", hosted?.meter);
    this.due = compactsByItself(this.pi) ? hosted?.due : undefined;
    // Only pi's own screen queues a prompt that comes during a compaction. A program's would be refused.
    if (this.due === "now" && this.ctx.mode === "tui") void this.compactIdly();
  }

  private async compactIdly(): Promise<void> {
    if (this.due && this.mayAsk && this.ctx.isIdle()) {
      this.asked ??= this.runCompact().then((error) => {
        this.asked = undefined;
        this.mayAsk &&= error === undefined;
      });
    }
    await this.asked;
  }

  /** Does what /compact does, and gives the reason if that failed. */
  private runCompact(focus?: string): Promise<Error | undefined> {
    return new Promise((resolve) => {
      this.ctx.compact({ customInstructions: focus, onComplete: () => { resolve(undefined); }, onError: resolve });
    });
  }

  private async condense(by: CompactParams["by"], focus?: string, signal?: AbortSignal): Promise<CompactionDraft | undefined> {
    const held: [string, Level][] = (this.held = []);
    // It throws only when the user has called it off.
    const compaction = await this.plugin.compact({ ...conversationOf(this.pi, this.ctx), by, focus }, signal).catch(() => ({}));
    this.due = undefined;
    setImmediate(() => {
      this.held = undefined;
      for (const [message, level] of held) this.show(message, level);
    });
    return entryOf(compaction, this.ctx.sessionManager.getBranch());
  }
}
