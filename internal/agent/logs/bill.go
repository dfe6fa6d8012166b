package logs

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// mostUnknownBytes is how much of a file's records is held while none of them has shown whose log it is.
const mostUnknownBytes = 32 << 20

// Bill is what a log shows to have been paid for, and what its compactions did.
type Bill struct {
	Path, Agent, Folder string
	// session and origin are as in transcript.Bill's NoteFamily.
	session, origin string
	// Window is the last one that the agent stated, or 0.
	Window int
	// Threads has the conversation with the human, and those of sub-agents, in the order in which they began.
	Threads []*Thread
	// Asides are the calls that are no step of any.
	Asides []*Call
	// Tools has the size of each definition that the log holds, and Used the tools that were called.
	Tools map[string]int
	Used  map[string]bool
	// Damage says what could not be read, if anything.
	Damage string
}

// Thread is a conversation.
type Thread struct {
	Calls       []*Call
	Compactions []*Compaction
	// Opening is our count of the human's words and any summary before the first call.
	Opening int
}

// Call is a billed call, or a total of several.
type Call struct {
	// id is a hash that is the same for a copy in another log, or 0. MarkCopies sets IsCopy.
	id     uint64
	IsCopy bool
	At     time.Time
	Model  string
	wire.Usage
	// Count is how many calls it stands for, and Context the size of a single prompt.
	Count, Context int
	// IsTotal says that the log has only the total of a run.
	IsTotal bool
	// AfterHuman and AfterCompaction say what happened since the call before.
	AfterHuman, AfterCompaction bool
}

// Compaction is one time that a summary took the place of a history.
type Compaction struct {
	// id and IsCopy are as in a Call.
	id     uint64
	IsCopy bool
	At     time.Time
	// Before and After are sizes of the whole request, or 0.
	Before, After int
	// Turns are the human's that the context held word for word until then.
	Turns []Words
	// Kept says which of them it still held afterwards. Left is its text, where it lacks any.
	Kept                    []bool
	Left                    Passage
	HasSummary, ByCondenser bool
	// Records is how many the log had by then, and Bytes how much must be read for them.
	Records, Bytes int
}

// ReadBill reads a log of any size, and copies what it reads to progress.
// A file that holds no agent's log, such as a request body, may still have tools.
func ReadBill(ctx context.Context, path string, progress io.Writer) (*Bill, error) {
	s, err := openStream(ctx, path, progress)
	if err != nil {
		return nil, err
	}
	defer s.close()
	reader, start := detect(s)
	if s.err != nil {
		return nil, s.err
	}
	if reader == nil {
		return billOfRequest(s, start)
	}
	b := newBilling(*reader, s)
	reader.Bill(b, func(yield func(gjson.Result) bool) {
		for _, record := range start {
			if !yield(record) {
				return
			}
		}
		s.records(yield)
	})
	b.closeCompaction()
	b.bill.Damage = s.damage()
	return b.bill, s.err
}

// detect reads up to the first record that an agent's reader knows.
func detect(s *stream) (*transcript.Reader, []gjson.Result) {
	var start []gjson.Result
	for record := range s.records {
		if start = append(start, record); len(start) == 1 && isDocument(record) {
			if reader := readerOfDocument(record); reader != nil {
				return reader, start
			}
		}
		for _, reader := range readers {
			if reader.Records != nil && reader.Matches(record) {
				return &reader, start
			}
		}
		if s.bytes >= mostUnknownBytes && len(s.waiting) == 0 {
			break
		}
	}
	return nil, start
}

func billOfRequest(s *stream, records []gjson.Result) (*Bill, error) {
	if len(records) == 0 && s.damage() != "" {
		return nil, errors.New("it holds no JSON record: give an agent's log")
	} else if len(records) == 0 {
		return nil, ErrEmpty
	}
	log, err := readRecords(records, nil)
	if err != nil {
		return nil, err
	}
	b := newBilling(transcript.Reader{Agent: agent.Identify(log.System)}, s)
	b.OfferTools(string(log.Tools))
	messages, _ := log.Format.ParseAll(log.Messages) // the reader has parsed them
	for _, message := range messages {
		for _, part := range message.Parts {
			if part.Kind == chat.Call {
				b.UseTool(part.Tool)
			}
		}
	}
	return b.bill, nil
}
