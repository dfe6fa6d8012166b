// A made-up coding session, in Anthropic's message format, that goes on for as long as it is asked to.
const areas = ["checkout", "payments", "orders", "refunds", "invoices", "webhooks", "coupons", "shipping", "wallet", "receipts", "disputes"];
const nouns = ["Charge", "Attempt", "Session", "Intent", "Balance", "Event", "Capture"];
const verbs = ["create", "confirm", "retry", "cancel", "settle", "expire", "reconcile", "record", "lock", "release"];

export const system = "You are a coding agent working in a TypeScript web shop. Read before you edit, and run the tests after each change.";
export const request = "Customers are charged twice when checkout retries after a timeout. Find every path that can do it and fix them. Never push to main.";

const tool = (name: string, description: string, ...fields: string[]) => ({
  name,
  description,
  input_schema: { type: "object", properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])), required: fields },
});
export const tools = [
  tool("Read", "Reads a file.", "file_path"),
  tool("Edit", "Replaces text in a file.", "file_path", "old_string", "new_string"),
  tool("Bash", "Runs a shell command.", "command"),
];

const cycle = <T>(items: T[], index: number): T => items[index % items.length] as T;
const lines = (count: number, line: (index: number) => string): string => Array.from({ length: count }, (_, index) => line(index)).join("\n");

function source(area: string, noun: string, size: number): string {
  return `import { db, provider } from "../${area}/deps";\n\n${lines(size, (index) => {
    const verb = cycle(verbs, index);
    return `export async function ${verb}${noun}V${1 + Math.floor(index / verbs.length)}(id: string) {
  const row = await db.${area}.find(id);
  return provider.${verb}({ amount: row.total, timeout: ${1000 + 50 * index} });
}`;
  })}`;
}

function testRun(area: string, noun: string, size: number, failing: boolean): string {
  const passes = lines(size, (index) => `  ok ${index + 1} - ${cycle(verbs, index)}${noun} handles order ${4100 + index} (${3 + (index % 17)} ms)`);
  const failure = `Error: retry${noun}V1 charged order 4102 twice\n    at test/${area}.test.ts:88\n${size} passed, 1 failed`;
  return `> shop test ${area}\n${passes}\n${failing ? failure : `${size + 1} passed`}`;
}

/** The next tool call and its result, for a history of this length. */
export const work = (length: number): object[] => {
  const step = Math.floor(length / 2);
  const round = Math.floor(step / 4);
  const [area, noun] = [cycle(areas, round), cycle(nouns, round)];
  const file_path = `src/${area}/${noun.toLowerCase()}.ts`;
  const command = `npm test -- ${area}`;
  const size = 100 + ((round * 37) % 70);
  const [text, name, input, output] = cycle<[string, string, object, string]>([
    [`Next I'll see how ${area} retries a payment.`, "Read", { file_path }, source(area, noun, size)],
    [`retry${noun}V1 sends no idempotency key. The tests should show it.`, "Bash", { command }, testRun(area, noun, size, true)],
    [
      `Confirmed. I'll derive the key from the order id, since a random one would differ on each retry.`,
      "Edit",
      { file_path, old_string: "provider.retry({", new_string: "provider.retry({ idempotencyKey: row.orderId," },
      `Edited ${file_path}.`,
    ],
    [`Now ${area} should charge once.`, "Bash", { command }, testRun(area, noun, size, false)],
  ], step);
  const id = `toolu_${length}`;
  return [
    { role: "assistant", content: [{ type: "text", text }, { type: "tool_use", id, name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
  ];
};
