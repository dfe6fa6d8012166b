// One OpenClaw chat, as a task of the sidecar.
import type { Condensation, Context, Model, OpenParams, Status } from "../../../vscode-client/src/protocol.ts";
import { Refusal } from "../../client/connection.ts";
import { History, toolOutputIn, type Update } from "./history.ts";
import type { HostMessage, Llm, ToolSchema } from "./host.ts";
import type { ReloadingSidecar } from "./reloading.ts";

/** OpenClaw blanks a request's tool output beyond this many characters for each token of the window. */
const TOOL_OUTPUT_ALLOWANCE = 2;

export class Chat {
  readonly taskId: string;
  readonly sessionKey: string;
  /** What OpenClaw has told us so far. Each part arrives through another hook. */
  readonly setup: Partial<Pick<OpenParams, "model" | "system" | "tools" | "recall">> = {};
  /** Including those behind OpenClaw's tool search, which are not sent. */
  allTools: ToolSchema[] | undefined;
  summarizer: { model: Model; llm: Llm } | undefined;
  /** The provider refused the last request as too long. */
  overflowed = false;
  /** The failure that the person was last told of, until a context is made again. */
  failure: string | undefined;

  private readonly sidecar: ReloadingSidecar;
  private readonly history = new History();
  /** The history reaches up to the running turn, so adding that turn leaves no gap. */
  private upToDate = false;
  private toolOutputSent = 0;

  constructor(taskId: string, sessionKey: string, sidecar: ReloadingSidecar) {
    this.taskId = taskId;
    this.sessionKey = sessionKey;
    this.sidecar = sidecar;
  }

  async open(): Promise<Status> {
    const { taskId, setup, sidecar } = this;
    await sidecar.request("summary/configure", { hostModel: this.summarizer?.model });
    if (!setup.model) {
      // A command came before any turn: don't overwrite the model of a task that exists.
      try {
        return await sidecar.request("context/status", { taskId });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }
    const model = setup.model ?? { id: "unknown" };
    return sidecar.request("task/open", { ...setup, taskId, model, format: "pi", source: "openclaw", title: this.sessionKey });
  }

  /** What to send in place of `view`. The host adds `pending` tokens of the running turn after it, which begin with `prompt`. */
  async assemble(view: HostMessage[], pending: number, prompt?: string): Promise<{ messages: HostMessage[]; estimatedTokens: number }> {
    this.upToDate = false;
    await this.load();
    await this.store(this.history.follow(view));
    this.upToDate = true;
    const context = this.overflowed ? await this.recover() : await this.prepare({ pending, prompt });
    const messages = this.history.overlay(context.messages as HostMessage[]);
    this.toolOutputSent = toolOutputIn(messages);
    return { messages, estimatedTokens: context.tokens };
  }

  /** Stores a finished turn, and says whether it was new. A turn that is skipped here arrives with the next view. */
  async commit(turn: HostMessage[]): Promise<boolean> {
    if (!this.upToDate) return true;
    const { window } = await this.load();
    const update = this.history.afterTurn(turn);
    // The usage of a blanked request stops growing, and would keep the chat under the threshold for ever.
    const blanked = this.toolOutputSent + toolOutputIn(update.messages) > window * TOOL_OUTPUT_ALLOWANCE;
    await this.store(update, blanked ? undefined : update.messages.at(-1)?.usage);
    return update.messages.length > 0;
  }

  prepare(turn: { pending?: number; prompt?: string }, signal?: AbortSignal): Promise<Context> {
    return this.sidecar.request("context/prepare", { taskId: this.taskId, ...turn }, signal);
  }

  condense(focus: string | undefined, signal?: AbortSignal): Promise<Condensation> {
    return this.sidecar.request("context/condense", { taskId: this.taskId, focus: focus?.trim() }, signal);
  }

  private recover(): Promise<Context> {
    this.overflowed = false;
    // OpenClaw keeps the provider's own words to itself.
    return this.sidecar.request("context/overflow", { taskId: this.taskId, error: "context_length_exceeded" });
  }

  private async load(): Promise<Status> {
    const status = await this.open();
    if (status.length !== this.history.length) {
      const { messages } = await this.sidecar.request("task/history", { taskId: this.taskId });
      this.history.apply({ length: 0, messages: messages as HostMessage[] });
    }
    return status;
  }

  private async store(update: Update, usage?: object): Promise<void> {
    const { taskId, sidecar } = this;
    const { length, messages } = update;
    if (length < this.history.length) await sidecar.request("task/rewind", { taskId, length });
    if (messages.length > 0) await sidecar.request("task/append", { taskId, messages, usage, expectLength: length });
    this.history.apply(update);
  }
}
