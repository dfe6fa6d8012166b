// A list of messages. Only a page of rows exists at first, and a text is fetched when its row opens.
import type { OutlineEntry } from "../src/protocol";
import { arrange, button, html } from "./dom";
import type { Rows } from "./rows";

const rowsPerPage = 200;

export class MessageList {
  readonly element = html("div");
  /** In the order in which they come into sight. */
  private entries: OutlineEntry[] = [];
  private shown = rowsPerPage;
  private readonly more = button("", "link", () => this.showMore());

  /** `from` is the end of the list that shows first. */
  constructor(
    private readonly from: "start" | "end",
    private readonly rows: Rows,
  ) {
    this.more.classList.add("more");
  }

  render(entries: OutlineEntry[]): void {
    // Sealed reasoning has nothing to read.
    this.entries = entries.filter((entry) => entry.preview !== "");
    if (this.from === "end") this.entries.reverse();
    this.shown = Math.max(this.shown, this.entries.findLastIndex((entry) => this.rows.isInUse(entry)) + 1);
    this.layOut();
  }

  private showMore(): void {
    const next = this.entries[this.shown];
    this.shown += 5 * rowsPerPage;
    this.layOut();
    if (next) this.rows.of(next).summary.focus();
  }

  private layOut(): void {
    const elements: Element[] = this.entries.slice(0, this.shown).map((entry) => this.rows.of(entry).element);
    const hidden = this.entries.length - elements.length;
    this.more.textContent = `Show ${this.from === "start" ? "later" : "earlier"} messages (${hidden.toLocaleString("en")} more)`;
    if (hidden > 0) elements.push(this.more);
    arrange(this.element, this.from === "start" ? elements : elements.reverse());
  }
}
