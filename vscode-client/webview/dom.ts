// Builds nodes. Strings become text nodes, never markup.
export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function html<T extends keyof HTMLElementTagNameMap>(tag: T, attributes: Attributes = {}, ...children: Child[]): HTMLElementTagNameMap[T] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<T extends keyof SVGElementTagNameMap>(tag: T, attributes: Attributes = {}, ...children: Child[]): SVGElementTagNameMap[T] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: string, style: "primary" | "secondary" | "link", action: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", class: style }, label);
  element.addEventListener("click", (event) => {
    // By its second click, the button may have come to mean something else.
    if (event.detail < 2 && element.ariaDisabled !== "true") action();
  });
  return element;
}

export function facts(rows: [name: string, value: string | false | undefined][]): HTMLElement {
  return html("dl", {}, ...rows.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : [])));
}

/** Like replaceChildren, but leaves in place the nodes that stay, so that they keep their focus and selection. */
export function arrange(parent: Element, children: Element[]): void {
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

export function onFirstOpen(details: HTMLDetailsElement, action: () => void): void {
  details.addEventListener("toggle", action, { once: true });
}

export function isShown(element: Element): boolean {
  return element.isConnected && !element.closest("[hidden]");
}

/** What last had the focus. The browser forgets that when the page loses it. */
let lastFocused: Element | undefined;

/** Puts the focus back where it was whenever the page gets it again, as after the palette or a closed document. */
export function restoreFocusOnReturn(): void {
  addEventListener("focusin", ({ target }) => (lastFocused = target instanceof Element ? target : undefined));
  addEventListener("click", () => (lastFocused = document.activeElement ?? undefined));
  addEventListener("focus", () => {
    if (document.activeElement === document.body && lastFocused instanceof HTMLElement) lastFocused.focus({ preventScroll: true });
  });
}

/** Runs a change that may move or remove what has the focus. That gets it back, or else the first of its heirs that is left. */
export function keepingFocus(heirsOf: (focused: Element) => (Element | null | undefined)[], change: () => void): void {
  const focused = document.hasFocus() ? document.activeElement : lastFocused;
  const candidates = focused && focused !== document.body ? [focused, ...heirsOf(focused)] : [];
  change();
  const next = candidates.find((candidate) => candidate && isShown(candidate));
  if (!document.hasFocus()) lastFocused = next ?? undefined;
  else if (next !== document.activeElement && next instanceof HTMLElement) next.focus({ preventScroll: next === focused });
}
