package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"condenser/experiments"
	"condenser/internal/agent/launch"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
)

func TestAHookDeletesOldTasksAndACommandDoesNot(t *testing.T) {
	dir := t.TempDir()
	tokens.Count("The vocabulary loads outside the test's clock.")
	// That clock starts in the year 2000.
	synctest.Test(t, func(t *testing.T) {
		manager := session.New(session.Options{DataDir: dir, Settings: experiments.Default()})
		defer manager.Close()
		if _, err := manager.Open(session.OpenParams{TaskID: "old", Format: wire.Anthropic}); err != nil {
			t.Fatal(err)
		}
	})
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"keepDays": 30}`), 0o600); err != nil {
		t.Fatal(err)
	}
	tasks := func() string {
		return gjson.GetBytes(output(t, "tasks", "--json", "--data-dir", dir), "tasks.#.taskId").Raw
	}
	if left := tasks(); left != `["old"]` {
		t.Fatalf("before the hook, the tasks are %s", left)
	}
	log, _ := filepath.Abs("../../internal/agent/codex/testdata/codex.jsonl")
	hook := rpctest.Command(t, "hook", "codex", "--data-dir", dir)
	hook.Stdin = strings.NewReader(launch.Encode(launch.Object{"hook_event_name": "Stop", "session_id": "new", "transcript_path": log}))
	if said, err := hook.CombinedOutput(); err != nil || tasks() != `["codex-new"]` {
		t.Errorf("the hook ended with %v and %q, and the tasks are %s", err, said, tasks())
	}
}
