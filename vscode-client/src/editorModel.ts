// The `editor` summarizer: answers summary/generate with one of the user's VS Code language models.
import { LanguageModelChatMessage, LanguageModelError, lm, type CancellationToken, type LanguageModelAccessInformation, type LanguageModelChat } from "vscode";
import type { GenerateParams, GenerateResult, Model } from "./protocol";
import { configuration } from "./settings";

const remedy = 'Run "Condenser: Choose Summarizer"';
const justification = "Condenser summarizes your agent's conversation to keep it inside the context window.";

export class EditorModel {
  models: LanguageModelChat[] = [];

  constructor(private readonly access: LanguageModelAccessInformation) {}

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
      if (error instanceof LanguageModelError && error.code === "NoPermissions") return model.name;
      throw error;
    }
    return undefined;
  }

  async generate({ system, prompt }: GenerateParams, token: CancellationToken): Promise<GenerateResult> {
    const model = this.chosen();
    if (!model) throw new Error(`VS Code offers no such language model. ${remedy}.`);
    if (!this.isAllowed(model)) throw new Error(`Condenser may not use ${model.name} yet. ${remedy}, and allow it there.`);
    // vscode.lm has no system role, and no output limit that every provider accepts; the sidecar checks the size.
    const request = `${system}\n\n${prompt}`;
    const text = await this.send(model, request, token);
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

  private isAllowed(model: LanguageModelChat): boolean {
    return this.access.canSendRequest(model) === true;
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
