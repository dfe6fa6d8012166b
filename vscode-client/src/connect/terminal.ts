// Starts a terminal agent under `condenser run`.
import { Disposable, env, ThemeIcon, window } from "vscode";
import type { Services } from "../commands/target";
import { withoutIcons } from "../escape";
import { gatewayWindow } from "../gateway";
import { notify, run } from "../show";
import { lastingCommandLine } from "./binary";
import { awaitFirstRequest } from "./firstRequest";
import { shellLine } from "./shell";

export async function startInTerminal(services: Services, agent: { name: string; command: string }): Promise<void> {
  const { context, gateways } = services;
  const { command, args } = await lastingCommandLine(context, "run");
  const tokens = gatewayWindow();
  const flags = tokens ? ["--window", String(tokens)] : [];
  await gateways.look();
  const earlier = new Set(gateways.health.map(({ id }) => id));

  const terminal = window.createTerminal({ name: `${agent.name} · Condenser`, iconPath: new ThemeIcon("fold") });
  terminal.show();
  terminal.sendText(`${shellLine(env.shell, [command, ...args, ...flags, "--"])} ${agent.command}`);

  const progress = window.createStatusBarItem("connecting");
  progress.name = "Condenser: Connecting";
  progress.text = `$(plug) Waiting for ${withoutIcons(agent.name)}'s first request`;
  progress.show();
  let isConnected = false;
  const waiting: Disposable = Disposable.from(
    progress,
    awaitFirstRequest(services, {
      agent: agent.name,
      isItsGateway: (health) => health.agent !== undefined && !earlier.has(health.id),
      hint: "Send it a message. If you have, its terminal says what went wrong.",
      report({ state, message }) {
        progress.tooltip = message;
        isConnected = state === "connected";
        if (isConnected) waiting.dispose();
      },
    }),
    window.onDidCloseTerminal((closed) => closed === terminal && void waiting.dispose()),
    window.onDidEndTerminalShellExecution(async ({ terminal: where, exitCode }) => {
      if (where !== terminal) return;
      await gateways.look();
      waiting.dispose();
      if (isConnected || exitCode === 0) return;
      const actions = { "Show Terminal": () => terminal.show(), "Check Setup": run("checkSetup") };
      notify("warning", `${agent.name} ended before any of its requests went through. Its terminal says why.`, actions);
    }),
  );
}
