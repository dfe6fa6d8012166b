// The agent's way back to what left its context. The sidecar defines the tools and runs them.
import { asPiResult, recalled } from "../../client/recalled.ts";
import { tools } from "../../client/tools.ts";
import { condenserFor } from "./condenser.ts";
import type { PluginApi } from "./host.ts";

export const TOOL_NAMES = tools.map(({ name }) => name);

export function registerTools(api: PluginApi): void {
  for (const { name, title, description, inputSchema } of tools) {
    api.registerTool(
      (session) => ({
        name,
        label: title,
        description,
        parameters: inputSchema,
        // The condensed message names these tools, so they must not hide behind OpenClaw's tool search.
        catalogMode: "direct-only",
        async execute(_callId, args) {
          const condenser = condenserFor(api);
          const chat = condenser.chatFor(api, session);
          if (!chat) throw new Error("This chat has no archive.");
          // The task's id keeps the call to this chat. The other tasks may be other people's.
          return asPiResult(recalled(await condenser.sidecar.request("task/callTool", { taskId: chat.taskId, name, arguments: args })));
        },
      }),
      { name },
    );
  }
}
