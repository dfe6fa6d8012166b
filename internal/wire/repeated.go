package wire

import (
	"bytes"
	"sync/atomic"
)

// An agent resends its system prompt and tools with every request. Comparing them is far quicker than checking and copying them again.

// Only fields between these sizes are remembered.
const leastRepeatedBytes, mostRepeatedBytes = 1 << 10, 512 << 10

// repeated holds copies of the latest fields that were found to be JSON: enough for an agent and a few sub-agents.
var repeated struct {
	fields [8]atomic.Pointer[[]byte]
	added  atomic.Uint32
}

// knownCopy returns a field's remembered copy, or nil. Nobody may change it.
func knownCopy(field []byte) []byte {
	for i := range repeated.fields {
		if known := repeated.fields[i].Load(); known != nil && bytes.Equal(*known, field) {
			return *known
		}
	}
	return nil
}

// checkField is checkJSON for a field that the next request may repeat.
func checkField(field []byte) error {
	if knownCopy(field) != nil {
		return nil
	}
	err := checkJSON(field)
	if size := len(field); err == nil && size >= leastRepeatedBytes && size <= mostRepeatedBytes {
		oldest := repeated.added.Add(1) % uint32(len(repeated.fields))
		repeated.fields[oldest].Store(new(bytes.Clone(field)[:size:size]))
	}
	return err
}
