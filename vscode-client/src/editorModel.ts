// The `editor` summarizer: answers summary/generate with one of the user's VS Code language models.
import { LanguageModelChatMessage, LanguageModelError, lm, type CancellationToken, type ExtensionContext, type LanguageModelChat } from "vscode";
import type { GenerateParams, GenerateResult, Model } from "./protocol";
import { configuration } from "./settings";

const remedy = 'Run "Condenser: Choose Summarizer"';
const justification = "Condenser summarizes your agent's conversation to keep it inside the context window.";

const consentKey = (model: LanguageModelChat) => `consent ${model.vendor}/${model.id}`;
const isRefusal = (error: unknown) => error instanceof LanguageModelError && error.code === "NoPermissions";

export class EditorModel {
  models: LanguageModelChat[] = [];

  constructor(private readonly context: ExtensionContext) {}

  async discover(): Promise<void> {
    this.models = await lm.selectChatModels();
  }

  /** Only a model that Condenser may use is offered, so that no background summary makes VS Code ask. */
  offer(): Model | null {
    const model = this.chosen();
    return model && this.isAllowed(model) ? { id: model.id, contextWindow: model.maxInputTokens } : null;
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
    await this.context.globalState.update(consentKey(model), true);
    return undefined;
  }

  async generate({ system, prompt }: GenerateParams, token: CancellationToken): Promise<GenerateResult> {
    const model = this.chosen();
    if (!model) throw new Error(`VS Code offers no such language model. ${remedy}.`);
    if (!this.isAllowed(model)) throw new Error(`Condenser may not use ${model.name} yet. ${remedy}, and allow it there.`);
    // vscode.lm has no system role, and no output limit that every provider accepts; the sidecar checks the size.
    const request = `${system}\n\n${prompt}`;
    const text = await this.send(model, request, token).catch(async (error: unknown) => {
      if (isRefusal(error)) await this.context.globalState.update(consentKey(model), undefined);
      throw error;
    });
    const usage = await Promise.all([model.countTokens(request, token), model.countTokens(text, token)]).then(
      ([inputTokens, outputTokens]) => ({ inputTokens, outputTokens }),
      () => undefined,
    );
    return { text, usage };
  }

  private async send(model: LanguageModelChat, request: string, token: CancellationToken): Promise<string> {
    const response = await model.sendRequest([LanguageModelChatMessage.User(request)], { justification }, token);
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
    return globalState.get<boolean>(consentKey(model), false) && languageModelAccessInformation.canSendRequest(model) !== false;
  }

  /** A model that the user named is never swapped for another, which might cost more. */
  private chosen(): LanguageModelChat | undefined {
    const name = configuration().get<string>("summarizer.model") ?? "";
    const named = this.models.find((model) => [model.id, model.family, `${model.vendor}/${model.id}`].includes(name));
    const mustBeNamed = name !== "" && configuration().get("summarizer.provider") === "editor";
    if (named || mustBeNamed) return named;
    return this.models.find((model) => this.isAllowed(model)) ?? this.models[0];
  }
}
