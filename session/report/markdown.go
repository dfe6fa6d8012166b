package report

import (
	"cmp"
	"fmt"
	"strings"

	"condenser/condense"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// document is Markdown in which every text of a conversation stays text.
type document struct{ strings.Builder }

func (d *document) section(heading, text string) {
	fmt.Fprintf(d, "\n## %s\n\n%stext\n%s\n%[2]s\n", heading, fence(text, 3), text)
}

// code is a text on one line, as a code span.
func code(text string) string {
	return fmt.Sprintf("%s %s %[1]s", fence(text, 1), strings.Join(strings.Fields(text), " "))
}

// fence returns more backticks than the text has in a row, so that it stays text.
func fence(text string, least int) string {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func (t Task) markdown(whole *exported) (string, error) {
	var out document
	fmt.Fprintf(&out, "# %s\n\n%d messages.\n", code(cmp.Or(whole.Title, condense.Abridge(t.ID(), archive.TitleLength))), len(t.Past()))
	for _, part := range [][2]string{{"System prompt", string(whole.System)}, {"Tools", string(whole.Tools)}} {
		if text := wire.Flatten(part[1]); text != "" {
			out.section(part[0], text)
		}
	}
	// notes is what a message's heading says besides its author.
	notes := map[string]string{}
	for _, pinned := range whole.Pins {
		if pinned.Note != "" {
			out.section(pinned.Handle+" · pinned note", pinned.Note)
		}
		notes[pinned.Handle] = " · pinned"
	}
	if len(t.Checkpoints()) > 0 {
		out.WriteString("\n## Checkpoints\n\n")
	}
	for _, c := range t.Checkpoints() {
		place := "at the start"
		if c.Tip != 0 {
			place = "after " + archive.Handle(c.Tip)
		}
		fmt.Fprintf(&out, "- %s, %s\n", code(c.Name), place)
	}

	madeAfter := map[string][]exportedCondensation{}
	for at, c := range whole.Condensations {
		tip := archive.Handle(t.Condensations()[at].Tip)
		madeAfter[tip] = append(madeAfter[tip], c)
	}
	marksOf := t.Marks()
	write := func(some exportedMessages, mark string) error {
		for at, handle := range some.Handles {
			message, err := t.FormatOf(archive.HandleNumber(handle, "m")).Restore(some.Messages[at])
			if err != nil {
				return err
			}
			if marks := marksOf(archive.HandleNumber(handle, "m")); marks.Dropped || marks.DroppedLines != nil {
				notes[handle] += " · " + strings.Join(archive.Marks{Dropped: marks.Dropped, DroppedLines: marks.DroppedLines}.Words(), "")
			}
			out.section(fmt.Sprintf("%s · %s%s%s", handle, message.Author(), notes[handle], mark), message.Plain())
			for _, c := range madeAfter[handle] {
				out.section(c.heading(), c.Text)
			}
		}
		return nil
	}
	failures := []error{write(whole.Earlier, " · before the agent's own compaction, or a hand-over"), write(whole.exportedMessages, "")}
	for _, branch := range whole.Branches {
		fmt.Fprintf(&out, "\n# Abandoned branch, after %s\n", cmp.Or(branch.After, "the start"))
		failures = append(failures, write(branch, " · abandoned"))
	}
	return out.String(), cmp.Or(failures...)
}

func (c exportedCondensation) heading() string {
	heading := fmt.Sprintf("%s · %s, %s → %s", c.Handle, c.Method, Short(c.TokensBefore), Short(c.TokensAfter))
	if c.Undone {
		heading += " · undone"
	}
	return heading
}
