// Bundles the plugin into out/, the folder that OpenClaw installs.
import { randomUUID } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

await build({
  entryPoints: ["src/index.ts"],
  outfile: "out/index.js",
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  external: ["openclaw"],
  // Keeps a reinstalled plugin apart from the one it replaces in a running gateway.
  define: { BUILD_ID: JSON.stringify(randomUUID()) },
  // vscode-jsonrpc is CommonJS.
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  logLevel: "warning",
});

const { name, version, description, license, type, openclaw } = JSON.parse(readFileSync("package.json", "utf8"));
writeFileSync("out/package.json", JSON.stringify({ name, version, description, license, type, openclaw }, null, 2));
copyFileSync("openclaw.plugin.json", "out/openclaw.plugin.json");
copyFileSync("node_modules/vscode-jsonrpc/License.txt", "out/LICENSE-vscode-jsonrpc.txt");
