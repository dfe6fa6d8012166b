package claudecode

import (
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// Claude Code writes no record of a rewind. The next turn just names an earlier record as its parent.
// But its links also have gaps, and fork at parallel calls. So a record follows the line before it,
// unless it starts a turn and its link goes back past a prompt.

// recordTree holds a log's records, each once and without those of sub-agents.
type recordTree struct {
	records []gjson.Result
	parents []int
	// prompts has the latest prompt on the way to each record.
	prompts map[int]int
	// places maps an id to the index of its message or, for a record that is no message, of the message that it follows.
	places map[string]int
	// repeated is the id of the line before, if that was written for the second time.
	repeated string
	// linked says that some record has named a parent, so this log does have links.
	linked      bool
	session     string
	compactions compactions
}

func newRecordTree(records []gjson.Result) *recordTree {
	tree := &recordTree{prompts: map[int]int{transcript.NoParent: transcript.NoParent}, places: map[string]int{}, compactions: newCompactions()}
	// A subagent's own file is all side chain.
	hasMainChain := slices.ContainsFunc(records, func(r gjson.Result) bool { return isMessageRecord(r) && !r.Get("isSidechain").Bool() })
	for _, record := range records {
		if !hasMainChain || !record.Get("isSidechain").Bool() {
			tree.add(record)
		}
	}
	return tree
}

func (t *recordTree) add(record gjson.Result) {
	id, at := record.Get("uuid").Str, len(t.records)
	if _, seen := t.places[id]; seen {
		t.repeated = id
		return
	}
	if t.compactions.note(record) {
		t.places[id] = t.places[record.Get("copyOf").Str]
		return
	}
	parent, link := at-1, t.linkOf(record)
	if startsTurn(record) && t.prompts[link] != t.prompts[parent] {
		parent = link
	}
	t.records, t.parents = append(t.records, record), append(t.parents, parent)
	t.prompts[at] = t.prompts[parent]
	if record.Get("type").Str == "user" && startsTurn(record) && !isFromHost(record) {
		t.prompts[at] = at
	}
	if id == "" {
		return
	}
	t.places[id], t.repeated = t.placeOf(record, at, link), ""
	t.linked = t.linked || record.Get("parentUuid").Str != ""
	t.session = record.Get("sessionId").Str
}

// linkOf is the place that a record says it follows, or the line before it if that can't be relied on.
func (t *recordTree) linkOf(record gjson.Result) int {
	before, kind, parent := len(t.records)-1, record.Get("type").Str, record.Get("parentUuid")
	switch {
	case kind == "progress", record.Get("compactMetadata.messagesSummarized").Exists():
		// Progress may be about a much earlier call. A partial compaction links to the last message before the part that it summarizes.
		return before
	case isCompactBoundary(record):
		parent = chat.First(record, "compactMetadata.preservedSegment.tailUuid", "logicalParentUuid")
	case parent.Raw == "null" && kind == "user" && t.linked && record.Get("sessionId").Str == t.session:
		return transcript.NoParent
	}
	if place, known := t.places[parent.Str]; known && parent.Str != t.repeated {
		return place
	}
	return before
}

func (t *recordTree) placeOf(record gjson.Result, at, link int) int {
	kept := record.Get("compactMetadata.preservedSegment")
	// The messages that a compaction kept may be hung below its boundary, which then stands for the place before them.
	if head, known := t.places[kept.Get("headUuid").Str]; known && head != transcript.NoParent && kept.Get("anchorUuid").Str == record.Get("uuid").Str {
		return t.parents[head]
	}
	if isMessageRecord(record) || isQueuedCommand(record) || isCompactBoundary(record) {
		return at
	}
	return link
}

func isCompactBoundary(record gjson.Result) bool {
	return record.Get("subtype").Str == "compact_boundary"
}

// startsTurn reports whether a record may be the first after a rewind.
func startsTurn(record gjson.Result) bool {
	if record.Get("type").Str != "user" {
		return isCompactBoundary(record)
	}
	return !record.Get("isCompactSummary").Bool() && !isFromPlugin(record) && !record.Get(`message.content.#(type=="tool_result")`).Exists()
}
