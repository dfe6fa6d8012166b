package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// envelopeFields are all that a host's own record of a call has.
var envelopeFields = []string{
	"status", "message", "feedback", "error", "type", "output", "stdout", "stderr", "exit_code", "exitCode", "returncode", "reason",
	"metadata", "suggestion", "path", "tool", "server", "success", "ok", "query", "result", "duration", "duration_ms", "code",
	"chunk_id", "wall_time_seconds", "original_token_count", "session_id", "approved", "decision", "comment",
}

// exitFields hold a command's exit code.
var exitFields = []string{"exit_code", "exitCode", "returncode", "return_code", "returnCode", "exit_status", "exitStatus", "metadata.exit_code", "result.exit_code"}

// readRecord reads a result that is JSON.
func (r *reading) readRecord() {
	if strings.HasPrefix(r.text, `[{"query":`) && chat.IsJSON(r.text) {
		r.readRecords(gjson.Parse(r.text).Array())
		return
	}
	record, ok := asRecord(r.text)
	if !ok {
		return
	}
	isEnvelope := !slices.ContainsFunc(record.Get("@keys").Array(), func(key gjson.Result) bool { return !slices.Contains(envelopeFields, key.Str) })
	ofCommand := r.of.Purpose == chat.Shell && record.Get("stdout").Exists()
	switch {
	case isEnvelope, ofCommand:
		r.readRecords([]gjson.Result{record})
	case r.of.Purpose == chat.Loading && !recordEnding(record).WentWrong():
		r.text = cmp.Or(chat.First(record, "content", "instructions", "body", "text").Str, r.text)
	case r.of.Purpose != chat.Shell && r.of.Background && !recordEnding(record).WentWrong():
		r.Job = chat.First(record, append([]string{"id", "pid"}, jobFields...)...).String()
	case !r.returnsData() && recordEnding(record) != chat.Running:
		r.Ending = recordEnding(record)
	}
}

// readRecords reads a host's record of a call, or of each command or file in it.
func (r *reading) readRecords(records []gjson.Result) {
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
		if r.Exit == "" || r.Exit == "0" {
			r.Exit = cmp.Or(exit, r.Exit)
		}
		if exit == "" && record.Get("output").Exists() {
			r.Job = cmp.Or(record.Get("session_id").String(), r.Job)
		}
		if ending := recordEnding(record); !r.Ending.WentWrong() && ending != chat.Running {
			r.Ending = ending
		}
	}
	if r.Job != "" && r.Ending == chat.Returned {
		r.Ending = chat.Running
	}
	if outputs != nil || r.Exit != "" || r.Job != "" || r.Ending == chat.Refused {
		r.text = strings.Join(outputs, "\n")
	}
	// The words may know better: an error can be a refusal, and a tool that worked can report a command that did not.
	if r.Ending == chat.Failed {
		r.flagged, r.Ending = true, chat.Returned
	}
	if r.Ending == chat.Succeeded && (r.Exit != "" || r.flagged) {
		r.Ending = chat.Returned
	}
}

func recordEnding(record gjson.Result) chat.Ending {
	success, problem := chat.First(record, "success", "ok", "applied", "written"), chat.First(record, "error", "errors.0", "isError", "is_error")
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
