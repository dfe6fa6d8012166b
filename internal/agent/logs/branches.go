package logs

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Abandoned returns the history as it stood before each rewind, the earliest first. Each call reads them anew.
func (l *Log) Abandoned() [][]json.RawMessage {
	var histories [][]json.RawMessage
	for _, read := range l.abandoned {
		branch := &Log{Format: l.Format, Usage: map[int]json.RawMessage{}}
		if read(branch); len(branch.Messages) > 0 {
			histories = append(histories, branch.Messages)
		}
	}
	return histories
}

// beforeFirst is the parent of a record that starts a conversation.
const beforeFirst = -1

// readTree reads the records that lead to the last one, and notes the other branches as abandoned.
// A record's parent comes before it.
func (l *Log) readTree(records []gjson.Result, parents []int, read func(*Log, []gjson.Result)) {
	branchTo := func(tip int) (branch []gjson.Result) {
		for at := tip; at != beforeFirst; at = parents[at] {
			branch = append(branch, records[at])
		}
		slices.Reverse(branch)
		return branch
	}
	continued := map[int]bool{}
	for _, parent := range parents {
		continued[parent] = true
	}
	last := len(records) - 1
	for tip := range last {
		if !continued[tip] {
			l.abandoned = append(l.abandoned, func(branch *Log) { read(branch, branchTo(tip)) })
		}
	}
	read(l, branchTo(last))
}
