// The page that shows an agent's settings, and whether its first request has come. The page itself is webview/guide.ts.
import { Disposable, env, ViewColumn, window } from "vscode";
import type { Services } from "../commands/target";
import type { FromGuide, Guide, GuideAction, Progress, ToGuide } from "../pageMessages";
import { saveSetting } from "../settings";
import { run, showFailure } from "../show";
import { loadPage } from "../webviews";
import { lastingCommandLine } from "./binary";
import { awaitFirstRequest } from "./firstRequest";
import { guideFor, type EditorAgent, type Provider } from "./guides";

const actions: Record<GuideAction["id"], () => Thenable<unknown>> = {
  turnOn: () => saveSetting("autoCondenseContext", true),
  setWindow: run("setWindow"),
  turnOnMemory: () => saveSetting("projectMemory", true),
  checkSetup: run("checkSetup"),
};

/** `guide` is asked again when the settings change. `wait` reports on the agent for as long as the page is open. */
export function openGuide({ context, inForce }: Services, guide: () => Guide, wait: (report: (progress: Progress) => void) => Disposable): void {
  const panel = window.createWebviewPanel("condenser.guide", guide().title, ViewColumn.Active, { retainContextWhenHidden: true });
  let progress: Progress | undefined;
  const render = () => progress && void panel.webview.postMessage({ guide: guide(), progress } satisfies ToGuide);
  const subscriptions = Disposable.from(
    inForce.onDidChange(render),
    panel.webview.onDidReceiveMessage((message: FromGuide) => {
      if (message.type === "ready") render();
      else if (message.type === "copy") void env.clipboard.writeText(message.text);
      else actions[message.id]().then(undefined, showFailure);
    }),
    wait((now) => {
      progress = now;
      render();
    }),
  );
  panel.onDidDispose(() => void subscriptions.dispose());
  loadPage(panel, context.extensionUri, "guide");
}

export async function showGuide(services: Services, agent: EditorAgent, provider: Provider, upstream: string): Promise<void> {
  const { context, gateways, inForce } = services;
  const { url, id } = await gateways.add(upstream);
  const recall = await lastingCommandLine(context, "mcp");
  const hint = "Check that it has the whole URL, that you saved its settings, and that it runs on this machine.";
  openGuide(
    services,
    () => guideFor({ agent, provider, upstream, url, recall, isCondensing: inForce.get("autoCondenseContext")?.value === true }),
    (report) => awaitFirstRequest(services, { agent: agent.name, isItsGateway: (health) => health.id === id, hint, report }),
  );
}
