// The task page.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import type { Pin } from "../src/protocol";
import { Chart } from "./chart";
import { Conversation } from "./conversation";
import { arrange, button, html, keepingFocus, type Child } from "./dom";
import { statsList, windowTable } from "./figures";
import { command, host, listen } from "./host";

const conversation = new Conversation();
const chart = new Chart((handle) => conversation.reveal(handle));
const problem = html("p", { class: "problem", role: "alert" });
const title = html("h1");
const about = html("p", { class: "aside" });
const usage = html("strong");
const outlook = html("span");
const breakdown = html("div");
const stats = html("div");
const pins = html("ul", { class: "pins" });
const length = html("span", { class: "aside" });
const summarizer = html("span", { class: "aside" });
const lowered = html("p", { class: "aside" });
const condense = button("Condense Now", "primary", command("condense"));
const undo = button("Undo", "secondary", () => command("undo", inForce)());
const undoRewind = button("Undo Rewind", "link", command("undoRewind"));
const cancel = button("Cancel Summary", "link", command("cancelSummary"));
const pinNote = button("Pin a Note", "secondary", command("pinNote"));
let inForce: string | undefined;

function section(heading: string, note: Child, ...content: Child[]): HTMLElement {
  return html("section", { "aria-label": heading }, html("div", { class: "heading" }, html("h2", {}, heading), note), ...content);
}

const pinned = section("Pinned", undefined, pins);
const main = html(
  "main",
  { hidden: "" },
  html(
    "header",
    {},
    html("div", {}, title, about),
    html(
      "div",
      { class: "actions" },
      condense,
      button("Preview", "secondary", command("preview")),
      undo,
      button("Search", "secondary", command("search")),
      pinNote,
      button("As Sent", "secondary", command("showSent")),
    ),
  ),
  html("p", { class: "state" }, usage, outlook, cancel, undoRewind),
  lowered,
  section("Context over time", chart.readout, chart.element),
  html("div", { class: "columns" }, section("What fills the window", undefined, breakdown), section("Cost and savings", summarizer, stats)),
  pinned,
  section("Conversation", length, conversation.element),
);
document.body.append(problem, main);

let pinRows = new Map<string, HTMLElement>();

function pinRow({ handle, preview }: Pin): HTMLElement {
  return html("li", {}, html("span", { class: "preview" }, preview), button("Unpin", "link", command("unpin", handle)), html("span", { class: "aside handle" }, handle));
}

function renderPins(all: Pin[]): void {
  pinned.hidden = all.length === 0;
  pinRows = new Map(all.map((pin) => [pin.handle, pinRows.get(pin.handle) ?? pinRow(pin)]));
  arrange(pins, [...pinRows.values()]);
}

/** Where the focus goes when what had it is gone. */
function heirsOf(focused: Element): (Element | null | undefined)[] {
  const pin = focused.closest(".pins li");
  if (pin) return [pin.nextElementSibling?.querySelector("button"), pin.previousElementSibling?.querySelector("button"), pinNote];
  return [focused.closest("details")?.querySelector("summary"), undo];
}

function render(view: TaskView): void {
  const { status } = view;
  host.setState({ taskId: status.taskId });
  main.hidden = false;
  problem.textContent = status.unstored ?? "";
  title.textContent = format.title(status, 120);
  about.textContent = format.joined(status.source, status.model, `${format.bytes(status.bytes)} on disk`);
  usage.textContent = format.usage(status);
  usage.className = status.level;
  usage.title = `The window is ${format.windowSources[status.windowSource]}.`;
  outlook.textContent = format.outlook(status);
  length.textContent = format.count(view.entries.length, "message");
  lowered.textContent = [...format.lowerings(status), ...format.settingSources(status)].join(" ");
  inForce = status.condensation?.handle;
  // A disabled button would lose the focus.
  undo.ariaDisabled = String(!status.canUndo);
  undo.title = status.condensation && !status.canUndo ? "Without the condensation, the context would not fit the window." : "";
  cancel.hidden = !status.summarizing;
  undoRewind.hidden = status.rewind?.cancelled !== false;
  breakdown.replaceChildren(windowTable(status));
  stats.replaceChildren(statsList(view.stats));
  summarizer.textContent = `Summarizer: ${status.summarizer}`;
  renderPins(status.pins);
  chart.render(view);
  conversation.render(view);
}

listen((message) => {
  if (message.type === "task") keepingFocus(heirsOf, () => render(message.view));
  else if (message.type === "reveal") conversation.reveal(message.handle);
  else if (message.type === "problem") problem.textContent = message.message;
});
host.postMessage({ type: "ready" });
