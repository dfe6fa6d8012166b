// Copies stdin to stdout, and pauses after each byte that is not ASCII, so that the reader gets characters in pieces.
import { setTimeout } from "node:timers/promises";

for await (const chunk of process.stdin) {
  for (const byte of chunk) {
    process.stdout.write(Uint8Array.of(byte));
    if (byte > 127) await setTimeout(5);
  }
}
