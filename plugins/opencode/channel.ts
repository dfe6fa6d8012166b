// What index.ts, in opencode's server, and tui.ts, in its terminal interface, tell each other.
// They may be in different processes, so it goes over opencode's event bus, as a command that nothing else knows.
import type { CommandEvent } from "./api.ts";

const PREFIX = "condenser:";

export type Note =
  /** The screen has opened a session, or the user has typed /condenser in it. */
  | { kind: "open"; sessionID: string }
  | { kind: "command"; sessionID: string; line: string }
  /** The server's answers. */
  | { kind: "meter"; sessionID: string; text: string }
  | { kind: "answer"; sessionID: string; text: string };

export function eventOf(note: Note): CommandEvent {
  return { type: "tui.command.execute", properties: { command: PREFIX + JSON.stringify(note) } };
}

export function noteIn({ properties: { command } }: CommandEvent): Note | undefined {
  return command.startsWith(PREFIX) ? (JSON.parse(command.slice(PREFIX.length)) as Note) : undefined;
}
