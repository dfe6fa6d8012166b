// JSON-RPC with one sidecar process, for as long as it lives.
import type { GenerateParams, GenerateResult } from "../../vscode-client/src/protocol.ts";
import { frame, FrameReader } from "./frames.ts";

/** A sidecar that has been silent for this many seconds while it is asked is taken to hang. */
const MOST_SILENT_SECONDS = 10;
const REQUEST_FAILED = -32803;

/** A running `condenser serve`. */
export interface Child {
  send(text: string): Promise<unknown>;
  /** What it prints. It ends, or throws the cause, when the process does. */
  output: AsyncIterable<string>;
  kill(): void;
}

/** Calls back once a second, until the returned function is called. */
export type Ticker = (tick: () => void) => () => void;

export interface Handlers {
  notified(method: string, params: unknown): void;
  generate(params: GenerateParams, signal: AbortSignal): Promise<GenerateResult>;
}

/** The sidecar's own answer to a call that it could not carry out. Any other error means that it is gone. */
export class Refusal extends Error {
  readonly code: number;

  constructor({ code, message }: { code: number; message: string }) {
    super(message);
    this.code = code;
  }
}

export class Hang extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

interface Incoming {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

export class Connection {
  /** Resolves with the cause once the process is gone. */
  readonly ended: Promise<Error>;
  private cause: Error | undefined;
  private onEnd: ((cause: Error) => void) | undefined;
  private readonly child: Child;
  private readonly ticker: Ticker;
  private readonly handlers: Handlers;
  private readonly calls = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();
  private readonly generating = new Map<unknown, AbortController>();
  private lastId = 0;
  private silentSeconds = 0;
  private stopWatching: (() => void) | undefined;

  constructor(child: Child, ticker: Ticker, handlers: Handlers) {
    this.child = child;
    this.ticker = ticker;
    this.handlers = handlers;
    this.ended = new Promise((resolve) => (this.onEnd = resolve));
    void this.read();
  }

  async request(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    signal?.throwIfAborted();
    if (this.cause) throw this.cause;
    const id = ++this.lastId;
    const cancel = () => { this.send({ method: "$/cancelRequest", params: { id } }); };
    signal?.addEventListener("abort", cancel);
    this.stopWatching ??= this.ticker(() => { this.checkPulse(); });
    try {
      return await new Promise((resolve, reject) => {
        this.calls.set(id, { resolve, reject });
        this.send({ id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.calls.delete(id);
      if (this.calls.size === 0) {
        this.stopWatching();
        this.stopWatching = undefined;
      }
    }
  }

  end(cause: Error): void {
    if (this.cause) return;
    this.cause = cause;
    this.child.kill();
    this.onEnd?.(cause);
    for (const call of this.calls.values()) call.reject(cause);
    for (const abort of this.generating.values()) abort.abort();
  }

  /** A call may rightly take minutes, so the sidecar is asked something trivial meanwhile. Counting ticks leaves out a machine's sleep. */
  private checkPulse(): void {
    if (++this.silentSeconds > MOST_SILENT_SECONDS) this.end(new Hang("the sidecar stopped answering"));
    else this.send({ id: "pulse", method: "summary/writers" });
  }

  private send(message: object): void {
    // A broken pipe says less than the exit that comes with it.
    if (!this.cause) this.child.send(frame(message)).catch(() => undefined);
  }

  private async read(): Promise<void> {
    const frames = new FrameReader();
    try {
      for await (const piece of this.child.output) {
        this.silentSeconds = 0;
        for (const message of frames.take(piece)) this.receive(message as Incoming);
      }
      this.end(new Error("the sidecar ended"));
    } catch (error) {
      this.end(new Error(messageOf(error)));
    }
  }

  private receive({ id, method, params, result, error }: Incoming): void {
    if (method === "summary/generate") void this.answer(id, params as GenerateParams);
    else if (method === "$/cancelRequest") this.generating.get((params as Incoming).id)?.abort();
    else if (method) this.handlers.notified(method, params);
    else if (error) this.calls.get(id)?.reject(new Refusal(error));
    else this.calls.get(id)?.resolve(result);
  }

  private async answer(id: unknown, params: GenerateParams): Promise<void> {
    const abort = new AbortController();
    this.generating.set(id, abort);
    try {
      this.send({ id, result: await this.handlers.generate(params, abort.signal) });
    } catch (error) {
      this.send({ id, error: { code: REQUEST_FAILED, message: messageOf(error) } });
    } finally {
      this.generating.delete(id);
    }
  }
}
