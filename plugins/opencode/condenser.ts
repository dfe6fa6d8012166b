// Condenser in one project that opencode has open: its sessions, its sidecar, and what the user is shown.
import { isMainThread } from "node:worker_threads";
import type { Hosted } from "../../vscode-client/src/protocol.ts";
import { node } from "../client/node.ts";
import { Plugin } from "../client/plugin.ts";
import type { Client, Config, Event, SessionInfo } from "./api.ts";
import { eventOf, noteIn } from "./channel.ts";
import type { Note } from "./channel.ts";
import { TASK_PREFIX } from "./follower.ts";
import { Session } from "./session.ts";
import { Store } from "./store.ts";
import { Writer, WRITER_TITLE } from "./writer.ts";

const TOAST_MS = 10_000;

export class Condenser {
  readonly plugin: Plugin;
  readonly writer: Writer;
  config: Config = {};
  private readonly client: Client;
  private readonly project: string;
  private readonly sessions = new Map<string, Session>();
  /** Each session's meter, as the screen last got it. */
  private readonly meters = new Map<string, string>();
  /** The work that events have set off. opencode waits for none of it. */
  private readonly running = new Set<Promise<void>>();
  private isClosing = false;

  constructor(client: Client, project: string) {
    this.client = client;
    this.project = project;
    this.writer = new Writer(client);
    this.plugin = new Plugin({
      runtime: node,
      generate: (params, signal) => this.writer.generate(this.sessionOfTask(params.taskId)?.follower.prompt, params, signal),
      show: (message, level, taskId = "") => { this.show(this.sessionOfTask(taskId)?.info?.parentID ? `In a sub-agent: ${message}` : message, level); },
      changed: (taskId, hosted) => { this.inBackground(this.changed(taskId.slice(TASK_PREFIX.length), hosted)); },
    });
  }

  /** It is undefined for a session in which a summary is written. */
  sessionOf(id: string): Session | undefined {
    if (!this.sessions.has(id) && !this.writer.jobs.has(id)) this.sessions.set(id, new Session(this.plugin, new Store(this.client, id), this.project));
    return this.sessions.get(id);
  }

  /** Runs work whose failure must not reach opencode. */
  async safely(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      // opencode's client throws the body of the response.
      this.plugin.fail(error instanceof Error ? error.message : `opencode answered ${JSON.stringify(error)}`);
    }
  }

  inBackground(work: Promise<unknown>): void {
    const done = this.safely(() => work).finally(() => this.running.delete(done));
    this.running.add(done);
  }

  async handle(event: Event): Promise<void> {
    switch (event.type) {
      case "session.created":
      case "session.updated":
        return this.update(event.properties.info);
      case "session.deleted":
        this.sessions.delete(event.properties.info.id);
        return;
      case "session.status":
        return this.setBusy(event.properties.sessionID, event.properties.status.type !== "idle");
      case "session.compacted":
        return this.sessions.get(event.properties.sessionID)?.compacted();
      case "tui.command.execute":
        return this.answer(noteIn(event));
    }
  }

  /** Stores the last messages, and calls off any summary that is being written. */
  async close(): Promise<void> {
    this.isClosing = true;
    await Promise.all(this.running);
    await this.plugin.stop();
    await this.writer.settle();
  }

  private async update(info: SessionInfo): Promise<void> {
    const session = info.title === WRITER_TITLE ? undefined : this.sessionOf(info.id);
    if (!session) return;
    const isUndoOrRedo = session.info?.revert?.messageID !== info.revert?.messageID;
    session.info = info;
    if (isUndoOrRedo) await session.follower.follow();
  }

  private async setBusy(id: string, isBusy: boolean): Promise<void> {
    const session = isBusy ? this.sessionOf(id) : this.sessions.get(id);
    if (session && isBusy) session.isBusy = true;
    else if (session?.isBusy) await session.becomeIdle();
  }

  private async changed(sessionID: string, hosted: Hosted | undefined): Promise<void> {
    if (this.isClosing) return;
    const due = this.config.compaction?.auto === false ? undefined : hosted?.due;
    await Promise.all([this.sessions.get(sessionID)?.setDue(due), this.showMeter(sessionID, hosted?.meter ?? "")]);
  }

  private async showMeter(sessionID: string, text: string): Promise<void> {
    if (this.meters.get(sessionID) === text) return;
    this.meters.set(sessionID, text);
    await this.send({ kind: "meter", sessionID, text });
  }

  private async answer(note: Note | undefined): Promise<void> {
    if (note?.kind === "open") {
      this.meters.delete(note.sessionID);
      await this.sessionOf(note.sessionID)?.follower.follow();
    }
    if (note?.kind !== "command") return;
    const session = this.sessionOf(note.sessionID);
    if (!session) return;
    await this.send({ kind: "answer", sessionID: note.sessionID, text: await session.command(note.line) });
    await session.compactOnRequest();
  }

  private async send(note: Note): Promise<void> {
    await this.client.tui.publish({ body: eventOf(note), throwOnError: true });
  }

  private show(message: string, variant: "info" | "warning"): void {
    // `opencode run` shows no toast. The terminal interface, which a line on stderr would garble, runs plugins in a worker.
    if (isMainThread && variant === "warning") process.stderr.write(`${message}\n`);
    this.client.tui.showToast({ body: { title: "Condenser", message, variant, duration: TOAST_MS }, throwOnError: true }).catch(() => undefined);
  }

  private sessionOfTask(taskId: string): Session | undefined {
    return this.sessions.get(taskId.slice(TASK_PREFIX.length));
  }
}
