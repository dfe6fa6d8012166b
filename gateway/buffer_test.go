package gateway

import (
	"errors"
	"io"
	"testing"
)

// A provider may answer before it has read a request, and the transport then reads on after the handler has returned.
func TestABodyIsNotReadOnceAnotherRequestMayHaveItsBuffer(t *testing.T) {
	buffer := &bodyBuffer{}
	body := buffer.take(len("first"))
	copy(body, "first")
	pieces := [][]byte{body, []byte(" request")}
	finished, late := buffer.reader(pieces), buffer.reader(pieces)
	if text, err := io.ReadAll(finished); string(text) != "first request" || err != nil {
		t.Errorf("it reads as %q (%v)", text, err)
	}
	buffer.release()
	if text, err := io.ReadAll(late); len(text) > 0 || !errors.Is(err, errRequestEnded) {
		t.Errorf("a late reader got %q (%v)", text, err)
	}
	if _, err := finished.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("a reader that had all of it ends in %v", err)
	}
}
