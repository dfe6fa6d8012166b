package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/agent/launch"
)

func TestOnlyOurEntryLeavesOpencodesSettings(t *testing.T) {
	for before, after := range map[string]string{
		`{"plugin": [OURS]}`:                                     `{"plugin": []}`,
		`{"plugin": [OURS,]}`:                                    `{"plugin": []}`,
		`{"plugin": ["a", OURS], "model": "m"}`:                  `{"plugin": ["a"], "model": "m"}`,
		`{"plugin": ["a", [OURS, {"x": 1}], "b", OURS]}`:         `{"plugin": ["a", "b"]}`,
		"{\"plugin\": [\r\n\t\"a\",\r\n\tOURS,\r\n]}":            "{\"plugin\": [\r\n\t\"a\",\r\n]}",
		"\ufeff{\"plugin\": [\"a\", OURS]} // the end":           "\ufeff{\"plugin\": [\"a\"]} // the end",
		"{\"plugin\": [\n  \"a\", // mine, a\n  OURS\n]}":        "{\"plugin\": [\n  \"a\" // mine, a\n  \n]}",
		`{"plugin": [/* 1, */ OURS /* 2, */, /* 3 */ "b"]}`:      `{"plugin": [/* 1, */  /* 2, */ /* 3 */ "b"]}`,
		`{"plugin": ["condenser", "/my/opencode"], "x": [OURS]}`: `{"plugin": ["condenser", "/my/opencode"], "x": [OURS]}`,
	} {
		config := t.TempDir()
		t.Setenv("XDG_CONFIG_HOME", config)
		job := &Job{Host: opencode, DataDir: filepath.Join(config, "data"), Say: t.Logf}
		fill := strings.NewReplacer("OURS", launch.Encode(job.Source())).Replace
		file := filepath.Join(config, "opencode", "opencode.jsonc")
		if err := replaceFile(file, []byte(fill(before)), 0o600); err != nil {
			t.Fatal(err)
		}
		err := removeFromOpencode(job, Entry{})
		if got, _ := os.ReadFile(file); err != nil || string(got) != fill(after) {
			t.Errorf("%q became %q (%v), want %q", before, got, err, after)
		}
	}
}
