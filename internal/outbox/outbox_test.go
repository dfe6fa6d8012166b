package outbox

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestAStalledReaderMissesOnlyOutdatedNotices(t *testing.T) {
	reader, writer := io.Pipe()
	box := New(writer)
	_ = box.Send([]byte("answer\n"))
	_ = box.Notify("", []byte("condensed\n"))
	for i := range 10_000 {
		_ = box.Notify("status", fmt.Appendf(nil, "%1000d\n", i))
	}
	go func() {
		box.Wait(t.Context(), 0)
		writer.Close()
	}()
	read, _ := io.ReadAll(reader)
	text := string(read)
	if !strings.HasPrefix(text, "answer\ncondensed\n") || !strings.HasSuffix(text, " 9999\n") || len(text) > noticeBytes+2000 {
		t.Errorf("got %d bytes, from %.20q to %q", len(text), text, text[len(text)-20:])
	}
}
