package logs

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/textfile"
)

const (
	// firstLineBytes is how far a file is read to tell whether its records are lines.
	firstLineBytes = 256 << 10
	// largeDocument is the size from which only one file at a time is held whole.
	largeDocument = 16 << 20
)

// holdsLargeDocument is held from the reading of such a file until its stream is closed.
var holdsLargeDocument sync.Mutex

// A stream gives a file's records one by one. It holds only a line at a time, unless the file is a single JSON value.
type stream struct {
	ctx  context.Context
	file *os.File
	// lines is nil once all is read, and waiting has the records that are read and not yet given.
	lines   *bufio.Reader
	waiting []gjson.Result
	// given counts the records so far, and bytes what had to be read for them.
	given, bytes int
	// line is the number of the last one read.
	line, badLines, firstBadLine int
	warnings                     []string
	isLarge                      bool
	// err is what ended the stream early.
	err error
}

// openStream also copies what it reads to progress.
func openStream(ctx context.Context, path string, progress io.Writer) (*stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &stream{ctx: ctx, file: file, lines: bufio.NewReaderSize(textfile.NewReader(io.TeeReader(file, progress)), firstLineBytes)}
	head, _ := s.lines.Peek(firstLineBytes) // an error comes again with the next read
	first, _, _ := strings.Cut(strings.TrimSpace(string(head)), "\n")
	isLaidOut := len(strings.TrimSpace(first)) <= len("[{")
	if isLaidOut || filepath.Ext(path) != ".jsonl" && !chat.IsJSON(first) {
		s.err = s.readWhole()
	}
	return s, nil
}

func (s *stream) close() {
	s.file.Close()
	s.waiting = nil
	if s.isLarge {
		holdsLargeDocument.Unlock()
	}
}

func (s *stream) readWhole() error {
	lines := s.lines
	s.lines = nil
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > MaxBytes {
		return errTooLarge
	}
	if s.isLarge = info.Size() >= largeDocument; s.isLarge {
		holdsLargeDocument.Lock()
		debug.FreeOSMemory() // or the last one would still be there beside it
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	if _, err := io.Copy(&text, io.LimitReader(lines, MaxBytes)); err != nil {
		return err
	}
	s.bytes = text.Len()
	s.warnings, err = s.split(text.String())
	return err
}

// split makes a text's records the waiting ones. A list stands for its items.
func (s *stream) split(text string) (warnings []string, err error) {
	if chat.IsJSON(text) {
		s.waiting = gjson.Parse(text).Array()
		return nil, nil
	}
	s.waiting, warnings, err = splitRecords(text)
	return warnings, err
}

func (s *stream) readLine() {
	line, err := s.lines.ReadString('\n')
	s.line, s.bytes = s.line+1, s.bytes+len(line)
	if warnings, damage := s.split(line); damage != nil || warnings != nil {
		if s.badLines++; s.badLines == 1 {
			s.firstBadLine = s.line
		}
	}
	if err != nil {
		s.lines = nil
	}
	if err != io.EOF {
		s.err = err
	}
}

// records yields those that have not been given yet.
func (s *stream) records(yield func(gjson.Result) bool) {
	for s.fill() {
		record := s.waiting[0]
		s.waiting, s.given = s.waiting[1:], s.given+1
		if !yield(record) {
			return
		}
	}
}

// fill reads until a record is waiting, and reports false at the end.
func (s *stream) fill() bool {
	for len(s.waiting) == 0 {
		if s.err = cmp.Or(s.err, s.ctx.Err()); s.lines == nil || s.err != nil {
			return false
		}
		s.readLine()
	}
	return true
}

// damage says what was left out, if anything.
func (s *stream) damage() string {
	switch s.badLines {
	case 0:
		return strings.Join(s.warnings, "; ")
	case 1:
		return fmt.Sprintf("line %d is cut off or is not JSON, and was left out", s.firstBadLine)
	}
	return fmt.Sprintf("%d lines are not JSON and were left out, the first being line %d", s.badLines, s.firstBadLine)
}

// ReadStart reads a log as it stood when it had so many records.
func ReadStart(ctx context.Context, path string, records int) (*Log, error) {
	s, err := openStream(ctx, path, io.Discard)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var start []gjson.Result
	for record := range s.records {
		if len(start) == records {
			break
		}
		start = append(start, record)
	}
	if s.err != nil {
		return nil, s.err
	}
	return readRecords(start, nil)
}
