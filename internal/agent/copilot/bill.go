package copilot

import (
	"cmp"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

// readBill takes each call's usage where the log has it. Older versions give only a total for each model, at each exit.
func readBill(bill transcript.Bill, records transcript.Records) {
	hasCalls := false
	for record := range records {
		data, id, at := record.Get("data"), record.Get("id").Str, transcript.TimeOf(record.Get("timestamp"))
		thread := cmp.Or(record.Get("agentId").Str, data.Get("parentToolCallId").Str)
		switch kind := record.Get("type").Str; {
		case kind == "session.start":
			bill.NoteFamily(data.Get("sessionId").Str, "")
			bill.NoteFolder(data.Get("context.cwd").Str)
		case kind == "user.message" && thread == "" && cmp.Or(data.Get("source").Str, "user") == "user":
			bill.AddUserMessage(transcript.Message("user", transcript.AppendText(nil, data.Get("content").Str)))
		case kind == "session.usage_record":
			hasCalls = true
			bill.AddCall(transcript.Call{ID: id, Thread: thread, At: at, Model: data.Get("usage.model").Str, Usage: transcript.UsageInTokens(data.Get("usage"))})
		case kind == "session.shutdown" && !hasCalls:
			for model, total := range data.Get("modelMetrics").ForEach {
				calls := max(int(total.Get("requests.count").Int()), 1)
				bill.AddCall(transcript.Call{ID: id + model.Str + total.Raw, At: at, Model: model.Str, Usage: transcript.UsageInTokens(total.Get("usage")), Sums: calls})
			}
		case kind == "session.compaction_complete" && data.Get("success").Type != gjson.False:
			bill.AddCompaction(transcript.BilledCompaction{ID: id, Thread: thread, At: at, Before: int(data.Get("preCompactionTokens").Int())})
			bill.KeepSummary(thread, data.Get("summaryContent").Str)
		}
	}
}
