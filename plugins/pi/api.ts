// The part of pi's interface for extensions that we use, as of 1.11.0.

export interface Call {
  name?: string;
  arguments?: { path?: unknown };
}

export interface Block extends Call {
  type: string;
  text?: string;
}

export interface Message {
  role: string;
  content?: string | Block[];
  timestamp: number;
  /** The calls that a tool made to other tools. */
  nestedCalls?: { calls: Call[] };
}

export interface Reply extends Message {
  provider: string;
  model: string;
  stopReason: string;
  errorMessage?: string;
  usage: { totalTokens: number };
}

/** One line of a session's log. */
export interface Entry {
  type: string;
  id: string;
  message?: Message;
  details?: unknown;
}

export interface CompactionDraft {
  summary: string;
  /** Null keeps no message. */
  firstKeptEntryId: string | null;
  details: object;
}

export interface Model {
  id: string;
  provider: string;
  api: string;
  contextWindow: number;
}

/** It throws on any use once its session has shut down. */
export interface Context {
  cwd: string;
  mode: "tui" | "rpc" | "json" | "print";
  hasUI: boolean;
  model: Model | undefined;
  signal: AbortSignal | undefined;
  isIdle(): boolean;
  compact(options: { customInstructions?: string; onComplete(): void; onError(error: Error): void }): void;
  modelRegistry: {
    find(provider: string, id: string): Model | undefined;
    streamSimple(
      model: Model,
      request: { systemPrompt: string; messages: Message[] },
      options: { maxTokens: number; signal: AbortSignal; cacheRetention: "none"; sessionId: string },
    ): { result(): Promise<Reply> };
  };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getLeafId(): string | null;
    getBranch(): Entry[];
  };
  ui: {
    notify(message: string, level: "info" | "warning"): void;
    setStatus(key: string, text: string | undefined): void;
  };
}

export interface Input {
  text: string;
  source: "interactive" | "rpc" | "extension";
}

export interface BeforeCompact {
  reason: "manual" | "threshold" | "overflow";
  customInstructions?: string;
  preparation: { tokensBefore: number };
  signal: AbortSignal;
}

export interface CompactAnswer {
  cancel?: boolean;
  compaction?: CompactionDraft & { tokensBefore: number };
}

export interface TurnEnd {
  toolResults: Message[];
  outcome: "completed" | "aborted" | "error";
  /** What other extensions want appended to the log. */
  entries: { type: string }[];
}

type Handler<Event, Result = void> = (event: Event, ctx: Context) => Result | Promise<Result>;

interface Handlers {
  session_start: Handler<object>;
  session_shutdown: Handler<object>;
  session_tree: Handler<object>;
  session_compact: Handler<object>;
  session_before_compact: Handler<BeforeCompact, CompactAnswer | undefined>;
  model_select: Handler<object>;
  input: Handler<Input>;
  message_end: Handler<{ message: Message }, { message: Message } | undefined>;
  context: Handler<{ messages: Message[] }>;
  turn_end: Handler<TurnEnd, Pick<TurnEnd, "entries"> | undefined>;
  agent_settled: Handler<object>;
}

interface Reserve {
  reserveTokens?: number;
}

export interface Pi {
  on<Name extends keyof Handlers>(name: Name, handler: Handlers[Name]): unknown;
  registerCommand(name: string, command: { description: string; handler(line: string, ctx: Context): Promise<void> }): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    annotations?: object;
    execute(callId: string, input: object): Promise<{ content: Block[]; details: object }>;
  }): void;
  sendMessage(message: { customType: string; content: string; display: boolean }, options: { deliverAs: "nextTurn" } | { triggerTurn: false }): void;
  appendUsage(record: { kind: string; provider: string; model: string; usage: object }): void;
  getSettings(): { compaction?: Reserve & { enabled?: boolean; modelOverrides?: Record<string, Reserve | undefined> } };
}
