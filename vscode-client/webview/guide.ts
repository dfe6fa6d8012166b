// The page that shows what to set in an agent.
import type { FromGuide, GuideStep, ToGuide } from "../src/pageMessages";
import { button, html, keepingFocus, restoreFocusOnReturn } from "./dom";

declare function acquireVsCodeApi(): { postMessage(message: FromGuide): void };

const copiedShownFor = 2000;
const host = acquireVsCodeApi();
const title = html("h1");
const progress = html("p", { role: "status", tabindex: -1 });
const caveat = html("p", { class: "aside" });
const steps = html("div");
document.body.append(html("main", { class: "guide" }, title, caveat, progress, steps));

function copyButton(name: string, text: string): HTMLElement {
  const element = button("Copy", "secondary", () => {
    host.postMessage({ type: "copy", text });
    element.textContent = "Copied";
    setTimeout(() => (element.textContent = "Copy"), copiedShownFor);
  });
  element.setAttribute("aria-label", `Copy: ${name}`);
  return element;
}

function section({ heading, lines = [], rows, note, actions = [] }: GuideStep, index: number): HTMLElement {
  return html(
    "section",
    { "aria-label": heading },
    html("div", { class: "heading" }, html("h2", {}, `${index + 1}. ${heading}`)),
    ...lines.map((line) => html("p", {}, line)),
    ...rows.map(({ name, value, copy }) => html("div", { class: "setting" }, html("span", {}, name), html("pre", {}, value), copy && copyButton(name, value))),
    html("p", { class: "aside" }, note),
    html("div", { class: "actions" }, ...actions.map(({ id, label }) => button(label, id === "turnOn" ? "primary" : "secondary", () => host.postMessage({ type: "action", id })))),
  );
}

let shown = "";

window.addEventListener("message", ({ data }: MessageEvent<ToGuide>) => {
  title.textContent = data.guide.title;
  caveat.textContent = data.guide.caveat ?? "";
  progress.textContent = data.progress.message;
  progress.className = `progress is-${data.progress.state}`;
  if (shown === JSON.stringify(data.guide)) return;
  shown = JSON.stringify(data.guide);
  keepingFocus(() => [progress], () => steps.replaceChildren(...data.guide.steps.map(section)));
});
restoreFocusOnReturn();
host.postMessage({ type: "ready" });
