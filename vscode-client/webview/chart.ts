// Tokens over the history, with the thresholds and a mark at each condensation.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import { html, svg } from "./dom";
import { ceiling, curve, levelsOf, ticks } from "./timeline";

const height = 170;
const margin = { top: 20, right: 16, bottom: 22, left: 40 };
const markLabelWidth = 90;

export class Chart {
  readonly element = html("div", { class: "chart" });
  readonly readout = html("span", { class: "aside" });
  private view?: TaskView;

  constructor(private readonly reveal: (handle: string) => void) {
    new ResizeObserver(() => this.view && this.render(this.view)).observe(this.element);
  }

  render(view: TaskView): void {
    this.view = view;
    const { status, entries, condensations } = view;
    const points = curve(view);
    const width = Math.max(this.element.clientWidth, 200);
    const [left, right, floor] = [margin.left, width - margin.right, height - margin.bottom];
    const last = Math.max(entries.length, 1);
    const levels = levelsOf(status);
    const top = ceiling(points, levels.map(([, tokens]) => tokens));
    const x = (messages: number) => Math.round(left + ((right - left) * messages) / last);
    const y = (tokens: number) => Math.round(floor - ((floor - margin.top) * tokens) / top);
    const rule = (tokens: number, style: string) => svg("line", { class: style, x1: left, x2: right, y1: y(tokens) + 0.5, y2: y(tokens) + 0.5 });
    const text = (at: [number, number], anchor: string, label: string, style = "") => svg("text", { x: at[0], y: at[1], "text-anchor": anchor, class: style }, label);

    const axes = [
      ...ticks(top, 4).flatMap((tokens) => [rule(tokens, "grid"), text([left - 8, y(tokens) + 4], "end", format.tokens(tokens))]),
      ...ticks(last, (right - left) / 70).map((messages) => text([x(messages), floor + 17], "middle", messages.toLocaleString("en"))),
    ];

    const thresholds = levels.filter(([, tokens]) => tokens <= top).map(([name, tokens]) => rule(tokens, `threshold ${name.toLowerCase()}`));
    const keys = levels.map(([name, tokens]) => html("span", { class: tokens <= top ? `key ${name.toLowerCase()}` : "" }, `${name} ${format.tokens(tokens)}${tokens <= top ? "" : " ↑"}`));
    const legend = html("div", { class: "legend aside" }, html("span", { class: "key series" }, "Tokens, by message"), ...keys);

    const path = points.map(([messages, tokens]) => `${x(messages)},${y(tokens)}`).join(" ");
    const series = [
      svg("polygon", { class: "area", points: `${x(points[0]?.[0] ?? 0)},${floor} ${path} ${x(entries.length)},${floor}` }),
      svg("polyline", { class: "line", points: path }),
    ];

    let previousX = left;
    const marks = condensations.map((condensation) => {
      const { handle, length, undone, method, tokensBefore } = condensation;
      const label = format.joined(format.headline(condensation), undone && "undone");
      const hasRoom = !undone && x(length) - previousX > markLabelWidth;
      if (!undone) previousX = x(length);
      const mark = svg(
        "g",
        { class: `mark ${undone ? "undone" : method}`, tabindex: 0, role: "button", "aria-label": label, "data-handle": handle },
        svg("title", {}, label),
        svg("circle", { cx: x(length), cy: y(tokensBefore), r: condensations.length > 30 ? 3 : 5 }),
        hasRoom && text([x(length) - 6, y(tokensBefore) - 9], "end", format.change(condensation)),
      );
      mark.addEventListener("click", () => this.reveal(handle));
      mark.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.reveal(handle);
      });
      return mark;
    });

    const cursor = svg("line", { class: "cursor", y1: margin.top, y2: floor, visibility: "hidden" });
    const summary = `Context size over ${format.count(entries.length, "message")}; now ${format.usage(status)}`;
    const chart = svg("svg", { width, height, role: "group", "aria-label": summary }, ...axes, ...thresholds, ...series, cursor, ...marks);
    const point = (messages: number) => {
      const entry = entries[messages - 1];
      cursor.setAttribute("visibility", entry ? "visible" : "hidden");
      cursor.setAttribute("transform", `translate(${x(messages) + 0.5})`);
      this.readout.textContent = entry ? `${format.tokens(entry.contextTokens)} tokens at ${entry.handle}` : "";
    };
    chart.addEventListener("pointermove", (event) => point(Math.round(((event.offsetX - left) * last) / (right - left))));
    chart.addEventListener("pointerleave", () => point(0));

    const focused = this.element.querySelector<SVGElement>(":focus")?.dataset.handle;
    this.element.replaceChildren(chart, legend);
    marks.find((mark) => mark.dataset.handle === focused)?.focus({ preventScroll: true });
  }
}
