// Every message and question goes through here, so none of them can carry a link.
import { commands, ProgressLocation, window, type CancellationToken, type InputBoxOptions, type QuickPickItem, type QuickPickOptions } from "vscode";
import { withoutLinks } from "./escape";

/** Buttons, by label. */
export type Actions = Record<string, () => unknown>;

const levels = {
  info: window.showInformationMessage,
  warning: window.showWarningMessage,
  error: window.showErrorMessage,
};

/** About as many characters as a toast shows, unless a button makes it open wide. */
const toastLine = 55;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a notification and returns at once. */
export function notify(level: keyof typeof levels, message: string, actions: Actions = {}): void {
  const act = async (choice: string | undefined) => choice && (await actions[choice]?.());
  // A closing window rejects every notification. Reporting that in another one would never end.
  const ignore = () => undefined;
  const buttons = Object.keys(actions);
  if (buttons.length === 0 && message.length > toastLine) buttons.push("OK");
  levels[level](withoutLinks(message), ...buttons).then((choice) => act(choice).catch(showFailure), ignore);
}

export function showFailure(error: unknown): void {
  notify("error", messageOf(error), { "Show Log": run("showLog") });
}

/** An action that runs one of our commands. */
export function run(command: string, ...args: unknown[]): () => Thenable<unknown> {
  return () => commands.executeCommand(`condenser.${command}`, ...args);
}

export async function dialog(level: keyof typeof levels, message: string, detail: string, ...buttons: string[]): Promise<string | undefined> {
  return levels[level](withoutLinks(message), { modal: true, detail: withoutLinks(detail) }, ...buttons);
}

/** Runs a long request under a progress notification. Undefined means that the user cancelled. */
export async function cancellable<R>(title: string, request: (token: CancellationToken) => Promise<R>): Promise<R | undefined> {
  return window.withProgress({ location: ProgressLocation.Notification, title, cancellable: true }, (_, token) =>
    request(token).catch((error: unknown) => {
      if (!token.isCancellationRequested) throw error;
      return undefined;
    }),
  );
}

/** Offers a list, which outlasts a loss of focus: a tree that had the focus takes it back if it is redrawn just as the list opens. */
export function pick<T extends QuickPickItem>(items: T[] | Thenable<T[]>, options: QuickPickOptions & { canPickMany: true }): Thenable<T[] | undefined>;
export function pick<T extends QuickPickItem>(items: T[] | Thenable<T[]>, options: QuickPickOptions): Thenable<T | undefined>;
export function pick<T extends QuickPickItem>(items: T[] | Thenable<T[]>, options: QuickPickOptions): Thenable<T | T[] | undefined> {
  return window.showQuickPick(items, { ...options, ignoreFocusOut: true });
}

/** Asks for a line of text, which may be empty only if `optional`. Undefined means that the user backed out. */
export async function ask(options: InputBoxOptions & { optional?: boolean }): Promise<string | undefined> {
  const answer = await window.showInputBox({
    ignoreFocusOut: true,
    validateInput: (text) => (options.optional || text.trim() ? undefined : "This can't be empty."),
    ...options,
    prompt: options.prompt && withoutLinks(options.prompt),
  });
  return answer?.trim();
}

export function askForUrl(options: InputBoxOptions): Promise<string | undefined> {
  const isUrl = (text: string) => URL.canParse(text) && /^https?:\/\//i.test(text);
  return ask({ ...options, validateInput: (text) => (isUrl(text.trim()) ? undefined : "Enter a URL that starts with http:// or https://.") });
}
