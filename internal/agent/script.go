package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var scripts = gather(func(p *profile.Profile) []profile.Script { return p.Scripts })

// callsIn returns the calls that a script makes, or nil if the call is no script.
func callsIn(call chat.Part) (calls []chat.Part) {
	for _, script := range scripts {
		calls = append(calls, script.Calls(call)...)
	}
	return calls
}

// scriptAction is what the calls of a script ask for together. Several read as one command line.
func scriptAction(script chat.Part, calls []chat.Part) chat.Action {
	var whole chat.Action
	var steps []string
	keepsTodos, patchIsRead := false, false
	for _, call := range calls {
		step := actionOf(call)
		keepsTodos = keepsTodos || step.KeepsTodos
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
		whole = chat.Action{Tool: script.Tool, Purpose: chat.Shell, Changes: append(whole.Changes, step.Changes...)}
	}
	if len(steps) > 1 {
		whole.Subject = strings.Join(steps, "; ")
	}
	whole.KeepsTodos = keepsTodos
	return whole
}

// readScript reads a script's result: how the script ended, and the records that its calls printed.
func (r *reading) readScript(script chat.Outcome) {
	r.text = script.Output
	var records []gjson.Result
	for line := range strings.Lines(r.text) {
		if record, ok := asRecord(strings.TrimSpace(line)); ok && record.Get("output").Exists() {
			records = append(records, record)
		}
	}
	if len(records) > 0 {
		r.readRecords(records)
	}
	throwsOnFailure := slices.Contains([]chat.Purpose{chat.Editing, chat.Planning}, r.of.Purpose)
	switch {
	case script.Ending == chat.Failed:
		r.flagged = true
	case script.Ending == chat.Interrupted:
		r.Ending, r.Reason = chat.Interrupted, "the script was terminated"
	case script.Ending == chat.Running:
		r.Ending, r.Job = chat.Running, script.Job
	case throwsOnFailure, script.Ending == chat.Succeeded && len(records) == 0:
		r.Ending = chat.Succeeded
	}
}
