// A condensed message, by its sections.
import * as format from "../src/format";
import type { Section, SectionLine } from "../src/protocol";
import { arrange, html, keepingFocus } from "./dom";
import type { History } from "./history";
import { request } from "./host";
import { LineView } from "./line";

/** A section of more lines starts closed, unless it has chapters. */
const fewLines = 8;

/** A chapter keeps its key when its text changes, and so stays open. */
const keyOf = ({ kind, first, last, source }: SectionLine, index: number) => (kind === "line" ? source : `${kind} ${first ?? index} ${last}`);

class SectionView {
  private readonly about = html("span", { class: "preview aside" });
  private readonly body = html("div", { class: "lines" });
  readonly element: HTMLDetailsElement;
  private lines = new Map<string, LineView>();

  constructor({ title, lines }: Section) {
    this.element = html("details", { class: "part" }, html("summary", {}, html("span", { class: "headline" }, html("strong", {}, title), this.about)), this.body);
    this.element.open = lines.some(({ kind }) => kind === "chapter") || (lines.length <= fewLines && lines.some(({ kind }) => kind !== "note"));
  }

  update({ note, lines }: Section, handle: string, history: History): void {
    const [chapters = 0, others = 0] = ["chapter", "line"].map((kind) => lines.filter((line) => line.kind === kind).length);
    this.about.textContent = format.joined(chapters > 0 && format.count(chapters, "chapter"), others > 0 && format.count(others, "line"), note);
    this.about.title = note ?? "";
    this.lines = new Map(
      lines.map((line, index) => {
        const view = this.lines.get(keyOf(line, index)) ?? new LineView(line, handle, history);
        view.update(line, handle, history);
        return [keyOf(line, index), view];
      }),
    );
    arrange(this.body, [...this.lines.values()].map(({ element }) => element));
  }
}

export class Sections {
  readonly element = html("div", { class: "parts" });
  private views = new Map<string, SectionView>();
  private sections: Section[] = [];
  private asked = "";
  private latest?: { handle: string; history: History };

  update(handle: string, history: History): void {
    this.latest = { handle, history };
    this.draw();
    // A later condensation may have merged or corrected a chapter.
    const asked = [handle, history.withdrawn, history.view.status.condensation?.handle].join();
    if (asked === this.asked) return;
    this.asked = asked;
    request("task/sections", { handle }).then(
      ({ sections }) => {
        if (asked !== this.asked) return;
        this.sections = sections;
        keepingFocus((focused) => [focused.closest(".part")?.querySelector("summary"), this.element.closest("details")?.querySelector("summary")], () => this.draw());
      },
      (error: unknown) => this.element.replaceChildren(html("p", { class: "problem" }, (error as Error).message)),
    );
  }

  private draw(): void {
    if (!this.latest) return;
    const { handle, history } = this.latest;
    const views = new Map<string, SectionView>();
    for (const section of this.sections) {
      // A truncation's notice may repeat a section of the record before it.
      const key = views.has(section.title) ? `${section.title} ${views.size}` : section.title;
      const view = this.views.get(key) ?? new SectionView(section);
      view.update(section, handle, history);
      views.set(key, view);
    }
    this.views = views;
    arrange(this.element, [...views.values()].map(({ element }) => element));
  }
}
