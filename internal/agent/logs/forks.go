package logs

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
)

// withHistoryBeforeFork puts before the records of a forked session those that the agent left behind, in the logs that it was forked from.
// A log counts as such only if it holds the fork's first record. Where none does, the fork starts from its summary.
func withHistoryBeforeFork(records []gjson.Result, reader transcript.Reader, path string) []gjson.Result {
	if reader.Origins == nil {
		return records
	}
	tried := map[string]bool{filepath.Base(path): true}
	for {
		first, names := reader.Origins(records)
		at := slices.IndexFunc(names, func(name string) bool { return !tried[name] })
		if at < 0 {
			return records
		}
		tried[names[at]] = true
		records = append(recordsBefore(first, filepath.Join(filepath.Dir(path), names[at]), reader), records...)
	}
}

// recordsBefore gives none if the log can't be read, or lacks the id.
func recordsBefore(id, path string, reader transcript.Reader) []gjson.Result {
	data, _ := Load(path)
	records, _, _ := splitRecords(string(data))
	at := slices.IndexFunc(records, func(record gjson.Result) bool { return record.Get(reader.IDField).Str == id })
	return records[:max(at, 0)]
}
