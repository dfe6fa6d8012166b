package experiments

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func shareFrom(t *testing.T, dir string, shared Shared) []Mistake {
	t.Helper()
	mistakes, err := NewSources(dir, Origin{}).Share(shared)
	if err != nil {
		t.Fatal(err)
	}
	return mistakes
}

func wantValue(t *testing.T, r *Resolution, name, want string) {
	t.Helper()
	if value := r.Value(name); fmt.Sprint(value.Value, " by ", value.From) != want {
		t.Errorf("%s is %v by %s, not %s", name, value.Value, value.From, want)
	}
}

var code, cursor = Editor{ID: "1", Name: "Code"}, Editor{ID: "2", Name: "Cursor"}

func TestAWorkspaceGovernsItsOwnFolderAndNoEndpoint(t *testing.T) {
	dir, shop := t.TempDir(), filepath.Join(t.TempDir(), "shop")
	mistakes := shareFrom(t, dir, Shared{
		Editor: code, User: []byte(`{"threshold": 0.6}`), Folders: []string{shop},
		Workspace: []byte(`{"threshold": 0.5, "keepDays": 1, "summarizer": {"baseUrl": "http://localhost:1", "prompt": "Be brief."}}`),
	})
	s := NewSources(dir, Origin{})
	wantValue(t, s.Own(filepath.Join(shop, "src")), "threshold", "0.5 by workspace settings of shop")
	wantValue(t, s.Own("/a/worktree", shop), "summarizer.prompt", "Be brief. by workspace settings of shop")
	wantValue(t, s.Own(shop+"-old"), "threshold", "0.6 by user settings in Code")
	wantValue(t, s.Own(), "threshold", "0.6 by user settings in Code")
	if settings := s.Own(shop).Settings; settings.Summarizer.BaseURL != "" || settings.KeepDays != 0 || len(mistakes) != 2 {
		t.Errorf("%+v, with the mistakes %v", settings, mistakes)
	}
}

func TestOfTwoEditorsOffWinsAndSummarizersAreNotMixed(t *testing.T) {
	dir := t.TempDir()
	shareFrom(t, dir, Shared{Editor: code, User: []byte(`{"autoCondenseContext": false, "threshold": 0.6, "target": 0.1, "summarizer.apiKeyEnv": "MINE"}`)})
	shareFrom(t, dir, Shared{Editor: cursor, User: []byte(`{"autoCondenseContext": true, "threshold": 0.5, "summarizer.baseUrl": "http://localhost:1"}`)})
	shareFrom(t, dir, Shared{Editor: Editor{ID: "3", Name: "an empty profile"}})
	shareFrom(t, dir, Shared{Editor: code, User: []byte(`{"autoCondenseContext": true}`), KeepsUser: true})
	r := NewSources(dir, Origin{}).Own()
	wantValue(t, r, Flag, "false by user settings in Code")
	wantValue(t, r, "threshold", "0.5 by user settings in Cursor")
	wantValue(t, r, "target", "0.1 by user settings in Code")
	wantValue(t, r, "summarizer.apiKeyEnv", "<nil> by the default")
}

func TestTheFilesKeyGoesToNoOtherServerThatAnEditorChooses(t *testing.T) {
	const router = `"provider": "openai", "baseUrl": "http://localhost:1",`
	for _, c := range []struct{ file, editor, want string }{
		{router, `{"baseUrl": "http://localhost:2"}`, "<nil> by the default"},
		{`"provider": "anthropic",`, `{"provider": "openai"}`, "<nil> by the default"},
		{router, `{"provider": "openai", "model": "small"}`, "MINE by config.json"},
		{router, `{"baseUrl": "http://localhost:2", "apiKeyEnv": "OTHER"}`, "OTHER by user settings in Code"},
		{"", `{"baseUrl": "http://localhost:2"}`, "MINE by config.json"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"summarizer": {`+c.file+`"apiKeyEnv": "MINE"}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		shareFrom(t, dir, Shared{Editor: code, User: []byte(`{"summarizer": ` + c.editor + `}`)})
		wantValue(t, NewSources(dir, Origin{}).Own(), "summarizer.apiKeyEnv", c.want)
	}
}

func TestOffWinsBetweenAnOptionAndAnEditorButAClientKeepsItsOwn(t *testing.T) {
	for _, isOn := range []bool{true, false} {
		dir := t.TempDir()
		shareFrom(t, dir, Shared{Editor: code, User: fmt.Appendf(nil, `{"autoCondenseContext": %t}`, !isOn)})
		s := NewSources(dir, Origin{Options: map[string]Option{"--condense": {Flag, isOn}}})
		if s.Own().Settings.AutoCondenseContext {
			t.Errorf("on, with --condense=%t", isOn)
		}
		client := Origin{Client: []Layer{{Source: SourceClient, Settings: []byte(`{"autoCondenseContext": true}`)}}}
		wantValue(t, s.Resolve(client.Storable()), Flag, "true by client settings")
	}
}

func TestOnlyItsEditorCallsASummarizerThatNeedsIt(t *testing.T) {
	dir := t.TempDir()
	shareFrom(t, dir, Shared{Editor: Editor{"1", "Code", true}, User: []byte(`{"summarizer.provider": "editor"}`)})
	r := NewSources(dir, Origin{}).Own()
	if own, other := r.SummarizerFor(Origin{Editor: "1"}), r.SummarizerFor(Origin{}); own.Provider != ProviderEditor || other.Provider != ProviderBuiltin {
		t.Errorf("%s in the editor, and %s elsewhere", own.Provider, other.Provider)
	}
}

func TestAKeyPastedIntoTheSettingsIsNotStored(t *testing.T) {
	dir, settings := t.TempDir(), []byte(`{"threshold": 0.5, "apiKey": "sk-secret", "summarizer": {"apiKeyEnv": "sk-secret", "baseUrl": "http://me:sk-secret@localhost"}}`)
	shareFrom(t, dir, Shared{Editor: code, User: settings})
	shared, _ := os.ReadFile(filepath.Join(dir, "editors.json"))
	withTask, _ := json.Marshal(Origin{Client: []Layer{{Settings: settings}}}.Storable())
	for _, stored := range []string{string(shared), string(withTask)} {
		if strings.Contains(stored, "secret") || !strings.Contains(stored, "0.5") {
			t.Errorf("stored: %s", stored)
		}
	}
}
