package pi

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

var Logs = transcript.Logs{
	Name: Profile.Name,
	Folders: []transcript.Folder{
		{Variable: "PI_CODING_AGENT_DIR", Usual: ".pi/agent", Patterns: []string{"sessions/*/*.jsonl"}},
		{Variable: "PI_CODING_AGENT_SESSION_DIR", Patterns: []string{"*.jsonl"}},
	},
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "pi", Matches: isLogRecord, Records: readLog, IDField: "id", ParentField: "parentId"}},
}

func isLogRecord(record gjson.Result) bool {
	return record.Get("type").Str == "message" && record.Get("message.role").Exists()
}

func readLog(t *transcript.Transcript, records []gjson.Result) {
	t.ReadTree(records, parentsOf(records), readBranch)
}

func readBranch(t *transcript.Transcript, records []gjson.Result) {
	// lengths holds how many messages stood before each record.
	lengths := make([]int, len(records))
	for at, record := range records {
		lengths[at] = len(t.Messages)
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
	switch message := record.Get("message"); record.Get("type").Str {
	case "message":
		if !message.Get("excludeFromContext").Bool() && t.Add(message.Raw) && message.Get("role").Str == "assistant" {
			t.Model = cmp.Or(message.Get("model").Str, t.Model)
			t.NoteUsage(len(t.Messages)-1, message.Get("usage").Raw)
		}
	case "compaction":
		t.Compacted = true
		t.Add(`{"role":"compactionSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
	case "branch_summary":
		t.Add(`{"role":"branchSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
	case "custom_message":
		t.Add(`{"role":"custom","timestamp":0,"content":` + cmp.Or(record.Get("content").Raw, `""`) + `}`)
	case "session_info":
		t.Title = record.Get("name").Str
	}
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
