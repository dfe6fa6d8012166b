// The API that `activate` returns, as docs/protocol.md describes it. Types only: copy it with protocol.ts.
import type { CancellationToken, Event } from "vscode";
import type { Condensation, Context, Message, Notifications, OpenParams, Status } from "./protocol";

export interface CondenserExports {
  /** Throws if this Condenser doesn't offer that version. Within a version, things are only added. */
  getAPI(version: 1): CondenserApi;
}

export interface CondenserApi {
  readonly version: 1;
  /** Creates or resumes a task, and makes it the one that the meter shows. Open it again to change its model or tools. */
  openTask(params: OpenParams): Promise<Task>;
}

/** Calls take effect in the order that they were made, and carry on across a restart of the sidecar. */
export interface Task {
  readonly taskId: string;

  /** Adds messages, and resolves once they are on disk. `usage` is the provider's, as it came with the reply. */
  append(messages: Message[], usage?: object): Promise<Status>;
  /** Hands over the whole history, for an agent that keeps its own. */
  sync(messages: Message[], usage?: object): Promise<Status>;
  /** What to send to the model now. Condenses first if that is due. */
  prepare(token?: CancellationToken): Promise<Context>;
  /** Takes the text of the provider's "too long" error, and returns a smaller context. Rejects any other error. */
  reportOverflow(error: string, token?: CancellationToken): Promise<Context>;
  condense(focus?: string, token?: CancellationToken): Promise<Condensation>;
  checkpoint(name: string): Promise<Status>;
  /** Goes back to a checkpoint, or to the history's first so many messages. */
  rewind(to: string | number): Promise<Status>;
  status(): Promise<Status>;
  /** The originals on the current branch. */
  history(): Promise<Message[]>;

  readonly onDidChange: Event<Status>;
  readonly onDidWarn: Event<Notifications["context/didWarn"]>;
  readonly onWillCondense: Event<Notifications["context/willCondense"]>;
  readonly onDidCondense: Event<Notifications["context/didCondense"]>;
  readonly onDidFail: Event<Notifications["context/didFail"]>;
}
