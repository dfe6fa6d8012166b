package transcript

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Abandon notes a rewind. read gives a branch the history as it stood before.
func (t *Transcript) Abandon(read func(branch *Transcript)) { t.abandoned = append(t.abandoned, read) }

// Abandoned returns the history as it stood before each rewind, the earliest first. Each call reads them anew.
func (t *Transcript) Abandoned() [][]json.RawMessage {
	var histories [][]json.RawMessage
	for _, read := range t.abandoned {
		branch := &Transcript{Parse: t.Parse, AsHost: t.AsHost, Usage: map[int]json.RawMessage{}}
		if read(branch); len(branch.Messages) > 0 {
			histories = append(histories, branch.Messages)
		}
	}
	return histories
}

// NoParent is the parent of a record that starts a conversation.
const NoParent = -1

// ReadTree reads the records that lead to the last one, and notes the other branches as abandoned.
// A record's parent comes before it.
func (t *Transcript) ReadTree(records []gjson.Result, parents []int, read func(*Transcript, []gjson.Result)) {
	branchTo := func(tip int) (branch []gjson.Result) {
		for at := tip; at != NoParent; at = parents[at] {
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
			t.Abandon(func(branch *Transcript) { read(branch, branchTo(tip)) })
		}
	}
	read(t, branchTo(last))
}
