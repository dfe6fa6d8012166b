// Package outbox queues messages and writes them in the background, so that a reader that stalls holds up no writer.
// It touches only the io.Writer that it is given. Outbox.mu guards the queue, its byte counts and the last write error.
package outbox

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"
)

// noticeBytes is how many bytes of notices may be queued before some are dropped.
const noticeBytes = 2 << 20

// Outbox writes messages whole and in order. It is safe for concurrent use.
type Outbox struct {
	out io.Writer

	// mu guards the fields below, and is never held during a write.
	mu      sync.Mutex
	queue   []message
	writing bool
	// unwritten counts the queue's bytes and those being written; droppable counts the queue's notices.
	unwritten, droppable int
	// progress is closed, and replaced, after each write.
	progress chan struct{}
	failure  error
}

type message struct {
	parts    [][]byte
	size     int
	isNotice bool
	topic    string
}

// New returns an Outbox that writes to out.
func New(out io.Writer) *Outbox { return &Outbox{out: out, progress: make(chan struct{})} }

// Send queues a message that is never dropped. It keeps the parts, and reports the failure of an earlier write.
func (o *Outbox) Send(parts ...[]byte) error { return o.add(message{parts: parts}) }

// Notify queues a message that a stalled reader may miss. The first to go are those that a later one
// on the same topic has outdated, then the oldest. An empty topic outdates nothing.
func (o *Outbox) Notify(topic string, parts ...[]byte) error {
	return o.add(message{parts: parts, isNotice: true, topic: topic})
}

// Write is Notify for an io.Writer.
func (o *Outbox) Write(text []byte) (int, error) { return len(text), o.Notify("", bytes.Clone(text)) }

// Flush gives the reader a last moment to take what is queued.
func (o *Outbox) Flush() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	o.Wait(ctx, 0)
}

// Wait returns once no more than the given bytes are unwritten, or ctx has ended.
func (o *Outbox) Wait(ctx context.Context, bytes int) {
	for ctx.Err() == nil {
		o.mu.Lock()
		unwritten, progress := o.unwritten, o.progress
		o.mu.Unlock()
		if unwritten <= bytes {
			return
		}
		select {
		case <-progress:
		case <-ctx.Done():
		}
	}
}

func (o *Outbox) add(m message) error {
	for _, part := range m.parts {
		m.size += len(part)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure != nil {
		return o.failure
	}
	if o.droppable > noticeBytes {
		o.shed()
	}
	o.queue = append(o.queue, m)
	o.unwritten += m.size
	if m.isNotice {
		o.droppable += m.size
	}
	if !o.writing {
		o.writing = true
		go o.drain()
	}
	return nil
}

// shed keeps the newest notices that are not outdated, up to half the limit.
func (o *Outbox) shed() {
	var kept []message
	topics := map[string]bool{}
	o.droppable = 0
	for _, m := range slices.Backward(o.queue) {
		if m.isNotice {
			if topics[m.topic] || o.droppable+m.size > noticeBytes/2 {
				o.unwritten -= m.size
				continue
			}
			topics[m.topic] = m.topic != ""
			o.droppable += m.size
		}
		kept = append(kept, m)
	}
	slices.Reverse(kept)
	o.queue = kept
}

func (o *Outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 {
		next := o.queue[0]
		o.queue[0], o.queue = message{}, o.queue[1:]
		if next.isNotice {
			o.droppable -= next.size
		}
		o.mu.Unlock()
		err := o.write(next)
		o.mu.Lock()
		if err != nil {
			o.failure = err
		}
		o.unwritten -= next.size
		close(o.progress)
		o.progress = make(chan struct{})
	}
	o.writing = false
}

func (o *Outbox) write(m message) error {
	for _, part := range m.parts {
		if _, err := o.out.Write(part); err != nil {
			return err
		}
	}
	return nil
}
