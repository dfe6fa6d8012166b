// What fills the window, and what condensing has cost and saved.
import * as format from "../src/format";
import type { Cause, Condensation, Stats, Status } from "../src/protocol";
import { facts, html } from "./dom";

export function windowTable(status: Status): HTMLElement {
  const parts = [...format.breakdown(status), { name: "Free", tokens: Math.max(0, status.window - status.tokens) }];
  const rows = parts.map(({ name, tokens }) => {
    // The bars share out the context, which may be a speck of the window.
    const bar = html("div", { class: "bar" });
    bar.hidden = name === "Free";
    bar.style.width = `${Math.min(100, (100 * tokens) / status.tokens)}%`;
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      html("td", { class: "track", "aria-hidden": "true" }, bar),
      html("td", {}, format.tokens(tokens)),
      html("td", { class: "aside" }, format.percent(tokens, status.window)),
    );
  });
  return html("table", { class: "breakdown" }, ...rows);
}

const causeNames: Record<Cause, string> = {
  threshold: "at the threshold",
  thresholdTokens: "at the token threshold",
  limit: "to leave room for the reply",
  agent: "ahead of the agent's own",
  coldCache: "on an expired cache",
  saving: "for the saving",
  overflow: "after a refusal",
  attachments: "for refused attachments",
  manual: "on request",
  lateSummary: "for a summary that came late",
  outdated: "after a change by the agent",
  withdrawn: "after a drop or a correction",
  idle: "before the cache expired",
  byAgent: "by the agent itself",
};

function tally(counts: Partial<Record<string, number>>, names: Partial<Record<string, string>> = {}): string {
  return Object.entries(counts).map(([name, amount = 0]) => `${amount} ${names[name] ?? name}`).join(", ");
}

function economyEstimate({ wouldHaveCondensed, wouldHaveSavedDollars }: Stats): string {
  const early = `would have condensed early ${format.count(wouldHaveCondensed, "time")}`;
  if (wouldHaveSavedDollars === null) return `${early}, at unknown prices`;
  return `${early}, and cost ${wouldHaveSavedDollars > 0 ? `about ${format.dollars(wouldHaveSavedDollars)} less` : "no less so far"}`;
}

export function statsList(stats: Stats): HTMLElement {
  const any = stats.condensations > 0;
  return facts([
    ["Net", stats.net.text.charAt(0).toUpperCase() + stats.net.text.slice(1)],
    ["Condensations", any ? tally(stats.byCause, causeNames) : "None"],
    ["Undone", stats.undone > 0 && `${stats.undone} more, counted only in the costs`],
    ["Methods", any && tally(stats.byMethod)],
    ["Reduction", any && `${format.percent(stats.tokensBefore - stats.tokensAfter, stats.tokensBefore)}, with ${format.duration(stats.waited)} of waiting`],
    ["Summary cost", format.spend(stats.cost)],
    ["With economy", stats.wouldHaveCondensed > 0 && economyEstimate(stats)],
    ["Files read again", any && String(stats.rereads)],
    ["Failures", (any || stats.failures > 0) && String(stats.failures)],
    ["Overflows", stats.overflows > 0 && `${stats.overflowsRecovered} of ${stats.overflows} recovered`],
  ]);
}

export function condensationFacts(condensation: Condensation): HTMLElement {
  const { method } = condensation;
  return facts([
    ["Made", `after message ${condensation.length}, ${new Date(condensation.createdAt).toLocaleString()}`],
    ["Because", condensation.why],
    ["Written by", method === "edited" ? "you" : method !== "truncation" && condensation.summarizer],
    ["Focus", condensation.focus],
    ["No model", condensation.reason],
    ["Summary cost", format.costOf(condensation)],
    ["Time", `${format.duration(condensation.duration)}, with ${format.duration(condensation.waited)} of waiting`],
  ]);
}
