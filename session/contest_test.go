package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/events"
	"condenser/session/match"
	"condenser/session/summary"
)

func TestARivalThatMovesTheTaskBeforeEveryCondensationStarvesNobody(t *testing.T) {
	settings := experiments.Default()
	settings.AutoCondenseContext = true
	folder := t.TempDir()
	rival := New(Options{DataDir: folder, Settings: settings})
	defer rival.Close()
	history := steps(41)
	moves := 0
	m := New(Options{DataDir: folder, Settings: settings, Listen: func(event events.Event) {
		// This comes when the condensation is worked out, and not yet stored.
		if _, isCondensing := event.(events.Condensing); isCondensing {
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

func TestARivalThatMovesTheTaskAsASummaryStartsLendsNoRequestItsHistory(t *testing.T) {
	settings := experiments.Default()
	settings.AutoCondenseContext, settings.Summarizer.Provider = true, experiments.ProviderEditor
	folder := t.TempDir()
	rival := New(Options{DataDir: folder})
	defer rival.Close()
	history := steps(23)
	elsewhere := append(slices.Clone(history[:22]), []byte(`{"role":"user","content":"Another way."}`))
	var moves atomic.Int32
	m := New(Options{DataDir: folder, Settings: settings, Listen: func(event events.Event) {
		// This comes when the history is stored, and the summary not yet started.
		if warned, isWarned := event.(events.Warned); isWarned && moves.Add(1) == 1 {
			if _, err := rival.Sync(warned.TaskID, elsewhere, nil); err != nil {
				t.Error(err)
			}
		}
	}})
	defer m.Close()
	m.SetAccess(summary.Access{HostModel: &archive.Model{ID: "claude-opus-5"}, Host: func(string) llm.Client { return silentModel{} }})
	turn, err := m.Serve(t.Context(), Request{
		Conversation: match.Conversation{Format: wire.Anthropic, ID: "t", History: archive.NewHistory(history)},
		Model:        archive.Model{ContextWindow: 16_000},
	})
	if err != nil || moves.Load() == 0 {
		t.Fatalf("after %d moves: %v", moves.Load(), err)
	}
	if sent := turn.given.Messages; !strings.Contains(string(sent[len(sent)-1]), "Step 22.") {
		t.Errorf("the context ends in %.80s", sent[len(sent)-1])
	}
}

// steps is a history of about 500 tokens a message.
func steps(count int) (history []json.RawMessage) {
	for i := range count {
		role := []string{"user", "assistant"}[i%2]
		history = append(history, fmt.Appendf(nil, `{"role":%q,"content":"Step %d.%s"}`, role, i, strings.Repeat(" word", 500)))
	}
	return history
}

type silentModel struct{}

func (silentModel) Generate(ctx context.Context, _ llm.Request) (llm.Reply, error) {
	<-ctx.Done()
	return llm.Reply{}, ctx.Err()
}
