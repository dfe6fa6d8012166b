package pi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// pluginsType marks the pins and recalled passages that our plugin gives the model. They are no part of the history.
const pluginsType = "condenser"

// pi keeps its settings and logs in the folder that this variable names, or else in the usual one at home.
const folderVariable, usualFolder = "PI_CODING_AGENT_DIR", ".pi/agent"

var Logs = transcript.Logs{
	Name: Profile.Name,
	Folders: []transcript.Folder{
		{Variable: folderVariable, Usual: usualFolder, Patterns: []string{"sessions/*/*.jsonl"}},
		{Variable: "PI_CODING_AGENT_SESSION_DIR", Patterns: []string{"*.jsonl"}},
	},
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "pi", Matches: isLogRecord, Records: readLog, Bill: readBill, IDField: "id", ParentField: "parentId"}},
}

func isLogRecord(record gjson.Result) bool {
	return record.Get("type").Str == "message" && record.Get("message.role").Exists()
}

func readLog(t *transcript.Transcript, records []gjson.Result) {
	if len(records) > 0 && records[0].Get("type").Str == "session" {
		t.Folder, t.Session = records[0].Get("cwd").Str, records[0].Get("id").Str
	}
	t.ReadTree(records, parentsOf(records), readBranch)
}

func readBranch(t *transcript.Transcript, records []gjson.Result) {
	// lengths holds how many messages stood before each record.
	lengths := make([]int, len(records))
	for at, record := range records {
		lengths[at] = len(t.Messages)
		t.NoteTime(record.Get("timestamp"))
		if record.Get("type").Str == "compaction" && len(t.Messages) > 0 {
			t.Compacted, t.Compaction = true, &transcript.Compaction{Summary: record.Get("summary").Str, Cut: lengths[at], Length: lengths[at]}
			firstKept := record.Get("firstKeptEntryId").Str
			if kept := slices.IndexFunc(records[:at], func(r gjson.Result) bool { return r.Get("id").Str == firstKept }); kept >= 0 {
				t.Compaction.Cut = lengths[kept]
			}
			continue
		}
		if readRecord(t, record); len(t.Messages) > lengths[at] {
			t.NoteIDs(record.Get("id").Str)
		}
	}
}

func readRecord(t *transcript.Transcript, record gjson.Result) {
	switch record.Get("type").Str {
	case "message":
		readMessage(t, record.Get("message"))
	case "compaction":
		t.Compacted = true
		t.Add(`{"role":"compactionSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
	case "branch_summary":
		t.Add(`{"role":"branchSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
	case "custom_message":
		if record.Get("customType").Str != pluginsType {
			addAsHost(t, record.Get("content"))
		}
	case "session_info":
		t.Title = record.Get("name").Str
	}
}

func readMessage(t *transcript.Transcript, message gjson.Result) {
	switch role := message.Get("role").Str; {
	case role == "system":
		if t.System == nil {
			t.System = []byte(chat.Quote(promptIn(message)))
		}
	case message.Get("excludeFromContext").Bool(), isFailedRequest(message):
	case message.Get("sentBy").Str == "extension": // the plugin's mark
		addAsHost(t, message.Get("content"))
	case t.Add(message.Raw) && role == "assistant":
		t.Model = cmp.Or(message.Get("model").Str, t.Model)
		t.NoteUsage(len(t.Messages)-1, message.Get("usage").Raw)
	}
}

// promptIn reads the first system message. Later ones amend it, and none is a part of the history.
func promptIn(message gjson.Result) string {
	parts := []string{message.Get("content").Str}
	for _, section := range message.Get("sections.@values").Array() {
		parts = append(parts, section.Str)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// isFailedRequest knows the empty reply in which pi notes an error, such as an overflow. It is never sent.
func isFailedRequest(message gjson.Result) bool {
	return message.Get("stopReason").Str == "error" && !message.Get("content.0").Exists()
}

func addAsHost(t *transcript.Transcript, content gjson.Result) {
	t.Add(`{"role":"custom","timestamp":0,"content":` + cmp.Or(content.Raw, `""`) + `}`)
}

// parentsOf finds the entry that each follows. Where a parent is unknown, the line before stands in,
// which also reads the older files that have no ids.
func parentsOf(records []gjson.Result) []int {
	lines := map[string]int{}
	parents := make([]int, len(records))
	for i, record := range records {
		parents[i] = i - 1
		if parent := record.Get("parentId"); parent.Raw == "null" {
			parents[i] = transcript.NoParent
		} else if line, known := lines[parent.Str]; known && parent.Str != "" {
			parents[i] = line
		}
		lines[record.Get("id").Str] = i
	}
	return parents
}
