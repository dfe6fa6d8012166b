// Bundles the extension and its task page. With --for-tests, compiles the modules that unit tests import.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));
/** @type {import("esbuild").BuildOptions} */
const common = { absWorkingDir: root, bundle: true, target: "es2023", logLevel: "warning" };

/** @param {string} outdir */
export async function bundle(outdir) {
  await Promise.all([
    build({ ...common, outdir, minify: true, platform: "node", external: ["vscode"], entryPoints: ["src/main.ts"] }),
    build({ ...common, outdir, minify: true, entryPoints: ["webview/page.ts", "webview/guide.ts", "webview/page.css"] }),
  ]);
}

if (process.argv.includes("--for-tests")) {
  await build({
    ...common,
    format: "esm",
    platform: "node",
    outdir: join(root, "out/units"),
    entryNames: "[name]",
    outExtension: { ".js": ".mjs" },
    alias: { vscode: "./test/vscode.mjs" },
    entryPoints: ["src/editorModel.ts", "src/format.ts", "src/escape.ts", "src/userSettings.ts", "src/connect/shell.ts", "src/connect/guides.ts", "webview/timeline.ts"],
  });
}
