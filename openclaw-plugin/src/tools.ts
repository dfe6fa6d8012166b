// The agent's way back to what left its context.
import { condenserFor } from "./condenser";
import type { PluginApi, ToolSchema } from "./host";
import type { Sidecar } from "./sidecar";

interface Recall extends ToolSchema {
  label: string;
  run(sidecar: Sidecar, taskId: string, args: Record<string, unknown>): Promise<string>;
}

const search: Recall = {
  name: "condenser_search",
  label: "Search the chat's archive",
  description: "Search this chat's whole history, including what was condensed away. Each hit has a handle for condenser_read.",
  parameters: {
    type: "object",
    properties: { query: { type: "string", description: "Words, a name or an error message" } },
    required: ["query"],
  },
  async run(sidecar, taskId, { query }) {
    const { hits } = await sidecar.request("task/search", { taskId, query: String(query) });
    return hits.map((hit) => `${hit.handle} (${hit.author}): ${hit.excerpt}`).join("\n") || "No message matches. Try fewer or other words.";
  },
};

const read: Recall = {
  name: "condenser_read",
  label: "Read from the chat's archive",
  description: "Read an original message of this chat in full, by its handle.",
  parameters: {
    type: "object",
    properties: {
      handle: { type: "string", description: "Such as m12" },
      offset: { type: "integer", minimum: 0, description: "Where to go on in a long message" },
    },
    required: ["handle"],
  },
  async run(sidecar, taskId, args) {
    // A handle can name its task, and the other tasks may be other people's chats.
    const handle = String(args.handle).replace(`${taskId}/`, "");
    if (handle.includes("/")) throw new Error("Only this chat's messages can be read. Give a handle such as m12.");
    const page = await sidecar.request("task/read", { taskId, handle, offset: typeof args.offset === "number" ? args.offset : 0 });
    if (page.nextOffset === undefined) return page.text;
    return `${page.text}\n[${String(page.total)} characters in all; go on with offset ${String(page.nextOffset)}]`;
  },
};

export const TOOL_NAMES = [search.name, read.name];

export function registerTools(api: PluginApi): void {
  for (const recall of [search, read]) {
    const { name, label, description, parameters } = recall;
    api.registerTool(
      (session) => ({
        name,
        label,
        description,
        parameters,
        // The condensed message names these tools, so they must not hide behind OpenClaw's tool search.
        catalogMode: "direct-only",
        async execute(_callId, args) {
          const condenser = condenserFor(api);
          const chat = condenser.chatFor(api, session);
          if (!chat) throw new Error("This chat has no archive.");
          return { content: [{ type: "text", text: await recall.run(condenser.sidecar, chat.taskId, args) }], details: {} };
        },
      }),
      { name },
    );
  }
}
