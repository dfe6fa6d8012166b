package work

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// A writer makes the lists of a log, from the calls whose messages are gone from the context.
type writer struct {
	*Log
	isGone func(at int) bool
}

// rootMark stands for the folder that most paths share.
const rootMark = "…/"

// These are the tokens that a quote may take in a line's first, second and third wording.
const brief, short, medium = 14, 30, 100

// These warn that a run might end otherwise today.
const beforeLaterWork, beforeLaterEdits = ", before later work", ", before later edits"

// Brief writes the Root as "…/". Wordings and leads are brief already.
func (l *Log) Brief(text string) string {
	if l.Root() == "" {
		return text
	}
	return strings.ReplaceAll(text, l.Root(), rootMark)
}

// quote puts the start of a redacted text on one line.
func (l *Log) quote(text string, size int) string {
	return excerpt.Line(l.Brief(text), size)
}

func (w writer) shows(r *run) bool { return w.isGone(r.made.At) || w.isGone(r.answered.At) }

var lineBreaks = strings.NewReplacer("\\\n", " ", "\n\n", " ¶ ", "\n", " ¶ ")

// call words a call, or some of its commands, with its handle.
func (l *Log) call(r *run, text string, size int) string {
	text = excerpt.Redact(text)
	if r.Purpose == chat.Shell {
		text = lineBreaks.Replace(text)
	}
	words := r.answered.Handle + " `" + l.quote(text, size) + "`"
	if r.isByOther {
		words += ", not run by the agent"
	}
	return words
}

// line words a call with its verdict, and ever more of the output that shows it.
func (w writer) line(r *run, text, verdict, output string) Line {
	line := Line{At: r.answered.At}
	for _, size := range []int{brief, short, medium} {
		wording := "- " + w.call(r, text, size) + verdict
		if strings.TrimSpace(output) != "" {
			wording += ": " + w.quote(output, 2*size)
		}
		line.Wordings = append(line.Wordings, wording)
	}
	return line
}

// subject is what a call asked for, without the cd that opens it.
func (r *run) subject() string {
	switch {
	case r.Purpose == chat.Editing && len(r.Edits) > 0:
		return "edit " + r.Edits[0].Path
	case r.Purpose == chat.Proposing:
		return r.Tool
	case len(r.Steps) > 1 && r.Steps[0].Program == "cd" && strings.HasPrefix(r.Subject, r.Steps[0].Text):
		return strings.TrimLeft(r.Subject[len(r.Steps[0].Text):], " &;\\\r\n")
	}
	return r.Subject
}

// textOf writes some commands of a line as they stood there.
func (r *run) textOf(steps []int) string {
	var texts []string
	for _, i := range steps {
		texts = append(texts, r.Steps[i].Text)
	}
	return strings.Join(slices.Compact(texts), " … ")
}

// verdict says how a whole call ended.
func (r *run) verdict() string {
	switch {
	case !r.hasResult:
		return "no result"
	case r.Ending == chat.Failed && cmp.Or(r.Exit, "0") != "0":
		return "exit " + r.Exit
	}
	return verdicts[r.Ending]
}

var verdicts = map[chat.Ending]string{
	chat.Returned: "outcome unknown", chat.Succeeded: "ok", chat.Failed: "failed", chat.Refused: "refused",
	chat.Interrupted: "interrupted", chat.Running: "left running", chat.Held: "awaiting approval",
}
