// The sidecar's figures as chat text.
import type { Condensation, Spend, Status } from "../../../vscode-client/src/protocol.ts";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const tokens = (count: number) => compact.format(count).replace("K", "k");
const percent = (share: number) => `${String(Math.round(share * 100))}%`;
const usage = (status: Status) => `${tokens(status.tokens)} of ${tokens(status.window)} tokens (${percent(status.share)})`;

function cost({ calls, dollars, inputTokens, outputTokens }: Spend): string {
  if (calls === 0) return "$0 (no model calls)";
  const price = dollars === null ? "unknown" : `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;
  return `${price} (${tokens(inputTokens)} tokens in, ${tokens(outputTokens)} out)`;
}

function automatic(status: Status): string {
  if (status.paused) return "off in this chat; /compress-enable turns it on";
  if (!status.autoCondenseContext) return `off, by ${status.settings.find(({ name }) => name === "autoCondenseContext")?.from ?? "the settings"}`;
  if (status.held) return "held by an undo until the window is full";
  return `on, at ${tokens(status.condenseAt)} (warning at ${tokens(status.warnAt)})`;
}

export function statusLine(status: Status): string {
  return `🗜️ Condenser: ${usage(status)} · compressions: ${String(status.condensations)} · saved: ${tokens(status.tokensSaved)} of context`;
}

export function statusReport(status: Status): string {
  const lines = [
    // Before the first turn OpenClaw has named no model, so there is no window to compare with.
    `Usage: ${status.length === 0 ? "nothing yet; it shows after the next reply" : usage(status)}`,
    `Automatic compression: ${automatic(status)}`,
    `Compressions: ${String(status.condensations)}`,
    `Tokens saved: ${tokens(status.tokensSaved)} of context`,
    `Cost: ${cost(status.cost)}`,
    `Net: ${status.net.text}`,
    `Summarizer: ${status.summarizer}${status.summarizing ? " (writing now)" : ""}`,
    `Archive: ${String(status.length)} messages in task \`${status.taskId}\``,
  ];
  return ["🗜️ Condenser", ...lines.map((line) => `- ${line}`)].join("\n");
}

export function switchReport(status: Status): string {
  const fallback = status.paused ? " When the window is full, the oldest exchanges are left out; they stay in the archive." : "";
  return `🗜️ Automatic compression is ${automatic(status)}.${fallback}`;
}

export function condensationReport({ changed, reason, tokensBefore, tokensAfter, summarizer, cost: spend }: Condensation): string {
  if (!changed) return `🗜️ Nothing to compress: ${reason ?? "the context is as small as it gets"}`;
  const by = reason ? `${summarizer} (${reason})` : summarizer;
  return `🗜️ Compressed ${tokens(tokensBefore)} → ${tokens(tokensAfter)} tokens. Summarizer: ${by}. Cost: ${cost(spend)}.`;
}
