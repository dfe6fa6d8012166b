// Choose Summarizer: asks what it needs, saves it, and tries one small summary.
import type { CancellationToken, SecretStorage } from "vscode";
import type { EditorModel } from "../editorModel";
import * as format from "../format";
import type { SummarizerSettings } from "../protocol";
import { configuration, saveSetting } from "../settings";
import { ask, askForUrl, cancellable, messageOf, notify, pick, run } from "../show";
import { secretName, userSettings } from "../userSettings";
import type { Services } from "./target";

const title = "Choose Summarizer";

const providers = [
  { provider: "auto", label: "$(wand) Automatic", detail: "The agent's own model, billed to its key. Else a VS Code model, or the builtin." },
  { provider: "editor", label: "$(vscode) VS Code language model", detail: "One that you already have in the editor. Needs no key, and counts against its plan." },
  { provider: "anthropic", label: "$(cloud) Anthropic", detail: "Billed to your API key." },
  { provider: "openai", label: "$(server) OpenAI-compatible server", detail: "OpenAI, OpenRouter, Gemini, Ollama, llama.cpp or vLLM. Billed to your key there." },
  { provider: "builtin", label: "$(circuit-board) Builtin", detail: "Never calls a model, and costs nothing." },
] as const;

type Provider = (typeof providers)[number]["provider"];

/** These describe one model, and would be wrong for the next. */
const modelFacts = ["contextWindow", "inputPrice", "outputPrice"] as const;

async function askForEditorModel(editorModel: EditorModel): Promise<SummarizerSettings | undefined> {
  await editorModel.discover();
  if (editorModel.models.length === 0) {
    notify("warning", "VS Code has no language model yet. Sign in to a chat provider, or choose another summarizer.", { [title]: run("chooseSummarizer") });
    return undefined;
  }
  const items = editorModel.models.map(({ id, name, vendor, maxInputTokens }) => ({
    model: `${vendor}/${id}`,
    label: name,
    description: format.joined(vendor, `${format.tokens(maxInputTokens)} tokens`),
  }));
  const choice = await pick(items, { title, placeHolder: "A small, cheap model does well" });
  return choice && { provider: "editor", model: choice.model };
}

async function askForEndpoint(provider: "anthropic" | "openai", current: SummarizerSettings, secrets: SecretStorage): Promise<SummarizerSettings | undefined> {
  const last = current.provider === provider ? current : {};
  const usual = provider === "anthropic" ? { baseUrl: "https://api.anthropic.com", model: "claude-haiku-4-5" } : { baseUrl: "https://api.openai.com/v1", model: "" };
  const url = await askForUrl({ title, prompt: "The server's base URL.", value: last.baseUrl ?? usual.baseUrl });
  if (!url) return undefined;
  // Left unset for the provider's own address, where its usual environment variable may hold the key.
  const baseUrl = url === usual.baseUrl ? undefined : url;
  const model = await ask({ title, prompt: "The model's id. A small, cheap model does well.", value: last.model ?? usual.model });
  if (!model) return undefined;

  const chosen = { provider, baseUrl, model, apiKeyEnv: last.baseUrl === baseUrl ? last.apiKeyEnv : undefined };
  const name = secretName(chosen);
  const stored = await secrets.get(name);
  const prompt = "The API key, which goes to VS Code's secret storage. Leave it empty if the server needs none, or the environment holds it.";
  const key = await ask({ title, prompt, password: true, optional: true, value: stored });
  if (key === undefined) return undefined;
  await (key ? secrets.store(name, key) : secrets.delete(name));
  return chosen;
}

async function save(chosen: SummarizerSettings, current: SummarizerSettings): Promise<void> {
  const stale = chosen.model === current.model && chosen.baseUrl === current.baseUrl ? [] : modelFacts;
  // Settings are saved one by one and apply at once. No model is called while they are half old and half new.
  if (chosen.baseUrl !== current.baseUrl || chosen.provider !== current.provider) await saveSetting("summarizer.provider", "builtin");
  for (const key of ["apiKeyEnv", "baseUrl", "model", ...stale] as const) {
    if (chosen[key] !== current[key]) await saveSetting(`summarizer.${key}`, chosen[key]);
  }
  await saveSetting("summarizer.provider", chosen.provider);
}

function askForDetails({ editorModel, context }: Services, provider: Provider, current: SummarizerSettings): Promise<SummarizerSettings | undefined> {
  if (provider === "editor") return askForEditorModel(editorModel);
  if (provider === "anthropic" || provider === "openai") return askForEndpoint(provider, current, context.secrets);
  return Promise.resolve({ provider });
}

/** Resolves to what the user should hear: who writes, who pays, and how a small summary went. */
async function tryOut({ sidecar, editorModel }: Services, provider: Provider, token: CancellationToken): Promise<string> {
  const mayUseEditor = provider === "editor" || provider === "auto";
  const consent = mayUseEditor ? editorModel.askForConsent(token) : undefined;
  // The test runs however that ends, so that the sidecar marks a summarizer that can't be used.
  await consent?.catch(() => undefined);
  await sidecar.configure();
  const test = await sidecar.request("summary/test", {}, token).finally(() => consent);
  const refused = await consent;
  const writers = await sidecar.request("summary/writers", {});
  const sentences = [
    test.cost.calls > 0 && `The summarizer works: ${test.summarizer}.`,
    writers.text,
    refused && `Condenser was not allowed to use ${refused}.`,
    sidecar.summarizerNeedsEditor && "An agent that you start in a terminal can't reach it, and gets the builtin.",
    test.cost.calls > 0 && `Cost of the test: ${format.spend(test.cost)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export async function chooseSummarizer(services: Services): Promise<void> {
  const current = userSettings(configuration()).summarizer ?? {};
  const inForce = services.inForce.get("summarizer.provider")?.value;
  const { failure } = await services.sidecar.request("summary/writers", {});
  const items = providers.map((item) => ({ ...item, description: item.provider === inForce ? format.joined("current", failure && "failed its test") : undefined }));
  const provider = (await pick(items, { title, placeHolder: "Who writes the narrative of a condensation?" }))?.provider;
  if (!provider) return;
  const chosen = await askForDetails(services, provider, current);
  if (!chosen) return;
  await save(chosen, current);

  try {
    const outcome = await cancellable("Testing the summarizer…", (token) => tryOut(services, provider, token));
    if (outcome) notify("info", outcome, { "Choose Again": run("chooseSummarizer") });
  } catch (error) {
    notify("error", `The summarizer failed its test, so the builtin will stand in: ${messageOf(error)}`, { "Choose Again": run("chooseSummarizer") });
  }
  await run("refreshSetup")();
}
