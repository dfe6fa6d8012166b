package claudecode

import (
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

// namedSession finds the session that wrote a summary: ours names its task, and Claude Code's own its log.
var namedSession = regexp.MustCompile(`taskId is "claude-([\w-]+)"|[/\\]([\w-]+)\.jsonl`)

// origins is for a fork of a compacted session, whose log begins with that compaction.
func origins(records []gjson.Result) (first string, names []string) {
	start := slices.IndexFunc(records, func(record gjson.Result) bool { return record.Get("uuid").Exists() })
	if start < 0 || !isCompactBoundary(records[start]) {
		return "", nil
	}
	for _, record := range records[start:] {
		if record.Get("type").Str == "assistant" {
			break
		} else if isFromPlugin(record) || record.Get("isCompactSummary").Bool() {
			for _, match := range namedSession.FindAllStringSubmatch(summaryText(record), -1) {
				names = append(names, match[1]+match[2]+".jsonl")
			}
		}
	}
	return records[start].Get("uuid").Str, names
}
