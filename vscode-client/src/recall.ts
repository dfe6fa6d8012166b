// Lets agents in the editor search and read originals: as language model tools, and as an MCP server.
import { Disposable, EventEmitter, LanguageModelTextPart, LanguageModelToolResult, lm, McpStdioServerDefinition, workspace, type ExtensionContext } from "vscode";
import { commandLine } from "./connection";
import type { Requests } from "./protocol";
import type { Sidecar } from "./sidecar";

function result(value: object): LanguageModelToolResult {
  return new LanguageModelToolResult([new LanguageModelTextPart(JSON.stringify(value))]);
}

export function offerRecall(context: ExtensionContext, sidecar: Sidecar): Disposable {
  const moved = new EventEmitter<void>();
  const { version } = context.extension.packageJSON as { version: string };
  return Disposable.from(
    lm.registerTool<Requests["task/search"][0]>("condenser_search", {
      prepareInvocation: () => ({ invocationMessage: "Searching the condensed history" }),
      invoke: async ({ input: { taskId, query, limit } }, token) => result(await sidecar.request("task/search", { taskId, query, limit }, token)),
    }),
    lm.registerTool<Requests["task/read"][0]>("condenser_read", {
      prepareInvocation: () => ({ invocationMessage: "Reading an original message" }),
      invoke: async ({ input: { taskId, handle, offset } }, token) => result(await sidecar.request("task/read", { taskId, handle, offset }, token)),
    }),
    lm.registerMcpServerDefinitionProvider("condenser.recall", {
      onDidChangeMcpServerDefinitions: moved.event,
      provideMcpServerDefinitions() {
        const { command, args } = commandLine(context, "mcp");
        return [new McpStdioServerDefinition("Condenser", command, args, {}, version)];
      },
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("condenser.path") || change.affectsConfiguration("condenser.dataDirectory")) moved.fire();
    }),
  );
}
