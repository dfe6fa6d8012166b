// The task page.
import * as format from "../src/format";
import type { TaskView } from "../src/pageMessages";
import { Chart } from "./chart";
import { Conversation } from "./conversation";
import { button, html, keepingFocus, restoreFocusOnReturn, type Child } from "./dom";
import { Entries } from "./entries";
import { statsList, windowTable } from "./figures";
import { History } from "./history";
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
const length = html("span", { class: "aside" });
const summarizer = html("span", { class: "aside" });
const lowered = html("p", { class: "aside" });
const condense = button("Condense Now", "primary", command("condense"));
const undo = button("Undo", "secondary", () => command("undo", { handle: inForce })());
const undoRewind = button("Undo Rewind", "link", command("undoRewind"));
const cancel = button("Cancel Summary", "link", command("cancelSummary"));
const pinNote = button("Pin a Note", "secondary", command("pinNote"));
let inForce: string | undefined;

function section(heading: string, note: Child, ...content: Child[]): HTMLElement {
  return html("section", { "aria-label": heading }, html("div", { class: "heading" }, html("h2", {}, heading), note), ...content);
}

/** In a narrow page the figures start closed, or the conversation would be screens away. */
function figures(heading: string, note: Child, content: Child): HTMLElement {
  const details = html("details", {}, html("summary", { class: "heading" }, html("h2", {}, heading), note), content);
  details.open = window.innerWidth > 600;
  return html("section", { "aria-label": heading }, details);
}

const pins = new Entries("pins", "Unpin", (handle) => command("unpin", { handle })());
const drops = new Entries("drops", "Take Back", (handle) => command("undrop", { handle })());
const pinned = section("Pinned", undefined, pins.element);
const dropped = section("Dropped", html("span", { class: "aside" }, "Kept from the model"), drops.element);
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
  html("div", { class: "columns" }, figures("What fills the window", undefined, breakdown), figures("Cost and savings", summarizer, stats)),
  pinned,
  dropped,
  section("Conversation", length, conversation.element),
);
document.body.append(problem, main);

/** Where the focus goes when what had it is gone. */
function heirsOf(focused: Element): (Element | null | undefined)[] {
  const pin = focused.closest(".entries li");
  if (pin) return [pin.nextElementSibling?.querySelector("button"), pin.previousElementSibling?.querySelector("button"), pinNote];
  const details = focused.closest("details");
  return [...[details, details?.nextElementSibling, details?.previousElementSibling].map((near) => near?.querySelector("summary")), undo];
}

function render(view: TaskView): void {
  const { status } = view;
  const history = new History(view);
  host.setState({ taskId: status.taskId });
  main.hidden = false;
  problem.textContent = status.unstored ?? "";
  title.textContent = format.title(status, 120);
  about.textContent = format.joined(format.agentOf(status), status.project && format.folderName(status.project), status.model, ...format.standing(status), `${format.bytes(status.bytes)} on disk`);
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
  pinned.hidden = status.pins.length === 0;
  pins.render(status.pins.map(({ handle, preview }) => ({ handle, of: handle, text: history.textOf(handle) ?? preview })));
  dropped.hidden = !view.drops;
  drops.render((view.drops ?? []).map(({ handle, from, line }) => ({ handle, of: from, text: line ?? history.textOf(from) ?? "A message of another branch" })));
  chart.render(view);
  conversation.render(history);
}

listen((message) => {
  if (message.type === "task") keepingFocus(heirsOf, () => render(message.view));
  else if (message.type === "reveal") conversation.reveal(message.handle);
  else if (message.type === "problem") problem.textContent = message.message;
});
restoreFocusOnReturn();
host.postMessage({ type: "ready" });
