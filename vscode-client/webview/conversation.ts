// The conversation: a marker for each condensation, holding the messages that it replaced, then those still in the context.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import type { Condensation, OutlineEntry } from "../src/protocol";
import { arrange, html, onFirstOpen } from "./dom";
import { condensationFacts } from "./figures";
import { MessageList, original } from "./messages";
import { folds } from "./timeline";

class Marker {
  readonly summary = html("summary");
  readonly element = html("details", {}, this.summary);
  private readonly heading = html("h3");
  private list?: MessageList;
  private originals: OutlineEntry[] = [];

  constructor(condensation: Condensation) {
    onFirstOpen(this.element, () => {
      this.list = new MessageList("start");
      this.list.render(this.originals);
      const name = condensation.method === "truncation" ? "The notice that the model got" : "The condensed message";
      this.element.append(
        html("div", { class: "body" }, condensationFacts(condensation), html("h3", {}, name), original(condensation.handle), this.heading, this.list.element),
      );
    });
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
    this.originals = originals;
    this.list?.render(originals);
  }
}

export class Conversation {
  readonly element = html("div", { class: "conversation" });
  private readonly tail = new MessageList("end");
  private markers = new Map<string, Marker>();

  constructor() {
    this.element.addEventListener("keydown", (event) => this.navigate(event));
  }

  render(view: TaskView): void {
    const layout = folds(view);
    this.markers = new Map(
      layout.folds.map(({ condensation, from, to }) => {
        const marker = this.markers.get(condensation.handle) ?? new Marker(condensation);
        marker.update(condensation, view.entries.slice(from, to));
        return [condensation.handle, marker];
      }),
    );
    this.tail.render(view.entries.slice(layout.kept));
    arrange(this.element, [...[...this.markers.values()].map((marker) => marker.element), this.tail.element]);
  }

  reveal(handle: string): void {
    const marker = this.markers.get(handle);
    if (!marker) return;
    marker.element.open = true;
    marker.summary.focus({ preventScroll: true });
    requestAnimationFrame(() => marker.element.scrollIntoView({ block: "start" }));
  }

  /** The arrow keys, Home and End work as in VS Code's trees. */
  private navigate(event: KeyboardEvent): void {
    const row = event.target;
    if (!(row instanceof HTMLElement && row.parentElement instanceof HTMLDetailsElement && row.matches("summary"))) return;
    const rows = [...this.element.querySelectorAll("summary")].filter((summary) => !summary.parentElement?.parentElement?.closest("details:not([open])"));
    const index = rows.indexOf(row);
    const moves: Partial<Record<string, number>> = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: rows.length - 1 };
    const move = moves[event.key];
    if (move !== undefined) rows[move]?.focus();
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") row.parentElement.open = event.key === "ArrowRight";
    else return;
    event.preventDefault();
  }
}
