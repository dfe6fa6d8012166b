package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// exitFields hold a command's exit code.
var exitFields = []string{"exit_code", "exitCode", "returncode", "return_code", "returnCode", "exit_status", "exitStatus", "metadata.exit_code", "result.exit_code"}

// readRecord reads a JSON result that is the host's record of the call. It passes over JSON that the tool only fetched or printed.
func (o *outcomeReader) readRecord() {
	if anyAgent.find(profile.RecordLists, o.text) != "" && chat.IsJSON(o.text) {
		o.readRecords(gjson.Parse(o.text).Array())
		return
	}
	record, ok := asRecord(o.text)
	if !ok || o.call.Purpose == chat.Reading || (o.isAllOutput() && o.reportsFailures && o.call.Purpose == chat.Shell) {
		return
	}
	hasOutput := chat.First(record, "stdout", "output").Exists()
	switch {
	case hasOutput && (o.call.Purpose == chat.Shell || len(o.call.Jobs) > 0), o.call.Purpose == chat.Editing && chat.First(record, exitFields...).Exists():
		o.readRecords([]gjson.Result{record})
	case o.call.Purpose == chat.Loading && !recordEnding(record).WentWrong():
		o.text = cmp.Or(chat.First(record, "content", "instructions", "body", "text").Str, o.text)
	case o.call.Purpose != chat.Shell && o.call.Background && !recordEnding(record).WentWrong():
		o.Job = chat.First(record, append([]string{"id", "pid"}, jobFields...)...).String()
	case o.returnsData() && !o.isWordedByHost(record), o.isAllOutput():
	case recordEnding(record).WentWrong() && !chat.First(record, "id", "key", "url").Exists(): // with an id, the status is of what the call made
		o.readRecords([]gjson.Result{record})
	case recordEnding(record) == chat.Succeeded && !o.flagged:
		o.Ending, o.Evidence = chat.Succeeded, chat.Stated
	}
}

// isWordedByHost reports whether a profile knows a record, or the error in it, for the host's report.
func (o *outcomeReader) isWordedByHost(record gjson.Result) bool {
	return cmp.Or(o.find(profile.Refusals, o.text), o.find(profile.Failures, o.text), o.find(profile.Refusals, record.Get("error").Str)) != ""
}

// readRecords reads a host's record of a call, or of each command or file in it.
func (o *outcomeReader) readRecords(records []gjson.Result) {
	var outputs []string
	for _, record := range records {
		for _, field := range []string{"output", "result", "stdout", "stderr", "error", "message", "reason", "comment"} {
			if value := record.Get(field); value.String() != "" && value.Type != gjson.False {
				outputs = append(outputs, strings.TrimSpace(value.String()))
			}
		}
		exit := chat.First(record, exitFields...).String()
		if record.Get("stdout").Exists() {
			exit = cmp.Or(exit, record.Get("code").String())
		}
		if o.Exit == "" || o.Exit == "0" {
			o.Exit = cmp.Or(exit, o.Exit)
		}
		if exit == "" && record.Get("output").Exists() {
			o.Job = cmp.Or(record.Get("session_id").String(), o.Job)
		}
		if ending := recordEnding(record); !o.Ending.WentWrong() && ending != chat.Running {
			o.Ending = ending
		}
	}
	if o.Job != "" && o.Ending == chat.Returned {
		o.Ending = chat.Running
	}
	if outputs != nil || o.Exit != "" || o.Job != "" || o.Ending == chat.Refused {
		o.text = strings.Join(outputs, "\n")
	}
	// A profile may know better: an error can be a refusal. And a tool that worked can report a command that did not.
	if o.Ending == chat.Failed {
		o.flagged, o.cleared, o.Ending = true, false, chat.Returned
	}
	if o.Ending == chat.Succeeded && (o.Exit != "" || o.flagged) {
		o.Ending = chat.Returned
	}
	o.Evidence = chat.Stated
}

func recordEnding(record gjson.Result) chat.Ending {
	success, problem := chat.First(record, "success", "ok", "applied", "written", "approved"), chat.First(record, "error", "errors.0", "isError", "is_error")
	switch state := chat.First(record, "status", "decision").Str; {
	case record.Get("approved").Type == gjson.False:
		return chat.Refused
	case record.Get("interrupted").Type == gjson.True, chat.First(record, "timed_out", "timedOut").Type == gjson.True && record.Get("stdout").Exists():
		return chat.Interrupted
	case state != "" && state != "approved":
		return endingOfState(state)
	case success.Type == gjson.False, problem.String() != "" && problem.Type != gjson.False:
		return chat.Failed
	case success.Type == gjson.True:
		return chat.Succeeded
	}
	return chat.Returned
}
