// An agent that leaves its history to Condenser. Its model and tools are scripted, so it needs no key and touches no files.
const vscode = require("vscode");
const script = require("./script");

exports.activate = async (context) => {
  /** @type {import("../src/api").CondenserApi} */
  const condenser = vscode.extensions.getExtension("condenser.condenser").exports.getAPI(1);
  const lastRequest = vscode.Uri.joinPath(context.globalStorageUri, "last-request.json");

  /** One request and its reply. A real agent sends `messages` to its model where this one saves them. */
  async function step(task, reply) {
    const { messages, condensation } = await task.prepare();
    await vscode.workspace.fs.writeFile(lastRequest, Buffer.from(JSON.stringify({ system: script.system, messages }, null, 2)));
    return { ...(await task.append(reply)), condensed: condensation !== undefined };
  }

  async function openTask() {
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

  async function workUntil(isDone) {
    const task = await openTask();
    let status = await task.status();
    do status = await step(task, script.work(status.length));
    while (!isDone(status));
  }

  async function send() {
    const text = await vscode.window.showInputBox({ title: "Example Agent", prompt: "Your message", ignoreFocusOut: true });
    if (!text) return;
    const task = await openTask();
    await task.append([{ role: "user", content: text }]);
    await step(task, [{ role: "assistant", content: "Noted. I'll keep to that." }]);
  }

  const progress = vscode.window.createStatusBarItem("progress");
  let turns = 0;
  const command = (name, run) =>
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
};
