package logs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

const (
	// An agent may write a record a little after its plugin has learned of it.
	writePatience = time.Second
	writePoll     = 10 * time.Millisecond
)

// ErrNotATail is returned for the end of a conversation that doesn't join what was read before.
var ErrNotATail = errors.New("those messages don't follow from the last ones: send the whole document")

// Source says where an agent has its conversation: in a file, up to the record Newest, or else in a Document.
type Source struct {
	Agent, Path, Newest string
	Document            []byte
	// IsTail says that the document begins at some earlier reply.
	IsTail bool
}

// Follower reads a log again and again while its agent writes it. Where it can, it reads only from the last reply on.
// The zero value is ready, and it is for one goroutine at a time.
type Follower struct {
	last *Log
	path string
	// offset is where in the file the line of the last reply that was read begins, or 0.
	offset int64
	// isMissing says that the file did not appear during the last wait, as when the agent is set to keep no log. It is not awaited again.
	isMissing bool
}

// Read returns the whole conversation. It gives ErrEmpty while there is none.
func (f *Follower) Read(ctx context.Context, source Source) (log *Log, err error) {
	if source.Document == nil {
		log, err = f.readFile(ctx, source)
	} else if log, err = Read(source.Document); err == nil && source.IsTail {
		if log = f.last.joinedTo(log); log == nil {
			err = ErrNotATail
		}
	}
	if err == nil {
		f.last = log
	}
	return log, err
}

func (f *Follower) readFile(ctx context.Context, source Source) (*Log, error) {
	at := slices.IndexFunc(readers, func(reader transcript.Reader) bool { return reader.Agent == source.Agent && reader.Records != nil })
	if at < 0 {
		return nil, fmt.Errorf("no log of the agent %q can be followed: see docs/protocol.md for those that can", source.Agent)
	}
	if f.isMissing && isMissing(source.Path) {
		return nil, ErrEmpty
	}
	defer func() { f.isMissing = source.Newest != "" && isMissing(source.Path) }()
	if f.path == source.Path && f.offset > 0 && !f.last.isBeforeLastReply(source.Newest) {
		if log, err := f.readFrom(ctx, f.offset, readers[at], source); err == nil {
			return log, nil
		}
	}
	return f.readFrom(ctx, 0, readers[at], source)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Follower) readFrom(ctx context.Context, offset int64, reader transcript.Reader, source Source) (*Log, error) {
	data, err := awaitRecord(ctx, source.Path, offset, source.Newest)
	if err != nil {
		return nil, err
	}
	// A line that is still being written is left for the next time.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	records, _, err := splitRecords(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Path, err)
	}
	newest := slices.IndexFunc(records, func(record gjson.Result) bool { return record.Get(reader.IDField).Str == source.Newest })
	if newest >= 0 && source.Newest != "" {
		records = records[:newest+1]
	}
	if offset == 0 {
		records = withHistoryBeforeFork(records, reader, source.Path)
	}
	log := &Log{Transcript: transcript.Transcript{Usage: map[int]json.RawMessage{}}}
	if reader.Records(log.transcriptFor(reader), records); len(log.Messages) == 0 {
		return nil, ErrEmpty
	}
	isHalfDone := source.Newest != "" && log.dropHalfAnsweredReply()
	reply := log.lastReplyID()
	if offset > 0 {
		if log = f.last.joinedTo(log); log == nil || newest < 0 || linksOutside(records, reader) {
			return nil, ErrNotATail
		}
	}
	log.IsBehind = isHalfDone || (newest < 0 && source.Newest != "")
	f.path, f.offset = source.Path, 0
	if at := bytes.Index(data, []byte(chat.Quote(reply))); at >= 0 && reply != "" {
		f.offset = offset + int64(bytes.LastIndexByte(data[:at], '\n')+1)
	}
	return log, nil
}

// awaitRecord returns a file from an offset on, once that names an id or it has waited long enough.
func awaitRecord(ctx context.Context, path string, offset int64, id string) ([]byte, error) {
	var data []byte
	for deadline := time.Now().Add(writePatience); ; time.Sleep(writePoll) {
		more, err := loadPart(path, offset+int64(len(data)), MaxBytes+1)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		data = append(data, more...)
		isWritten := id == "" || (bytes.HasSuffix(data, []byte("\n")) && bytes.Contains(data, []byte(id)))
		if isWritten || time.Now().After(deadline) || ctx.Err() != nil {
			return data, ctx.Err()
		}
	}
}

// linksOutside reports whether any but the first of some records follows one that is not among them, as after a rewind.
func linksOutside(records []gjson.Result, reader transcript.Reader) bool {
	seen := map[string]bool{}
	for _, record := range records {
		id := record.Get(reader.IDField).Str
		if id != "" && len(seen) > 0 && !seen[record.Get(reader.ParentField).Str] {
			return true
		} else if id != "" {
			seen[id] = true
		}
	}
	return false
}

// dropHalfAnsweredReply leaves out a last reply whose results are still coming in, and reports whether there was one.
// Those make up one message, which would else be stored once in part and once whole.
func (l *Log) dropHalfAnsweredReply() bool {
	at := len(l.Messages) - 2
	if at < 1 || (l.Compaction != nil && at < l.Compaction.Length) {
		return false
	}
	if results := l.countParts(at+1, chat.Result); results == 0 || results >= l.countParts(at, chat.Call) {
		return false
	}
	l.Messages, l.LastUsage = l.Messages[:at], nil
	maps.DeleteFunc(l.IDs, func(index int, _ []string) bool { return index >= at })
	return true
}

func (l *Log) countParts(at int, kind chat.Kind) (count int) {
	if message, err := l.Parse(l.Messages[at]); err == nil {
		for _, block := range message.Blocks {
			if block.Kind == kind {
				count++
			}
		}
	}
	return count
}

// lastReplyID is that of the first record of the last reply, if that came after the compaction in force.
func (l *Log) lastReplyID() string {
	for at := len(l.Messages) - 1; at >= 0 && (l.Compaction == nil || at >= l.Compaction.Length); at-- {
		if message, err := l.Parse(l.Messages[at]); err == nil && message.Role == chat.Assistant && len(l.IDs[at]) > 0 {
			return l.IDs[at][0]
		}
	}
	return ""
}

// isBeforeLastReply reports whether a record comes before the last reply, as after a rewind. Reading on from that reply would never find it.
func (l *Log) isBeforeLastReply(id string) bool {
	at := l.IndexOf(id)
	return at >= 0 && at < l.IndexOf(l.lastReplyID())
}

// joinedTo returns the log with a tail in the place of its end, or nil if the tail doesn't begin in it or holds a compaction.
func (l *Log) joinedTo(tail *Log) *Log {
	if l == nil || tail.Compacted || tail.Compaction != nil || len(tail.IDs[0]) == 0 {
		return nil
	}
	at := l.IndexOf(tail.IDs[0][0])
	if at < 0 || (l.Compaction != nil && at < l.Compaction.Length) {
		return nil
	}
	joined := *l
	joined.Messages, joined.IDs = slices.Concat(l.Messages[:at], tail.Messages), maps.Clone(l.IDs)
	for index, ids := range tail.IDs {
		joined.IDs[at+index] = ids
	}
	joined.Times = nil // the tail has only just been written
	joined.Title, joined.Model, joined.LastUsage = cmp.Or(tail.Title, l.Title), cmp.Or(tail.Model, l.Model), tail.LastUsage
	return &joined
}
