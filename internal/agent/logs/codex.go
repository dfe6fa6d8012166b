package logs

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func isCodexRecord(record gjson.Result) bool {
	kind := record.Get("type").Str
	return (kind == "session_meta" || kind == "response_item") && record.Get("payload").IsObject()
}

// isOldCodexState knows what the first versions of Codex wrote between bare Responses items.
func isOldCodexState(record gjson.Result) bool {
	return record.Get("record_type").Exists() ||
		record.Get("timestamp").Exists() && record.Get("id").Exists() && !chat.First(record, "role", "type").Exists()
}

func (l *Log) readCodex(records []gjson.Result) {
	l.Agent, l.Format = "Codex", wire.Responses
	lastReply := -1
	addItem := func(item gjson.Result) {
		kind := item.Get("type").Str
		if kind != "ghost_snapshot" && l.add(item.Raw) && (item.Get("role").Str == "assistant" || item.Get("call_id").Exists() && !item.Get("output").Exists()) {
			lastReply = len(l.Messages) - 1
		}
	}
	for _, record := range records {
		payload := record.Get("payload")
		if window := chat.First(payload, "info.model_context_window", "model_context_window").Int(); window > 0 {
			l.Window = int(window)
		}
		switch kind := record.Get("type").Str; {
		case kind == "response_item":
			addItem(payload)
		case kind == "session_meta" && l.System == nil:
			l.System = rawOf(payload.Get("base_instructions.text"))
		case kind == "turn_context" && payload.Get("model").Str != "":
			l.Model = payload.Get("model").Str
		case kind == "compacted":
			if l.compacted = true; len(l.Messages) == 0 {
				for _, item := range payload.Get("replacement_history").Array() {
					addItem(item)
				}
			}
		case payload.Get("type").Str == "token_count" && l.Usage[lastReply] == nil:
			l.noteUsage(lastReply, payload.Get("info.last_token_usage").Raw)
		case payload.Get("type").Str == "thread_rolled_back":
			l.rollBack(int(payload.Get("num_turns").Int()))
			lastReply = -1
		}
	}
}

// rollBack abandons the human's last turns and all that followed them.
func (l *Log) rollBack(turns int) {
	whole := l.Messages
	l.abandoned = append(l.abandoned, func(branch *Log) { branch.Messages = whole })
	for at := len(l.Messages) - 1; at >= 0 && turns > 0; at-- {
		if message, err := l.Format.Restore(l.Messages[at]); err == nil && message.Author() == chat.Human {
			l.Messages, turns = slices.Clip(l.Messages[:at]), turns-1
		}
	}
	maps.DeleteFunc(l.Usage, func(at int, _ json.RawMessage) bool { return at >= len(l.Messages) })
}
