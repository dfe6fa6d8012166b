// An agent that leaves its history to Condenser. Its model and tools are scripted, so it needs no key and touches no files.
import * as vscode from "vscode";
import type { CondenserExports, Task } from "../src/api";
import type { Message, Status } from "../src/protocol";
import * as script from "./script";

type Outcome = Status & { condensed: boolean };

export function activate(context: vscode.ExtensionContext): void {
  const installed = vscode.extensions.getExtension<CondenserExports>("condenser.condenser");
  if (!installed) throw new Error("Install the Condenser extension first.");
  const condenser = installed.exports.getAPI(1);
  const lastRequest = vscode.Uri.joinPath(context.globalStorageUri, "last-request.json");

  /** One request and its reply. A real agent sends `messages` to its model where this one saves them. */
  async function step(task: Task, reply: Message[]): Promise<Outcome> {
    const { messages, condensation } = await task.prepare();
    await vscode.workspace.fs.writeFile(lastRequest, Buffer.from(JSON.stringify({ system: script.system, messages }, null, 2)));
    return { ...(await task.append(reply)), condensed: condensation !== undefined };
  }

  async function openTask(): Promise<Task> {
    const task = await condenser.openTask({
      taskId: "example-checkout",
      title: "Fix double charges in checkout",
      source: "Example Agent",
      format: "anthropic",
      model: { id: "claude-sonnet-4-5", contextWindow: 200_000, maxOutputTokens: 8192 },
      system: script.system,
      tools: script.tools,
    });
    if ((await task.status()).length === 0) await task.append([{ role: "user", content: script.request }]);
    return task;
  }

  async function workUntil(isDone: (outcome: Outcome) => boolean): Promise<void> {
    const task = await openTask();
    let status = { ...(await task.status()), condensed: false };
    do status = await step(task, script.work(status.length));
    while (!isDone(status));
  }

  async function send(): Promise<void> {
    const text = await vscode.window.showInputBox({ title: "Example Agent", prompt: "Your message", ignoreFocusOut: true });
    if (!text) return;
    const task = await openTask();
    await task.append([{ role: "user", content: text }]);
    await step(task, [{ role: "assistant", content: "Noted. I'll keep to that." }]);
  }

  const progress = vscode.window.createStatusBarItem("progress");
  let turns = 0;
  const command = (name: string, run: () => Promise<void>) =>
    vscode.commands.registerCommand(`exampleAgent.${name}`, async () => {
      progress.text = "$(hubot) Working…";
      progress.show();
      await run().finally(() => (progress.text = `$(hubot) Turn ${++turns} over`));
    });

  context.subscriptions.push(
    progress,
    command("send", send),
    command("fill", () => workUntil((status) => status.level !== "ok")),
    command("overfill", () => workUntil((status) => status.condensed)),
    vscode.commands.registerCommand("exampleAgent.showRequest", () => vscode.window.showTextDocument(lastRequest)),
  );
}
