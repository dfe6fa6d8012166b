package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// callsIn returns the calls that a script makes, or nil if the call is no script.
func (r *Reader) callsIn(call chat.Part) (calls []chat.Part) {
	for _, p := range r.profiles {
		if p.ScriptCalls != nil {
			calls = append(calls, p.ScriptCalls(call)...)
		}
	}
	return calls
}

// scriptAction is what the calls of a script ask for together. Several read as one command line.
func (r *Reader) scriptAction(script chat.Part, calls []chat.Part) chat.Action {
	var whole chat.Action
	var steps []string
	keepsTodos, meetsGoal, patchIsRead := false, false, false
	for _, call := range calls {
		step := r.actionOf(call)
		keepsTodos, meetsGoal = keepsTodos || step.KeepsTodos, meetsGoal || step.MeetsGoal
		if step.Purpose == chat.Planning && len(calls) > 1 {
			continue
		}
		if step.Purpose == chat.Editing && len(step.Changes) == 0 && !patchIsRead {
			step.Changes, patchIsRead = patchesIn(script.Args), true // the patch stands in a variable
		}
		if step.Purpose == chat.Shell && step.Subject != "" {
			steps = append(steps, step.Subject)
		} else {
			steps = append(steps, call.Tool)
		}
		if len(steps) == 1 {
			whole = step
			continue
		}
		whole = chat.Action{Tool: script.Tool, Purpose: chat.Shell, Evidence: chat.Profiled, Changes: append(whole.Changes, step.Changes...)}
	}
	if len(steps) > 1 {
		whole.Subject = strings.Join(steps, "; ")
	}
	whole.KeepsTodos, whole.MeetsGoal = keepsTodos, meetsGoal
	return whole
}

// readScript reads a script's result, and reports whether it is one.
func (o *outcomeReader) readScript() bool {
	for _, p := range o.profiles {
		if p.ScriptResult == nil {
			continue
		}
		if script, ok := p.ScriptResult(o.call.Tool, o.text); ok {
			o.readScriptOutput(script)
			return true
		}
	}
	return false
}

// readScriptOutput reads how a script ended, and the records that its calls printed.
func (o *outcomeReader) readScriptOutput(script chat.Outcome) {
	o.text = script.Output
	var records []gjson.Result
	for line := range strings.Lines(o.text) {
		if record, ok := asRecord(strings.TrimSpace(line)); ok && record.Get("output").Exists() {
			records = append(records, record)
		}
	}
	if len(records) > 0 {
		o.readRecords(records)
	}
	o.Evidence, o.Ended = chat.Profiled, len(o.call.Jobs) > 0 && script.Ended
	throwsOnFailure := slices.Contains([]chat.Purpose{chat.Editing, chat.Planning}, o.call.Purpose)
	switch {
	case script.Ending == chat.Failed:
		o.flagged = true
	case script.Ending == chat.Interrupted:
		o.Ending, o.Reason = chat.Interrupted, script.Reason
	case script.Ending == chat.Running:
		o.Ending, o.Job = chat.Running, script.Job
	case throwsOnFailure, script.Ending == chat.Succeeded && len(records) == 0:
		o.Ending = chat.Succeeded
	}
}
