// The entry point that OpenClaw loads.
import { messageOf } from "../../client/connection.ts";
import { registerCommands } from "./commands.ts";
import { condenserFor, release } from "./condenser.ts";
import { createEngine } from "./engine.ts";
import type { PluginApi } from "./host.ts";
import { routeFor } from "./notices.ts";
import { statusLine } from "./report.ts";
import { registerTools } from "./tools.ts";

function registerHooks(api: PluginApi): void {
  // The engine is never shown the system prompt and tools, though they fill the same window.
  api.on("llm_input", ({ sessionId, systemPrompt, tools }, session) => {
    const chat = condenserFor(api).chatFor(api, { ...session, sessionId });
    if (!chat) return;
    chat.setup.system = systemPrompt;
    chat.allTools = tools?.map(({ name, description, parameters }) => ({ name, description, parameters }));
  });

  // This claims no message. It only borrows the way back to the person who wrote it.
  api.on("reply_dispatch", async (event, { dispatcher }) => {
    const { ctx } = event;
    const sessionKey = ctx.CommandTargetSessionKey ?? event.sessionKey;
    if (!sessionKey) return;
    const condenser = condenserFor(api);
    const notices = condenser.noticesFor(sessionKey);
    notices.open(routeFor(api, event, dispatcher));
    if (notices.hasRoute && ctx.CommandAuthorized && ctx.CommandBody?.trim() === "/status") {
      const line = await condenser.chatFor(api, { sessionKey })?.open().then(
        (status) => status.length > 0 && statusLine(status),
        (error: unknown) => `⚠️ Condenser is not working: ${messageOf(error)}`,
      );
      if (line) notices.show(line);
      await notices.endCommand();
    }
  });
}

export default {
  id: "condenser",
  name: "Condenser",
  register(api: PluginApi): void {
    if (api.registrationMode === "full") {
      // Made now, before any turn, whose async context it must not inherit.
      condenserFor(api);
      api.lifecycle?.onDispose?.(release);
    }
    api.registerContextEngine("condenser", () => createEngine(api));
    registerHooks(api);
    registerCommands(api);
    registerTools(api);
  },
};
