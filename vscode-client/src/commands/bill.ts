// Shows the page of `condenser report`. A process of its own reads the logs, so the sidecar's turns never wait for that.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { ProgressLocation, Uri, ViewColumn, window, type CancellationToken, type ExtensionContext, type Progress, type WebviewPanel } from "vscode";
import { commandLine, start } from "../connection";
import { withoutLinks } from "../escape";
import type { Services } from "./target";

const title = "My Bill";

let panel: WebviewPanel | undefined;
let isReading = false;

/** Undefined means that the user cancelled. */
async function makePage(context: ExtensionContext, progress: Progress<{ message: string; increment: number }>, token: CancellationToken): Promise<string | undefined> {
  const { command, args } = commandLine(context, "report");
  const child = await start({ command, args: [...args, "--progress", "--html", "-"] });
  token.onCancellationRequested(() => child.kill("SIGKILL"));
  const complaint: string[] = [];
  let shown = 0;
  createInterface(child.stderr).on("line", (line) => {
    if (complaint.length > 0 || line.startsWith("condenser: ")) {
      complaint.push(line.replace(/^condenser: /, ""));
    } else if (!line.startsWith("warning: ")) {
      // The page lists the logs that the warnings name.
      const percent = Number(/(\d+)%$/.exec(line)?.[1] ?? shown);
      progress.report({ message: withoutLinks(line), increment: percent - shown });
      shown = percent;
    }
  });
  const [page] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (token.isCancellationRequested) return undefined;
  if (child.exitCode !== 0) throw new Error(`There is no bill to show: ${complaint.join(" ") || `'condenser report' ended with ${String(child.exitCode ?? child.signalCode)}.`}`);
  return page;
}

export async function showBill({ context }: Services): Promise<void> {
  if (isReading) return;
  isReading = true;
  const making = window.withProgress({ location: ProgressLocation.Notification, title, cancellable: true }, (progress, token) => makePage(context, progress, token));
  const page = await Promise.resolve(making).finally(() => (isReading = false));
  if (page === undefined) return;
  if (!panel) {
    // The page quotes conversations, so it may run no script and load nothing.
    panel = window.createWebviewPanel("condenser.bill", title, ViewColumn.Active, { enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [] });
    panel.iconPath = Uri.joinPath(context.extensionUri, "media/icon.png");
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.webview.html = page;
  panel.reveal();
}
