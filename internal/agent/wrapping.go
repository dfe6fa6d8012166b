package agent

import (
	"cmp"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// This file reads what a host puts around an output: a heading, an exit code, the shell's folder.

var (
	// exitLine is how any host states an exit code.
	exitLine   = pattern(`(?im)^[\[(<]?(?:the )?(?:process |command )?(?:(?:finished|failed|completed|ended) with )?(?:exit|return)(?:ed with)?(?: exit)?[ _-]?(?:code|status)[:=>]?\s?(-?\d+)`)
	folderNote = pattern(`(?i)^[(\[]?(?:[a-z]+ ){0,2}(?:cwd|working (?:directory|folder))(?: [a-z]+){1,4}:? ((?:/|~|[A-Z]:\\)(?:[^.,:;!?]|\.\S)*?)[)\]]?$`)
)

// readExit looks for an exit code in the host's heading, or else in the last lines.
func (o *outcomeReader) readExit() {
	// A wrapper of up to longestLabel bytes only labels the output, and states nothing.
	const lastLines, longestLabel = 120, 8
	reportsOnCommand := o.call.Purpose == chat.Shell || o.call.Purpose == chat.Editing || len(o.call.Jobs) > 0
	if o.Exit != "" || !reportsOnCommand {
		return
	}
	if o.call.Purpose == chat.Shell && o.reportsFailures && o.returnsData() && !o.flagged && (o.cleared || o.isKnown) {
		return // the code would be the output's own text
	}
	if heading := o.wrappingOf(o.text); len(heading) > longestLabel {
		o.Exit = o.exitCodeIn(heading)
		if o.Exit != "" || strings.HasSuffix(heading, "\nOutput:") {
			o.Exit = cmp.Or(o.Exit, o.find(profile.LateExitCodes, tail(o.text, lastLines)))
			return
		}
	}
	start := head(o.text, reportReach)
	if len(o.call.Jobs) == 0 {
		start = firstLine(start)
	}
	if o.Exit = o.exitCodeIn(start); o.Exit == "" && o.call.Purpose != chat.Editing {
		o.Exit = o.exitCodeIn(tail(o.text, lastLines))
	}
}

func (o *outcomeReader) exitCodeIn(text string) string {
	if !containsAny(strings.ToLower(text), "exit", "return") {
		return ""
	}
	code := o.find(profile.ExitCodes, text)
	if code == "" && !strings.Contains(o.call.Subject, "$?") { // a command may print such a line itself
		code = firstGroup(exitLine(), text)
	}
	return code
}

// readFolder takes off a last line in which the host says where its shell now stands.
func (o *outcomeReader) readFolder() {
	if o.call.Purpose != chat.Shell {
		return
	}
	last := lastLine(o.text)
	o.Folder = firstGroup(folderNote(), head(last, reportReach))
	if o.Folder != "" {
		o.text = strings.TrimSpace(strings.TrimSuffix(o.text, last))
	}
}

// wrappingOf returns what the host put before an output. That may repeat a long command.
func (r *Reader) wrappingOf(text string) string {
	const longestHeading = 8000
	return r.find(profile.Wrappers, head(text, longestHeading))
}

// unwrap takes the host's wrapping off an output.
func (r *Reader) unwrap(text string) string {
	for found := r.wrappingOf(text); found != ""; found = r.wrappingOf(text) {
		text = strings.TrimSpace(text[len(found):])
	}
	const mostTrailers, trailerReach = 6, 200
	for range mostTrailers {
		found := r.find(profile.Trailers, tail(text, trailerReach))
		if found == "" {
			break
		}
		text = strings.TrimSpace(text[:len(text)-len(found)])
	}
	return text
}
