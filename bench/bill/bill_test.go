package bill

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"condenser/internal/chat"
	"condenser/internal/llm"
)

// editingLog reads a file, pauses for ten minutes, and then edits it.
func editingLog(t *testing.T) *task {
	var log strings.Builder
	for at, line := range []struct {
		minute        int
		role, content string
	}{
		{0, "user", `"Fix it."`},
		{0, "assistant", `[{"type":"tool_use","id":"a","name":"Read","input":{"file_path":"a.go"}}]`},
		{0, "user", `[{"type":"tool_result","tool_use_id":"a","content":"package a"}]`},
		{1, "assistant", `[{"type":"text","text":"Shall I?"}]`},
		{11, "user", `"Yes."`},
		{11, "assistant", `[{"type":"tool_use","id":"b","name":"Edit","input":{"file_path":"a.go","old_string":"a","new_string":"b"}}]`},
	} {
		fmt.Fprintf(&log, `{"type":%q,"uuid":"%d","timestamp":"2026-01-01T10:%02d:00Z","message":{"role":%[1]q,"content":%[4]s}}`+"\n", line.role, at, line.minute, line.content)
	}
	task, err := newTask([]byte(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestOnlyTheSharedStartIsReadAndOnlyWhileTheCacheIsWarm(t *testing.T) {
	task, b := editingLog(t), &bill{window: 1000}
	if task.requests[1].pause != time.Minute || task.requests[2].pause != 10*time.Minute {
		t.Fatalf("the requests are %v", task.requests)
	}
	if err := untouched(b.open(task)); err != nil {
		t.Fatal(err)
	}
	size := func(length int) int { return task.fixed + chat.Tokens(task.history[:length]) }
	want := llm.Usage{Input: size(1) + size(3) + size(5), CacheRead: size(1), CacheWrite: size(3) + size(5)}
	if b.input != want || b.cold != 2 || b.rereads != 0 {
		t.Errorf("got %+v, want the input %+v", b, want)
	}
}

func TestAFileThatLeftTheContextIsReadAgainBeforeItIsChanged(t *testing.T) {
	task, b := editingLog(t), &bill{window: 1000}
	a := b.open(task)
	a.send(0, task.history[:1])
	a.send(1, task.history[:3])
	a.send(2, slices.Concat(task.history[:1], task.history[3:5]))
	if b.rereads != 1 || b.rebuilds != 1 || b.rereading.CacheWrite != task.log.Format.UserText("package a").Tokens() {
		t.Errorf("got %+v", b)
	}
}
