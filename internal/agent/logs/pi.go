package logs

import (
	"cmp"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func isPiRecord(record gjson.Result) bool {
	return record.Get("type").Str == "message" && record.Get("message.role").Exists()
}

func (l *Log) readPi(records []gjson.Result) {
	l.Agent, l.Format = "pi", wire.Pi
	l.readTree(records, piParents(records), (*Log).readPiBranch)
}

func (l *Log) readPiBranch(records []gjson.Result) {
	for _, record := range records {
		switch message := record.Get("message"); record.Get("type").Str {
		case "message":
			if !message.Get("excludeFromContext").Bool() && l.add(message.Raw) && message.Get("role").Str == "assistant" {
				l.Model = cmp.Or(message.Get("model").Str, l.Model)
				l.noteUsage(len(l.Messages)-1, message.Get("usage").Raw)
			}
		case "compaction":
			if l.compacted = true; len(l.Messages) == 0 {
				l.add(`{"role":"compactionSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
			}
		case "branch_summary":
			l.add(`{"role":"branchSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
		case "custom_message":
			l.add(`{"role":"custom","timestamp":0,"content":` + cmp.Or(record.Get("content").Raw, `""`) + `}`)
		case "session_info":
			l.Title = record.Get("name").Str
		}
	}
}

// piParents finds the entry that each follows. Where a parent is unknown, the line before stands in,
// which also reads the older files that have no ids.
func piParents(records []gjson.Result) []int {
	lines := map[string]int{}
	parents := make([]int, len(records))
	for i, record := range records {
		parents[i] = i - 1
		if parent := record.Get("parentId"); parent.Raw == "null" {
			parents[i] = beforeFirst
		} else if line, known := lines[parent.Str]; known && parent.Str != "" {
			parents[i] = line
		}
		lines[record.Get("id").Str] = i
	}
	return parents
}
