package transcript

import (
	"fmt"
	"iter"
	"time"

	"github.com/tidwall/gjson"
)

// Records are a log's, in the order of its lines. They can be gone through once, and a document is a single record.
type Records = iter.Seq[gjson.Result]

// A Bill is told of all that a log shows to have been paid for, rewound branches included, and of what became of the human's turns.
// Unlike a Transcript it keeps no history, so a log of any size can be read.
type Bill interface {
	NoteFolder(folder string)
	NoteWindow(tokens int)
	// NoteFamily is for a log whose call ids are unique only among a session and its forks. origin is the session that it was forked from, if any.
	NoteFamily(session, origin string)
	// AddCall may be told of a call again, which then counts once, with its largest output.
	AddCall(Call)

	// AddUserMessage takes a message that may be the human's turn, in the reader's format.
	AddUserMessage(raw string)
	// BeginRecord names the record in hand, for RewindTo and for a BilledCompaction.
	BeginRecord(id string)
	// RewindTo abandons the turns after a record, and TakeBack the last ones.
	RewindTo(id string)
	TakeBack(turns int)

	AddCompaction(BilledCompaction)
	// KeepSummary and KeepMessage add to what the last compaction kept, until the next call.
	KeepSummary(thread, text string)
	KeepMessage(raw string)

	// OfferTools takes a list of definitions as a request holds them.
	OfferTools(raw string)
	UseTool(name string)

	// ReadBeside returns a file by its path from the log's folder, or nothing.
	ReadBeside(path string) string
}

// Call is a billed call to a model.
type Call struct {
	// ID is the same in every log that has a copy of the call. It may be empty.
	ID string
	// Thread names a sub-agent's conversation, and is empty for the one with the human.
	Thread string
	At     time.Time
	Model  string
	// Usage is an object that package wire can read.
	Usage string
	// IsAside marks a call that is no step of the conversation, such as one for a summary.
	IsAside bool
	// Sums is the number of calls, where the log has only their total.
	Sums int
}

// BilledCompaction is what a Bill is told of a compaction. Its ID and Thread are as in a Call.
type BilledCompaction struct {
	ID, Thread string
	At         time.Time
	// Before is the size of the context that it replaced, if the log states it.
	Before int
	// FirstKept and LastKept name the records that stay as they are. With no LastKept, all from the first do.
	FirstKept, LastKept string
}

// TimeOf reads a time in RFC 3339 or in milliseconds. It is zero for anything else.
func TimeOf(stamp gjson.Result) time.Time {
	if stamp.Type == gjson.Number {
		return time.UnixMilli(stamp.Int())
	}
	return stamp.Time()
}

// Usage writes the counts of a call whose input includes the cache's reads and writes.
func Usage(input, output, cacheRead, cacheWrite int64) string {
	return fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}`,
		input, output, cacheRead, cacheWrite)
}

// UsageInTokens reads an object that has those counts as inputTokens, outputTokens, cacheReadTokens and cacheWriteTokens.
func UsageInTokens(used gjson.Result) string {
	return Usage(used.Get("inputTokens").Int(), used.Get("outputTokens").Int(), used.Get("cacheReadTokens").Int(), used.Get("cacheWriteTokens").Int())
}
