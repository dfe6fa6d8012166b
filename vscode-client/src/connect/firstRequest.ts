// Waits for a newly connected agent's first turn, and says how it goes.
import { Disposable } from "vscode";
import * as format from "../format";
import type { Gateways } from "../gateway";
import type { Progress } from "../pageMessages";
import type { GatewayHealth } from "../protocol";
import { notify, run } from "../show";
import type { Tasks } from "../tasks";

const hintAfter = 120_000;

export interface Expectation {
  agent: string;
  isItsGateway: (health: GatewayHealth) => boolean;
  /** What to check when nothing comes. */
  hint: string;
  /** Told of each change. The state "connected" is the last. */
  report: (progress: Progress) => void;
}

export function awaitFirstRequest({ gateways, tasks }: { gateways: Gateways; tasks: Tasks }, { agent, isItsGateway, hint, report }: Expectation): Disposable {
  const before = gateways.health.find(isItsGateway) ?? { requests: 0, turns: 0 };
  const timer = setTimeout(() => report({ state: "waiting", message: `No request has come from ${agent} yet. ${hint}` }), hintAfter);
  let lastProblem = "";

  const check = () => {
    const health = gateways.health.find(isItsGateway);
    if (!health || (health.requests === before.requests && (!health.silent || health.turns === before.turns))) return;
    clearTimeout(timer);
    if (health.silent) {
      report({ state: "problem", message: `A request from ${agent} reached Condenser, and ${format.hostOf(health.upstream)} has not replied for 10 seconds.` });
    } else if (health.problem) {
      const message = `A request from ${agent} reached Condenser, and failed. ${health.problem}`;
      report({ state: "problem", message });
      if (message !== lastProblem) notify("warning", message, { "Check Setup": run("checkSetup") });
      lastProblem = message;
    } else if (health.taskId && health.turns !== before.turns) {
      const message = `Connected: a request from ${agent} went through Condenser to ${format.hostOf(health.upstream)}.`;
      waiting.dispose();
      tasks.activate(health.taskId);
      report({ state: "connected", message });
      notify("info", message, { "Open Task": run("openTask", { taskId: health.taskId }) });
    } else {
      report({ state: "waiting", message: `A request from ${agent} went through, but held no conversation that Condenser can keep. Waiting for one that does…` });
    }
  };
  const waiting = Disposable.from(gateways.watch(), gateways.onDidChange(check), new Disposable(() => clearTimeout(timer)));
  report({ state: "waiting", message: `Waiting for the first request from ${agent}…` });
  return waiting;
}
