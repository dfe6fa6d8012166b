// Draws the sidecar's documents. A node's kind picks an element from this file, and its text only ever becomes text.
import type { Node as Piece } from "../src/protocol";
import { html, type Child } from "./dom";

const tags = {
  text: "span", strong: "strong", emphasis: "em", code: "code", address: "span", line: "div", paragraph: "p", heading: "h5", quote: "blockquote", rule: "hr",
  note: "p", list: "ul", item: "li", table: "table", row: "tr", cell: "td", fields: "dl",
  added: "ins", removed: "del", same: "div", gap: "div", open: "div", started: "div", done: "div",
} as const;

function drawOne({ kind, text = "", children = [] }: Piece): Child[] {
  const inner = children.flatMap(drawOne);
  switch (kind) {
    case "block":
      return [html("pre", { tabindex: 0 }, text)];
    case "numbers":
      return [html("ol", { start: text }, ...inner)];
    case "field":
      return [html("dt", {}, text), html("dd", {}, ...inner)];
    case "fold":
      return [html("details", { class: "fold" }, html("summary", {}, text), html("div", { class: "body" }, ...inner))];
    case "diff":
      return [html("figure", { class: "diff" }, html("figcaption", {}, text), html("pre", { tabindex: 0 }, ...inner))];
    case "picture":
      return [html("img", { src: text, alt: "A picture from the conversation" })];
    default:
      return [html(tags[kind], { class: `as-${kind}` }, text, ...inner)];
  }
}

export function draw(nodes: Piece[] | null): HTMLElement {
  return html("div", { class: "document" }, ...(nodes ?? []).flatMap(drawOne));
}

/** The words of a document that is one paragraph. */
export function drawInline(nodes: Piece[] | null): Child[] | undefined {
  return nodes?.length === 1 && nodes[0]?.kind === "paragraph" ? nodes[0].children?.flatMap(drawOne) : undefined;
}

/** A place for what is still on its way, or for the reason why it didn't come. */
export function later(content: Promise<Child>): HTMLElement {
  const element = html("div", { "aria-busy": "true" });
  void content
    .catch((error: unknown) => html("p", { class: "problem" }, (error as Error).message))
    .then((child) => {
      element.ariaBusy = null;
      if (child) element.append(child);
    });
  return element;
}
