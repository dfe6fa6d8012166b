// Real VS Code (code-server) in a home folder of its own, with the packaged extension installed, and a browser to see it with.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { until } from "./workbench.mjs";

const run = promisify(execFile);
const client = fileURLToPath(new URL("..", import.meta.url));
export const repository = join(client, "..");
const hosts = resolve(repository, process.env.CONDENSER_HOSTS ?? ".cache/hosts");
export const updatedPi = join(hosts, "updated-pi/node_modules/.bin/pi");
const codeServer = join(hosts, "code-server");
const [node, entry] = [join(codeServer, "bin/node"), join(codeServer, "share/code-server/out/node/entry.js")];

export function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(value, null, 2));
}

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("The test needs Chromium: put it on PATH, or name it in CHROMIUM.");
  return found;
}

async function pack(folder, out) {
  const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license"];
  await run(process.execPath, [join(client, "node_modules/@vscode/vsce/vsce"), "package", ...flags, "--out", out], { cwd: join(client, folder) });
  return out;
}

export class Host {
  home = mkdtempSync(join(tmpdir(), "condenser-e2e-"));
  workspace = join(this.home, "shop");
  userData = join(this.home, "vscode");
  probeFolder = join(this.home, "probe");
  /** All that VS Code, its terminals and the agents in them get. */
  env = {
    HOME: this.home,
    PATH: [join(hosts, "pi/node_modules/.bin"), join(codeServer, "bin"), "/usr/bin", "/bin"].join(delimiter),
    SHELL: "/bin/bash",
    DO_NOT_TRACK: "1",
    PI_OFFLINE: "1",
    EXTENSIONS_GALLERY: "{}",
    PROBE_FOLDER: this.probeFolder,
  };

  async start() {
    const executablePath = findChromium();
    const [agent, probe] = await Promise.all([
      pack("example-agent", join(this.home, "agent.vsix")),
      pack("e2e/probe", join(this.home, "probe.vsix")),
    ]);
    mkdirSync(this.workspace, { recursive: true });
    // A login shell would otherwise take the system's PATH.
    for (const file of [".profile", ".bashrc"]) writeFileSync(join(this.home, file), `export PATH='${this.env.PATH}'\n`);
    writeJson(join(this.userData, "User/settings.json"), {
      "workbench.startupEditor": "none",
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "workbench.reduceMotion": "on",
      "workbench.colorTheme": "Dark Modern",
      "window.autoDetectColorScheme": false,
      "remote.autoForwardPorts": false,
      "extensions.autoCheckUpdates": false,
      "git.enabled": false,
      "terminal.integrated.gpuAcceleration": "off",
    });
    const common = [entry, "--user-data-dir", this.userData, "--extensions-dir", join(this.home, "extensions"), "--disable-telemetry", "--disable-update-check"];
    const packages = [join(repository, "dist/condenser.vsix"), agent, probe];
    await run(node, [...common, ...packages.flatMap((vsix) => ["--install-extension", vsix])], { env: this.env });

    // A window that closes before its goodbye is out would otherwise keep its extensions running for hours.
    const serve = ["--reconnection-grace-time", "60", "--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy", "--disable-workspace-trust", "--enable-proposed-api", "condenser.probe"];
    this.server = spawn(node, [...common, ...serve], { env: this.env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => this.stop().finally(() => process.exit(1)));
    let output = "";
    this.server.stdout.on("data", (chunk) => (output += chunk));
    this.url = await until("code-server to listen", () => output.match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1]);

    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    this.browser = await chromium.launch({ executablePath, args, env: { HOME: this.home, PATH: process.env.PATH } });
  }

  /** Each has the user's settings, and starts with nothing in its extensions' storage. */
  async newPage() {
    const context = await this.browser.newContext({ viewport: { width: 1400, height: 900 }, permissions: ["clipboard-read", "clipboard-write"] });
    return context.newPage();
  }

  /** Everything in the Condenser output channel, for all windows. */
  log() {
    const logs = join(this.userData, "logs");
    const files = readdirSync(logs, { recursive: true }).filter((path) => path.endsWith("Condenser.log"));
    return files.sort().map((path) => readFileSync(join(logs, path), "utf8")).join("");
  }

  settings() {
    return JSON.parse(readFileSync(join(this.userData, "User/settings.json"), "utf8") || "{}");
  }

  /** The ids of the sidecars that this VS Code has started, oldest first. */
  sidecars() {
    return [...this.log().matchAll(/Started .* as process (\d+)\./g)].map((match) => Number(match[1]));
  }

  /** The messages of the example agent's last request. */
  handedToAgent() {
    return JSON.parse(readFileSync(join(this.userData, "User/globalStorage/condenser.example-agent/last-request.json"), "utf8")).messages;
  }

  /** Runs the installed binary, with no folder named. */
  get program() {
    const folder = readdirSync(join(this.home, "extensions")).find((name) => name.startsWith("condenser.condenser-"));
    return join(this.home, "extensions", folder, "bin/condenser");
  }

  async commandLine(...args) {
    return (await run(this.program, args, { env: this.env })).stdout;
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
