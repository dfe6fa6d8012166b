package agent

import (
	"cmp"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// reportReach is how far from either end of a result a host's report may stand.
const reportReach = 400

var (
	flaggingTools = gather(func(p *profile.Profile) []string { return p.FlagsFailures })
	framedTools   = gather(func(p *profile.Profile) []string { return p.FramedByHost })
	handovers     = wordings(func(r *profile.Results) []string { return r.Handovers })
	sureFailures  = append(wordings(func(r *profile.Results) []string { return r.SureFailures }), "Error:", "MCP error")
)

// Each pattern starts with what holds for any agent, and goes on with the profiles' own wordings.
var (
	exitCode = anyOf(`(?m)(?:^[\[(<]?(?i:(?:the )?(?:process |command )?(?:(?:finished|failed|completed|ended) with )?(?:exit|return)(?:ed with)?(?: exit)?[ _-]?(?:code|status))[:=>]?\s?|`,
		func(r *profile.Results) []string { return r.ExitCodes }, `)(-?\d+)`)
	refusal = anyOf(`^(?:Error: |[A-Z]+: |\[)?(?:(?i:(?:the )?(?:user|human|operator|reviewer) (?:has )?`+
		`(?:denied|rejected|declined|refused|skipped|(?:did not|didn't) (?:allow|approve|permit)|(?:chose|decided) (?:not to|to (?:skip|reject|deny)))|`+
		`(?:denied|rejected|declined|refused)\.?$|[^\n]{0,40}\bhook (?:has )?(?:blocked|denied)|(?:(?:the |this )?(?:tool call|tool use|command) was )?not (?:executed|run)\b|`+
		`[^\n]{0,60}\b(?:denied|rejected|declined|refused|vetoed|blocked|not approved|not allowed|skipped) by (?:the |an? |your )?(?:\w+ )?(?:user|human|operator|reviewer|policy|hook|rule)|`+
		`(?:the |this )?(?:tool call|tool use|tool execution|operation|edit|change|command|action|approval|permission request) (?:was |has been )?(?:denied|rejected|declined|not approved|blocked))|`,
		func(r *profile.Results) []string { return r.Refusals }, `)`)
	interruption = anyOf(`^(?:Error: |\[)?(?:(?i:(?:the )?(?:user|human|operator) (?:has )?(?:cancell?ed|aborted|interrupted|stopped)|`+
		`(?:(?:the |this )?(?:tool call|tool use|tool execution|tool|operation|command|execution|request) (?:was |has been )?)?(?:cancell?ed|aborted|interrupted)(?: by|[.:\]]|$))|`,
		func(r *profile.Results) []string { return r.Interruptions }, `)`)
	failure  = anyOf(`^(?:Error\b|ERROR\b|error:|Failed\b|MCP error|`, func(r *profile.Results) []string { return r.Failures }, `)`)
	stopped  = searchFor(`(?m)`, func(r *profile.Results) []string { return r.Stopped }, ``)
	running  = searchFor(`(?m)`, func(r *profile.Results) []string { return r.Running }, `([\w-]+)`)
	wrapper  = searchFor(`(?s)^`, func(r *profile.Results) []string { return r.Wrappers }, ``)
	trailer  = searchFor(`(?s)`, func(r *profile.Results) []string { return r.Trailers }, `$`)
	lateExit = searchFor(``, func(r *profile.Results) []string { return r.LateExitCodes }, ``)
	plan     = anyOf(`(?:`, func(r *profile.Results) []string { return r.Plans }, `)`)

	stillRuns = pattern(`(?i)^[^\n]{0,80}\b(?:(?:still|keeps) running|process (?:started|launched) with pid|(?:running|started|launched|moved|continues) (?:in|to) (?:the )?background|background (?:job|task|shell|process|agent) (?:\S+ )?(?:started|launched))`)
	idLabel   = pattern(`(?i)(?:\b|_)(?:id|pid|session|job|task|terminal|\w+Id)\b["']?[:= ]+["'#]?([\w.:-]*\d[\w-]*|[a-z]+(?:-[a-z]+)+|[a-z]{8,})`)
	processID = pattern(`^\d+$`)
	jobEnded  = pattern(`(?i)status"?[>:= ]+"?(?:completed|failed|killed|exited|finished|done)|"(?:completed|errored)":|\bprocess (?:\d+ )?(?:has )?(?:finished|exited|completed)\b`)

	// editVerdict finds the first word that says how an edit went. Its group is set for one that says it failed.
	editVerdict = pattern(`(?i)(?:^|[\s"(])(?:(error|fail\w*|cannot|can't|could ?n[o']t|unable|not|no|nothing|invalid|must|multiple|\d+ matches|conflict|` +
		`denied|rejected|declined|blocked|skipped|cancell?ed|(?:updated|edited|modified|replaced) 0)|` +
		`success\w*|updated|created|wrote|written|saved|applied|edited|modified|replaced|inserted|deleted|patched|moved|renamed|committed|ok|done)(?:$|[\s.,:;!")])`)
	// editDoubt takes back a word of success in the same line, and noComplaint is no word of failure.
	editDoubt   = pattern(`(?i)(?:^|\s)(?:since|again|abort\w*|would|dry.run|reverted|nothing|but|another)(?:$|[\s.,:;!])`)
	noComplaint = pattern(`(?i)\bno (?:\w+ )?(?:errors|problems|warnings)\b`)
)

// Outcome reads the result of a call.
func (interpreter) Outcome(of chat.Action, result chat.Part) chat.Outcome {
	text := result.Text
	if result.Inline {
		heading, _ := headingOf(text)
		text = text[len(heading):]
	}
	r := reading{of: of, flagged: result.Failed, text: strings.TrimSpace(text)}
	for _, script := range scripts {
		if outcome, ok := script.Result(of.Tool, r.text); ok {
			r.readScript(outcome)
		}
	}
	if r.Ending == chat.Returned && r.Exit == "" {
		r.readRecord()
	}
	r.readExit()
	if r.Ending == chat.Returned {
		r.Ending = r.ending()
	}
	r.readFolder()
	r.Output = unwrap(r.text)
	// A format that names a result's tool also flags each failure.
	flagsFailures := slices.Contains(flaggingTools, of.Tool) || (result.Tool != "" && !result.Inline)
	r.Unread = r.Ending == chat.Returned && r.mayBeVerdict()
	if r.Ending == chat.Returned && flagsFailures && !r.Unread {
		r.Ending = chat.Succeeded
	}
	r.Receipt = of.Purpose == chat.Delegating && startsWithAny(r.text, handovers)
	if r.Reason == "" && (r.Ending == chat.Refused || r.Ending == chat.Interrupted) {
		r.Reason = reasonIn(r.Output)
	}
	if of.Purpose == chat.Proposing {
		if at := plan().FindStringIndex(r.text); at != nil {
			r.Plan = strings.TrimSpace(r.text[at[1]:])
		}
	}
	r.Framed = slices.Contains(framedTools, of.Tool) || (r.Ending == chat.Refused && (result.Failed || result.Inline))
	return r.Outcome
}

// A reading is an outcome in the making.
type reading struct {
	chat.Outcome
	of chat.Action
	// flagged says that the format marks the result as an error.
	flagged bool
	text    string
}

// returnsData reports whether the result may be a file, a page or a command's output, which can say anything.
func (r *reading) returnsData() bool {
	return r.of.Purpose == chat.Reading || r.of.Purpose == chat.Shell || r.of.Purpose == chat.Unplaced
}

// mayBeVerdict reports whether a result that we could not read may be the host's word on the call, and not its output.
func (r *reading) mayBeVerdict() bool {
	isOwnOutput := r.of.Purpose == chat.Reading || r.of.Looks || (r.of.Purpose == chat.Shell && strings.Contains(r.of.Subject, r.text))
	return r.of.Purpose == chat.Proposing || (isRemark(r.text) && !isOwnOutput)
}

// readExit looks for an exit code in the host's heading, or else in the last lines.
func (r *reading) readExit() {
	const lastLines = 120
	reportsOnCommand := r.of.Purpose == chat.Shell || r.of.Purpose == chat.Editing || len(r.of.Jobs) > 0
	if r.Exit != "" || !reportsOnCommand {
		return
	}
	start := head(r.text, reportReach)
	if heading := wrappingOf(r.text); len(heading) > len("Output: ") {
		r.Exit = exitCodeIn(heading)
		if r.Exit != "" || strings.HasSuffix(heading, "\nOutput:") {
			r.Exit = cmp.Or(r.Exit, lateExit().find(tail(r.text, lastLines)))
			return
		}
	}
	if slices.Contains(flaggingTools, r.of.Tool) && !slices.Contains(framedTools, r.of.Tool) && !r.flagged {
		return // the code would be the output's own text
	}
	if len(r.of.Jobs) == 0 {
		start = firstLine(start)
	}
	r.Exit = cmp.Or(exitCodeIn(start), exitCodeIn(tail(r.text, lastLines)))
}

var folderNote = pattern(`(?i)^[(\[]?(?:[a-z]+ ){0,2}(?:cwd|working (?:directory|folder))(?: [a-z]+){1,4}:? ((?:/|~|[A-Z]:\\)(?:[^.,:;!?]|\.\S)*?)[)\]]?$`)

// readFolder takes off a last line in which the host says where its shell now stands.
func (r *reading) readFolder() {
	if r.of.Purpose != chat.Shell {
		return
	}
	last := lastLine(r.text)
	r.Folder = firstGroup(folderNote(), head(last, reportReach))
	if r.Folder != "" {
		r.text = strings.TrimSpace(strings.TrimSuffix(r.text, last))
	}
}

// longestHeading allows for a heading that repeats a long command.
const longestHeading = 8000

func (r *reading) ending() chat.Ending {
	const longestRefusal = 1000
	start := head(r.text, reportReach)
	// A command that has an exit code ran, and a long output is no report of the host's.
	mayBeReport := r.Exit == "" && (r.flagged || !r.returnsData() || len(r.text) <= longestRefusal)
	interrupted, refused := "", ""
	if mayBeReport {
		interrupted, refused = interruption().FindString(start), refusal().FindString(start)
	}
	switch {
	// Where both match, the longer wording is the more exact.
	case len(interrupted) > len(refused):
		return chat.Interrupted
	case refused != "", mayBeReport && r.of.Purpose != chat.Reading && isForeignRefusal(r.text):
		return chat.Refused
	case r.of.Purpose == chat.Asking:
		return r.answerEnding()
	case mayBeReport && r.mayBeHeld() && isHeld(r.text):
		return chat.Held
	case r.of.Purpose == chat.Shell && stopped().find(tail(r.text, reportReach/2)) != "":
		r.Reason = stopped().find(tail(r.text, reportReach/2))
		return chat.Interrupted
	case r.flagged, r.Exit != "" && r.Exit != "0":
		return chat.Failed
	case r.Exit == "0":
		return chat.Succeeded
	case r.of.Purpose != chat.Reading && (r.of.Purpose != chat.Shell || slices.Contains(framedTools, r.of.Tool)) && failure().MatchString(start):
		return chat.Failed
	case r.of.Purpose == chat.Acting && startsWithAny(start, []string{"Could not ", "Unable to "}):
		return chat.Failed
	case r.of.Purpose == chat.Proposing && approves(r.text):
		return chat.Succeeded
	case r.of.Purpose == chat.Editing:
		return editEnding(unwrap(r.text))
	case r.of.Purpose == chat.Reading:
		return readEnding(r.text)
	case len(r.of.Jobs) > 0 && jobEnded().MatchString(start):
		return chat.Succeeded
	case r.leftRunning():
		return chat.Running
	case r.of.Purpose == chat.Shell && cutShort().MatchString(head(lastLine(r.text), longestTag)):
		r.Reason = head(lastLine(r.text), longestTag)
		return chat.Interrupted
	}
	return chat.Returned
}

// answerEnding believes few signs of failure, since the human's answer may start with any word.
func (r *reading) answerEnding() chat.Ending {
	switch {
	case unanswered().MatchString(head(r.text, longestTag)):
		return chat.Refused
	case r.flagged, startsWithAny(r.text, sureFailures):
		return chat.Failed
	}
	return chat.Returned
}

// mayBeHeld reports whether words about approval can only be about the call. What a call made may await approval too.
func (r *reading) mayBeHeld() bool {
	switch r.of.Purpose {
	case chat.Shell:
		return r.flagged || isRemark(r.text) || startsWithAny(r.text, []string{"Approval", "Awaiting", `{"status"`})
	case chat.Editing, chat.Proposing:
		return true
	case chat.Acting:
		return r.flagged || !containsAny(strings.ToLower(r.text), "created", "submitted", "sent", `"id"`)
	}
	return r.flagged
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func (r *reading) leftRunning() bool {
	report := cmp.Or(wrappingOf(r.text), head(r.text, reportReach))
	if job := running().find(report); job != "" {
		r.Job = job
		return true
	}
	const longestReport = 1500
	isReport := len(r.text) <= longestReport || r.of.Background || strings.HasPrefix(r.text, "Process ") || slices.Contains(framedTools, r.of.Tool)
	if !isReport {
		return false
	}
	start, last := head(r.text, reportReach), lastLine(r.text)
	saysSo := saysRunning(start) || saysRunning(head(last, reportReach))
	if !r.of.Background && (!saysSo || jobEnded().MatchString(last)) {
		return false
	}
	r.Job = cmp.Or(r.Job, idIn(start), idIn(tail(r.text, reportReach)), processID().FindString(last))
	// Without an id the words may be the output's own, and a sub-agent may have reported already.
	return r.Job != "" || (r.of.Purpose == chat.Shell && (r.of.Background || slices.Contains(framedTools, r.of.Tool)))
}

func saysRunning(text string) bool {
	return containsAny(text, "running", "ackground", "with PID", "with pid") && stillRuns().MatchString(text)
}

func exitCodeIn(text string) string {
	if !containsAny(strings.ToLower(text), "exit", "return") {
		return ""
	}
	return firstGroup(exitCode(), text)
}

// diffStart opens a diff, which shows a change that was made. Its words are the file's.
var diffStart = pattern("^(?:```diff\n)?(?:@@ -|--- \\S[^\n]*\n\\+\\+\\+ |diff --git |Index: )")

func editEnding(output string) chat.Ending {
	if diffStart().MatchString(head(output, reportReach)) {
		return chat.Succeeded
	}
	start := noComplaint().ReplaceAllString(head(output, reportReach/2), "")
	switch match := editVerdict().FindStringSubmatch(start); {
	case match == nil:
		return chat.Returned
	case match[1] != "":
		return chat.Failed
	case editDoubt().MatchString(firstLine(start)):
		return chat.Returned
	}
	return chat.Succeeded
}

// readEnding takes one short line that starts as an error for one, and anything else for the file.
func readEnding(text string) chat.Ending {
	if len(text) < reportReach && !strings.Contains(text, "\n") && failure().MatchString(text) {
		return chat.Failed
	}
	return chat.Returned
}

// wrappingOf returns what the host put before an output.
func wrappingOf(text string) string { return wrapper().start(head(text, longestHeading)) }

// unwrap takes the host's wrapping off an output.
func unwrap(text string) string {
	for {
		found := wrappingOf(text)
		if found == "" {
			break
		}
		text = strings.TrimSpace(text[len(found):])
	}
	const mostTrailers, trailerReach = 6, 200
	for range mostTrailers {
		found := trailer().find(tail(text, trailerReach))
		if found == "" {
			break
		}
		text = strings.TrimSpace(text[:len(text)-len(found)])
	}
	return text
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

func idIn(text string) string { return strings.TrimRight(firstGroup(idLabel(), text), ".:") }
