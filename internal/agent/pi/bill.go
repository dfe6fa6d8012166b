package pi

import (
	"cmp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

func readBill(bill transcript.Bill, records transcript.Records) {
	model, line := "", 0
	for record := range records {
		// The older files name an entry by its place.
		bill.BeginRecord(cmp.Or(record.Get("id").Str, strconv.Itoa(line)))
		bill.RewindTo(record.Get("parentId").Str)
		line++
		message := record.Get("message")
		model = cmp.Or(message.Get("model").Str, record.Get("modelId").Str, model)
		// A summary, and a call that keeps the cache warm, have their usage beside the messages.
		if usage := record.Get("usage"); usage.IsObject() {
			bill.AddCall(transcript.Call{ID: idOf(record), At: timeOf(record), Model: cmp.Or(record.Get("model").Str, model), Usage: usage.Raw, IsAside: true})
		}
		switch kind, role := record.Get("type").Str, message.Get("role").Str; {
		case kind == "session":
			bill.NoteFolder(record.Get("cwd").Str)
		case kind == "compaction":
			firstKept := chat.First(record, "firstKeptEntryId", "firstKeptEntryIndex").String()
			bill.AddCompaction(transcript.BilledCompaction{ID: idOf(record), At: timeOf(record), Before: int(record.Get("tokensBefore").Int()), FirstKept: firstKept})
			bill.KeepSummary("", record.Get("summary").Str)
		case role == "system":
			bill.OfferTools(message.Get("toolsAdded").Raw)
		case role == "user" && message.Get("sentBy").Str != "extension":
			bill.AddUserMessage(message.Raw)
		case role == "assistant":
			bill.AddCall(transcript.Call{ID: idOf(record), At: timeOf(record), Model: model, Usage: message.Get("usage").Raw})
			for _, name := range message.Get(`content.#(type=="toolCall")#.name`).Array() {
				bill.UseTool(name.Str)
			}
		}
	}
}

// idOf is the same for a fork's copy. An entry's own id is short, and may recur in another session.
func idOf(record gjson.Result) string {
	if timeOf(record).IsZero() {
		return ""
	}
	return timeOf(record).UTC().String() + record.Get("id").Str + record.Get("message.usage.totalTokens").Raw
}

func timeOf(record gjson.Result) time.Time {
	return transcript.TimeOf(chat.First(record, "timestamp", "message.timestamp"))
}
