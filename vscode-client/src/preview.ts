// Preview Condensation: a diff of the context, with the narrative below it to edit and apply.
import { CodeLens, commands, Disposable, languages, Range, TabInputText, TabInputTextDiff, Uri, window, workspace, type Tab, type TextDocument } from "vscode";
import * as format from "./format";
import { contextLanguage } from "./originals";
import { PreviewFiles } from "./previewFiles";
import type { Preview, Requests } from "./protocol";
import { throttle } from "./throttle";

const scheme = "condenser-preview";

export class Previews {
  private readonly files = new PreviewFiles();
  private readonly registrations: Disposable;
  private shown?: { taskId: string; preview: Preview; after: Uri; narrative: Uri };

  constructor() {
    const mirror = throttle(1000, () => this.mirrorNarrative());
    this.registrations = Disposable.from(
      workspace.registerFileSystemProvider(scheme, this.files, { isCaseSensitive: true }),
      languages.registerCodeLensProvider({ scheme }, { provideCodeLenses: (document) => this.lenses(document) }),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === scheme && document === this.narrativeDocument()) mirror();
      }),
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.some((tab) => previewed(tab)?.path === this.shown?.after.path || previewed(tab)?.path === this.shown?.narrative.path) && previewTabs().length === 0) this.reset();
      }),
    );
    // Tabs that a reload brought back have lost their files.
    void this.close();
  }

  async show(taskId: string, preview: Preview): Promise<void> {
    await this.close();
    // A fresh query keeps VS Code from reusing the last preview's documents.
    const query = crypto.randomUUID();
    const create = async (name: string, text: string, writable = false) => {
      const uri = Uri.from({ scheme, path: `/Preview/${name}`, query });
      this.files.put(uri, text, writable);
      await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), contextLanguage);
      return uri;
    };
    const before = await create("Context now", "");
    const after = await create("Context after", "");
    const narrative = await create("Narrative", preview.narrative, true);
    this.shown = { taskId, preview, after, narrative };
    await commands.executeCommand("setContext", "condenser.previewing", true);
    await commands.executeCommand("vscode.diff", before, after, `Preview: ${format.change(preview)} tokens`, { preview: false });
    await commands.executeCommand("workbench.action.newGroupBelow");
    await window.showTextDocument(narrative, { preview: false });
    // Filled only now: VS Code computes a diff's first state before it applies our language's faster algorithm.
    this.files.put(before, preview.before);
    this.files.put(after, preview.after);
  }

  /** What applies the preview as it now stands, saved or not. */
  async draft(): Promise<Requests["context/condense"][0] | undefined> {
    if (!this.shown) return undefined;
    const { taskId, preview } = this.shown;
    const narrative = (await workspace.openTextDocument(this.shown.narrative)).getText();
    // The sidecar has kept its own narrative, and would credit ours to the user. After a failure it would call the model again.
    return narrative === preview.narrative && !preview.reason ? { taskId } : { taskId, covers: preview.covers, narrative };
  }

  async close(): Promise<void> {
    // Saved first, or closing would ask about it.
    await this.narrativeDocument()?.save();
    await window.tabGroups.close(previewTabs());
    this.reset();
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private reset(): void {
    this.shown = undefined;
    this.files.clear();
    void commands.executeCommand("setContext", "condenser.previewing", false);
  }

  private narrativeDocument(): TextDocument | undefined {
    return workspace.textDocuments.find((document) => document.uri.toString() === this.shown?.narrative.toString());
  }

  /** Shows the edits in the diff too. */
  private mirrorNarrative(): void {
    const edited = this.narrativeDocument()?.getText();
    if (!this.shown?.preview.narrative || edited === undefined) return;
    const { preview, after } = this.shown;
    this.files.put(after, preview.after.replace(preview.narrative, () => edited));
  }

  private lenses(document: TextDocument): CodeLens[] {
    if (document !== this.narrativeDocument()) return [];
    const top = new Range(0, 0, 0, 0);
    return [
      new CodeLens(top, { title: "$(check) Apply with this narrative", command: "condenser.applyPreview" }),
      new CodeLens(top, { title: "Discard", command: "condenser.discardPreview" }),
    ];
  }
}

function previewed({ input }: Tab): Uri | undefined {
  const uri = input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText ? input.uri : undefined;
  return uri?.scheme === scheme ? uri : undefined;
}

function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).filter(previewed);
}
