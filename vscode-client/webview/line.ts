// A line or a chapter of a condensed message. It opens beside the originals that it stands for, and can be dropped or corrected there.
import type { SectionLine } from "../src/protocol";
import { button, html, onFirstOpen } from "./dom";
import type { History } from "./history";
import { command, request } from "./host";
import { MessageList, Views } from "./messages";
import { draw, drawInline } from "./nodes";
import { handleLink } from "./row";

export class LineView {
  private readonly summary = html("summary");
  readonly element = html("details", {}, this.summary);
  private readonly text = html("div");
  private readonly correct = button("Correct…", "link", () => this.edit());
  private readonly actions = html("div", { class: "actions" });
  private readonly views = new Views();
  private readonly originals = new MessageList("start", this.views);
  private isFilled = false;
  private shown = "";

  /** `handle` is the condensation's. */
  constructor(
    private line: SectionLine,
    private handle: string,
    private history: History,
  ) {
    onFirstOpen(this.element, () => this.fill());
  }

  private fill(): void {
    const { kind, first } = this.line;
    if (kind === "line") this.actions.append(button("Drop This Line", "link", () => command("dropLine", { handle: this.handle, line: this.line.source })()));
    if (kind === "chapter" || kind === "now") {
      this.actions.append(this.correct, button("Drop a Line…", "link", () => command("dropLine", { handle: this.handle, within: this.line.source })()));
    }
    const hasOriginals = first !== undefined && kind !== "now";
    const originals = hasOriginals && html("div", { class: "originals" }, html("h4", {}, kind === "chapter" ? "The originals" : "From"), this.originals.element);
    this.element.append(html("div", { class: "body" }, html("div", { class: "told" }, this.text, this.actions), originals));
    this.isFilled = true;
    this.update(this.line, this.handle, this.history);
  }

  update(line: SectionLine, handle: string, history: History): void {
    [this.line, this.handle, this.history] = [line, handle, history];
    const { kind, first, last } = line;
    const state = JSON.stringify([line.source, line.corrected, this.isFilled]);
    if (state !== this.shown) this.show();
    this.shown = state;
    this.correct.hidden = line.editable === undefined;
    if (!this.isFilled || !first || !last || kind === "now") return;
    this.views.update(history);
    this.originals.render(history.between(first, last));
  }

  private show(): void {
    const { kind, first, last, text, nodes, note, corrected } = this.line;
    const names: Partial<Record<string, string>> = { chapter: "Chapter", now: "Where things stood" };
    const range = first === last ? first : `${first}–${last}`;
    this.element.className = `told-line ${kind}`;
    const headline = html("span", { class: "headline" }, names[kind] && html("span", { class: "author" }, names[kind]), html("span", { class: "preview" }, ...((kind === "line" ? drawInline(nodes) : undefined) ?? [text])));
    const badges = html("span", { class: "badges" }, corrected && html("span", { class: "badge changed" }, "corrected by you"));
    this.summary.replaceChildren(headline, badges, ...(range ? [handleLink(range.replace("–", "-"), range)] : []));
    if (this.isFilled) this.text.replaceChildren(draw(nodes), html("p", { class: "aside" }, note));
  }

  private edit(): void {
    const { first = "", last = "", editable: seen = "" } = this.line;
    const field = html("textarea", { "aria-label": `The chapter on ${first} to ${last}` }, seen);
    const problem = html("p", { class: "problem", role: "alert" });
    const close = () => {
      form.remove();
      this.text.hidden = this.actions.hidden = false;
      this.correct.focus();
    };
    const store = () => {
      if (field.value.trim() === seen.trim()) {
        close();
        return;
      }
      save.ariaDisabled = "true";
      request("task/correct", { first, last, seen, text: field.value }).then(close, (error: unknown) => {
        problem.textContent = (error as Error).message;
        save.ariaDisabled = null;
      });
    };
    const save = button("Save Correction", "primary", store);
    const hint = html("p", { class: "aside" }, "The model gets your text in the place of this chapter. The sentences that you write outlast every merge.");
    const form = html("div", { class: "editor" }, field, hint, problem, html("div", { class: "actions" }, save, button("Cancel", "secondary", close)));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save.click();
      else if (event.key === "Escape" && field.value === seen) close();
    });
    this.text.hidden = this.actions.hidden = true;
    this.text.before(form);
    field.focus();
  }
}
