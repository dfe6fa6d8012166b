package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// jobFields name the id of background work in a record.
var jobFields = []string{"task_id", "taskId", "agent_id", "agentId", "agent_path", "job_id", "jobId", "shell_id", "shellId", "childSessionKey"}

const longestRecord = 256 << 10

// asRecord reads a text that is one small JSON object.
func asRecord(text string) (gjson.Result, bool) {
	if !strings.HasPrefix(text, "{") || len(text) > longestRecord || !chat.IsJSON(text) {
		return gjson.Result{}, false
	}
	return gjson.Parse(text), true
}

// isJobRecord reports whether a text is a record with a job's id, or one whose type says that it is a notification.
func isJobRecord(text string) bool {
	record, _ := asRecord(text)
	return chat.First(record, jobFields...).Exists() || hasAny(wordsOf(record.Get("type").Str), loneMachineWords)
}

var (
	jobAttribute = pattern(`^<[^>]*\bid="([^"]+)"`)
	jobState     = pattern(`(?i)\b(running|started|completed|finished|succeeded|failed|errored|error|killed|stopped|cancell?ed|exited)\b`)
	stateField   = pattern(`(?i)\b(?:status|state)"?[>:= ]+"?(\w+)|"(completed|errored)":`)
	endRemark    = pattern(`(?i)^\W?(?:the )?(?:process|job|task|command|script|agent) (?:\S+ )?(?:has )?(?:finished|exited|completed|ended)\b`)
	idLabel      = pattern(`(?i)(?:\b|_)(?:id|pid|session|job|task|terminal|\w+Id)\b["']?[:= ]+["'#]?([\w.:-]*\d[\w-]*|[a-z]+(?:-[a-z]+)+|[a-z]{8,})`)
	processID    = pattern(`^\d+$`)
)

func idIn(text string) string { return strings.TrimRight(firstGroup(idLabel(), text), ".:") }

// readJobState reads the result of a call that waits for a job, and reports whether the job has ended. Only a status field can say that it succeeded.
func (o *outcomeReader) readJobState() bool {
	start := head(o.text, reportReach)
	if match := stateField().FindStringSubmatch(start); match != nil {
		if ending := endingOfState(match[1] + match[2]); ending == chat.Succeeded || ending == chat.Failed || ending == chat.Interrupted {
			o.Ended = true
			// A look-up by id, such as a ticket's, has not failed because of what it found.
			if ending == chat.Succeeded {
				o.Ending, o.Evidence = ending, chat.Stated
			}
		}
	}
	o.Ended = o.Ended || endRemark().MatchString(start) || endRemark().MatchString(lastLine(o.text))
	return o.Ended
}

// readJobReport reads news of background work, as a record or as tags.
func (r *Reader) readJobReport(text string) []chat.Notice {
	notice := chat.Notice{Kind: chat.Event}
	body := text
	if e, ok := r.leadingElement(text); ok {
		body = strings.TrimSpace(e.inside)
	}
	var status string
	if record, ok := asRecord(body); ok {
		notice.Job = cmp.Or(chat.First(record, jobFields...).String(), record.Get("id").String())
		status = record.Get("status").Raw
		notice.Text = chat.First(record, "summary", "description", "message").Str
		notice.Outcome.Output = chat.First(record, "status.completed", "status.errored", "result", "output").String()
	} else {
		notice.Job = cmp.Or(profile.Inside(body, "task-id"), profile.Inside(body, "task_id"), profile.Inside(body, "id"), firstGroup(jobAttribute(), head(text, longestTag)), idIn(head(body, reportReach)))
		status = cmp.Or(profile.Inside(head(body, 2*reportReach), "status"), head(text, reportReach))
		notice.Outcome.Output = cmp.Or(profile.Inside(body, "result"), profile.Inside(body, "task_result"))
		notice.Text = profile.Inside(strings.Replace(body, notice.Outcome.Output, "", 1), "summary")
	}
	notice.Outcome.Ending = endingOfState(jobState().FindString(status))
	notice.Outcome.Evidence, notice.Outcome.Ended = chat.Stated, notice.Outcome.Ending != chat.Running
	notice.Text = cmp.Or(notice.Text, withoutTags(text))
	// A record with no state only announces the work.
	notice.Minor = notice.Outcome.Ending == chat.Running
	return []chat.Notice{notice}
}

// endingOfState reads the word by which a record says how some work stands.
func endingOfState(state string) chat.Ending {
	switch strings.ToLower(state) {
	case "completed", "finished", "succeeded", "success", "ok", "done", "sent", "created", "approved":
		return chat.Succeeded
	case "failed", "failure", "errored", "error", "timeout":
		return chat.Failed
	case "denied", "deny", "rejected", "reject", "decline", "declined", "refused", "blocked", "forbidden":
		return chat.Refused
	case "killed", "stopped", "cancelled", "canceled", "aborted", "interrupted":
		return chat.Interrupted
	case "pending_approval", "approval-pending", "awaiting_approval":
		return chat.Held
	case "", "running", "started":
		return chat.Running
	}
	return chat.Returned
}
