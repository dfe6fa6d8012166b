package session

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
	"weak"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/internal/warm"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/match"
	"condenser/session/summary"
)

func openWith(t *testing.T, m *Manager, taskID string, model archive.Model, texts ...string) {
	t.Helper()
	var messages []json.RawMessage
	for i, text := range texts {
		messages = append(messages, fmt.Appendf(nil, `{"role":%q,"content":%q}`, []string{"user", "assistant"}[i%2], text))
	}
	_, err := m.Open(OpenParams{TaskID: taskID, Format: wire.Anthropic, Model: model})
	if err == nil {
		_, err = m.Sync(taskID, messages, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func countWarm(m *Manager) (warm int) {
	for _, t := range m.tasks.Known() {
		t.Lock()
		if t.File.Cached() != nil {
			warm++
		}
		t.Unlock()
	}
	return warm
}

func TestSixteenAgentsStayWarmAndMemoryComesBackOnceTheyRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New(Options{DataDir: t.TempDir(), Settings: experiments.Default()})
		defer m.Close()
		for i := range 2 * warm.MostKnown {
			_, _ = m.Status(fmt.Sprint("unknown", i))
		}
		time.Sleep(time.Second)
		for i := range 16 {
			openWith(t, m, fmt.Sprint(i), archive.Model{ID: "m"}, "Hello.")
		}
		if warm := countWarm(m); warm != 16 {
			t.Errorf("%d of 16 tasks are warm", warm)
		}
		time.Sleep(warm.For + 2*warm.CheckEvery)
		if still, known := countWarm(m), len(m.tasks.Known()); still != 0 || known > warm.MostKnown {
			t.Errorf("after a rest, %d tasks are warm and %d known", still, known)
		}
		if status, err := m.Status("0"); err != nil || status.Length != 1 {
			t.Errorf("a cold task has %d messages (%v)", status.Length, err)
		}
	})
}

func TestATaskDoesNotKeepItsLastRequestAlive(t *testing.T) {
	m := New(Options{DataDir: t.TempDir(), Settings: experiments.Default()})
	defer m.Close()
	request := strings.Repeat("m", 1<<20)
	alive := weak.Make(unsafe.StringData(request))
	_, err := m.Serve(t.Context(), Request{
		Conversation: match.Conversation{Format: wire.Anthropic, History: archive.NewHistory([]json.RawMessage{wire.Anthropic.UserText("Hello.").Raw})},
		Model:        archive.Model{ID: request[:1], ContextWindow: 8000}, Upstream: llm.Endpoint{Model: request[:1]},
	})
	if err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	if alive.Value() != nil {
		t.Error("the request is still in memory")
	}
}

type brokenModel struct{}

func (brokenModel) Generate(context.Context, llm.Request) (llm.Reply, error) { panic("broken") }

func TestAPanicInTheSummarizerLeavesTheBuiltinToStandIn(t *testing.T) {
	m := New(Options{DataDir: t.TempDir(), Settings: experiments.Default()})
	defer m.Close()
	m.SetAccess(summary.Access{Host: func(string) llm.Client { return brokenModel{} }, HostModel: &archive.Model{ID: "broken"}})
	var texts []string
	for i := range 31 {
		texts = append(texts, strings.Repeat(fmt.Sprintf("Step %d is done. ", i), 40))
	}
	openWith(t, m, "a", archive.Model{ID: "m", ContextWindow: 10_000}, texts...)
	made, err := m.Condense(t.Context(), CondenseParams{TaskID: "a"})
	if err != nil || made.Method != archive.MethodBuiltin || !strings.Contains(made.Reason, "a bug in Condenser") {
		t.Errorf("got %+v, %v", made, err)
	}
}
