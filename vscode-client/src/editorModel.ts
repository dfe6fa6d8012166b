// The `editor` summarizer: answers summary/generate with one of the user's VS Code language models.
import { LanguageModelChatMessage, LanguageModelError, lm, type CancellationToken, type LanguageModelAccessInformation, type LanguageModelChat } from "vscode";
import type { GenerateParams, GenerateResult, Model } from "./protocol";
import { configuration } from "./settings";

export class EditorModel {
  models: LanguageModelChat[] = [];

  constructor(private readonly access: LanguageModelAccessInformation) {}

  async discover(): Promise<void> {
    this.models = await lm.selectChatModels();
  }

  offer(): Model | null {
    const model = this.chosen();
    return model ? { id: model.id, contextWindow: model.maxInputTokens } : null;
  }

  async generate({ system, prompt }: GenerateParams, token: CancellationToken): Promise<GenerateResult> {
    const model = this.chosen();
    if (!model) throw new Error('VS Code offers no such language model. Run "Condenser: Choose Summarizer".');
    // vscode.lm has no system role, and no output limit that every provider accepts; the sidecar checks the size.
    const request = `${system}\n\n${prompt}`;
    let text = "";
    try {
      const justification = "Condenser summarizes your agent's conversation to keep it inside the context window.";
      const response = await model.sendRequest([LanguageModelChatMessage.User(request)], { justification }, token);
      for await (const fragment of response.text) {
        // VS Code may not pass a cancel on to a model that has begun.
        if (token.isCancellationRequested) break;
        text += fragment;
      }
    } catch (error) {
      if (!(error instanceof LanguageModelError && error.code === "NoPermissions")) throw error;
      throw new Error(`Condenser may not use ${model.name}. Allow it under Accounts, or run "Condenser: Choose Summarizer".`, { cause: error });
    }
    if (token.isCancellationRequested) throw new Error("The summary was cancelled.");
    const usage = await Promise.all([model.countTokens(request, token), model.countTokens(text, token)]).then(
      ([inputTokens, outputTokens]) => ({ inputTokens, outputTokens }),
      () => undefined,
    );
    return { text, usage };
  }

  /** A model that the user named is never swapped for another, which might cost more. */
  private chosen(): LanguageModelChat | undefined {
    const name = configuration().get<string>("summarizer.model");
    const named = this.models.find((model) => [model.id, model.family, `${model.vendor}/${model.id}`].includes(name ?? ""));
    if (named || (name && configuration().get("summarizer.provider") === "editor")) return named;
    return this.models.find((model) => this.access.canSendRequest(model) !== false);
  }
}
