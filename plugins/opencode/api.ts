// The part of opencode's interface for plugins that we use, as of 1.19.5.

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  /** The human didn't type it. */
  synthetic?: boolean;
  /** The model doesn't get it. */
  ignored?: boolean;
  time?: object;
  metadata?: { condenser?: { dropThinking?: boolean; becomes?: Partial<Part> }; compaction_continue?: boolean };
  /** A compaction's: whether the turn goes on after it, and the first message that it keeps. */
  auto?: boolean;
  tail_start_id?: string;
}

export interface UserInfo {
  role: "user";
  id: string;
  sessionID: string;
  time: { created: number };
  agent: string;
  model: { providerID: string; modelID: string; variant?: string };
}

export interface ReplyInfo {
  role: "assistant";
  id: string;
  sessionID: string;
  time: { created: number; completed?: number };
  parentID: string;
  summary?: boolean;
  finish?: string;
  error?: { name: string; data?: { message?: string } };
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Message<Info = UserInfo | ReplyInfo> {
  info: Info;
  parts: Part[];
}

export interface SessionInfo {
  id: string;
  title: string;
  parentID?: string;
  /** Set from /undo until the next prompt, which removes the messages. */
  revert?: { messageID: string };
}

export interface Model {
  id: string;
  limit: { context: number; input?: number; output: number };
}

export interface Config {
  compaction?: { auto?: boolean; reserved?: number };
}

interface Prompt {
  agent: string;
  model: { providerID: string; modelID: string };
  variant?: string;
  system?: string;
  tools?: Record<string, boolean>;
  noReply?: boolean;
  parts: Partial<Part>[];
}

type Call<Request, Data = unknown> = (request: Request & { throwOnError: true }) => Promise<{ data: Data }>;

interface InSession {
  path: { id: string };
}

export interface Client {
  session: {
    create: Call<{ body: { parentID: string; title: string } }, SessionInfo>;
    get: Call<InSession, SessionInfo>;
    messages: Call<InSession & { query?: { limit?: number } }, Message[]>;
    prompt: Call<InSession & { body: Prompt }, Message>;
    abort: Call<InSession>;
    delete: Call<InSession>;
  };
  tui: {
    showToast: Call<{ body: { title: string; message: string; variant: "info" | "warning"; duration: number } }>;
    publish: Call<{ body: CommandEvent }>;
  };
  /** It reaches the server's routes for single messages and parts, which have no method above. */
  _client: Record<"patch" | "delete", Call<{ url: string; body?: Part }>>;
}

export interface CommandEvent {
  type: "tui.command.execute";
  properties: { command: string };
}

export type Event =
  | CommandEvent
  | { type: "session.created" | "session.updated" | "session.deleted"; properties: { info: SessionInfo } }
  | { type: "session.status"; properties: { sessionID: string; status: { type: "idle" | "busy" | "retry" } } }
  | { type: "session.compacted"; properties: { sessionID: string } };

export interface Tool {
  description: string;
  args: object;
  execute(input: object, context: { sessionID: string }): Promise<string | { output: string; attachments: { type: string; mime: string; url: string }[] }>;
}

/** opencode waits for a hook, and reads what that has changed in the output. One that throws ends the turn. */
type Hook<Input, Output = unknown> = (input: Input, output: Output) => Promise<void>;

interface OfSession {
  sessionID: string;
}

export interface Hooks {
  tool?: Record<string, Tool>;
  config?: Hook<Config>;
  event?: Hook<{ event: Event }>;
  dispose?: Hook<unknown>;
  "chat.message"?: Hook<OfSession, { message: UserInfo; parts: Part[] }>;
  "chat.params"?: Hook<OfSession & { agent: string; model: Model; message: UserInfo }, { maxOutputTokens?: number }>;
  "tool.definition"?: Hook<{ toolID: string }, { jsonSchema?: object }>;
  "tool.execute.after"?: Hook<OfSession>;
  "experimental.chat.system.transform"?: Hook<Partial<OfSession>, { system: string[] }>;
  "experimental.chat.messages.transform"?: Hook<object, { messages: Message[] }>;
  "experimental.session.compacting"?: Hook<OfSession, { prompt?: string }>;
  "experimental.text.complete"?: Hook<OfSession, { text: string }>;
}
