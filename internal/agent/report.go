package agent

import (
	"cmp"
	"slices"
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

func isJobRecord(text string) bool {
	records := recordsIn(text)
	return len(records) > 0 && !slices.ContainsFunc(records, func(record gjson.Result) bool {
		kind := wordsOf(chat.First(record, "type", "kind").Str)
		isNews := chat.First(record, jobFields...).Exists() || hasAny(kind, loneHostWords)
		hasSender := chat.First(record, "from", "sender").Exists() && record.Get("text").Exists()
		return !isNews || hasSender
	})
}

// recordsIn reads a text that is nothing but JSON objects: one, a list, or one a line.
func recordsIn(text string) []gjson.Result {
	if record, ok := asRecord(text); ok {
		return []gjson.Result{record}
	}
	if strings.HasPrefix(text, "{") && len(text) <= longestRecord {
		text = "[" + strings.ReplaceAll(text, "}\n{", "},{") + "]"
	}
	if !strings.HasPrefix(text, "[{") || len(text) > longestRecord {
		return nil
	}
	list, _ := asRecord(`{"list":` + text + `}`)
	return list.Get("list").Array()
}

var (
	jobAttribute = pattern(`^<[^>]*\bid="([^"]+)"`)
	jobState     = pattern(`(?i)\b(running|started|completed|finished|succeeded|failed|errored|error|killed|stopped|cancell?ed|exited)\b`)
)

// readJobReport reads news of background work, as a record or as tags.
func readJobReport(text string) []chat.Notice {
	if records := recordsIn(text); len(records) > 0 && records[0].Raw != text {
		var notices []chat.Notice
		for _, record := range records {
			notices = append(notices, readJobReport(record.Raw)...)
		}
		return notices
	}
	notice := chat.Notice{Kind: chat.Event}
	body := text
	if e, ok := leadingElement(text); ok {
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
	case "", "running", "started":
		return chat.Running
	}
	return chat.Returned
}
