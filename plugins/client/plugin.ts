// What a plugin does in any agent that lets Condenser be its compaction. No method that serves a turn throws:
// where the sidecar fails, the user is told once and the agent carries on as it would alone.
import { recalled, type Recalled } from "./recalled.ts";
import type { Compaction, CompactParams, Conversation, Hosted, Notice } from "../../vscode-client/src/protocol.ts";
import { messageOf, Refusal } from "./connection.ts";
import type { Handlers } from "./connection.ts";
import { condenser } from "./installed.ts";
import { Sidecar } from "./sidecar.ts";
import type { Runtime } from "./sidecar.ts";

export const COMMAND = {
  name: "condenser",
  description: "Condenser: show the status, condense now, pause, pin or search",
  argumentHint: "[now FOCUS | pause | resume | pin NOTE | unpin HANDLE | drop HANDLE | erase HANDLE | search WORDS | from TASK | project | undo]",
};

/** The sidecar's code for a tail that doesn't join what it has. */
const NOT_A_TAIL = 1002;

export interface Host {
  runtime: Runtime;
  generate: Handlers["generate"];
  /** Tells the user, and never the model. */
  show: (message: string, level: "info" | "warning", taskId?: string) => void;
  /** A task that the plugin follows has changed. Without a status, Condenser is not working. */
  changed: (taskId: string, hosted: Hosted | undefined) => void;
}

/** A task's calls go one at a time, as each takes it to a point in the log. */
interface Line {
  last: Promise<unknown>;
  /** The newest point to follow to. It outdates any that is still waiting. */
  next?: Conversation;
}

/** A host may throw once its screen has gone, which must not end it or the sidecar. */
function guarded<Args extends unknown[]>(call: (...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    try {
      call(...args);
    } catch {
      // Nobody is left to tell.
    }
  };
}

export class Plugin {
  private readonly sidecar: Sidecar;
  private readonly host: Host;
  private readonly lines = new Map<string, Line>();
  private readonly told = new Set<string>();
  private isStopped = false;

  constructor(host: Host) {
    this.host = { ...host, show: guarded(host.show), changed: guarded(host.changed) };
    const notice = (level: "info" | "warning") => ({ taskId, message, notify }: Notice) => {
      if (notify && this.lines.has(taskId)) this.host.show(message, level, taskId);
    };
    this.sidecar = new Sidecar({
      runtime: host.runtime,
      argv: [...condenser, "serve"],
      defaults: { autoRecall: true },
      generate: host.generate,
      onLost: (cause) => { this.fail(cause); },
      on: {
        "context/didChange": ({ taskId, hosted }) => { if (this.lines.has(taskId)) this.host.changed(taskId, hosted); },
        "context/didWarn": notice("info"),
        "context/didCondense": notice("info"),
        "context/didFail": notice("warning"),
        "window/showMessage": ({ message }) => { this.tellOnce(message, message); },
      },
    });
  }

  /** Has the task catch up with the log. A turn need not wait for that. `whole` gives the document, should its tail not do. */
  async follow(conversation: Conversation, whole?: () => Promise<object>): Promise<void> {
    const line = this.lineOf(conversation.taskId);
    line.next = conversation;
    await this.orAlone(() => this.inTurn(line, async () => {
      const { next } = line;
      line.next = undefined;
      const status = next && (await this.send(next, whole));
      if (status) this.host.changed(status.taskId, status.hosted);
    }));
  }

  /** It throws only if the user calls it off. */
  async compact(params: CompactParams, signal?: AbortSignal): Promise<Compaction> {
    const line = this.lineOf(params.taskId);
    line.next = undefined;
    return (await this.orAlone(() => this.inTurn(line, () => this.sidecar.request("plugin/compact", params, signal)), signal)) ?? {};
  }

  /** What the model should get beside the human's new turn, or "". */
  async prompt({ taskId, project, parent }: Pick<Conversation, "taskId" | "project" | "parent">, prompt: string): Promise<string> {
    const answer = await this.orAlone(() => this.sidecar.request("plugin/prompt", { taskId, project, parent, prompt }));
    if (answer?.hosted) this.host.changed(taskId, answer.hosted);
    return answer?.text ?? "";
  }

  async command(conversation: Conversation, line: string): Promise<{ text: string; compact?: string }> {
    await this.follow(conversation);
    try {
      const { taskId, project, agent, model } = conversation;
      return await this.sidecar.request("plugin/command", { taskId, project, agent, model, line });
    } catch (error) {
      return { text: `That did not work: ${messageOf(error)}` };
    }
  }

  /** Runs the model's call of a recall tool. What it throws is for the model. */
  async callTool(taskId: string, name: string, input: object): Promise<Recalled> {
    await this.lineOf(taskId).last;
    return recalled(await this.sidecar.request("task/callTool", { taskId, name, arguments: input }));
  }

  /** Waits until all that was followed is stored. */
  async settle(): Promise<void> {
    await Promise.all([...this.lines.values()].map((line) => line.last));
  }

  /** Ends the sidecar as the agent exits, with no word of a failure. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await this.sidecar.stop();
  }

  /** Says, once, that the agent is on its own. */
  fail(cause: string): void {
    if (this.isStopped) return;
    for (const taskId of this.lines.keys()) this.host.changed(taskId, undefined);
    this.tellOnce("failure", `Condenser failed: ${cause}. Until it works again, the agent compacts as it would alone. 'condenser doctor' says more.`);
  }

  tellOnce(topic: string, message: string): void {
    if (!this.told.has(topic)) this.host.show(message, "warning");
    this.told.add(topic);
  }

  private async send(conversation: Conversation, whole?: () => Promise<object>) {
    try {
      return await this.sidecar.request("plugin/follow", conversation);
    } catch (error) {
      if (!whole || !(error instanceof Refusal) || error.code !== NOT_A_TAIL) throw error;
      return this.sidecar.request("plugin/follow", { ...conversation, document: await whole(), isTail: false });
    }
  }

  private lineOf(taskId: string): Line {
    const line = this.lines.get(taskId) ?? { last: Promise.resolve() };
    this.lines.set(taskId, line);
    return line;
  }

  private inTurn<Result>(line: Line, call: () => Promise<Result>): Promise<Result> {
    const result = line.last.then(call);
    line.last = result.catch(() => undefined);
    return result;
  }

  private async orAlone<Result>(call: () => Promise<Result>, signal?: AbortSignal): Promise<Result | undefined> {
    try {
      return await call();
    } catch (error) {
      signal?.throwIfAborted();
      this.fail(messageOf(error));
      return undefined;
    }
  }
}
