// The part of OpenClaw's plugin API that we use, so that the plugin builds without OpenClaw installed.

export interface Block {
  type: string;
  id?: string;
  text?: string;
}

/** A message in the pi format. */
export interface HostMessage {
  role: string;
  content?: string | Block[];
  timestamp?: number | string;
  usage?: object;
}

export interface SessionRef {
  sessionId?: string;
  sessionKey?: string;
  agentId?: string;
}

export interface Llm {
  complete(request: {
    systemPrompt: string;
    messages: { role: "user"; content: string }[];
    maxTokens: number;
    purpose: string;
    signal: AbortSignal;
  }): Promise<{ text: string; stopReason?: string; usage?: { inputTokens?: number; outputTokens?: number } }>;
}

export interface EngineParams extends SessionRef {
  sessionTarget?: { agentId?: string };
  runtimeSettings?: {
    model: { provider: string | null; resolved: string | null };
    limits: { promptTokenBudget: number | null };
  };
  runtimeContext?: { provider?: string; model?: string; tokenBudget?: number; trigger?: string; llm?: Llm };
}

export interface TurnParams extends EngineParams {
  messages: HostMessage[];
  isHeartbeat?: boolean;
}

export interface AssembleParams extends TurnParams {
  model?: string;
  tokenBudget?: number;
  availableTools?: Set<string>;
  /** The running turn's words, which the host adds behind our answer. */
  prompt?: string;
}

export interface CompactParams extends EngineParams {
  compactionTarget?: "budget" | "threshold";
  customInstructions?: string;
  abortSignal?: AbortSignal;
}

export interface CompactResult {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  result?: { tokensBefore: number; tokensAfter?: number };
}

export interface ContextEngine {
  info: object;
  bootstrap(params: EngineParams): Promise<{ bootstrapped: boolean }>;
  ingest(): Promise<{ ingested: boolean }>;
  assemble(params: AssembleParams): Promise<{ messages: HostMessage[]; estimatedTokens: number }>;
  commitTurn(params: TurnParams): Promise<{ status: "committed" | "duplicate" }>;
  compact(params: CompactParams): Promise<CompactResult>;
}

export interface CommandContext extends SessionRef {
  args?: string;
  runtimeContext?: { llm?: Llm };
}

export interface Command {
  name: string;
  description: string;
  acceptsArgs: boolean;
  handler(context: CommandContext): Promise<{ text: string }>;
}

export interface ToolSchema {
  name: string;
  description: string;
  parameters: object;
}

export interface Tool extends ToolSchema {
  label: string;
  catalogMode: "direct-only";
  execute(callId: string, args: Record<string, unknown>): Promise<{ content: Block[]; details: object }>;
}

export interface Dispatcher {
  sendBlockReply(payload: { text: string; isStatusNotice: true }): boolean;
}

export interface DispatchEvent {
  sessionKey?: string;
  sendPolicy: "allow" | "deny";
  suppressUserDelivery?: boolean;
  originatingChannel?: string;
  originatingTo?: string;
  originatingAccountId?: string;
  originatingThreadId?: string | number;
  ctx: { CommandBody?: string; CommandAuthorized?: boolean; CommandTargetSessionKey?: string };
}

export interface OutboundAdapter {
  sendText?(message: { cfg: HostConfig; to: string; text: string; accountId?: string; threadId?: string | number }): Promise<unknown>;
}

export interface Hooks {
  llm_input(event: { sessionId: string; systemPrompt?: string; tools?: ToolSchema[] }, context: SessionRef): void;
  reply_dispatch(event: DispatchEvent, context: { dispatcher: Dispatcher }): Promise<void>;
}

export interface HostConfig {
  models?: { providers?: Record<string, { models?: { id: string; contextWindow?: number; maxTokens?: number }[] } | undefined> };
}

export interface Logger {
  info(message: string): void;
  warn(message: string): void;
}

export interface PluginApi {
  config: HostConfig;
  pluginConfig?: { folder?: string; dataDir?: string };
  registrationMode: string;
  logger: Logger;
  lifecycle?: { onDispose?(cleanup: () => Promise<void>): void };
  runtime: {
    channel: { outbound: { loadAdapter(channel: string): Promise<OutboundAdapter | undefined> } };
    state: { resolveStateDir(): string };
    modelConfig: { resolveDefaultModelForAgent(params: { cfg: HostConfig; agentId?: string }): { provider: string; model: string } };
    agent: { session: { getSessionEntry(session: SessionRef): { sessionId: string; sessionStartedAt?: number } | undefined } };
  };
  on<Name extends keyof Hooks>(name: Name, handler: Hooks[Name]): void;
  registerContextEngine(id: string, create: () => ContextEngine): void;
  registerCommand(command: Command): void;
  registerTool(create: (session: SessionRef) => Tool, options: { name: string }): void;
}
