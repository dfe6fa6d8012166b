// The `editor` summarizer: answers summary/generate with one of the user's VS Code language models.
import { LanguageModelChatMessage, LanguageModelError, lm } from "vscode";
import type { CancellationToken, ExtensionContext, LanguageModelChat, LanguageModelChatResponse, LogOutputChannel } from "vscode";
import type { GenerateParams, GenerateResult, Model } from "./protocol";
import { configuration } from "./settings";

const remedy = 'Run "Condenser: Choose Summarizer"';
const justification = "Condenser summarizes your agent's conversation to keep it inside the context window.";

const consentKey = (model: LanguageModelChat) => `consent ${model.vendor}/${model.id}`;
const isRefusal = (error: unknown) => error instanceof LanguageModelError && error.code === "NoPermissions";

export class EditorModel {
  models: LanguageModelChat[] = [];
  private provider: unknown;
  private searches = 0;
  private lastAnswered = 0;

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
  ) {}

  async discover(): Promise<void> {
    const search = ++this.searches;
    const found = await lm.selectChatModels();
    // One that finds a model which needs consent takes longer, and may end after a later one.
    if (search < this.lastAnswered) return;
    this.lastAnswered = search;
    for (const { id } of found) {
      if (!this.models.some((known) => known.id === id)) this.log.info(`VS Code has the language model ${id}.`);
    }
    this.models = found;
  }

  /** The settings ask for a VS Code model, where `auto` would only take one that is on offer. */
  get isRequired(): boolean {
    return this.provider === "editor";
  }

  /** Takes the `summarizer.provider` in force. */
  follow(provider: unknown): void {
    this.provider = provider;
  }

  /** `auto` is offered only a model that Condenser may use, so that it has no failure to report. */
  offer(): Model | null {
    const model = this.chosen();
    if (!model) return null;
    return this.isRequired || this.isAllowed(model) ? { id: model.id, contextWindow: model.maxInputTokens } : null;
  }

  /** The model that `auto` would take, if it had the user's consent. */
  passedOver(): LanguageModelChat | undefined {
    return this.provider === "auto" && !this.offer() ? this.chosen() : undefined;
  }

  /** VS Code asks the user at a model's first request, so this makes a tiny one. Resolves to the name of a model that was refused. */
  async askForConsent(token: CancellationToken): Promise<string | undefined> {
    await this.discover();
    const model = this.chosen();
    if (!model || this.isAllowed(model)) return undefined;
    try {
      await this.send(model, "Reply with OK.", token);
    } catch (error) {
      if (isRefusal(error)) return model.name;
      throw error;
    }
    return undefined;
  }

  /** VS Code may ask for consent only when the user is waiting for this summary. */
  async generate({ system, prompt }: GenerateParams, token: CancellationToken, isAwaited: boolean): Promise<GenerateResult> {
    const model = this.chosen();
    if (!model) throw new Error(`VS Code offers no such language model. ${remedy}.`);
    if (!isAwaited && !this.isAllowed(model)) throw new Error(`Condenser may not use ${model.name} yet. ${remedy}, and allow it there.`);
    // vscode.lm has no system role, and no output limit that every provider accepts; the sidecar checks the size.
    const request = `${system}\n\n${prompt}`;
    const text = await this.send(model, request, token);
    const usage = await Promise.all([model.countTokens(request, token), model.countTokens(text, token)]).then(
      ([inputTokens, outputTokens]) => ({ inputTokens, outputTokens }),
      () => undefined,
    );
    return { text, usage };
  }

  /** Also records whether VS Code let the request through. */
  private async start(model: LanguageModelChat, request: string, token: CancellationToken): Promise<LanguageModelChatResponse> {
    const record = (isGiven: boolean) => this.context.globalState.update(consentKey(model), isGiven);
    try {
      const response = await model.sendRequest([LanguageModelChatMessage.User(request)], { justification }, token);
      await record(true);
      return response;
    } catch (error) {
      if (isRefusal(error)) await record(false);
      throw error;
    }
  }

  private async send(model: LanguageModelChat, request: string, token: CancellationToken): Promise<string> {
    const response = await this.start(model, request, token);
    let text = "";
    for await (const fragment of response.text) {
      // VS Code may not pass a cancel on to a model that has begun.
      if (token.isCancellationRequested) break;
      text += fragment;
    }
    if (token.isCancellationRequested) throw new Error("The summary was cancelled.");
    return text;
  }

  /** VS Code 1.114 says yes to canSendRequest and then asks all the same, so we keep our own record. */
  private isAllowed(model: LanguageModelChat): boolean {
    const { globalState, languageModelAccessInformation } = this.context;
    return languageModelAccessInformation.canSendRequest(model) !== false && globalState.get<boolean>(consentKey(model), false);
  }

  /** A model that the user named is never swapped for another, which might cost more. */
  private chosen(): LanguageModelChat | undefined {
    const name = configuration().get<string>("summarizer.model") ?? "";
    const named = this.models.find((model) => [model.id, model.family, `${model.vendor}/${model.id}`].includes(name));
    const mustBeNamed = name !== "" && this.isRequired;
    if (named || mustBeNamed) return named;
    return this.models.find((model) => this.isAllowed(model)) ?? this.models[0];
  }
}
