package agent

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// reportReach is how far from either end of a result a host's report may stand.
const reportReach = 400

// longestReport is the size past which a result is some output, whatever it starts with.
const longestReport = 1000

var flagsNamedFailures = gather(func(p *profile.Profile) []string { return p.FlagsNamedFailures })

// An outcomeReader fills in the Outcome of one result, step by step. text is what is left of the result to read.
type outcomeReader struct {
	*Reader
	chat.Outcome
	call chat.Action
	// flagged and cleared say that the format, or a record, marks the result as an error or as none.
	flagged, cleared bool
	// reportsFailures says that the host flags each command of this tool that fails.
	reportsFailures bool
	text            string
}

// Outcome reads the result of a call: first what the format and the host's records state, then the profiles' wordings.
// Where neither tells, the ending is Returned.
func (r *Reader) Outcome(of chat.Action, result chat.Part) chat.Outcome {
	text := result.Text
	if result.Inline {
		heading, _ := r.headingOf(text)
		text = text[len(heading):]
	}
	o := outcomeReader{Reader: r, call: of, flagged: result.Failed, cleared: result.Cleared, text: strings.TrimSpace(text)}
	o.text = o.text[len(r.find(profile.Approvals, o.text)):]
	o.Framed = slices.Contains(r.framedByHost, of.Tool)
	o.reportsFailures = slices.Contains(r.flagsFailures, of.Tool) || (slices.Contains(flagsNamedFailures, result.Tool) && !result.Inline)
	if !o.readScript() {
		o.readRecord()
	}
	o.readExit()
	if o.Ending == chat.Returned {
		o.Ending, o.Evidence = o.ending()
	}
	o.readFolder()
	o.Output = o.unwrap(o.text)
	o.Unread = o.Ending == chat.Returned && o.mayBeHostsReport()
	o.Ended = o.Ended || (len(of.Jobs) > 0 && o.Exit != "")
	if o.Reason == "" && (o.Ending == chat.Refused || o.Ending == chat.Interrupted) {
		o.Reason = reasonIn(o.Output)
	}
	if of.Purpose == chat.Proposing {
		o.Plan = strings.TrimSpace(r.find(profile.Plans, o.text))
	}
	o.Framed = o.Framed || (o.Ending == chat.Refused && (result.Failed || result.Inline))
	return o.Outcome
}

// returnsData reports whether the result may start with a file, a page or a command's output, which can say anything.
func (o *outcomeReader) returnsData() bool {
	return !o.Framed && slices.Contains([]chat.Purpose{chat.Reading, chat.Shell, chat.Unplaced, chat.Delegating, chat.Loading}, o.call.Purpose)
}

// isAllOutput reports whether the host has said that the call worked, so that no word in the result is a report to the contrary.
func (o *outcomeReader) isAllOutput() bool { return o.cleared && o.returnsData() }

func (o *outcomeReader) isAboutJob() bool {
	return len(o.call.Jobs) > 0 && o.call.Purpose != chat.Acting
}

func (o *outcomeReader) ending() (chat.Ending, chat.Evidence) {
	if ending := o.stopByWording(); ending != chat.Returned {
		return ending, chat.Profiled
	}
	switch {
	case o.flagged, o.Exit != "" && o.Exit != "0":
		return chat.Failed, chat.Stated
	case o.Exit == "0":
		return chat.Succeeded, chat.Stated
	case o.failedByWording():
		return chat.Failed, chat.Profiled
	case o.isAboutJob() && o.readJobState():
		return o.Ending, o.Evidence
	}
	report := cmp.Or(o.wrappingOf(o.text), head(o.text, reportReach))
	if o.Job = cmp.Or(o.find(profile.Running, report), o.find(profile.Running, lastLine(tail(o.text, reportReach))), o.Job); o.Job != "" || o.find(profile.Unfinished, report) != "" {
		return chat.Running, chat.Profiled
	}
	if o.call.Background {
		o.Job = cmp.Or(idIn(head(o.text, reportReach)), idIn(tail(o.text, reportReach)), processID().FindString(lastLine(o.text)))
		// Without an id, a sub-agent may have reported already.
		if o.Job != "" || o.call.Purpose == chat.Shell {
			return chat.Running, chat.Stated
		}
	}
	return o.success()
}

