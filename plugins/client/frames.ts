// LSP's framing, over text. Claude Code's plugins have no Node, so no library for it loads there.

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const HEADER = /^(?:[^\r]+\r\n)*?Content-Length: (\d+)\r\n(?:[^\r]+\r\n)*\r\n/;
const LONGEST_HEADER = 200;

export function frame(message: object): string {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return `Content-Length: ${String(encoder.encode(body).length)}\r\n\r\n${body}`;
}

/** Puts messages together from the pieces in which a pipe delivers them. */
export class FrameReader {
  private bytes = new Uint8Array(0);
  private length = 0;

  /** Returns the messages that a piece completes. */
  take(piece: string): unknown[] {
    this.append(encoder.encode(piece));
    const messages: unknown[] = [];
    for (;;) {
      const start = decoder.decode(this.bytes.subarray(0, Math.min(this.length, LONGEST_HEADER)));
      const header = HEADER.exec(start);
      if (!header && this.length >= LONGEST_HEADER) throw new Error(`the sidecar printed ${JSON.stringify(start.split("\n")[0])}, which is not its protocol`);
      const end = header ? header[0].length + Number(header[1]) : Infinity;
      if (!header || end > this.length) return messages;
      messages.push(JSON.parse(decoder.decode(this.bytes.subarray(header[0].length, end))));
      this.bytes = this.bytes.slice(end, this.length);
      this.length -= end;
    }
  }

  private append(more: Uint8Array): void {
    if (this.length + more.length > this.bytes.length) {
      const larger = new Uint8Array(2 * (this.length + more.length));
      larger.set(this.bytes.subarray(0, this.length));
      this.bytes = larger;
    }
    this.bytes.set(more, this.length);
    this.length += more.length;
  }
}
