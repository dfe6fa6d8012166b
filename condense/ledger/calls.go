package ledger

import (
	"path"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// addCall notes the facts of one exchange.
func (r *Record) addCall(at int, x *exchange) {
	r.clock++
	act, base, output := x.action, fact{from: at, at: at}, ""
	if x.result != nil {
		outcome := x.result.Outcome(act.Action)
		outcome.Output, outcome.Reason = clean(outcome.Output), clean(outcome.Reason)
		base.at, base.outcome, output = x.resultAt, &outcome, outcome.Output
	}
	base.byOther = x.call.Author != chat.Model
	worked := x.result != nil && !base.failed()
	r.working = !act.Purpose.Speaks() && !base.byOther
	// A call that does other work too has changed the list before that work fails.
	if act.KeepsTodos && (!base.failed() || (act.Purpose != chat.Planning && base.ended() == chat.Failed)) {
		r.plans = append(r.plans, planCall{x.call, output, at})
	}
	r.addFiles(base, act)
	r.trackApproval(base, act)
	mayOnlyView := worked && len(act.Changes) == 0 && base.ended() != chat.Running
	switch {
	case len(act.Reads) == 1 && (act.Purpose == chat.Reading || (mayOnlyView && action.OnlyViews(act.Subject))):
		r.sight(output, names.Printed)
		if worked {
			r.addGuideRead(base, x)
		}
	case act.Purpose == chat.Editing && len(act.Changes) > 0 && (!worked || !namesNewThing(output)):
		r.sight(output, names.Printed)
	case act.Purpose == chat.Planning:
		r.addMention(at, "todo lists", clean(act.Words), names.Said)
	case act.Purpose == chat.Proposing:
		r.addProposal(base, x)
	case act.Purpose.Speaks():
		r.addConclusion(at, act.Subject, true)
		r.sight(clean(act.Words)+"\n"+output, names.Printed)
	case act.Purpose == chat.Loading && worked && strings.Contains(output, "\n"):
		base.text = output
		r.addPlan(base, clean(act.Subject), "The skill that `"+excerpt.Line(clean(act.Subject), short)+"` loaded")
	default:
		r.addCommand(base, act)
		r.sight(output, names.Printed)
		if worked {
			r.addSkillAmong(base, act)
		}
	}
}

// addSkillAmong notes a skill that a command line printed along with other things.
func (r *Record) addSkillAmong(f fact, act action.Action) {
	at := slices.IndexFunc(act.Reads, func(file string) bool { return path.Base(file) == skillFile })
	if at >= 0 {
		file := excerpt.Redact(act.Reads[at])
		f.text = f.outcome.Output
		r.addPlan(f, file, "The skill "+excerpt.Line(file, medium)+", among the output of the command that read it")
	}
}

// addGuideRead notes a file that the agent read in order to follow it.
func (r *Record) addGuideRead(f fact, x *exchange) {
	file := excerpt.Redact(x.action.Reads[0])
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	switch {
	case x.call.Interpreter.IsRuleFile(name):
		f.section, f.key, f.minor = rules, name, true
		if isInNeighbour(file) {
			f.key = path.Clean(file)
		}
		f.text = "The file " + file + ", as the agent read it:\n" + f.outcome.Output
		r.add(f, "", names.Printed)
	case name == skillFile:
		f.text = f.outcome.Output
		r.addPlan(f, file, "The skill "+excerpt.Line(file, medium)+", as the agent read it")
	}
}

func (r *Record) addCommand(f fact, act action.Action) {
	f.section, f.text = commands, clean(act.Subject)
	f.key, f.report = f.text, act.Purpose == chat.Delegating
	isShell := act.Purpose == chat.Shell
	switch job, attends := r.attendedJob(act); {
	case attends:
		f.resume(job)
		isShell = !job.report
	case isShell:
		f.programs = action.Programs(f.text)
	case act.Purpose == chat.Acting:
		f.programs = []string{f.text}
	}
	if (act.Background && f.ended() != chat.Running) || (f.outcome != nil && f.outcome.Receipt) {
		f.report = false // the result only says that the agent was started
	}
	if isShell {
		f.weighStatus()
		r.scriptsWrite = r.scriptsWrite || action.ScriptsAWrite(f.text)
	}
	saysItMade := act.Purpose == chat.Unplaced && !act.Looks && f.outcome != nil && isReceipt(f.outcome.Output)
	saysItMade = saysItMade || (act.Purpose == chat.Editing && f.outcome != nil && namesNewThing(f.outcome.Output))
	f.lasts = act.Purpose == chat.Acting || saysItMade || (isShell && action.HasLastingEffect(f.text))
	if f.lasts && !f.resumed && !f.troubled() {
		// Doing it again is another effect, so each run has an entry.
		f.section, f.key = effects, r.history[f.from].Handle+f.text
	}
	if f.resumed && act.Stops && f.outcome != nil && !f.failed() {
		f.outcome.Ending, f.outcome.Reason = chat.Interrupted, "the agent stopped it"
		f.programs = nil
	}
	r.trackState(f, act)
	r.add(f, clean(act.Words), names.Called)
}

// resume makes a fact a later look at the call that started a job.
func (f *fact) resume(job fact) {
	f.section, f.key, f.text, f.programs, f.report, f.resumed = job.section, job.key, job.text, job.programs, job.report, true
}

// weighStatus finds the line that says what went wrong with a command, and doubts a status that a pipe may have made.
func (f *fact) weighStatus() {
	switch f.ended() {
	case chat.Failed:
		f.fault = excerpt.FirstError(f.outcome.Output)
		f.mayBeMiss = f.fault == "" && f.outcome.Exit == "1" && action.EndsInSearch(f.text)
	case chat.Succeeded, chat.Returned:
		if f.outcome == nil {
			return
		}
		if action.HidesStatus(f.text) {
			f.outcome.Ending = chat.Returned
		}
		isUnknown := f.outcome.Ending == chat.Returned
		switch {
		case len(f.programs) == 0:
		case isUnknown || f.outcome.Exit == "":
			f.fault = excerpt.Verdict(f.outcome.Output, isUnknown)
		default:
			f.fault = excerpt.FailedCheck(f.outcome.Output)
		}
	}
}

// ended is how the fact's call ended. Without a result that is unknown, as it is for one that says nothing.
func (f *fact) ended() chat.Ending {
	if f.outcome == nil {
		return chat.Returned
	}
	return f.outcome.Ending
}

func (f *fact) failed() bool { return f.ended().WentWrong() }

func (f *fact) troubled() bool { return f.failed() || f.fault != "" }

func (f *fact) verdict() string {
	if f.outcome == nil {
		return "no result"
	}
	switch ending := f.outcome.Ending; {
	case ending == chat.Running:
		return "left running"
	case ending == chat.Refused:
		return "refused"
	case ending == chat.Held:
		return "awaiting approval"
	case ending == chat.Interrupted:
		return "interrupted"
	case f.mayBeMiss:
		return "exit 1, which may only mean that the search found nothing"
	case ending == chat.Failed && f.outcome.Exit != "" && f.outcome.Exit != "0":
		return "exit " + f.outcome.Exit
	case ending == chat.Failed:
		return "failed"
	case f.fault != "":
		return "printed errors"
	case f.report && f.outcome.Output != "":
		return "reported"
	case ending == chat.Succeeded:
		return "ok"
	}
	return "ran"
}
