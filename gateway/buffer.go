package gateway

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"

	"condenser/session/archive"
)

// spareBuffers holds the buffers of requests that have ended. An agent resends its history every turn,
// and new memory for each would be most of the garbage collector's work.
var spareBuffers = sync.Pool{New: func() any { return new([]byte) }}

var errRequestEnded = errors.New("the agent's request has ended")

// bodyBuffer is the memory for one request's body, which another request gets once this one's handler has returned.
// Nothing may point into it by then. A wire.Request hands out copies of all but its history, an archive.History
// hands out copies of that, and the transport, which may outlast the handler, reads it only through a reader from here.
type bodyBuffer struct {
	borrowed *[]byte

	mu         sync.Mutex
	isReleased bool
}

// take returns room for a body, which the caller must fill.
func (b *bodyBuffer) take(size int) []byte {
	if size > archive.MostCopiedBytes {
		return make([]byte, size)
	}
	b.borrowed = spareBuffers.Get().(*[]byte)
	if cap(*b.borrowed) < size {
		// The next request will be a little longer.
		*b.borrowed = make([]byte, size+size/4)
	}
	return (*b.borrowed)[:size:size]
}

func (b *bodyBuffer) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isReleased = true
	if b.borrowed != nil {
		spareBuffers.Put(b.borrowed)
	}
}

// reader reads pieces that may lie in the buffer, and fails once that is released.
func (b *bodyBuffer) reader(pieces [][]byte) io.ReadCloser {
	return io.NopCloser(&bufferReader{buffer: b, rest: slices.Clone(pieces)})
}

type bufferReader struct {
	buffer *bodyBuffer
	rest   net.Buffers
}

func (r *bufferReader) Read(p []byte) (int, error) {
	r.buffer.mu.Lock()
	defer r.buffer.mu.Unlock()
	if r.buffer.isReleased && len(r.rest) > 0 {
		return 0, errRequestEnded
	}
	return r.rest.Read(p)
}
