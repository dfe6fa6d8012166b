// VS Code reads an extension's tools from its manifest. Run this to write them there from their one definition.
import { writeFileSync } from "node:fs";
import definitions from "../../rpc/tools/tools.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };

/** The manifest's tools as they should be. Their icons and their words for the user are the manifest's own. */
export const tools = definitions.map(({ name, title, description, inputSchema }) => ({
  ...manifest.contributes.languageModelTools.find((tool) => tool.name === name),
  name,
  displayName: title,
  modelDescription: description,
  inputSchema,
}));

if (process.argv.includes("--write")) {
  const written = { ...manifest, contributes: { ...manifest.contributes, languageModelTools: tools } };
  writeFileSync(new URL("../package.json", import.meta.url), `${JSON.stringify(written, null, 2)}\n`);
}
