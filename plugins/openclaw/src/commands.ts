// The chat commands.
import type { Commands, Status } from "../../../vscode-client/src/protocol.ts";
import { messageOf } from "../../client/connection.ts";
import type { Chat } from "./chat.ts";
import { condenserFor } from "./condenser.ts";
import type { CommandContext, PluginApi } from "./host.ts";
import { offerSummarizer } from "./models.ts";
import { condensationReport, statusReport, switchReport } from "./report.ts";

const DESCRIPTIONS: Record<keyof Commands, string> = {
  "compress-now": "Compress this chat's context now; words after the command say what to focus on",
  "compress-status": "Show context usage, compressions, tokens saved and cost",
  "compress-disable": "Turn automatic compression off in this chat",
  "compress-enable": "Turn automatic compression on in this chat",
};

async function run(api: PluginApi, chat: Chat, command: keyof Commands, context: CommandContext): Promise<string> {
  offerSummarizer(api, chat, context.runtimeContext?.llm, context.agentId);
  await chat.open();
  if (command === "compress-now") return condensationReport(await chat.condense(context.args));
  const status = (await condenserFor(api).sidecar.request("workspace/executeCommand", { command, arguments: [chat.taskId] })) as Status;
  return command === "compress-status" ? statusReport(status) : switchReport(status);
}

export function registerCommands(api: PluginApi): void {
  for (const name of Object.keys(DESCRIPTIONS) as (keyof Commands)[]) {
    api.registerCommand({
      name,
      description: DESCRIPTIONS[name],
      // A command that takes no arguments but is given some would go to the model as a message.
      acceptsArgs: true,
      async handler(context) {
        const condenser = condenserFor(api);
        const chat = condenser.chatFor(api, context);
        if (!chat) return { text: "🗜️ Condenser keeps nothing of this chat: it is incognito, or has not begun." };
        try {
          return { text: await run(api, chat, name, context) };
        } catch (error) {
          return { text: `⚠️ /${name} failed: ${messageOf(error)}` };
        } finally {
          condenser.reportProblems(chat);
          await condenser.noticesFor(chat.sessionKey).endCommand();
        }
      },
    });
  }
}
