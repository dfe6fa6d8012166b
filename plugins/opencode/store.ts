// Reads and changes what opencode has stored of one session.
import type { Client, Message, Part, SessionInfo, UserInfo } from "./api.ts";

/** What `opencode export` prints. */
export interface Export {
  info: SessionInfo;
  messages: Message[];
}

export class Store {
  readonly id: string;
  private readonly client: Client;

  constructor(client: Client, id: string) {
    this.client = client;
    this.id = id;
  }

  async info(): Promise<SessionInfo> {
    return (await this.client.session.get({ path: { id: this.id }, throwOnError: true })).data;
  }

  /** With a limit, only so many of the newest. */
  async messages(limit?: number): Promise<Message[]> {
    return (await this.client.session.messages({ path: { id: this.id }, query: { limit }, throwOnError: true })).data;
  }

  async export(limit?: number): Promise<Export> {
    const [info, messages] = await Promise.all([this.info(), this.messages(limit)]);
    return { info, messages };
  }

  /**
   * Adds the message that has opencode compact. Mid-turn it waits for the next step, and the turn goes on after it.
   * session.summarize would lose the model's variant, and can't be waited for while a turn runs. A prompt takes no
   * part of this type, so `unwrapMarker` makes it one on its way in.
   */
  async addMarker({ agent, model }: UserInfo, isMidTurn: boolean): Promise<Message> {
    const { variant, ...named } = model;
    const part = { type: "text", text: "", synthetic: true, metadata: { condenser: { becomes: { type: "compaction", auto: isMidTurn } } } };
    const body = { agent, model: named, variant, noReply: isMidTurn, parts: [part] };
    return (await this.client.session.prompt({ path: { id: this.id }, body, throwOnError: true })).data;
  }

  async savePart(part: Part): Promise<void> {
    await this.client._client.patch({ url: `${this.urlOf(part)}/part/${part.id}`, body: part, throwOnError: true });
  }

  async removePart(part: Part): Promise<void> {
    await this.client._client.delete({ url: `${this.urlOf(part)}/part/${part.id}`, throwOnError: true });
  }

  /** opencode refuses this while a turn runs. */
  async removeMessageOf(part: Part): Promise<void> {
    await this.client._client.delete({ url: this.urlOf(part), throwOnError: true });
  }

  private urlOf(part: Part): string {
    return `/session/${this.id}/message/${part.messageID}`;
  }
}

/** Returns the compaction part that `addMarker` meant, if these are its parts. */
export function unwrapMarker(parts: Part[]): Part | undefined {
  const [first] = parts;
  const becomes = first?.metadata?.condenser?.becomes;
  if (!first || !becomes) return undefined;
  const marker = { id: first.id, sessionID: first.sessionID, messageID: first.messageID, type: first.type, ...becomes };
  parts.splice(0, parts.length, marker);
  return marker;
}

/** A text part of ours, which sorts right after another part. The log's reader knows it by its metadata. */
export function textAfter({ id, sessionID, messageID }: Part, text: string): Part {
  return { id: `${id}c`, sessionID, messageID, type: "text", text, metadata: { condenser: {} } };
}

export const markerIn = ({ parts }: Message): Part | undefined => parts.find(({ type }) => type === "compaction");

export const isSummary = ({ info }: Message): boolean => info.role === "assistant" && info.summary === true;

export const textOf = (parts: Part[]): string => parts.flatMap(({ type, text, synthetic, ignored }) => (type === "text" && !synthetic && !ignored ? [text] : [])).join("\n");
