package ledger

import (
	"path"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// addCall notes the facts of one exchange.
func (r *Record) addCall(at int, call chat.Part, x *exchange) {
	r.clock++
	act, base, output := x.action, fact{from: at, at: at}, ""
	if x.result != nil {
		outcome := x.result.Outcome(act.Purpose)
		outcome.Output = clean(outcome.Output)
		base.at, base.outcome, output = x.resultAt, &outcome, outcome.Output
	}
	if !base.failed() && act.KeepsTodos {
		r.plans = append(r.plans, planCall{call, output, at})
	}
	r.addFiles(base, act)
	switch {
	case len(act.Reads) == 1 && (act.Purpose == chat.Reading || !base.failed() && len(act.Changes) == 0 && action.OnlyViews(act.Subject)):
		r.sight(output, names.Printed)
		if file := excerpt.Redact(act.Reads[0]); x.result != nil && !base.failed() && call.Interpreter.IsRuleFile(path.Base(file)) {
			base.section, base.key, base.text = rules, path.Base(file), "The file "+file+", as the agent read it:\n"+output
			base.minor = true
			r.add(base, "", names.Printed)
		}
	case act.Purpose == chat.Editing && len(act.Changes) > 0:
		r.sight(output, names.Printed)
	case act.Purpose == chat.Planning:
		r.addMention(at, "todo lists", clean(act.Words), names.Said)
	case act.Purpose == chat.Speaking:
		r.addConclusion(at, act.Subject, true)
		r.sight(clean(act.Words)+"\n"+output, names.Printed)
	default:
		r.addCommand(base, act)
		r.sight(output, names.Printed)
	}
}

func (r *Record) addFiles(base fact, act action.Action) {
	if act.Purpose == chat.Shell {
		base.outcome = nil // the exit code is the last command's, and says nothing of a file
	}
	for _, change := range act.Changes {
		f := base
		f.section, f.key, f.handle = changed, excerpt.Redact(change.Path), r.history[f.from].Handle
		f.text, f.deleted = clean(change.Added), change.Deleted
		r.add(f, f.key+"\n"+clean(change.Text), names.Written)
	}
	for _, file := range act.Reads {
		f := base
		f.section, f.key = read, excerpt.Redact(file)
		r.add(f, f.key, names.Called)
	}
}

func (r *Record) addCommand(f fact, act action.Action) {
	f.section, f.text, f.report = commands, clean(act.Subject), act.Purpose == chat.Delegating
	if command, ok := r.running[act.Session]; ok {
		f.text, f.resumed = command, true
	}
	if act.Purpose == chat.Shell || f.resumed {
		f.programs = action.Programs(f.text)
	}
	if f.outcome != nil && f.outcome.Session != "" {
		r.running[f.outcome.Session] = f.text
	}
	f.key, f.fault = f.text, faultOf(f)
	r.add(f, clean(act.Words), names.Called)
}

// faultOf returns the line that says what went wrong with a command. A pipe can hide a failure from the exit code.
func faultOf(f fact) string {
	if f.outcome == nil || !f.outcome.Failed && (len(f.programs) == 0 || !strings.ContainsAny(f.text, "|;\n") && f.outcome.Exit != "") {
		return ""
	}
	for line := range strings.Lines(f.outcome.Output) {
		if f.outcome.Failed && excerpt.IsError(line) || excerpt.IsVerdict(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
