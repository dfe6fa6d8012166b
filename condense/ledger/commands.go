package ledger

import (
	"cmp"
	"strings"

	"condenser/condense/excerpt"
)

// call words a call with its handle.
func (d *draft) call(e *entry, size int) string {
	const tokensPerStep = 10 // so that the sizes brief and located quote a few words
	text := e.text
	if before, after, ok := strings.Cut(text, " && "); ok && size < medium && strings.HasPrefix(before, "cd ") {
		text = strings.TrimPrefix(after, "\\\n")
	}
	return e.callAs(excerpt.Line(d.paths.shorten(text), min(max(size, min(size, located)*tokensPerStep), medium)))
}

// callAs puts the handle before some words of a call, and says so if another than the agent made it.
func (e *entry) callAs(quoted string) string {
	words := e.handle + " `" + quoted + "`"
	if e.byOther {
		words += ", not run by the agent"
	}
	return words
}

// These warn that a run might end otherwise today.
const beforeLaterWork, beforeLaterEdits = ", before later work", ", before later edits"

// since says where a run stands among the others and among the edits.
func (d *draft) since(e *entry) string {
	switch {
	case d.ranAgain[e.order]:
		return beforeLaterWork
	case d.isOutdated(e):
		return lastOf(e.count) + beforeLaterEdits
	}
	return lastOf(e.count)
}

// isOutdated reports whether a command did work, and files were changed afterwards.
func (d *draft) isOutdated(e *entry) bool {
	return len(e.programs) > 0 && !e.ended().NeverRan() && e.edits < d.edits
}

func (d *draft) writeCommand(e *entry, size int) string {
	line := "- " + d.call(e, size)
	if size >= short {
		line += d.since(e)
	}
	line += " → " + e.verdict()
	switch {
	case e.outcome == nil || e.outcome.Output == "" || size < short:
	case size >= medium && strings.Contains(e.outcome.Output, "\n"):
		line += d.quoteOutput(e, size)
	case e.outcome.Reason != "":
		line += ": " + excerpt.Line(e.outcome.Reason, size)
	case e.failed() || len(e.programs) > 0 || size >= medium:
		output := e.outcome.Output
		telling := excerpt.Result(output)
		if e.failed() && len(telling) < short {
			telling = output // a list of choices, or a prompt, ends many a complaint
		}
		if telling != output {
			telling = "… " + telling
		}
		line += ": " + excerpt.Line(d.paths.shorten(cmp.Or(e.fault, telling)), size)
	}
	return line
}

// quoteOutput picks out error lines only where the call went wrong. Elsewhere they would read as its verdict.
func (d *draft) quoteOutput(e *entry, size int) string {
	output := d.paths.shorten(e.outcome.Output)
	if e.troubled() {
		return quoteBlock(excerpt.Shrink(output, size, e.handle))
	}
	return quoteBlock(excerpt.Ends(output, size, e.handle))
}

// quoteBlock sets text under an entry's line, each of its lines behind a bar.
func quoteBlock(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	var out strings.Builder
	for line := range strings.FieldsFuncSeq(excerpt.Escape(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			out.WriteString("\n  | " + line)
		}
	}
	return out.String()
}
