// One thing that was said or done. It opens to all of that, and to what can be done with its messages.
import * as format from "../src/format";
import type { Cut, OutlineEntry, Recalled, Row } from "../src/protocol";
import { button, html, onFirstOpen, type Child } from "./dom";
import type { History } from "./history";
import { command, request } from "./host";
import { draw, later } from "./nodes";

/** Opens an original at one click. The keyboard reaches it within the row. */
export function handleLink(handle: string, label = handle): HTMLElement {
  const link = button(label, "link", command("openOriginal", { handle }));
  link.classList.add("handle");
  return Object.assign(link, { tabIndex: -1, title: "Open the original" });
}

function cutParts({ handle, sentCharacters, characters }: Cut): HTMLElement[] {
  const sizes = `${sentCharacters.toLocaleString("en")} of ${format.count(characters, "character")}`;
  return [
    html("h4", {}, `What the model gets: ${sizes}`, button("Compare", "link", command("compareWithSent", { handle }))),
    later(request("context/sent", { handle }).then(({ text }) => html("pre", { class: "sent", tabindex: 0 }, text))),
  ];
}

function recalledParts({ tokens, passages, inContext }: Recalled): HTMLElement[] {
  return [
    html("h4", {}, `Recalled for this turn: ${format.count(tokens, "token")}${inContext ? "" : ", no longer in the context"}`),
    ...passages.map(({ handle, excerpt }) => html("div", { class: "passage" }, button(handle, "link", command("openOriginal", { handle })), html("pre", {}, excerpt))),
  ];
}

function badges({ pinned, recalled, dropped, droppedLines, erased }: OutlineEntry, cut: Cut | undefined): (string | false | undefined)[] {
  return [
    pinned && "pinned",
    cut && `cut from ${cut.characters.toLocaleString("en")} to ${format.count(cut.sentCharacters, "character")}`,
    recalled && `recalled ${format.count(recalled.passages.length, "passage")}`,
    dropped && "dropped",
    droppedLines && `${format.count(droppedLines.length, "line")} dropped`,
    erased && "erased",
  ];
}

/** What can be done with one message. Its buttons stay as its state changes, and so keep the focus. */
class Actions {
  private readonly about = html("span", { class: "aside" });
  private readonly pin = button("", "link", () => this.run(this.entry.pinned ? "unpin" : "pinMessage"));
  private readonly drop = button("", "link", () => this.run(this.entry.dropped ? "undrop" : "dropMessage"));
  private readonly dropLine = button("Drop a Line…", "link", () => this.run("dropLine"));
  private readonly share = button("Pin to Project", "link", () => this.run("pinToProject"));
  private readonly erase = button("Erase…", "link", () => this.run("erase"));
  readonly element: HTMLElement;

  constructor(
    private entry: OutlineEntry,
    private readonly name: string,
  ) {
    const original = button("Original", "link", () => this.run("openOriginal"));
    this.element = html("div", { class: "actions", role: "group", "aria-label": `${name} ${entry.handle}` }, this.about, original, this.pin, this.share, this.drop, this.dropLine, this.erase);
  }

  private run(name: Parameters<typeof command>[0]): void {
    command(name, { handle: this.entry.handle })();
  }

  update(entry: OutlineEntry, canShare: boolean): void {
    this.entry = entry;
    this.about.textContent = format.joined(`${this.name} ${entry.handle}`, `${format.tokens(entry.tokens)} tokens`);
    this.pin.textContent = entry.pinned ? "Unpin" : "Pin";
    this.drop.textContent = entry.dropped ? "Take Back the Drop" : "Drop";
    const isGone = entry.erased === true && entry.author === "host";
    this.pin.hidden = this.dropLine.hidden = isGone || entry.dropped === true || entry.abandoned === true;
    this.share.hidden = this.pin.hidden || !canShare;
    this.drop.hidden = this.erase.hidden = isGone;
  }
}

function headline({ kind, verb, text, code, place, outcome, added, removed, pictures }: Row): Child[] {
  const isSpeech = kind === "human" || kind === "model";
  return [
    isSpeech ? html("span", { class: "author" }, format.authorNames[kind]) : html("span", { class: "verb" }, verb),
    " ",
    html(code ? "code" : "span", { class: "preview" }, text),
    place && html("span", { class: "place" }, ` in ${place}`),
    added !== undefined && html("span", { class: "plus" }, `+${added}`),
    removed !== undefined && html("span", { class: "minus" }, `−${removed}`),
    outcome && html("span", { class: "outcome" }, ` → ${outcome}`),
    pictures !== undefined && html("span", { class: "badge" }, format.count(pictures, "picture")),
  ];
}

export class RowView {
  readonly summary: HTMLElement;
  readonly element: HTMLDetailsElement;
  private readonly badges = html("span", { class: "badges" });
  private readonly notes = html("div");
  private readonly startsOpen: boolean;
  private actions?: Actions[];
  private history?: History;
  private state = "";
  private notesState = "";

  constructor(private readonly row: Row) {
    const { handle, part, result } = row;
    this.summary = html("summary", {}, html("span", { class: "headline" }, ...headline(row)), this.badges, handleLink(handle));
    this.element = html("details", { class: `message ${row.kind}${row.failed ? " failed" : ""}` }, this.summary);
    onFirstOpen(this.element, () => {
      const names = result ? ["Call", "Result"] : ["Message"];
      this.actions = this.entries().map((entry, index) => new Actions(entry, names[index] ?? ""));
      const whole = later(request("task/row", { handle, part, result }).then(({ nodes }) => draw(nodes)));
      this.element.append(html("div", { class: "body" }, whole, this.notes, ...this.actions.map(({ element }) => element)));
      this.updateBody();
    });
    // What the user showed is best seen at once.
    this.element.open = this.startsOpen = row.kind === "human" && row.pictures !== undefined;
  }

  get isBeingRead(): boolean {
    return this.element.open && !this.startsOpen;
  }

  private entries(): OutlineEntry[] {
    return [...new Set([this.row.handle, this.row.result ?? ""])].flatMap((handle) => this.history?.entry(handle) ?? []);
  }

  update(history: History): void {
    this.history = history;
    const entries = this.entries();
    const labels = [...new Set(entries.flatMap((entry) => badges(entry, history.cut(entry.handle))))].filter((label) => typeof label === "string");
    if (labels.join() !== this.state) {
      this.state = labels.join();
      this.badges.replaceChildren(...labels.map((label) => html("span", { class: label === "pinned" ? "badge" : "badge changed" }, label)));
      this.element.classList.toggle("dropped", entries[0]?.dropped === true);
    }
    if (this.actions) this.updateBody();
  }

  private updateBody(): void {
    const entries = this.entries();
    const canShare = this.history?.view.status.project !== undefined && (this.row.kind === "human" || this.row.kind === "model");
    entries.forEach((entry, index) => this.actions?.[index]?.update(entry, canShare));
    const cuts = entries.flatMap(({ handle }) => this.history?.cut(handle) ?? []);
    const recalled = entries.flatMap((entry) => entry.recalled ?? []);
    const state = JSON.stringify([cuts, recalled]);
    if (state !== this.notesState) this.notes.replaceChildren(...cuts.flatMap(cutParts), ...recalled.flatMap(recalledParts));
    this.notesState = state;
  }
}
