// The conversation: a marker for each condensation, holding the messages that it replaced, then those still in the context.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import type { Condensation, OutlineEntry } from "../src/protocol";
import { arrange, html, isShown } from "./dom";
import { condensationFacts } from "./figures";
import { MessageList } from "./messages";
import { Rows, textOf } from "./rows";
import { folds } from "./timeline";

class Marker {
  readonly summary = html("summary");
  readonly element = html("details", {}, this.summary);
  private readonly heading = html("h3");
  private readonly list: MessageList;
  private readonly body = html("div", { class: "body" });
  private originals: OutlineEntry[] = [];
  private isFilled = false;

  constructor(
    private readonly condensation: Condensation,
    private readonly rows: Rows,
  ) {
    this.list = new MessageList("start", rows);
    this.element.append(this.body);
    this.element.addEventListener("toggle", () => this.fill());
  }

  open(): void {
    this.element.open = true;
    this.fill();
  }

  private fill(): void {
    if (this.isFilled) return;
    this.isFilled = true;
    const { condensation } = this;
    const name = condensation.method === "truncation" ? "The notice that the model got" : "The condensed message";
    this.body.append(condensationFacts(condensation), html("h3", {}, name), textOf(condensation.handle), this.heading, this.list.element);
    this.list.render(this.originals);
  }

  update(condensation: Condensation, originals: OutlineEntry[]): void {
    const { undone, method, cost, handle } = condensation;
    const about = format.joined(
      undone ? "undone" : `${format.count(originals.length, "message")} ${method === "truncation" ? "left out" : "folded"}`,
      method !== "truncation" && format.methodNames[method],
      cost.calls > 0 && `cost ${format.dollars(cost.dollars)}`,
    );
    this.element.className = `marker ${undone ? "undone" : method}`;
    this.summary.replaceChildren(
      html("strong", {}, format.headline(condensation)),
      html("span", { class: "preview aside" }, about),
      html("span", { class: "aside handle" }, handle),
    );
    this.heading.textContent = originals.length > 0 ? "The originals" : "";
    const known = new Set(this.originals.map(({ handle }) => handle));
    this.originals = originals;
    // A row that the user is reading stays in sight when it is folded.
    if (originals.some((entry) => !known.has(entry.handle) && this.rows.isInUse(entry))) this.open();
    if (this.isFilled) this.list.render(originals);
  }
}

export class Conversation {
  readonly element = html("div", { class: "conversation" });
  private readonly rows = new Rows();
  private readonly tail = new MessageList("end", this.rows);
  private readonly earlier = new MessageList("end", this.rows);
  private readonly earlierCount = html("span", { class: "preview aside" });
  private readonly earlierFold = html(
    "details",
    { class: "marker truncation earlier" },
    html("summary", {}, html("strong", {}, "Dropped by the agent's own compaction"), this.earlierCount),
    html("div", { class: "body" }, this.earlier.element),
  );
  private markers = new Map<string, Marker>();

  constructor() {
    this.element.addEventListener("keydown", (event) => this.navigate(event));
  }

  render(view: TaskView): void {
    const layout = folds(view);
    this.rows.update(view);
    this.markers = new Map(
      layout.folds.map(({ condensation, from, to }) => {
        const marker = this.markers.get(condensation.handle) ?? new Marker(condensation, this.rows);
        marker.update(condensation, view.entries.slice(from, to));
        return [condensation.handle, marker];
      }),
    );
    this.tail.render(view.entries.slice(layout.kept));
    const { earlier = [] } = view;
    this.earlier.render(earlier);
    this.earlierCount.textContent = `${format.count(earlier.length, "message")}, still searchable`;
    this.earlierFold.hidden = earlier.length === 0;
    arrange(this.element, [this.earlierFold, ...[...this.markers.values()].map((marker) => marker.element), this.tail.element]);
  }

  reveal(handle: string): void {
    const marker = this.markers.get(handle);
    if (!marker) return;
    marker.open();
    marker.summary.focus({ preventScroll: true });
    requestAnimationFrame(() => marker.element.scrollIntoView({ block: "start" }));
  }

  /** The arrow keys, Home and End work as in VS Code's trees. */
  private navigate(event: KeyboardEvent): void {
    const row = event.target;
    if (!(row instanceof HTMLElement && row.parentElement instanceof HTMLDetailsElement && row.matches("summary"))) return;
    const rows = [...this.element.querySelectorAll("summary")].filter((summary) => isShown(summary) && !summary.parentElement?.parentElement?.closest("details:not([open])"));
    const index = rows.indexOf(row);
    const moves: Partial<Record<string, number>> = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: rows.length - 1 };
    const move = moves[event.key];
    if (move !== undefined) rows[move]?.focus();
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") row.parentElement.open = event.key === "ArrowRight";
    else return;
    event.preventDefault();
  }
}
