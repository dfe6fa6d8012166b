// Stands in for the little of VS Code that the units under test touch. A test gives the searches for models their answers.
export const lm = { selectChatModels: () => new Promise((resolve) => globalThis.searches.push(resolve)) };
export const [LanguageModelChatMessage, LanguageModelError, ConfigurationTarget, UIKind, env, workspace] = [];
