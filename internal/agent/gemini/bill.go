package gemini

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// summaryTag opens the summary with which Gemini CLI compresses a chat.
const summaryTag = "<state_snapshot>"

type billReader struct {
	transcript.Bill
	thread string
	// previous maps the id of each entry so far to that of the one before it, and last is the newest.
	previous map[string]string
	last     string
}

func readBill(bill transcript.Bill, records transcript.Records) {
	r := billReader{Bill: bill, previous: map[string]string{}}
	// A sub-agent's log lies one folder deeper.
	bill.NoteFolder(strings.TrimSpace(bill.ReadBeside(folderFile)))
	bill.NoteFolder(strings.TrimSpace(bill.ReadBeside("../" + folderFile)))
	for record := range records {
		if isLogHead(record) && record.Get("kind").Str == "subagent" {
			r.thread = "sub-agent"
		}
		if first := record.Get("$rewindTo"); first.Exists() {
			r.last = r.previous[first.Str]
			bill.RewindTo(r.last)
		}
		for _, entry := range append(chat.First(record, "messages", "$set.messages").Array(), record) {
			r.entry(entry)
		}
	}
}

func (r *billReader) entry(entry gjson.Result) {
	id, at := entry.Get("id").Str, transcript.TimeOf(entry.Get("timestamp"))
	if id == "" {
		return
	}
	_, isRepeat := r.previous[id]
	if !isRepeat {
		r.BeginRecord(id)
		id = strings.Clone(id)
		r.previous[id], r.last = r.last, id
	}
	message := contentOf("user", partsOf(entry.Get("content")))
	switch text := gjson.Get(message, "parts.0.text").Str; {
	case entry.Get("type").Str == "gemini":
		r.AddCall(transcript.Call{ID: id + at.UTC().String(), Thread: r.thread, At: at, Model: entry.Get("model").Str, Usage: usageOf(entry)})
	case entry.Get("type").Str != "user", r.thread != "":
	case isRepeat:
		r.KeepMessage(message)
	case strings.HasPrefix(strings.TrimSpace(text), summaryTag):
		r.AddCompaction(transcript.BilledCompaction{ID: id + at.UTC().String(), At: at})
		r.KeepSummary("", text)
	default:
		r.AddUserMessage(message)
	}
}
