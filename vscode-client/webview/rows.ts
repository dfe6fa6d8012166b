// A message's row. It is the same element wherever the message moves, so it stays open through a condensation or an undo.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import type { Cut, OutlineEntry, Recalled } from "../src/protocol";
import { button, html, onFirstOpen } from "./dom";
import { command, read } from "./host";

/** An original's text, a page at a time, or what the model gets of it. */
export function textOf(handle: string, asSent = false): HTMLElement {
  const text = html("pre", { tabindex: 0, "aria-label": `Text of ${handle}${asSent ? " as sent" : ""}` });
  const element = html("div", {}, text);
  const load = async (offset: number) => {
    try {
      const { text: more, nextOffset, total } = await read(handle, offset, asSent);
      text.append(more);
      if (nextOffset === undefined) return;
      const next = button(`Show more (${format.count(total - nextOffset, "character")} left)`, "link", () => {
        text.focus();
        next.remove();
        void load(nextOffset);
      });
      element.append(next);
    } catch (error) {
      element.append(html("p", { class: "problem" }, (error as Error).message));
    }
  };
  void load(0);
  return element;
}

function cutParts(cut: Cut): HTMLElement[] {
  return [
    html("h4", {}, `What the model gets: ${format.count(cut.sentCharacters, "character")}`, button("Compare", "link", command("compareWithSent", cut.handle))),
    textOf(cut.handle, true),
    html("h4", {}, `The original: ${format.count(cut.characters, "character")}`),
  ];
}

function recalledParts({ tokens, passages, inContext }: Recalled): HTMLElement[] {
  return [
    html("h4", {}, `Recalled for this turn: ${format.count(tokens, "token")}${inContext ? "" : ", no longer in the context"}`),
    ...passages.map(({ handle, excerpt }) => html("div", { class: "passage" }, button(handle, "link", command("openOriginal", handle)), html("pre", {}, excerpt))),
  ];
}

class Row {
  readonly summary: HTMLElement;
  readonly element: HTMLDetailsElement;
  private readonly pinned = html("span", { class: "badge" }, "pinned");
  private readonly note = html("span", { class: "badge changed" });
  private readonly size = html("span", { class: "aside" });
  private readonly asSent = html("div");
  private readonly recalled = html("div");
  private readonly pin: HTMLButtonElement;
  private fillDetails?: () => void;
  private isFilled = false;
  private state = "";

  constructor({ handle, author, preview }: OutlineEntry) {
    this.pin = button("", "link", () => command(this.pinned.hidden ? "pinMessage" : "unpin", handle)());
    this.summary = html(
      "summary",
      {},
      html("span", { class: "author" }, format.authorNames[author]),
      html("span", { class: "preview" }, preview),
      this.note,
      this.pinned,
      this.size,
      html("span", { class: "aside handle" }, handle),
    );
    this.element = html("details", { class: `message ${author}` }, this.summary);
    onFirstOpen(this.element, () => {
      const actions = html("div", { class: "actions" }, this.pin, button("Open in Editor", "link", command("openOriginal", handle)));
      this.element.append(html("div", { class: "body" }, this.asSent, textOf(handle), this.recalled, actions));
      this.isFilled = true;
      this.fillDetails?.();
    });
  }

  update({ pinned, tokens, recalled }: OutlineEntry, cut: Cut | undefined): void {
    this.pinned.hidden = !pinned;
    this.pin.textContent = pinned ? "Unpin" : "Pin";
    const state = JSON.stringify([tokens, cut, recalled]);
    if (state === this.state) return;
    this.state = state;

    const cutNote = cut && `cut from ${cut.characters.toLocaleString("en")} to ${format.count(cut.sentCharacters, "character")}`;
    this.note.textContent = format.joined(cutNote, recalled && `recalled ${format.count(recalled.passages.length, "passage")}`);
    this.note.hidden = !this.note.textContent;
    this.size.textContent = format.tokens(cut?.sentTokens ?? tokens);
    this.size.title = cut ? `${format.count(cut.sentTokens, "token")} sent, of ${tokens.toLocaleString("en")}` : format.count(tokens, "token");
    this.fillDetails = () => {
      this.asSent.replaceChildren(...(cut ? cutParts(cut) : []));
      this.recalled.replaceChildren(...(recalled ? recalledParts(recalled) : []));
    };
    if (this.isFilled) this.fillDetails();
  }
}

const keyOf = ({ handle, preview }: OutlineEntry) => `${handle} ${preview}`;

export class Rows {
  private readonly rows = new Map<string, Row>();
  private cuts = new Map<string, Cut>();
  /** The row that had the focus when the last change came. Moving a row takes the focus from it. */
  private focused?: Row;

  update({ cuts }: TaskView): void {
    this.cuts = new Map(cuts.map((cut) => [cut.handle, cut]));
    this.focused = undefined;
    for (const [key, row] of this.rows) {
      if (!row.element.isConnected) this.rows.delete(key);
      if (row.element.contains(document.activeElement)) this.focused = row;
    }
  }

  isInUse(entry: OutlineEntry): boolean {
    const row = this.rows.get(keyOf(entry));
    return row !== undefined && (row.element.open || row === this.focused);
  }

  of(entry: OutlineEntry): Row {
    const row = this.rows.get(keyOf(entry)) ?? new Row(entry);
    this.rows.set(keyOf(entry), row);
    row.update(entry, this.cuts.get(entry.handle));
    return row;
  }
}
