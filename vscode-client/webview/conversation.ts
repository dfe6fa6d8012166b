// The conversation: a marker for each condensation, holding the messages that it replaced, then those still in the context.
import * as format from "../src/format";
import type { Condensation, OutlineEntry } from "../src/protocol";
import { arrange, button, html } from "./dom";
import { condensationFacts } from "./figures";
import type { History, Item } from "./history";
import { command } from "./host";
import { MessageList, Views } from "./messages";
import { handleLink } from "./row";
import { Sections } from "./sections";
import { folds } from "./timeline";

function part(title: string, about: HTMLElement | undefined, content: HTMLElement): HTMLDetailsElement {
  return html("details", { class: "part" }, html("summary", {}, html("span", { class: "headline" }, html("strong", {}, title), about)), content);
}

class Marker {
  readonly summary = html("summary");
  readonly element = html("details", {}, this.summary);
  private readonly sections = new Sections();
  private readonly count = html("span", { class: "preview aside" });
  private readonly facts = html("div", { class: "body" });
  private readonly list: MessageList;
  private readonly originals: HTMLDetailsElement;
  private known = new Set<string>();
  private handle = "";
  private fill?: () => void;

  constructor(private readonly views: Views) {
    this.list = new MessageList("start", views);
    this.originals = part("All that it folded", this.count, this.list.element);
    const asText = html("div", { class: "actions" }, button("Open as the Model Gets It", "link", () => command("openOriginal", { handle: this.handle })()));
    this.element.append(html("div", { class: "body" }, this.sections.element, this.originals, part("How it was made", undefined, this.facts), asText));
    for (const details of [this.element, this.originals]) details.addEventListener("toggle", () => this.fill?.());
  }

  open(): void {
    this.element.open = true;
    this.fill?.();
  }

  update(condensation: Condensation, folded: OutlineEntry[], history: History): void {
    const { undone, method, cost, handle } = condensation;
    const about = format.joined(
      undone ? "undone" : `${format.count(folded.length, "message")} ${method === "truncation" ? "left out" : "folded"}`,
      method !== "truncation" && format.methodNames[method],
      cost.calls > 0 && `cost ${format.dollars(cost.dollars)}`,
    );
    this.element.className = `marker ${undone ? "undone" : method}`;
    this.summary.replaceChildren(html("span", { class: "headline" }, html("strong", {}, format.headline(condensation)), html("span", { class: "preview aside" }, about)), handleLink(handle));
    if (handle !== this.handle) this.facts.replaceChildren(condensationFacts(condensation));
    this.handle = handle;
    this.count.textContent = format.count(folded.length, "message");
    this.originals.hidden = folded.length === 0;
    // A row that the user is reading stays in sight when it is folded.
    const isRead = (item: Item) => this.views.isInUse(item);
    if (history.itemsOf(folded.filter((entry) => !this.known.has(entry.handle))).some(isRead)) this.element.open = this.originals.open = true;
    this.known = new Set(folded.map((entry) => entry.handle));
    this.fill = () => {
      if (this.element.open || this.sections.element.hasChildNodes()) this.sections.update(handle, history);
      if (this.originals.open || this.list.element.hasChildNodes()) this.list.render(history.itemsOf(folded));
    };
    this.fill();
  }
}

export class Conversation {
  readonly element = html("div", { class: "conversation" });
  private readonly views = new Views();
  private readonly opening = new MessageList("start", this.views);
  private readonly tail = new MessageList("end", this.views);
  private readonly earlier = new MessageList("end", this.views);
  private readonly earlierTitle = html("strong");
  private readonly earlierCount = html("span", { class: "preview aside" });
  private readonly earlierFold = html(
    "details",
    { class: "marker truncation earlier" },
    html("summary", {}, html("span", { class: "headline" }, this.earlierTitle, this.earlierCount)),
    html("div", { class: "body" }, this.earlier.element),
  );
  private markers = new Map<string, Marker>();

  constructor() {
    this.element.addEventListener("keydown", (event) => this.navigate(event));
  }

  render(history: History): void {
    const { view } = history;
    const layout = folds(view);
    this.views.update(history);
    this.markers = new Map(
      layout.folds.map(({ condensation, from, to }) => {
        const marker = this.markers.get(condensation.handle) ?? this.markers.get(condensation.replaces ?? "") ?? new Marker(this.views);
        marker.update(condensation, view.entries.slice(from, to), history);
        return [condensation.handle, marker];
      }),
    );
    const { earlier = [] } = view;
    this.opening.render(history.opening);
    this.tail.render(history.itemsOf(view.entries.slice(layout.kept)));
    this.earlier.render(history.itemsOf(earlier));
    this.earlierTitle.textContent = view.status.from ? "From before this session" : "Dropped by the agent's own compaction";
    this.earlierCount.textContent = `${format.count(earlier.length, "message")}, still searchable`;
    this.earlierFold.hidden = earlier.length === 0;
    arrange(this.element, [this.opening.element, this.earlierFold, ...[...this.markers.values()].map((marker) => marker.element), this.tail.element]);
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
    const details = row.parentElement;
    const rows = [...this.element.querySelectorAll("summary")].filter((summary) => summary.checkVisibility());
    const index = rows.indexOf(row);
    const moves: Partial<Record<string, number>> = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: rows.length - 1 };
    const move = moves[event.key];
    if (move !== undefined) rows[move]?.focus();
    else if (event.key === "ArrowLeft" && !details.open) details.parentElement?.closest("details")?.querySelector("summary")?.focus();
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") details.open = event.key === "ArrowRight";
    else return;
    event.preventDefault();
  }
}
