// The part of Claude Code's interface for plugins that we use, as of 2.1.358.

/** One line of a conversation. A reply has one for each of its blocks. */
export interface Row {
  role: "user" | "assistant";
  text: string;
  toolUses: { tool: string; tool_use_id: string; input: object }[];
  toolResults?: { tool_use_id: string }[];
  /** Its id in the log, as a compaction is given it. With it, the row stays as Claude Code has it. */
  handle?: string;
  /** The same id, as a read of the last rows gives it. */
  uuid?: string;
}

export interface CompactEvent {
  trigger: "manual" | "auto" | "plugin" | "precompute";
  agentId?: string;
  instructions?: string;
  messages: readonly Row[];
}

export interface Compacted {
  messages?: readonly Row[];
  skip?: string;
}

export type Piece = { stream: "stdout" | "stderr"; text: string } | { exit: { code: number | null; signal: string | null } };

export interface Completion {
  isAnswered: boolean;
  text?: string;
  reason?: string;
  status?: number;
  usage: { output_tokens: number };
}

interface Timer {
  cancel(): void;
}

export interface Usage {
  context: { window: number; breakdown?: { autoCompactThreshold?: number; isAutoCompactEnabled: boolean } };
}

export interface Engine {
  clock: Record<"after" | "every", (ms: number, callback: () => void) => Timer>;
  command: {
    register(command: { name: string; description: string; argumentHint: string; immediate: true }): Promise<unknown>;
    run(run: { command: string; args: string }): Promise<unknown>;
  };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  model: {
    complete(
      request: { model?: string; system?: string; prompt: string; maxTokens: number; from?: { agentId?: string } },
      options: { signal: AbortSignal },
    ): Promise<Completion>;
  };
  process: {
    open(request: { argv: string[] }): Promise<{ token: unknown }>;
    send(request: { token: unknown; text: string }): Promise<unknown>;
    read(request: { token: unknown }): Promise<Piece>;
    close(request: { token: unknown }): Promise<unknown>;
  };
  session: {
    id(): Promise<string>;
    info(): Promise<{ transcriptPath: string }>;
    messages(request: { last: number; agentId?: string }): Promise<Row[] | { deny: string }>;
    model(): Promise<string>;
    root(): Promise<string>;
    surfaces(): Promise<readonly string[]>;
    usage(request: { breakdown: "summary" }): Promise<Usage>;
    version(): Promise<{ version: string }>;
  };
  ui: {
    invalidate(event: "ui.render"): void;
    log(text: string): void;
    status(text: string | undefined): void;
  };
}

export type Next<Event, Result> = ((event: Event) => Promise<Result>) & { signal: AbortSignal };

type Hook<Event, Result = unknown> = ($: Engine, event: Event, next: Next<Event, Result>) => Promise<Result>;

export interface Step {
  model: string;
  agentId?: string;
}

/** The call's arguments stand beside these. */
export interface ToolCall {
  tool: string;
  tool_use_id: string;
  agentId?: string;
}

/** The footer has modes, and a user's message has text. */
export interface Drawing {
  props: { modes?: readonly string[]; text?: string; isExpanded?: boolean };
}

type StepHook = ($: Engine, event: Step, next: (event: Step) => AsyncGenerator) => AsyncGenerator;

interface Hooks {
  "session.start": Hook<{ isInteractive: boolean }>;
  "session.end": Hook<object>;
  "session.load": Hook<object>;
  "session.append": Hook<{ uuid: string; agentId?: string }>;
  "session.compact": Hook<CompactEvent, Compacted>;
  "prompt.context": Hook<object>;
  "prompt.submit": Hook<{ text: string; context?: readonly string[]; origin: { kind: string }; command?: object }>;
  "turn.start": Hook<{ agentId?: string }>;
  "turn.step": StepHook;
  "turn.complete": Hook<{ agentId?: string }>;
  "classic.PostToolBatch": Hook<{ agent_id?: string }>;
  "ui.render": Hook<Drawing>;
  "command.run": Hook<{ args: string }>;
  "tool.call": Hook<ToolCall>;
}

export interface On {
  <Name extends keyof Hooks>(name: Name, hook: Hooks[Name]): unknown;
  <Name extends keyof Hooks>(name: Name, matcher: object, hook: Hooks[Name]): unknown;
}
