package archive_test

import (
	"encoding/json"
	"testing"

	"condenser/internal/wire"
	"condenser/session/archive"
)

func TestAHistorysMessagesOutlastTheClientsBytes(t *testing.T) {
	const sent = `{"role":"user","content":"Survey the pumps."}`
	raws := []json.RawMessage{[]byte(sent), []byte(sent)}
	messages, err := archive.NewHistory(raws).First(1).Then(raws[1]).Messages(wire.Anthropic)
	if err != nil || len(messages) != len(raws) {
		t.Fatalf("it has %d messages (%v)", len(messages), err)
	}
	for i, message := range messages {
		clear(raws[i])
		if string(message.Raw) != sent || message.Plain() != "Survey the pumps." {
			t.Errorf("message %d became %q, which says %q", i+1, message.Raw, message.Plain())
		}
	}
}
