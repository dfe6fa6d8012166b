package claudecode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

type billReader struct {
	transcript.Bill
	// prompts holds the ids of the user's records so far, since a record may be written again.
	prompts map[string]bool
	// queue is as in branchReader, and attachesQueued says that the log has shown itself to be of a version that needs none.
	queue          []gjson.Result
	attachesQueued bool
	// hasBoundary holds the threads in which a compaction has begun, and no reply has come since.
	hasBoundary map[string]bool
}

func readBill(bill transcript.Bill, records transcript.Records) {
	r := billReader{Bill: bill, prompts: map[string]bool{}, hasBoundary: map[string]bool{}}
	for record := range records {
		bill.NoteFolder(record.Get("cwd").Str)
		thread := threadOf(record)
		if thread == "" {
			bill.BeginRecord(record.Get("uuid").Str)
		}
		switch kind := record.Get("type").Str; {
		case kind == "assistant":
			r.reply(record, thread)
		case kind == "progress":
			// It may repeat a sub-agent's reply, whose own log may be gone.
			if reply := record.Get("data.message"); reply.Get("type").Str == "assistant" {
				r.reply(reply, cmp.Or(record.Get("data.agentId").Str, record.Get("parentToolUseID").Str, sideChain))
			}
		case kind == "system" && isCompactBoundary(record):
			r.boundary(record, thread)
		case kind == "user":
			r.user(record, thread)
		case thread != "":
		case kind == "attachment" && isQueuedCommand(record):
			if r.attachesQueued = true; !isFromHost(record.Get("attachment")) {
				r.say(record, record.Get("attachment.prompt"))
			}
		case kind == "queue-operation" && !r.attachesQueued:
			if delivered := followQueue(&r.queue, record); delivered.Exists() {
				r.say(record, delivered)
			}
		}
	}
}

// sideChain is the thread of a sub-agent that has no id.
const sideChain = "sub-agent"

func threadOf(record gjson.Result) string {
	if !record.Get("isSidechain").Bool() {
		return ""
	}
	return cmp.Or(record.Get("agentId").Str, sideChain)
}

func (r *billReader) reply(record gjson.Result, thread string) {
	reply := record.Get("message")
	for _, name := range reply.Get(`content.#(type=="tool_use")#.name`).Array() {
		r.UseTool(name.Str)
	}
	if record.Get("copyOf").Exists() {
		return
	}
	delete(r.hasBoundary, thread)
	r.AddCall(transcript.Call{
		ID:     cmp.Or(reply.Get("id").Str, record.Get("requestId").Str, record.Get("uuid").Str),
		Thread: thread, At: transcript.TimeOf(record.Get("timestamp")), Model: reply.Get("model").Str, Usage: reply.Get("usage").Raw,
	})
}

func (r *billReader) boundary(record gjson.Result, thread string) {
	details := record.Get("compactMetadata")
	r.hasBoundary[thread] = true
	r.AddCompaction(transcript.BilledCompaction{
		ID: record.Get("uuid").Str, Thread: thread, At: transcript.TimeOf(record.Get("timestamp")), Before: int(details.Get("preTokens").Int()),
		FirstKept: details.Get("preservedSegment.headUuid").Str, LastKept: details.Get("preservedSegment.tailUuid").Str,
	})
}

func (r *billReader) user(record gjson.Result, thread string) {
	switch {
	case record.Get("isCompactSummary").Bool(), r.hasBoundary[thread] && isFromPlugin(record):
		if !r.hasBoundary[thread] {
			r.boundary(record, thread)
		}
		r.KeepSummary(thread, summaryText(record))
	case thread != "", isFromHost(record):
	// What the human adds when approving a call stands beside its result.
	case startsTurn(record), record.Get(`message.content.#(type=="text")`).Exists():
		r.say(record, record.Get("message.content"))
	}
}

func (r *billReader) say(record, content gjson.Result) {
	id, message := record.Get("uuid").Str, `{"role":"user","content":`+content.Raw+`}`
	// A plan that opens a session is in the model's words, though the human approved it.
	if r.prompts[id] || record.Get("copyOf").Exists() || record.Get("planContent").Exists() {
		r.KeepMessage(message)
		return
	}
	r.prompts[strings.Clone(id)] = id != ""
	if record.Get("type").Str == "user" && startsTurn(record) {
		r.RewindTo(record.Get("parentUuid").Str)
	}
	r.AddUserMessage(message)
}
