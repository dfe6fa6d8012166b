package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// Version is the format that this release writes. Every earlier one must keep opening.
const Version = 1

// Table is a bucket of values keyed by number. Each value ends in a CRC-32 of the rest.
type Table string

const (
	// Meta holds the format version under 0 and the task's head under 1.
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
)

// Tx reads and writes one file. A value that is missing or fails its checksum ends the transaction as damage.
type Tx struct{ tx *bolt.Tx }

func initialize(tx *bolt.Tx) error {
	for _, table := range []Table{Meta, Nodes, Originals, Spellings, Records, Layers, Frames} {
		if _, err := tx.CreateBucket([]byte(table)); err != nil {
			return err
		}
	}
	return (&Tx{tx}).Encode(Meta, 0, Version)
}

func (t *Tx) checkVersion() error {
	var version int
	if t.Decode(Meta, 0, &version); version > Version {
		return fmt.Errorf("%w (format %d; this one reads up to %d): update Condenser", ErrNewerFormat, version, Version)
	}
	return nil
}

func key(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

// Lookup returns a copy of a value, or nil.
func (t *Tx) Lookup(table Table, number int) []byte {
	defer guard()
	value := t.tx.Bucket([]byte(table)).Get(key(number))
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

// Put writes a value.
func (t *Tx) Put(table Table, number int, value []byte) error {
	defer guard()
	bucket := t.tx.Bucket([]byte(table))
	bucket.FillPercent = 0.95 // keys only ever rise
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return bucket.Put(key(number), binary.BigEndian.AppendUint32(sealed, crc32.ChecksumIEEE(value)))
}

// Encode writes a value as JSON.
func (t *Tx) Encode(table Table, number int, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), t.Put(table, number, encoded.Bytes()))
}
