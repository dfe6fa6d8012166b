package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Version is the format that this release writes. Every earlier one must keep opening.
const Version = 2

// Table is a bucket of values keyed by number, made at its first write. Each value ends in a CRC-32 of the rest.
type Table string

const (
	// Meta holds the format version under 0, the task's head under 1, and whether a wipe is due under 2.
	Meta Table = "meta"
	// Nodes holds each message's place in the chain, and Originals the message as it came.
	Nodes     Table = "nodes"
	Originals Table = "originals"
	// Spellings holds how a client last resent a message, as a difference from the original.
	Spellings Table = "spellings"
	// Records holds each condensation's figures, and Layers what it lays over the history.
	Records Table = "records"
	Layers  Table = "layers"
	// Frames holds the system prompt and tools under 0.
	Frames Table = "frames"
	// Recalls holds what autoRecall added to turns.
	Recalls Table = "recalls"
	// Chapters holds what a summary model wrote.
	Chapters Table = "chapters"
)

const versionKey = 0

type slot struct {
	table  Table
	number int
}

// Tx reads and writes one file. A value that is missing or fails its checksum ends the transaction as damage.
// Any other failure is kept, as in a bufio.Writer: the transaction runs on, stores nothing, and returns the first.
type Tx struct {
	// tx is nil for a task that is in memory only. commit numbers the file's last write.
	tx     *bolt.Tx
	commit int
	// held is what the disk has refused before, and written what this transaction adds. Both lie over the file.
	held, written map[slot][]byte
	err           error
}

// Fail fails the transaction, unless err is nil.
func (t *Tx) Fail(err error) { t.err = cmp.Or(t.err, err) }

// Err is the transaction's first failure.
func (t *Tx) Err() error { return t.err }

func (t *Tx) run(fn func(*Tx)) error {
	fn(t)
	return t.err
}

func (t *Tx) initialize(fill func(*Tx)) error {
	t.Encode(Meta, versionKey, Version)
	return t.run(fill)
}

// Version is the format of what the transaction reads.
func (t *Tx) Version() (version int) {
	t.Decode(Meta, versionKey, &version)
	return version
}

// Migrate brings what the transaction reads to the current format.
func (t *Tx) Migrate(migrations Migrations) {
	for version := t.Version(); version < Version; version++ {
		if err := t.run(migrations[version]); err != nil {
			t.err = fmt.Errorf("the task's file could not be brought from format %d to %d, and is unchanged: %w", version, version+1, err)
			return
		}
	}
	t.Encode(Meta, versionKey, Version)
}

func key(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

// Lookup returns a copy of a value, or nil.
func (t *Tx) Lookup(table Table, number int) []byte {
	for _, values := range []map[slot][]byte{t.written, t.held} {
		if value, found := values[slot{table, number}]; found {
			return append([]byte{}, value...)
		}
	}
	if t.tx == nil {
		return nil
	}
	defer guard()
	bucket := t.tx.Bucket([]byte(table))
	if bucket == nil {
		return nil
	}
	value := bucket.Get(key(number))
	if value == nil {
		return nil
	}
	end := len(value) - crc32.Size
	if crc32.ChecksumIEEE(value[:end]) != binary.BigEndian.Uint32(value[end:]) {
		panic(fmt.Sprintf("%s %d fails its checksum", table, number))
	}
	return bytes.Clone(value[:end])
}

// Get returns a value that must exist.
func (t *Tx) Get(table Table, number int) []byte {
	value := t.Lookup(table, number)
	if value == nil {
		panic(damage{fmt.Sprintf("%s %d is missing", table, number)})
	}
	return value
}

// Decode reads a JSON value that must exist.
func (t *Tx) Decode(table Table, number int, into any) {
	if err := json.Unmarshal(t.Get(table, number), into); err != nil {
		panic(damage{err})
	}
}

// Put writes a value, which the caller must not change afterwards.
func (t *Tx) Put(table Table, number int, value []byte) {
	if t.written == nil {
		t.written = map[slot][]byte{}
	}
	t.written[slot{table, number}] = value
}

// save commits what is held and written.
func (t *Tx) save() error {
	defer guard()
	values := t.unsaved()
	for _, at := range slices.SortedFunc(maps.Keys(values), func(a, b slot) int { return cmp.Compare(a.number, b.number) }) {
		bucket, err := t.tx.CreateBucketIfNotExists([]byte(at.table))
		if err != nil {
			return err
		}
		bucket.FillPercent = 0.95 // keys only ever rise
		value := values[at]
		sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
		sealed = binary.BigEndian.AppendUint32(sealed, crc32.ChecksumIEEE(value))
		if err := bucket.Put(key(at.number), sealed); err != nil {
			return err
		}
	}
	return t.tx.Commit()
}

// Encode writes a value as JSON.
func (t *Tx) Encode(table Table, number int, value any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	t.Fail(encoder.Encode(value))
	t.Put(table, number, encoded.Bytes())
}
