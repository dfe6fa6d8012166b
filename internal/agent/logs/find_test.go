package logs_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"condenser/internal/agent/logs"
	"condenser/internal/agenttest"

	"github.com/google/go-cmp/cmp"
)

func TestLogsAreFoundInTheAgentsFoldersNewestFirst(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home [1]")
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CLINE_DIR", "CLINE_DATA_DIR", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"} {
		t.Setenv(name, "")
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("CODEX_HOME", filepath.Join(home, "elsewhere"))
	config, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	const task = "/tasks/1/api_conversation_history.json"
	var want []logs.Found
	for i, file := range []struct{ agent, folder, path, fixture string }{
		{"Claude Code", home, ".claude/projects/-app/1.jsonl", "claude-code.jsonl"},
		{"Codex", home, "elsewhere/sessions/2026/01/02/rollout-1.jsonl", "codex.jsonl"},
		{"pi", home, ".pi/agent/sessions/--app--/1.jsonl", "pi.jsonl"},
		{"Roo Code", config, "Cursor/User/globalStorage/rooveterinaryinc.roo-cline" + task, "roo.json"},
		{"Zoo Code", home, ".vscode-server/data/User/globalStorage/zoocodeorganization.zoo-code" + task, "roo.json"},
		{"Cline", home, ".local/share/code-server/User/globalStorage/saoudrizwan.claude-dev" + task, "roo.json"},
	} {
		path, modified := filepath.Join(file.folder, file.path), time.Date(2026, 1, 20-i, 0, 0, 0, 0, time.UTC)
		// Longer than what Find reads.
		data := strings.Replace(string(agenttest.Fixture(t, file.fixture)), "Now the docs", strings.Repeat("word ", 100_000), 1)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(data), 0o600), os.Chtimes(path, modified, modified)); err != nil {
			t.Fatal(err)
		}
		want = append(want, logs.Found{Path: path, Agent: file.agent, Title: "Fix the parser", Bytes: int64(len(data)), ModifiedAt: modified})
	}
	if diff := cmp.Diff(want, logs.Find()); diff != "" {
		t.Error(diff)
	}
}
