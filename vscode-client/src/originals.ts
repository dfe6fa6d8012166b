// Shows an original message as a read-only document.
import { languages, Selection, Uri, window, workspace, type Disposable } from "vscode";
import type { Page } from "./protocol";
import type { Sidecar } from "./sidecar";

const scheme = "condenser";
export const contextLanguage = "condenser-context";

export function provideOriginals(sidecar: Sidecar): Disposable {
  return workspace.registerTextDocumentContentProvider(scheme, {
    async provideTextDocumentContent(uri, token) {
      const query = new URLSearchParams(uri.query);
      const original = { taskId: query.get("taskId") ?? undefined, handle: query.get("handle") ?? "" };
      let text = "";
      let offset: number | undefined = 0;
      while (offset !== undefined) {
        const page: Page = await sidecar.request("task/read", { ...original, offset, limit: 100_000 }, token);
        text += page.text;
        offset = page.nextOffset;
      }
      return text;
    },
  });
}

/** Opens the original, and selects `sought` where it first occurs. */
export async function openOriginal(taskId: string, handle: string, sought = ""): Promise<void> {
  const query = new URLSearchParams({ taskId, handle }).toString();
  const opened = await workspace.openTextDocument(Uri.from({ scheme, path: `/Original ${handle.replaceAll("/", " ")}`, query }));
  const document = await languages.setTextDocumentLanguage(opened, contextLanguage);
  const start = document.getText().toLowerCase().indexOf(sought.toLowerCase());
  const selection = start < 0 ? undefined : new Selection(document.positionAt(start), document.positionAt(start + sought.length));
  await window.showTextDocument(document, { selection });
}
