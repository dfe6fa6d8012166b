// The task's pins, or its drops: a line each, with the button that ends it.
import { arrange, button, html } from "./dom";
import { handleLink } from "./row";

interface Entry {
  handle: string;
  /** The handle of its original. */
  of: string;
  text: string;
}

export class Entries {
  readonly element: HTMLElement;
  private rows = new Map<string, HTMLElement>();

  constructor(
    name: string,
    private readonly label: string,
    private readonly action: (handle: string) => void,
  ) {
    this.element = html("ul", { class: `entries ${name}` });
  }

  private row({ handle, of, text }: Entry): HTMLElement {
    return html("li", {}, html("span", { class: "preview" }, text), button(this.label, "link", () => this.action(handle)), handleLink(of));
  }

  render(entries: Entry[]): void {
    this.rows = new Map(entries.map((entry) => [JSON.stringify(entry), this.rows.get(JSON.stringify(entry)) ?? this.row(entry)]));
    arrange(this.element, [...this.rows.values()]);
  }
}
