// Plays the other extensions in the end-to-end test: a language model's provider, a user of the tools, and an agent.
const { mkdirSync, readdirSync, readFileSync, renameSync, watch, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const vscode = require("vscode");

const noModel = () => ({ id: "probe-1", name: "Probe One", offered: false, guarded: false, behaviour: "answer", answer: "", prompts: [] });
const model = noModel();
const limits = { family: "probe", version: "1", maxInputTokens: 400_000, maxOutputTokens: 8000, capabilities: {} };
/** VS Code asks the user before another extension may use a guarded one. */
const describeModel = () => ({ id: model.id, name: model.name, requiresAuthorization: model.guarded, ...limits });
let endStall;
const modelsChanged = new vscode.EventEmitter();

const provider = {
  onDidChangeLanguageModelChatInformation: modelsChanged.event,
  provideLanguageModelChatInformation: () => (model.offered ? [describeModel()] : []),
  provideTokenCount: async (_, text) => Math.ceil(text.length / 4),
  async provideLanguageModelChatResponse(_model, messages, _options, progress) {
    model.prompts.push(messages.flatMap((message) => message.content.map((part) => part.value)).join("\n"));
    if (model.behaviour === "fail") throw new Error("The probe's quota is used up.");
    if (model.behaviour === "stall") await new Promise((resolve) => (endStall = resolve));
    for (const word of model.answer.split(/(?<= )/)) progress.report(new vscode.LanguageModelTextPart(word));
  },
};

const condenser = () => vscode.extensions.getExtension("condenser.condenser").exports;
const opened = new Map();
async function open(taskId, contextWindow, format = "openai-chat", more = {}) {
  opened.set(taskId, await condenser().getAPI(1).openTask({ taskId, title: taskId, format, model: { id: "probe-1", contextWindow, maxOutputTokens: 500 }, ...more }));
  return opened.get(taskId);
}
const settings = () => vscode.workspace.getConfiguration("condenser");
const chat = (length, padding) =>
  Array.from({ length }, (_, index) => ({ role: index % 2 ? "assistant" : "user", content: `Message number ${index + 1}.${" And so on.".repeat(padding)}` }));

const jobs = {
  pid: () => process.pid,
  exec: async (...commands) => {
    for (const command of commands) await vscode.commands.executeCommand(command);
  },
  set: (key, value, place) => settings().update(key, value ?? undefined, place !== "workspace"),
  theme: (name) => vscode.workspace.getConfiguration("workbench").update("colorTheme", name, true),
  clipboard: (text) => (text === undefined ? vscode.env.clipboard.readText() : vscode.env.clipboard.writeText(text)),
  editor() {
    const { document, selection } = vscode.window.activeTextEditor;
    return { text: document.getText(), selected: document.getText(selection) };
  },
  documents: () => vscode.workspace.textDocuments.map((document) => document.getText()).join(),
  tool: async (name, input) => JSON.parse((await vscode.lm.invokeTool(name, { input })).content[0].value),

  /** Resolves once other extensions can find what is on offer. */
  async model(changes = {}) {
    Object.assign(model, changes);
    if (changes.behaviour) endStall?.();
    if ("offered" in changes) {
      modelsChanged.fire();
      await vscode.lm.selectChatModels({ vendor: "probe" });
    }
    return model;
  },

  /** Leaves the user with these settings alone, and no model. */
  async reset(wanted) {
    await jobs.model(noModel());
    const groups = vscode.extensions.getExtension("condenser.condenser").packageJSON.contributes.configuration;
    for (const key of groups.flatMap((group) => Object.keys(group.properties)).map((name) => name.replace("condenser.", ""))) {
      const { globalValue, workspaceValue } = settings().inspect(key);
      if (globalValue !== wanted[key]) await jobs.set(key, wanted[key]);
      if (workspaceValue !== undefined) await jobs.set(key, null, "workspace");
    }
  },

  sync: async (taskId, format, window, messages, more) => (await open(taskId, window, format, more)).sync(messages),
  checkpoint: (taskId, name) => opened.get(taskId).checkpoint(name),
  prepare: async (taskId) => (await opened.get(taskId).prepare()).messages,
  condense: (taskId, focus) => opened.get(taskId).condense(focus),
  status: (taskId) => opened.get(taskId).status(),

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

/** Jobs come as files, so that running one moves no focus on the screen. */
exports.activate = () => {
  const folder = join(process.env.PROBE_FOLDER, vscode.workspace.name);
  const run = async (job) => {
    const file = (ending) => join(folder, job.replace(".job", ending));
    renameSync(file(".job"), file(".taken"));
    const { name, args } = JSON.parse(readFileSync(file(".taken"), "utf8"));
    const outcome = await Promise.resolve().then(() => jobs[name](...args)).then((result) => ({ result }), (error) => ({ error: error.message }));
    writeFileSync(file(".part"), JSON.stringify(outcome));
    renameSync(file(".part"), file(".done"));
  };
  const runWaiting = () => readdirSync(folder).filter((name) => name.endsWith(".job")).forEach(run);
  vscode.lm.registerLanguageModelChatProvider("probe", provider);
  mkdirSync(folder, { recursive: true });
  watch(folder, runWaiting);
  runWaiting();
};
