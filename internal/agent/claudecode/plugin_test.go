package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/agent/launch"
)

func TestWhatHoldsThePluginBackIsNamed(t *testing.T) {
	const managed, user = "claude-code/managed-settings.json", ".claude/settings.json"
	for _, c := range []struct {
		file, text, cause string
		isOff             bool
	}{
		{user, `{"model": "opus"}`, "", false},
		{user, `{"allowManagedHooksOnly": true}`, "", false},
		{user, `{"disableAllHooks": true}`, "disableAllHooks is set", true},
		{"project/.claude/settings.local.json", `{"disableAllHooks": true}`, "disableAllHooks is set", true},
		{managed, `{"model": "opus"}`, "managed settings", false},
		{".claude/remote-settings.json", `{"model": "opus"}`, "managed settings", false},
		{managed, `{"disableAllHooks": true}`, "organization sets disableAllHooks", true},
		{managed, `{"allowManagedHooksOnly": true}`, "allowManagedHooksOnly", true},
		{managed, `{"allowManagedHooksOnly": true, "enabledPlugins": {"condenser@condenser": true}}`, "", false},
	} {
		root := t.TempDir()
		t.Setenv("CLAUDE_CONFIG_DIR", "")
		path := filepath.Join(root, c.file)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(c.text), 0o600) != nil {
			t.Fatal("could not write", path)
		}
		limit := pluginLimit(&launch.Builder{Home: root, Setup: launch.Setup{SystemRoot: root, Folder: filepath.Join(root, "project")}}, true)
		if limit.IsOff != c.isOff || !strings.Contains(limit.Cause, c.cause) || (limit.Cause == "") != (c.cause == "") {
			t.Errorf("with %s in %s: %+v", c.text, c.file, limit)
		}
	}
}
