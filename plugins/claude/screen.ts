// What the user sees in Claude Code. None of it reaches the model.
import type { Drawing, Engine } from "./api.ts";

const WITH_FOOTER = ["terminal", "desktop"];
const REDRAW_MS = 300;

let meter: string | undefined;
let compactions = 0;
const held: string[] = [];

/** The meter is a label in the footer. Where there is none, as in the editor's panel, it is a status line, which a terminal would draw as a warning. */
export async function showMeter($: Engine, text: string | undefined): Promise<void> {
  if (text === meter) return;
  meter = text;
  $.ui.invalidate("ui.render");
  const surfaces = await $.session.surfaces();
  $.ui.status(surfaces.some((surface) => !WITH_FOOTER.includes(surface)) ? meter : undefined);
}

export function withMeter(footer: Drawing): Drawing {
  return meter ? { ...footer, props: { ...footer.props, modes: [...(footer.props.modes ?? []), `Condenser ${meter}`] } } : footer;
}

/** The condensed message is a user's row, which would fill many screens. */
export function withRecordFolded(message: Drawing): Drawing {
  const { text, isExpanded } = message.props;
  const isFolded = text?.startsWith("<condensed_history>") && !isExpanded;
  return isFolded ? { ...message, props: { ...message.props, text: "The record of the earlier conversation (ctrl+o shows it)" } } : message;
}

export function tell($: Engine, notice: string): void {
  if (compactions > 0) held.push(notice);
  else $.ui.log(notice);
}

/** A compaction redraws the conversation, so its notices wait until it is over. */
export async function holdingNotices<Result>($: Engine, compaction: Promise<Result>): Promise<Result> {
  compactions++;
  try {
    return await compaction;
  } finally {
    $.clock.after(REDRAW_MS, () => {
      if (--compactions === 0) for (const notice of held.splice(0)) $.ui.log(notice);
    });
  }
}
