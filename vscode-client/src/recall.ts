// Lets agents in the editor search and read originals: as language model tools, and as an MCP server.
import { Disposable, EventEmitter, LanguageModelDataPart, LanguageModelTextPart, LanguageModelToolResult, lm, McpStdioServerDefinition, workspace, type ExtensionContext } from "vscode";
import definitions from "../../rpc/tools/tools.json";
import { commandLine } from "./connection";
import type { Page } from "./protocol";
import type { Sidecar } from "./sidecar";

function result({ pictures = [], ...words }: Pick<Page, "pictures">): LanguageModelToolResult {
  const images = pictures.map(({ data = "", mediaType = "" }) => LanguageModelDataPart.image(Buffer.from(data, "base64"), mediaType));
  return new LanguageModelToolResult([new LanguageModelTextPart(JSON.stringify(words)), ...images]);
}

export function offerRecall(context: ExtensionContext, sidecar: Sidecar): Disposable {
  const moved = new EventEmitter<void>();
  const { version } = context.extension.packageJSON as { version: string };
  return Disposable.from(
    ...definitions.map(({ name, title }) =>
      lm.registerTool<object>(name, {
        prepareInvocation: () => ({ invocationMessage: title }),
        invoke: async ({ input }, token) => result((await sidecar.request("task/callTool", { name, arguments: input }, token)).data as Pick<Page, "pictures">),
      }),
    ),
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
