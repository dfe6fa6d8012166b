import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, FrameReader } from "../frames.ts";

const MESSAGES = [{ id: 1, result: "é 漢 🗜️" }, { id: 2, result: "Content-Length: 2\r\n\r\n{}" }, { id: 3, result: "long ".repeat(100) }];

test("messages are put together wherever the pipe cuts them", () => {
  const characters = [...MESSAGES.map(frame).join("")];
  for (let cut = 0; cut <= characters.length; cut++) {
    const reader = new FrameReader();
    const read = [characters.slice(0, cut), characters.slice(cut)].flatMap((piece) => reader.take(piece.join("")));
    assert.deepEqual(read, MESSAGES.map((message) => ({ jsonrpc: "2.0", ...message })));
  }
});

test("other headers are passed over", () => {
  assert.deepEqual(new FrameReader().take("Content-Type: a\r\nContent-Length: 2\r\nOther: b\r\n\r\n{}"), [{}]);
});
