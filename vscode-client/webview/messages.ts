// Lists of the conversation's rows, checkpoints and branches. Only a page of them exists at first.
import * as format from "../src/format";
import type { Branch, Checkpoint } from "../src/protocol";
import { arrange, button, html, onFirstOpen } from "./dom";
import { History, numberOf, type Item } from "./history";
import { command, request } from "./host";
import { later } from "./nodes";
import { RowView } from "./row";

const rowsPerPage = 200;

interface View {
  element: HTMLElement;
  isBeingRead?: boolean;
  update?(history: History): void;
}

function checkpointView({ name, createdAt }: Checkpoint): View {
  const label = html("span", { class: "preview" }, "Checkpoint ", html("strong", {}, name), html("span", { class: "aside" }, ` · ${format.date(createdAt)}`));
  return { element: html("div", { class: "checkpoint" }, label, button("Rewind…", "link", command("rewind", { checkpoint: name }))) };
}

function branchView({ handle, first, messages }: Branch, history: History): View {
  const about = `${format.count(messages, "message")} left behind by a rewind or an edit`;
  const element = html("details", { class: "branch" }, html("summary", {}, html("span", { class: "headline" }, html("strong", {}, "Another branch"), html("span", { class: "preview aside" }, about))));
  const views = new Views();
  const list = new MessageList("start", views);
  let { revision } = history.view.status;
  const load = async () => {
    const own = new History({ ...history.view, ...(await request("task/outline", { branch: handle, readable: true })), cuts: [] });
    views.update(own);
    list.render(own.itemsOf(own.view.entries.filter((entry) => numberOf(entry.handle) >= numberOf(first))));
    return list.element;
  };
  onFirstOpen(element, () => {
    const actions = html("div", { class: "actions" }, button("Return to This Branch…", "link", command("returnToBranch", { handle })));
    element.append(html("div", { class: "body" }, later(load()), actions));
  });
  const update = (now: History) => {
    history = now;
    // A failure leaves the rows as they were, and the page tells of it with its own next refresh.
    if (list.element.isConnected && now.view.status.revision !== revision) load().catch(() => undefined);
    revision = now.view.status.revision;
  };
  return { element, update };
}

/** Keeps each item's element wherever it moves, so that a row stays open through a condensation or an undo. */
export class Views {
  private readonly views = new Map<string, View>();
  private history?: History;
  /** What had the focus when the last change came. Moving an element takes the focus from it. */
  private focused?: View;

  update(history: History): void {
    this.history = history;
    this.focused = undefined;
    for (const [key, view] of this.views) {
      if (!view.element.isConnected) this.views.delete(key);
      if (view.element.contains(document.activeElement)) this.focused = view;
    }
  }

  /** An erasure makes a new row, so that nothing of the text stays on the page. */
  private keyOf(item: Item): string {
    const erased = "row" in item && [item.row.handle, item.row.result ?? ""].map((handle) => this.history?.entry(handle)?.erased);
    return JSON.stringify([item, erased]);
  }

  isInUse(item: Item): boolean {
    const view = this.views.get(this.keyOf(item));
    return view !== undefined && (view.isBeingRead === true || view === this.focused);
  }

  of(item: Item): HTMLElement {
    const { history } = this;
    if (!history) throw new Error("No task has been loaded.");
    const key = this.keyOf(item);
    const view: View = this.views.get(key) ?? ("row" in item ? new RowView(item.row) : "branch" in item ? branchView(item.branch, history) : checkpointView(item.checkpoint));
    this.views.set(key, view);
    view.update?.(history);
    return view.element;
  }
}

export class MessageList {
  readonly element = html("div", { class: "messages" });
  /** In the order in which they come into sight. */
  private items: Item[] = [];
  private shown = rowsPerPage;
  private readonly more = button("", "link", () => this.showMore());

  /** `from` is the end of the list that shows first. */
  constructor(
    private readonly from: "start" | "end",
    private readonly views: Views,
  ) {
    this.more.classList.add("more");
  }

  render(items: Item[]): void {
    this.items = this.from === "end" ? items.toReversed() : items;
    this.shown = Math.max(this.shown, this.items.findLastIndex((item) => this.views.isInUse(item)) + 1);
    this.layOut();
  }

  private showMore(): void {
    const next = this.items[this.shown];
    this.shown += 5 * rowsPerPage;
    this.layOut();
    if (next) this.views.of(next).querySelector<HTMLElement>("summary, button")?.focus();
  }

  private layOut(): void {
    const elements: Element[] = this.items.slice(0, this.shown).map((item) => this.views.of(item));
    const hidden = this.items.length - elements.length;
    this.more.textContent = `Show ${this.from === "start" ? "later" : "earlier"} rows (${hidden.toLocaleString("en")} more)`;
    if (hidden > 0) elements.push(this.more);
    arrange(this.element, this.from === "start" ? elements : elements.reverse());
  }
}
