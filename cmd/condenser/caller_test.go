//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"condenser/gateway/runs"
	"condenser/rpc/rpctest"
)

// store makes a task of the human's messages.
func (d desk) store(taskID string, texts ...string) {
	var lines strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&lines, `{"role":"user","content":%q}`+"\n", text)
	}
	path := filepath.Join(d.temp, "log.jsonl")
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil {
		d.t.Fatal(err)
	}
	output(d.t, "import", path, "--task", taskID, "--data-dir", d.dataDir)
}

func (d desk) beginRun() *runs.Recorder {
	recorder, err := runs.Begin(d.dataDir, runs.Record{Folder: d.project})
	if err != nil {
		d.t.Fatal(err)
	}
	return recorder
}

func TestEachConversationOfARunRecallsItsOwn(t *testing.T) {
	d := newDesk(t)
	d.store("parent", "port 1111")
	d.store("child", "port 2222")
	d.store("stranger", "port 3333")
	run := d.beginRun()
	server := connectMCP(t, d.dataDir, "--run", run.Record().ID)
	read := func(taskID string) string {
		text, _ := callMCP(t, server, "read", rpctest.Object{"handle": "m1", "taskId": taskID})
		return text
	}
	run.Turn("parent", false)
	matches(t, read(""), "1111")

	run.Turn("child", true)
	matches(t, read("child"), "2222")
	matches(t, read("stranger"), "none of this run's")
	refusal := read("")
	matches(t, refusal, "^no task is named")
	ticket := regexp.MustCompile(`ticket-\w+`).FindString(refusal)
	d.store("parent", "port 1111", refusal)
	matches(t, read(ticket), "1111")
	matches(t, d.output("search", "--as-agent", "--run", run.Record().ID, ticket, "port"), "1111")

	d.store("child", "port 2222", "Search with "+ticket)
	matches(t, read(ticket), "^no task is named")
}

func TestACommandTypedInARunReachesItsMainTaskOrNone(t *testing.T) {
	d := newDesk(t)
	d.store("earlier", "port 3333")
	d.store("child", "port 2222")
	d.store("parent", "port 1111")
	d.beginRun().Turn("earlier", false)
	run := d.beginRun()
	typed := func(line string) string {
		command := d.command(strings.Fields(line)...)
		command.Env = append(command.Env, runs.Variable+"="+run.Record().ID)
		text, _ := command.CombinedOutput()
		return string(text)
	}
	wantNone := func() {
		for _, line := range []string{"status", "pause", "handoff", "export", "pin m1", "branches", "show m1", "search port"} {
			matches(t, typed(line), "this run has (no task|stored no conversation) yet")
		}
		matches(t, typed("statusline"), "ready")
	}
	wantNone()
	run.Turn("child", true)
	wantNone()

	run.Turn("parent", false)
	run.Turn("child", true)
	for _, line := range []string{"export", "show m1", "search port"} {
		matches(t, typed(line), "1111")
	}
}

func TestASharedServerGivesAPrivateTaskOnlyToItsOwnConversation(t *testing.T) {
	for _, settings := range []string{`{}`, `{"projectMemory": true}`} {
		d := newDesk(t)
		d.store("quiet", "port 1111")
		d.store("other", "port 2222")
		output(t, "project", "private", "quiet", "--data-dir", d.dataDir)
		if err := os.WriteFile(filepath.Join(d.dataDir, "config.json"), []byte(settings), 0o600); err != nil {
			t.Fatal(err)
		}
		shared := connectMCP(t, d.dataDir)
		refusal := ""
		for _, server := range []*sdk.ClientSession{connectMCP(t, d.dataDir, "--plugin"), shared} {
			for _, input := range []rpctest.Object{{"handle": "quiet/m1"}, {"taskId": "other", "handle": "quiet/m1"}, {"taskId": "quiet", "handle": "m1"}} {
				var refused bool
				if refusal, refused = callMCP(t, server, "read", input); !refused {
					t.Errorf("with %s, %v gave %q", settings, input, refusal)
				}
			}
			if text, refused := callMCP(t, server, "search", rpctest.Object{"taskId": "quiet", "query": "port"}); !refused {
				t.Errorf("with %s, a search gave %q", settings, text)
			}
		}
		d.store("quiet", "port 1111", refusal)
		own, _ := callMCP(t, shared, "read", rpctest.Object{"taskId": regexp.MustCompile(`ticket-\w+`).FindString(refusal), "handle": "quiet/m1"})
		matches(t, own, "port 1111")
		own, _ = callMCP(t, connectMCP(t, d.dataDir, "--task", "quiet"), "read", rpctest.Object{"handle": "m1"})
		matches(t, own, "port 1111")
	}
}
