package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// Codex keeps its settings and logs in the folder that this variable names, or else in the usual one at home.
const folderVariable, usualFolder = "CODEX_HOME", ".codex"

var Logs = transcript.Logs{
	Name:    Profile.Name,
	Folders: []transcript.Folder{{Variable: folderVariable, Usual: usualFolder, Patterns: []string{"sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"}}},
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "responses", Matches: isLogRecord, Records: readLog, Bill: readBill, IsFiller: isOldStateRecord}},
}

func isLogRecord(record gjson.Result) bool {
	kind := record.Get("type").Str
	return (kind == "session_meta" || kind == "response_item") && record.Get("payload").IsObject()
}

// isOldStateRecord matches what the first versions of Codex wrote between bare Responses items.
func isOldStateRecord(record gjson.Result) bool {
	return record.Get("record_type").Exists() ||
		record.Get("timestamp").Exists() && record.Get("id").Exists() && !chat.First(record, "role", "type").Exists()
}

func readLog(t *transcript.Transcript, records []gjson.Result) {
	lastReply := -1
	addItem := func(item gjson.Result) {
		kind := item.Get("type").Str
		if kind != "ghost_snapshot" && t.Add(item.Raw) && (item.Get("role").Str == "assistant" || item.Get("call_id").Exists() && !item.Get("output").Exists()) {
			lastReply = len(t.Messages) - 1
		}
	}
	for _, record := range records {
		payload := record.Get("payload")
		t.NoteTime(record.Get("timestamp"))
		if window := chat.First(payload, "info.model_context_window", "model_context_window").Int(); window > 0 {
			t.Window = int(window)
		}
		switch kind := record.Get("type").Str; {
		case kind == "response_item" && isOurAddition(payload):
		case kind == "response_item":
			addItem(payload)
		case kind == "session_meta" && t.Session == "": // in a fork, a second one is its parent's
			readHead(t, payload)
		case kind == "turn_context" && payload.Get("model").Str != "":
			t.Model = payload.Get("model").Str
		case kind == "compacted":
			if t.Compacted = true; len(t.Messages) == 0 {
				for _, item := range payload.Get("replacement_history").Array() {
					addItem(item)
				}
			} else {
				t.Compaction = &transcript.Compaction{Summary: summaryIn(record), Cut: len(t.Messages), Length: len(t.Messages)}
			}
		case payload.Get("type").Str == "token_count" && t.Usage[lastReply] == nil:
			t.NoteUsage(lastReply, payload.Get("info.last_token_usage").Raw)
		case payload.Get("type").Str == "thread_rolled_back":
			rollBack(t, int(payload.Get("num_turns").Int()))
			lastReply = -1
		}
	}
}

func readHead(t *transcript.Transcript, head gjson.Result) {
	t.System, t.Folder, t.Session = transcript.RawOf(head.Get("base_instructions.text")), head.Get("cwd").Str, head.Get("id").Str
	if head.Get("source.subagent").Exists() {
		t.Parent = chat.First(head, "source.subagent.thread_spawn.parent_thread_id", "session_id").Str
	}
}

// summaryIn gives each compaction a text of its own. One that OpenAI's server made has none that can be read.
func summaryIn(compacted gjson.Result) string {
	return cmp.Or(compacted.Get("payload.message").Str, "Codex's own summary of "+compacted.Get("timestamp").Str+" is encrypted.")
}

// isOurAddition spots what our hooks put after a compaction or a prompt. It is made from the archive, and is no part of the history.
func isOurAddition(item gjson.Result) bool {
	opens := func(tag string) bool { return strings.HasPrefix(item.Get("content.0.text").Str, tag) }
	return item.Get("role").Str == "developer" && (opens(chat.CondensedTag) || opens(chat.MemoryTag) || opens(chat.RecallTag))
}

// rollBack abandons the human's last turns and all that followed them.
func rollBack(t *transcript.Transcript, turns int) {
	whole := t.Messages
	t.Abandon(func(branch *transcript.Transcript) { branch.Messages = whole })
	for at := len(t.Messages) - 1; at >= 0 && turns > 0; at-- {
		if message, err := t.Parse(t.Messages[at]); err == nil && message.Author() == chat.Human {
			t.Messages, turns = slices.Clip(t.Messages[:at]), turns-1
		}
	}
	if c := t.Compaction; c != nil && c.Cut > len(t.Messages) {
		c.Cut, c.Length = len(t.Messages), len(t.Messages)
	}
	t.LastUsage = nil
	maps.DeleteFunc(t.Usage, func(at int, _ json.RawMessage) bool { return at >= len(t.Messages) })
}
