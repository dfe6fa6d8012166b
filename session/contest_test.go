package session

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"condenser/experiments"
	"condenser/internal/wire"
	"condenser/session/archive"
)

func TestARivalThatMovesTheTaskBeforeEveryCondensationStarvesNobody(t *testing.T) {
	settings := experiments.Default()
	settings.AutoCondenseContext = true
	folder := t.TempDir()
	rival := New(Options{DataDir: folder, Settings: settings})
	defer rival.Close()
	var history []json.RawMessage
	for i := range 41 {
		role := []string{"user", "assistant"}[i%2]
		history = append(history, fmt.Appendf(nil, `{"role":%q,"content":"Step %d.%s"}`, role, i, strings.Repeat(" word", 500)))
	}
	moves := 0
	m := New(Options{DataDir: folder, Settings: settings, Listen: func(event Event) {
		// This comes when the condensation is worked out, and not yet stored.
		if _, isCondensing := event.(Condensing); isCondensing {
			moves++
			if _, err := rival.Sync("t", history[:1], nil); err != nil {
				t.Error(err)
			}
		}
	}})
	defer m.Close()
	if _, err := m.Open(OpenParams{TaskID: "t", Format: wire.Anthropic, Model: archive.Model{ContextWindow: 16_000}}); err != nil {
		t.Fatal(err)
	}
	sent, err := m.Prepare(t.Context(), PrepareParams{TaskID: "t", Messages: history})
	if err != nil || moves != 1 || sent.Condensation == nil {
		t.Fatalf("after %d moves: %+v, %v", moves, sent.Condensation, err)
	}
	if last := sent.Messages[len(sent.Messages)-1]; !strings.Contains(string(last), "Step 40.") {
		t.Errorf("the context ends in %.80s", last)
	}
}
