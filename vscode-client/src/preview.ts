// Preview Condensation: a diff of the context, with the narrative below it to edit and apply.
import { CodeLens, commands, Disposable, languages, Range, Uri, window, workspace, type Memento, type Tab, type TextDocument } from "vscode";
import { contextLanguage, documentIn } from "./documents";
import * as format from "./format";
import { PreviewFiles } from "./previewFiles";
import type { Preview, Requests } from "./protocol";
import type { Sidecar } from "./sidecar";
import { throttle } from "./throttle";

const scheme = "condenser-preview";

/** A narrative that the user changed, and the last message that it tells of. */
interface Edit {
  narrative: string;
  covers: string;
}

interface Shown {
  taskId: string;
  preview: Preview;
  /** The preview was made from an earlier edit. */
  isRestored: boolean;
  after: Uri;
  narrative: Uri;
}

export class Previews {
  private readonly files = new PreviewFiles();
  private readonly registrations: Disposable;
  private shown?: Shown;

  /** An edit stays in `memory` until it is applied or discarded, so it outlives its tab, other previews and a reload. */
  constructor(
    sidecar: Sidecar,
    private readonly memory: Memento,
  ) {
    const mirror = throttle(1000, () => this.mirrorNarrative());
    this.registrations = Disposable.from(
      workspace.registerFileSystemProvider(scheme, this.files, { isCaseSensitive: true }),
      languages.registerCodeLensProvider({ scheme }, { provideCodeLenses: (document) => this.lenses(document) }),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme !== scheme || document !== this.narrativeDocument() || contentChanges.length === 0) return;
        this.noteEdit(document.getText());
        mirror();
      }),
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        const wasShown = closed.some((tab) => previewed(tab)?.query === this.shown?.narrative.query);
        if (this.shown && wasShown && previewTabs().length === 0) this.reset();
      }),
      sidecar.event("task/didDelete")(({ taskId }) => {
        if (taskId === this.shown?.taskId) void this.discard();
        else this.remember(taskId, undefined);
      }),
    );
    // Tabs that a reload brought back have lost their files.
    void this.close();
  }

  editOf(taskId: string): Edit | undefined {
    return this.memory.get(`editedNarrative ${taskId}`);
  }

  async show(taskId: string, name: string, preview: Preview): Promise<void> {
    await this.close();
    const edit = this.editOf(taskId);
    if (edit) this.remember(taskId, { ...edit, covers: preview.covers });
    // A fresh query keeps VS Code from reusing the last preview's documents.
    const query = new URLSearchParams({ taskId, preview: crypto.randomUUID() }).toString();
    const create = async (file: string, text: string, writable = false) => {
      const uri = Uri.from({ scheme, path: `/Preview/${file}`, query });
      this.files.put(uri, text, writable);
      await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), contextLanguage);
      return uri;
    };
    const before = await create("Context now", "");
    const after = await create("Context after", "");
    const narrative = await create("Narrative", edit?.narrative ?? preview.narrative, true);
    this.shown = { taskId, preview, isRestored: edit !== undefined, after, narrative };
    await commands.executeCommand("setContext", "condenser.previewing", true);
    await commands.executeCommand("vscode.diff", before, after, format.joined(`Preview: ${format.change(preview)} tokens`, name), { preview: false });
    await commands.executeCommand("workbench.action.newGroupBelow");
    await window.showTextDocument(narrative, { preview: false });
    // Filled only now: VS Code computes a diff's first state before it applies our language's faster algorithm.
    this.files.put(before, preview.before);
    this.files.put(after, preview.after);
  }

  /** What applies the preview as it now stands, saved or not. */
  draft(): Requests["context/condense"][0] | undefined {
    if (!this.shown) return undefined;
    const { taskId, preview } = this.shown;
    // The sidecar has kept its own narrative, and would credit ours to the user. After a failure it would call the model again.
    const unedited = preview.reason ? { narrative: preview.narrative, covers: preview.covers } : {};
    return { taskId, ...(this.editOf(taskId) ?? unedited) };
  }

  /** Closes the preview, and forgets its edit. */
  async discard(): Promise<void> {
    const taskId = this.shown?.taskId;
    await this.close();
    if (taskId) this.remember(taskId, undefined);
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async close(): Promise<void> {
    // Saved first, or closing would ask about it.
    await this.narrativeDocument()?.save();
    await window.tabGroups.close(previewTabs());
    this.reset();
  }

  private reset(): void {
    this.shown = undefined;
    this.files.clear();
    void commands.executeCommand("setContext", "condenser.previewing", false);
  }

  private remember(taskId: string, edit: Edit | undefined): void {
    void this.memory.update(`editedNarrative ${taskId}`, edit);
  }

  private noteEdit(narrative: string): void {
    if (!this.shown) return;
    const { taskId, preview, isRestored } = this.shown;
    const isEdited = isRestored || narrative !== preview.narrative;
    this.remember(taskId, isEdited ? { narrative, covers: preview.covers } : undefined);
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

function previewed(tab: Tab): Uri | undefined {
  const uri = documentIn(tab);
  return uri?.scheme === scheme ? uri : undefined;
}

function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs).filter(previewed);
}
