// A list of messages. Only a page of rows exists at first, and a text is fetched when its row opens.
import * as format from "../src/format";
import type { OutlineEntry } from "../src/protocol";
import { arrange, button, html, onFirstOpen } from "./dom";
import { command, read } from "./host";

const rowsPerPage = 200;

/** An original's text, a page at a time. */
export function original(handle: string): HTMLElement {
  const text = html("pre", { tabindex: 0, "aria-label": `Text of ${handle}` });
  const element = html("div", {}, text);
  const load = async (offset: number) => {
    try {
      const { text: more, nextOffset, total } = await read(handle, offset);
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

class Row {
  readonly element: HTMLDetailsElement;
  private readonly badge = html("span", { class: "badge" }, "pinned");
  private readonly pin: HTMLButtonElement;

  constructor({ handle, author, preview, tokens }: OutlineEntry) {
    this.pin = button("", "link", () => command(this.badge.hidden ? "pinMessage" : "unpin", handle)());
    const summary = html(
      "summary",
      {},
      html("span", { class: "author" }, format.authorNames[author]),
      html("span", { class: "preview" }, preview),
      this.badge,
      html("span", { class: "aside", title: format.count(tokens, "token") }, format.tokens(tokens)),
      html("span", { class: "aside handle" }, handle),
    );
    this.element = html("details", { class: `message ${author}` }, summary);
    onFirstOpen(this.element, () => {
      const actions = html("div", { class: "actions" }, this.pin, button("Open in Editor", "link", command("openOriginal", handle)));
      this.element.append(html("div", { class: "body" }, original(handle), actions));
    });
  }

  update({ pinned }: OutlineEntry): void {
    this.badge.hidden = !pinned;
    this.pin.textContent = pinned ? "Unpin" : "Pin";
  }
}

export class MessageList {
  readonly element = html("div");
  private rows = new Map<string, Row>();
  private entries: OutlineEntry[] = [];
  private shown = rowsPerPage;
  private readonly more = button("", "link", () => {
    this.shown += 5 * rowsPerPage;
    this.render(this.entries);
  });

  /** `from` is the end of the list that shows first. */
  constructor(private readonly from: "start" | "end") {
    this.more.classList.add("more");
  }

  render(entries: OutlineEntry[]): void {
    this.entries = entries;
    const visible = this.from === "start" ? entries.slice(0, this.shown) : entries.slice(-this.shown);
    this.rows = new Map(
      visible.map((entry) => {
        const key = `${entry.handle} ${entry.preview}`;
        const row = this.rows.get(key) ?? new Row(entry);
        row.update(entry);
        return [key, row];
      }),
    );
    const elements: Element[] = [...this.rows.values()].map((row) => row.element);
    const hidden = entries.length - visible.length;
    this.more.textContent = `Show ${this.from === "start" ? "later" : "earlier"} messages (${hidden.toLocaleString("en")} more)`;
    if (hidden > 0) elements.splice(this.from === "start" ? elements.length : 0, 0, this.more);
    arrange(this.element, elements);
  }
}
