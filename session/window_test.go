package session

import (
	"strings"
	"testing"

	"condenser/experiments"
	"condenser/internal/agent/logs"
	"condenser/internal/wire"
	"condenser/session/budget"
)

func TestALogsOwnWindowWinsOverTheCatalogues(t *testing.T) {
	m := New(Options{DataDir: t.TempDir(), Settings: experiments.Default()})
	defer m.Close()
	log, err := logs.Read([]byte(`{"type":"turn_context","payload":{"model":"gpt-5.5"}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"Hello."}]}}
{"type":"event_msg","payload":{"type":"token_count","info":{"model_context_window":258400}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if status, err := m.Importer.Import(t.Context(), "", log); err != nil || status.Window != 258_400 || status.WindowSource != budget.WindowLog {
		t.Errorf("the window is %d, from %q: %v", status.Window, status.WindowSource, err)
	}
}

func TestASystemPromptLargerThanAGuessedWindowIsNotRefused(t *testing.T) {
	settings := experiments.Default()
	settings.AutoCondenseContext = true
	m := New(Options{DataDir: t.TempDir(), Settings: settings})
	defer m.Close()
	_, err := m.Open(OpenParams{TaskID: "t", Format: wire.Anthropic, System: []byte(`"` + strings.Repeat(" rule", 130_000) + `"`)})
	if err != nil {
		t.Fatal(err)
	}
	if sent, err := m.Prepare(t.Context(), PrepareParams{TaskID: "t"}); err != nil || !sent.Untouched {
		t.Errorf("got %+v, %v", sent.Condensation, err)
	}
}
