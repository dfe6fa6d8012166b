package opencode

import (
	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

func readBill(bill transcript.Bill, exports transcript.Records) {
	for export := range exports {
		bill.NoteFolder(export.Get("info.directory").Str)
		thread := export.Get("info.parentID").Str
		// firstKept is what the last compaction's marker named.
		firstKept := ""
		for _, entry := range export.Get("messages").ForEach {
			m := message{entry.Get("info.id").Str, entry.Get("info"), entry.Get("parts").Array()}
			bill.BeginRecord(m.id)
			switch marker := entry.Get(`parts.#(type=="compaction")`); {
			case marker.Exists():
				firstKept = marker.Get("tail_start_id").Str
			case m.isReply():
				billReply(bill, m, thread, firstKept)
			case thread == "":
				bill.AddUserMessage(transcript.Message("user", userBlocks(m.parts)))
			}
		}
	}
}

func billReply(bill transcript.Bill, reply message, thread, firstKept string) {
	created, used, isSummary := reply.info.Get("time.created"), reply.info.Get("tokens"), reply.info.Get("summary").Type == gjson.True
	read, written := used.Get("cache.read").Int(), used.Get("cache.write").Int()
	input, output := used.Get("input").Int()+read+written, used.Get("output").Int()
	// Whether the output includes the reasoning depends on the version. The total tells.
	if used.Get("total").Int() != input+output {
		output += used.Get("reasoning").Int()
	}
	call := transcript.Call{
		Thread: thread, At: transcript.TimeOf(created), Model: reply.info.Get("modelID").Str, IsAside: isSummary,
		Usage: transcript.Usage(input, output, read, written),
	}
	if created.Exists() {
		call.ID = created.Raw + call.Usage // a fork's copy has another id
	}
	bill.AddCall(call)
	if isSummary && reply.info.Get("finish").Exists() && !reply.info.Get("error").Exists() {
		bill.AddCompaction(transcript.BilledCompaction{ID: call.ID, Thread: thread, At: call.At, FirstKept: firstKept})
		bill.KeepSummary(thread, textOf(reply))
	}
}
