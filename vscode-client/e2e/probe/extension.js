// Plays the other extensions in the end-to-end test: a language model's provider, a user of the tools, and an agent.
const { readFileSync, renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const vscode = require("vscode");

const model = { offered: false, behaviour: "answer", answer: "", prompts: [] };
let endStall;
const modelsChanged = new vscode.EventEmitter();

const provider = {
  onDidChangeLanguageModelChatInformation: modelsChanged.event,
  provideLanguageModelChatInformation: () =>
    model.offered ? [{ id: "probe-1", name: "Probe One", family: "probe", version: "1", maxInputTokens: 400_000, maxOutputTokens: 8000, capabilities: {} }] : [],
  provideTokenCount: async (_, text) => Math.ceil(text.length / 4),
  async provideLanguageModelChatResponse(_model, messages, _options, progress) {
    model.prompts.push(messages.flatMap((message) => message.content.map((part) => part.value)).join("\n"));
    if (model.behaviour === "fail") throw new Error("The probe's quota is used up.");
    if (model.behaviour === "stall") await new Promise((resolve) => (endStall = resolve));
    for (const word of model.answer.split(/(?<= )/)) progress.report(new vscode.LanguageModelTextPart(word));
  },
};

const condenser = () => vscode.extensions.getExtension("condenser.condenser").exports;
const open = (taskId, contextWindow) =>
  condenser().getAPI(1).openTask({ taskId, title: taskId, format: "openai-chat", model: { id: "probe-1", contextWindow, maxOutputTokens: 500 } });
const chat = (length, padding) =>
  Array.from({ length }, (_, index) => ({ role: index % 2 ? "assistant" : "user", content: `Message number ${index + 1}.${" And so on.".repeat(padding)}` }));

const jobs = {
  set: (key, value) => vscode.workspace.getConfiguration("condenser").update(key, value ?? undefined, vscode.ConfigurationTarget.Global),
  clipboard: () => vscode.env.clipboard.readText(),
  tool: async (name, input) => JSON.parse((await vscode.lm.invokeTool(name, { input })).content[0].value),

  model(changes = {}) {
    Object.assign(model, changes);
    if (changes.behaviour) endStall?.();
    if (changes.offered) modelsChanged.fire();
    return model;
  },

  async chat(taskId, window, length, padding) {
    const task = await open(taskId, window);
    await task.sync(chat(length, padding));
    return task.prepare();
  },

  async appendWithoutWaiting(taskId, length) {
    const task = await open(taskId, 100_000);
    const reused = [];
    await Promise.all(chat(length, 0).map((message) => task.append(Object.assign(reused, [message]))));
    return task.history();
  },

  async overflow(taskId) {
    const task = await open(taskId, 100_000);
    const condensed = new Promise((resolve) => task.onDidCondense(resolve));
    await task.sync(chat(20, 50));
    await task.checkpoint("early");
    await task.sync(chat(101, 50));
    const { tokens } = await task.prepare();
    const smaller = await task.reportOverflow(`prompt is too long: ${tokens} tokens > 12000 maximum`);
    return { before: tokens, after: smaller.tokens, trigger: (await condensed).trigger, rewoundTo: (await task.rewind("early")).length };
  },
};

exports.activate = () => {
  const file = (name) => join(process.env.PROBE_FOLDER, name);
  vscode.lm.registerLanguageModelChatProvider("probe", provider);
  vscode.commands.registerCommand("probe.run", async () => {
    const { id, name, args } = JSON.parse(readFileSync(file("job.json"), "utf8"));
    const outcome = await Promise.resolve().then(() => jobs[name](...args)).then((result) => ({ result }), (error) => ({ error: error.message }));
    writeFileSync(file(`${id}.part`), JSON.stringify(outcome));
    renameSync(file(`${id}.part`), file(`${id}.json`));
  });
};