// stopByWording reads the profiles' words for a call that did not run, or not to its end. They tell more than an error flag does.
func (o *outcomeReader) stopByWording() chat.Ending {
	if o.call.Purpose == chat.Shell && (!o.cleared || !o.reportsFailures) {
		if o.Reason = o.find(profile.Stopped, tail(o.text, reportReach/2)); o.Reason != "" {
			return chat.Interrupted
		}
	}
	// A command that has an exit code ran, and a long output is no report of the host's.
	if o.Exit != "" || o.isAllOutput() || (o.returnsData() && !o.flagged && len(o.text) > longestReport) {
		return chat.Returned
	}
	start := strings.TrimPrefix(head(o.text, reportReach), "Error: ")
	interrupted, refused := o.find(profile.Interruptions, start), o.find(profile.Refusals, start)
	switch {
	// Where both match, the longer wording is the more exact.
	case len(interrupted) > len(refused):
		return chat.Interrupted
	case refused != "":
		return chat.Refused
	case o.find(profile.Holds, start) != "":
		return chat.Held
	}
	return chat.Returned
}

// failedByWording believes a profile's words for a failure where they can't be the start of some output, or of a human's answer.
func (o *outcomeReader) failedByWording() bool {
	isShort := len(o.text) < reportReach && !strings.Contains(o.text, "\n")
	mayBeReport := !o.returnsData() || (!o.cleared && o.call.Purpose != chat.Shell && (isShort || o.call.Purpose != chat.Reading))
	return mayBeReport && o.find(profile.Failures, head(o.text, reportReach)) != ""
}

// success reports Succeeded only where the host says so. A result without an error doesn't show that a command exited with 0,
// that a plan was accepted or that a job has ended.
func (o *outcomeReader) success() (chat.Ending, chat.Evidence) {
	o.Receipt = o.call.Purpose == chat.Delegating && o.find(profile.Handovers, o.text) != ""
	switch {
	case !o.returnsData() && o.find(profile.Successes, head(o.text, reportReach)) != "":
		return chat.Succeeded, chat.Profiled
	case o.call.Purpose == chat.Proposing, o.call.Purpose == chat.Asking, o.Receipt, o.isAboutJob():
	case o.cleared && (o.call.Purpose != chat.Shell || o.reportsFailures):
		return chat.Succeeded, chat.Stated
	case o.reportsFailures && (o.isKnown || !o.mayBeHostsReport()):
		return chat.Succeeded, chat.Profiled
	}
	return chat.Returned, chat.Guessed
}

// mayBeHostsReport reports whether a result that we could not read may be the host's report on the call, such as a refusal, and not the tool's output.
func (o *outcomeReader) mayBeHostsReport() bool {
	if o.call.Purpose == chat.Proposing || o.call.Purpose == chat.Editing {
		return o.text != "" || o.call.Purpose == chat.Proposing
	}
	isOwnOutput := o.call.Purpose == chat.Reading || o.call.Looks || (o.call.Purpose == chat.Shell && strings.Contains(o.call.Subject, o.text))
	return !isOwnOutput && (isOneSentence(o.text) || (len(o.text) <= longestReport && hintOfStop().MatchString(firstLine(o.text))))
}

var hintOfStop = pattern(`(?i)\b(?:denied|rejected|declined|refused|blocked|cancell?ed|aborted|approval|still running)\b`)

// isOneSentence reports whether a result is one line of prose, in any language. The host may have written that in the tool's place.
func isOneSentence(text string) bool {
	const fewestWords = 3
	if text == "" || len(text) > reportReach || strings.Contains(text, "\n") {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	if strings.ContainsRune(".!。！।", last) && !strings.HasSuffix(text, " .") {
		return true
	}
	isTechnical := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M) && !strings.ContainsRune(" ,;:'’，、：", r)
	}
	return !strings.ContainsFunc(text, isTechnical) && (last > unicode.MaxLatin1 || len(strings.Fields(text)) >= fewestWords)
}

// reasonIn takes the first sentence of a refusal. The rest is advice to the model, unless a colon brings in more.
func reasonIn(text string) string {
	line := firstLine(head(text, reportReach))
	sentence, rest, _ := strings.Cut(line, ". ")
	if _, more, _ := strings.Cut(rest, ": "); more != "" {
		return line
	}
	return sentence
}
