package profile

// Results holds the patterns with which a host reports on a call, by their kind.
type Results map[*Wording][]string

// A Wording is one kind of report. Each pattern for it is matched between Before and After.
type Wording struct{ Before, After string }

func atStart() *Wording { return &Wording{Before: `^`} }

var (
	// Openings start a result that is written as a user message and has no heading. ShellOpenings start a command's, and capture its exit code.
	Openings, ShellOpenings = atStart(), atStart()
	// Handovers start a result that says that a sub-agent was started, and is not its report.
	Handovers = atStart()
	// RecordLists start a JSON list of the host's records, one for each command or file in the call.
	RecordLists = atStart()
	// Wrappers stand before the output, and Trailers after it.
	Wrappers = &Wording{Before: `(?s)^`}
	Trailers = &Wording{Before: `(?s)`, After: `$`}
	// ExitCodes stand before an exit code, and Running before the id of what still runs.
	ExitCodes = &Wording{Before: `(?m)`, After: `(-?\d+)`}
	Running   = &Wording{Before: `(?m)`, After: `([\w-]+)`}
	// LateExitCodes capture an exit code that follows the output although a wrapper precedes it.
	LateExitCodes = &Wording{}
	// Unfinished start the report on a command that still runs and has no id.
	Unfinished = atStart()
	// Approvals stand before the result of a call that the human let run, with their feedback taken out.
	Approvals = &Wording{Before: `^`, After: `\s*`}
	// These start the result of a call that ended so. Successes are of edits and plans, and Holds of a call that awaits approval.
	Successes, Failures, Refusals, Interruptions, Holds = atStart(), atStart(), atStart(), atStart(), atStart()
	// Stopped stand at the end of the output of a command that was cut short.
	Stopped = &Wording{Before: `(?m)`}
	// Answers stand before the human's answer to a question, and Plans before the plan that they accepted.
	Answers = &Wording{Before: `^`, After: `\s*`}
	Plans   = &Wording{Before: `(?s)`, After: `(.*)`}
	// AnswerNotes stand between the option that the human chose and their note on it, and AnswerTrailers after the last answer.
	AnswerNotes    = &Wording{Before: `(?s)`}
	AnswerTrailers = &Wording{Before: `(?s)`, After: `$`}
	// NoAnswers start what the host puts in the place of an answer.
	NoAnswers = atStart()
	// SkillLaunches stand before the name of a skill whose instructions follow.
	SkillLaunches = &Wording{Before: `^`, After: `(.+)`}
	// SkillPointers capture the name of a skill that is loaded already. ResultPointers say that an earlier result still holds.
	SkillPointers, ResultPointers = atStart(), atStart()
)
