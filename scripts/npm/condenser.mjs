#!/usr/bin/env node
// The command of a package that npm installed from a git URL. It builds the binary at its first start, and runs it.
// An install script can't do that: with one, npm 10 and 11 leave a global install from git as a link to a deleted folder.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";

const isWindows = process.platform === "win32";
const launcherInPackage = "scripts/npm/condenser.mjs";
const binaryInPackage = isWindows ? "bin/condenser.exe" : "bin/condenser";
const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = join(root, binaryInPackage);
const [, command = "", ...args] = process.argv;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`condenser: ${message}`);
  process.exit(1);
}

function build() {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const goVersion = /^go (\S+)/m.exec(readFileSync(join(root, "go.mod"), "utf8"))?.[1];
  const otherWay = `Or install the release's package, which is built already: npm install -g ./condenser-${version}-${process.platform}-${process.arch}.tgz`;
  if (spawnSync("go", ["version"]).error) {
    fail(`an install from git is built at its first start, and Go is not on PATH. Install Go ${goVersion} or later, and run this again.\n${otherWay}`);
  }
  try {
    mkdirSync(dirname(binary), { recursive: true });
  } catch (error) {
    fail(`an install from git is built at its first start, in a folder that you can't write to (${error}). Run 'condenser --version' once as the user who installed it.\n${otherWay}`);
  }

  console.error("Building Condenser with Go. This happens once, and can take a few minutes.");
  // Another start may be building too, so the binary gets its name only once it is whole.
  const unfinished = `${binary}.${process.pid}`;
  const built = spawnSync("go", ["build", "-trimpath", "-buildvcs=false", "-ldflags", `-s -w -X main.version=${version}`, "-o", unfinished, "./cmd/condenser"], {
    cwd: root,
    env: { ...process.env, CGO_ENABLED: "0", GOOS: "", GOARCH: "", GOWORK: "off" },
    // Stdin and stdout belong to the command that follows.
    stdio: ["ignore", 2, 2],
  });
  if (built.status !== 0) fail(`the build failed. It needs Go ${goVersion} or later, and a network to fetch Go's modules.\n${otherWay}`);
  if (existsSync(binary)) rmSync(unfinished);
  else renameSync(unfinished, binary);
}

/** Points npm's link at the binary, so that later starts need no Node. Windows has a script in place of a link. */
function relink() {
  const target = lstatSync(command).isSymbolicLink() ? readlinkSync(command) : "";
  if (!target.endsWith(launcherInPackage)) return;
  const link = `${command}.${process.pid}`;
  try {
    symlinkSync(target.slice(0, -launcherInPackage.length) + binaryInPackage, link);
    renameSync(link, command);
  } catch {
    // The link is another user's. It still works, through this file.
  }
}

/** Runs the binary as a child, and ends as it does. */
function runAsChild() {
  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", (error) => fail(`${binary} can't be started (${error.message}). Install Condenser again.`));

  // A terminal sends the signals of its keys to the child too, and many agents quit at a second Ctrl+C.
  const fromKeys = [0, 1, 2].some(isatty) ? ["SIGINT", "SIGQUIT"] : [];
  const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"];
  for (const signal of /** @type {NodeJS.Signals[]} */ (signals)) {
    process.on(signal, () => isWindows || fromKeys.includes(signal) || child.kill(signal));
  }

  child.on("exit", (status, signal) => {
    if (!signal) process.exit(status);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
    process.exit(128 + constants.signals[signal]);
  });
}

if (!existsSync(binary)) build();
relink();
// From Node 22.15 on, the binary can take this process's place.
if (!isWindows && "execve" in process && typeof process.execve === "function") process.execve(binary, [binary, ...args], process.env);
else runAsChild();
