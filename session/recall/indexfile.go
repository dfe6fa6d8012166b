package recall

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"condenser/internal/wholefile"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// Each task's index is one file, named like the task's own. So removing that file leaves nothing of the task in any index.
// It is replaced whole by a rename, and so needs no lock. It is not synced: one that fails its checksums is made again.
//
// It has two frames, the header and then the indexes of the messages and the chapters. A frame starts with its length and its checksum.

const (
	indexFolder    = "index"
	indexExtension = ".index"
	frameStart     = 8
)

var checksums = crc32.MakeTable(crc32.Castagnoli)

// header is all that a search needs of a task but its words.
type header struct {
	Version int
	// Stamp is that of the task's file when the index had all of it. It is empty if it never had.
	Stamp   string
	Summary archive.Summary
	Edition archive.Edition
	// Last is the identity of the last node indexed.
	Last []byte
	// HasLastReply says that the task's LastReply is indexed after that, until the next update.
	HasLastReply bool
	// Abandoned has the first and last of each run of nodes outside the task's past, and Covers those that each chapter tells of.
	Abandoned, Covers [][2]int
	// Inherited has the same for the nodes that were handed over from other tasks.
	Inherited [][2]int

	// encoded is the frame that the header was read from.
	encoded string
}

func (h *header) isAbandoned(number int) bool { return isInRuns(h.Abandoned, number) }

func isInRuns(runs [][2]int, number int) bool {
	at, _ := slices.BinarySearchFunc(runs, number, func(run [2]int, number int) int { return run[1] - number })
	return at < len(runs) && runs[at][0] <= number
}

// taskIndex has a task's first nodes, of every branch, and its first chapters.
type taskIndex struct {
	header
	messages, chapters *search.Index
}

func emptyIndex() *taskIndex { return &taskIndex{messages: &search.Index{}, chapters: &search.Index{}} }

func (x Indexes) folder() string { return filepath.Join(string(x.Folder), indexFolder) }

func indexName(file archive.File) string { return filepath.Base(file.Path()) + indexExtension }

func (x Indexes) path(file archive.File) string { return filepath.Join(x.folder(), indexName(file)) }

// open opens an index as non-blocking, as that costs half the system calls.
func (x Indexes) open(file archive.File) (*os.File, error) {
	return os.OpenFile(x.path(file), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// readHeader returns a zero header in the place of one that is missing, damaged or of another version.
func (x Indexes) readHeader(file archive.File, buffer *[]byte) header {
	opened, err := x.open(file)
	if err != nil {
		return header{}
	}
	defer opened.Close()
	return headerOf(opened, header{}, buffer)
}

// read returns an empty index in the place of one that is missing, damaged or of another version. The index points into the buffer.
func (x Indexes) read(file archive.File, known header, buffer *[]byte) *taskIndex {
	opened, err := x.open(file)
	if err != nil {
		return emptyIndex()
	}
	defer opened.Close()
	index := &taskIndex{header: headerOf(opened, known, buffer)}
	body := readFrame(opened, buffer)
	if index.Version == 0 || body == nil {
		return emptyIndex()
	}
	index.messages, body = search.Parse(body)
	index.chapters, _ = search.Parse(body)
	return index
}

// headerOf reads the first frame. It doesn't decode it if it has the bytes of the known header.
func headerOf(opened *os.File, known header, buffer *[]byte) (h header) {
	frame := readFrame(opened, buffer)
	if h.encoded = string(frame); h.encoded == known.encoded {
		return known
	}
	if json.Unmarshal(frame, &h) != nil || h.Version != search.Version {
		return header{}
	}
	return h
}

// readFrame returns nil unless the frame is whole.
func readFrame(opened *os.File, buffer *[]byte) []byte {
	var start [frameStart]byte
	if _, err := io.ReadFull(opened, start[:]); err != nil {
		return nil
	}
	length := int(binary.LittleEndian.Uint32(start[:]))
	if length > cap(*buffer) {
		if info, err := opened.Stat(); err != nil || int64(length) > info.Size() {
			return nil
		}
		*buffer = slices.Grow((*buffer)[:0], length)
	}
	frame := (*buffer)[:length]
	if _, err := io.ReadFull(opened, frame); err != nil || length == 0 || crc32.Checksum(frame, checksums) != binary.LittleEndian.Uint32(start[4:]) {
		return nil
	}
	return frame
}

func appendFrame(out, frame []byte) []byte {
	out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, uint32(len(frame))), crc32.Checksum(frame, checksums))
	return append(out, frame...)
}

// write never makes the data folder, which may have been removed since the task was read.
func (x Indexes) write(file archive.File, index *taskIndex) error {
	head, err := json.Marshal(index.header)
	if err != nil {
		return err
	}
	if err := os.Mkdir(x.folder(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	frames := appendFrame(appendFrame(nil, head), index.chapters.Append(index.messages.Append(nil)))
	return wholefile.Write(x.path(file), frames, 0o600)
}

// Remove leaves nothing of a task's index, nor of one that is being written.
func (x Indexes) Remove(taskID string) (err error) {
	entries, _ := os.ReadDir(x.folder())
	name := indexName(x.Folder.File(taskID))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), name) {
			continue
		}
		if failure := os.Remove(filepath.Join(x.folder(), entry.Name())); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Sweep removes the indexes of tasks whose files have gone, and what a kill left half written. It returns the tasks' files.
func (x Indexes) Sweep() ([]archive.File, error) {
	const longestWrite = time.Minute
	// The indexes are listed first, so that none is newer than the list of tasks.
	entries, _ := os.ReadDir(x.folder())
	files, err := x.Folder.Files()
	if err != nil {
		return nil, err
	}
	names := make(map[string]bool, len(files))
	for _, file := range files {
		names[indexName(file)] = true
	}
	isBeingWritten := func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && time.Since(info.ModTime()) < longestWrite && names[strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))]
	}
	for _, entry := range entries {
		if !names[entry.Name()] && !isBeingWritten(entry) {
			_ = os.Remove(filepath.Join(x.folder(), entry.Name())) // no search reads it, and the next sweep tries again
		}
	}
	return files, nil
}
