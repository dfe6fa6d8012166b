// Read-only documents: an original message, the context as it is sent, and what a new task is told.
import { commands, Disposable, EventEmitter, languages, Position, Selection, TabInputText, TabInputTextDiff, Uri, window, workspace, type CancellationToken, type Tab } from "vscode";
import * as format from "./format";
import type { Page } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";
import { throttle } from "./throttle";

const originalScheme = "condenser";
const sentScheme = "condenser-sent";
const briefingScheme = "condenser-project";
export const contextLanguage = "condenser-context";

/** A stretch of an original, in characters as the sidecar counts them. */
export interface Match {
  offset: number;
  length: number;
}

/** The task, and the message if any, that one of our documents shows. */
export function subjectOf(uri: Uri): { taskId: string; handle?: string } | undefined {
  const query = new URLSearchParams(uri.query);
  const taskId = query.get("taskId");
  return uri.scheme.startsWith(originalScheme) && taskId ? { taskId, handle: query.get("handle") ?? undefined } : undefined;
}

/** Of a diff, the right side. */
export function documentIn(tab: Tab | undefined): Uri | undefined {
  const input = tab?.input;
  return input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText ? input.uri : undefined;
}

function closeDocumentsOf(taskId: string): void {
  const isItsOwn = (uri?: Uri) => uri && [originalScheme, sentScheme].includes(uri.scheme) && subjectOf(uri)?.taskId === taskId;
  void window.tabGroups.close(window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => isItsOwn(documentIn(tab))));
}

function uriOf(scheme: string, name: string, query: Record<string, string>): Uri {
  return Uri.from({ scheme, path: `/${name.replace(/[\\/]/g, " ")}`, query: new URLSearchParams(query).toString() });
}

/** An original, with what was dropped from it. */
export async function readWhole(sidecar: Sidecar, subject: ReturnType<typeof subjectOf>, token?: CancellationToken): Promise<string> {
  const { taskId, handle = "" } = subject ?? {};
  let text = "";
  let offset: number | undefined = 0;
  while (offset !== undefined) {
    const page: Page = await sidecar.request("task/read", { taskId, handle, offset, limit: 100_000, abandoned: true, dropped: true }, token);
    text += page.text;
    offset = page.nextOffset;
  }
  return text;
}

async function readBriefing(sidecar: Sidecar, uri: Uri): Promise<string> {
  const { root, briefing, projectMemory } = await sidecar.request("project/get", { project: new URLSearchParams(uri.query).get("project") ?? "" });
  if (!briefing) return `${root} has no pins, and no task to tell of.`;
  return projectMemory ? briefing : `── projectMemory is off, so a new task is told nothing. With it on, it would be told this ──\n${briefing}`;
}

export function provideDocuments(sidecar: Sidecar, tasks: Tasks): Disposable {
  const changes = new EventEmitter<Uri>();
  const changed = new Set<string | undefined>();
  const refresh = throttle(1000, () => {
    for (const { uri } of workspace.textDocuments) {
      if (uri.scheme === briefingScheme ? changed.has(undefined) : uri.scheme === sentScheme && changed.has(subjectOf(uri)?.taskId)) changes.fire(uri);
    }
    changed.clear();
  });
  return Disposable.from(
    tasks.onDidChange((taskId) => {
      changed.add(taskId);
      refresh();
    }),
    workspace.registerTextDocumentContentProvider(originalScheme, { provideTextDocumentContent: (uri, token) => readWhole(sidecar, subjectOf(uri), token), onDidChange: changes.event }),
    sidecar.event("task/didDelete")(({ taskId }) => closeDocumentsOf(taskId)),
    // An erased message must not stay on the screen.
    sidecar.event("context/didWithdraw")(({ taskId }) => {
      for (const { uri } of workspace.textDocuments) if (uri.scheme === briefingScheme || subjectOf(uri)?.taskId === taskId) changes.fire(uri);
    }),
    workspace.registerTextDocumentContentProvider(briefingScheme, { onDidChange: changes.event, provideTextDocumentContent: (uri) => readBriefing(sidecar, uri) }),
    workspace.registerTextDocumentContentProvider(sentScheme, {
      onDidChange: changes.event,
      async provideTextDocumentContent(uri, token) {
        const as = new URLSearchParams(uri.query).get("as") === "json" ? "json" : "text";
        return (await sidecar.request("context/sent", { taskId: "", ...subjectOf(uri), as }, token)).text;
      },
    }),
  );
}

async function open(uri: Uri, language = contextLanguage): Promise<Uri> {
  await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), language);
  return uri;
}

/** Goes by the sidecar's text, since a document's own offsets change with its line ends. */
function selectionOf(text: string, { offset, length }: Match): Selection {
  const at = (characters: number) => new Position(...format.lineAndColumn(text, characters));
  return new Selection(at(offset), at(offset + length));
}

export async function openOriginal(sidecar: Sidecar, taskId: string, handle: string, match?: Match): Promise<void> {
  const uri = await open(uriOf(originalScheme, `Original ${handle}`, { taskId, handle }));
  await window.showTextDocument(uri, { selection: match && selectionOf(await readWhole(sidecar, { taskId, handle }), match) });
}

export async function openSent(taskId: string, name: string, as: "text" | "json"): Promise<void> {
  const uri = uriOf(sentScheme, `As sent${as === "json" ? " (JSON)" : ""}: ${name}`, { taskId, as });
  await window.showTextDocument(await open(uri, as === "json" ? "json" : contextLanguage));
}

export async function openBriefing(project: string): Promise<void> {
  // VS Code would show an earlier one again, which it keeps for a while after it is closed.
  await window.showTextDocument(await open(uriOf(briefingScheme, `A new task in ${format.folderName(project)} is told`, { project, at: String(Date.now()) })));
}

export async function compareWithSent(taskId: string, handle: string): Promise<void> {
  const original = await open(uriOf(originalScheme, `Original ${handle}`, { taskId, handle }));
  const sent = await open(uriOf(sentScheme, `As sent ${handle}`, { taskId, handle }));
  await commands.executeCommand("vscode.diff", original, sent, `${handle}: original ↔ as sent`);
}
