package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

type billReader struct {
	transcript.Bill
	session, origin, thread, model string
	// total is the session's usage so far. A call has no id, and a fork's copy of it has another time, so it is known by this.
	total string
	// uncounted is a call from a token_usage_record, which newer versions write, until a token_count repeats it. None repeats a compaction's call.
	uncounted transcript.Call
	// counted is the usage of the last count, and compactions how many have come since.
	counted     string
	compactions int
}

func readBill(bill transcript.Bill, records transcript.Records) {
	r := billReader{Bill: bill}
	for record := range records {
		payload := record.Get("payload")
		switch kind := record.Get("type").Str; {
		case kind == "session_meta":
			r.head(payload)
		case kind == "turn_context":
			r.model = cmp.Or(payload.Get("model").Str, r.model)
		case kind == "response_item":
			r.item(payload)
		case kind == "token_usage_record":
			r.usageRecord(record)
		case kind == "compacted":
			r.compacted(record)
		case payload.Get("type").Str == "token_count":
			r.tokenCount(record)
		case payload.Get("type").Str == "thread_rolled_back":
			bill.TakeBack(int(payload.Get("num_turns").Int()))
		}
	}
	r.addUncounted()
}

// head reads a session_meta record. The first is the log's own, and in a fork the next may be its parent's.
func (r *billReader) head(head gjson.Result) {
	if id := head.Get("id").Str; r.session == "" {
		r.session, r.origin = id, chat.First(head, "forked_from_id", "source.subagent.thread_spawn.parent_thread_id").Str
		if head.Get("source.subagent").Exists() {
			r.thread = "sub-agent"
		}
	} else if id != r.session {
		r.origin = cmp.Or(r.origin, id)
	}
	r.NoteFamily(r.session, r.origin)
	r.NoteFolder(head.Get("cwd").Str)
	r.OfferTools(strings.ReplaceAll(head.Get("dynamic_tools").Raw, `"deferLoading"`, `"defer_loading"`))
}

func (r *billReader) item(item gjson.Result) {
	switch {
	case strings.HasSuffix(item.Get("type").Str, "_call"):
		r.UseTool(item.Get("name").Str)
	case item.Get("type").Str == "additional_tools":
		r.OfferTools(item.Get("tools").Raw)
	case item.Get("role").Str == "user" && r.thread == "":
		r.AddUserMessage(item.Raw)
	case isOurAddition(item):
		r.KeepSummary(r.thread, item.Get("content.0.text").Str)
	}
}

func (r *billReader) usageRecord(record gjson.Result) {
	r.addUncounted()
	payload := record.Get("payload")
	if usage := usageIn(payload.Get("usage")); usage != r.counted {
		r.uncounted = transcript.Call{
			ID: payload.Get("response_id").Str, Thread: r.thread, At: transcript.TimeOf(record.Get("timestamp")),
			Model: cmp.Or(payload.Get("model").Str, r.model), Usage: usage,
		}
	}
}

func (r *billReader) addUncounted() {
	r.AddCall(r.uncounted)
	r.uncounted = transcript.Call{}
}

func (r *billReader) compacted(record gjson.Result) {
	r.uncounted.IsAside = true
	r.addUncounted()
	r.compactions++
	r.AddCompaction(transcript.BilledCompaction{ID: r.total + strconv.Itoa(r.compactions), Thread: r.thread, At: transcript.TimeOf(record.Get("timestamp"))})
	r.KeepSummary(r.thread, record.Get("payload.message").Str)
	for _, item := range record.Get(`payload.replacement_history.#(role=="user")#`).Array() {
		r.KeepMessage(item.Raw)
	}
}

func (r *billReader) tokenCount(record gjson.Result) {
	info := record.Get("payload.info")
	last, total := usageIn(info.Get("last_token_usage")), info.Get("total_token_usage")
	id := last
	if total.IsObject() {
		id = usageIn(total)
	}
	r.NoteWindow(int(info.Get("model_context_window").Int()))
	// The event comes again with news of the rate limits, and after a compaction.
	if !info.Get("last_token_usage").IsObject() || id == r.total {
		return
	}
	r.total, r.counted, r.uncounted, r.compactions = id, last, transcript.Call{}, 0
	r.AddCall(transcript.Call{ID: id + last, Thread: r.thread, At: transcript.TimeOf(record.Get("timestamp")), Model: r.model, Usage: last})
}

func usageIn(used gjson.Result) string {
	return transcript.Usage(used.Get("input_tokens").Int(), used.Get("output_tokens").Int(),
		used.Get("cached_input_tokens").Int(), used.Get("cache_write_input_tokens").Int())
}
