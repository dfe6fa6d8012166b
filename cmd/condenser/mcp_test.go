package main

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"condenser/internal/agent/launch"
	"condenser/rpc/rpctest"
)

func connectMCP(t *testing.T, dataDir string, flags ...string) *sdk.ClientSession {
	transport := &sdk.CommandTransport{Command: rpctest.Command(t, append([]string{"mcp", "--data-dir", dataDir}, flags...)...)}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := client.Close(); err != nil {
			t.Errorf("the server ended badly: %v", err)
		}
	})
	return client
}

func callMCP(t *testing.T, client *sdk.ClientSession, tool string, input rpctest.Object) (text string, refused bool) {
	result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "condenser_" + tool, Arguments: input})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

// importTurn stores a task that has one turn of the human.
func importTurn(t *testing.T, dataDir, taskID, words string) {
	path := filepath.Join(dataDir, taskID+".json")
	if err := os.WriteFile(path, []byte(`[{"role":"user","content":"`+words+`"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	output(t, "import", path, "--task", taskID, "--data-dir", dataDir)
}

func TestAnMCPClientSearchesAndReadsOneTaskAtATime(t *testing.T) {
	dir := t.TempDir()
	for taskID, words := range map[string]string{"login": "The token expires in refreshSession.", "billing": "The invoice is in refreshSession too."} {
		importTurn(t, dir, taskID, words)
	}
	open, scoped := connectMCP(t, dir), connectMCP(t, dir, "--task", "login")
	if listed, err := open.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 2 {
		t.Fatalf("got the tools %v, %v", listed, err)
	}

	type input = rpctest.Object
	for _, call := range []struct {
		client  *sdk.ClientSession
		tool    string
		input   input
		refused bool
		want    string
	}{
		{open, "search", input{"taskId": "login", "query": "refreshSession"}, false, "login/m1 (human): The token expires"},
		{open, "search", input{"taskId": "login", "query": "invoice"}, false, "Nothing matches"},
		{open, "search", input{"query": "invoice"}, true, "no task is named"},
		{open, "read", input{"handle": "login/m1"}, false, "The token expires in refreshSession."},
		{open, "read", input{"taskId": "login", "handle": "m1", "offset": 4, "limit": 5}, false, "starts at offset 9.\n\ntoken"},
		{open, "read", input{"handle": "login/m7"}, true, `no "m7"`},
		{scoped, "search", input{"query": "refreshSession"}, false, "login/m1"},
		{scoped, "read", input{"handle": "m1"}, false, "The token expires"},
		{scoped, "search", input{"taskId": "billing", "query": "refreshSession"}, true, `only task "login"`},
		{scoped, "read", input{"handle": "billing/m1"}, true, `only task "login"`},
		{scoped, "read", input{"taskId": "login", "handle": "billing/m1"}, true, "one task only"},
	} {
		text, refused := callMCP(t, call.client, call.tool, call.input)
		if refused != call.refused || !strings.Contains(text, call.want) || strings.Contains(text, "invoice") {
			t.Errorf("%s %v: got %q (refused: %t), want %q", call.tool, call.input, text, refused, call.want)
		}
	}
}

func TestAServerAndTheCommandLineKeepToTheProjectThatTheyStartIn(t *testing.T) {
	sidecar, shop, blog := rpctest.Start(t, rpctest.Options{}), t.TempDir(), t.TempDir()
	type input = rpctest.Object
	for taskID, folder := range map[string]string{"totals": shop, "taxes": shop, "posts": blog} {
		rpctest.Call[any](sidecar, "task/open", input{"taskId": taskID, "format": "anthropic", "project": folder, "agent": "Codex", "title": "On " + taskID})
		rpctest.Call[any](sidecar, "task/append", input{"taskId": taskID, "messages": []input{{"role": "user", "content": "Round the " + taskID + ".\npassword = hunter2hunter2"}}})
	}
	dir := sidecar.DataDir
	run := func(arguments ...string) string { return string(output(t, append(arguments, "--data-dir", dir)...)) }
	t.Chdir(shop)
	matches(t, run("search", "round", "things"), `totals/m1 +human +\d{4}-\d\d-\d\d \S+ +Codex +`+filepath.Base(shop)+` +On totals +Round`, "taxes/m1")
	matches(t, run("search", "--all", "round"), "posts/m1")
	if text, refused := callMCP(t, connectMCP(t, dir, "--plugin"), "search", input{"taskId": "posts", "query": "round"}); !refused {
		t.Errorf("with projectMemory off, another project's task gave %q", text)
	}

	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"projectMemory": true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	texts := []string{run("search", "--as-agent", "round", "things"), run("show", "--as-agent", "taxes/m1")}
	for _, server := range []*sdk.ClientSession{connectMCP(t, dir, "--plugin"), connectMCP(t, dir)} {
		found, _ := callMCP(t, server, "search", input{"query": "round"})
		read, _ := callMCP(t, server, "read", input{"handle": "taxes/m1"})
		texts = append(texts, found, read)
		for _, call := range []input{{"handle": "posts/m1"}, {"taskId": "posts", "handle": "m1"}, {"taskId": "taxes", "handle": "posts/m1"}} {
			if text, refused := callMCP(t, server, "read", call); !refused {
				t.Errorf("%v gave %q", call, text)
			}
		}
	}
	// Codex names its task, which is not stored during its first turn.
	first, err := connectMCP(t, dir, "--plugin").CallTool(t.Context(), &sdk.CallToolParams{
		Name: "condenser_search", Arguments: input{"query": "round"}, Meta: sdk.Meta{"x-codex-turn-metadata": input{"session_id": "new", "thread_id": "new"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range append(texts, first.Content[0].(*sdk.TextContent).Text) {
		if !strings.Contains(text, "Round the taxes") || strings.Contains(text, "posts") || strings.Contains(text, "hunter2") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAnMCPClientGetsAPictureAsAnImage(t *testing.T) {
	const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	dir := t.TempDir()
	path := filepath.Join(dir, "log.json")
	if err := os.WriteFile(path, []byte(`[{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"`+pixel+`"}}]}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	output(t, "import", path, "--task", "design", "--data-dir", dir)
	result, err := connectMCP(t, dir, "--task", "design").CallTool(t.Context(), &sdk.CallToolParams{Name: "condenser_read", Arguments: rpctest.Object{"handle": "m1"}})
	if err != nil || len(result.Content) != 2 {
		t.Fatalf("got %v, %v", result, err)
	}
	if image := result.Content[1].(*sdk.ImageContent); image.MIMEType != "image/png" || base64.StdEncoding.EncodeToString(image.Data) != pixel {
		t.Errorf("got %v", image)
	}
}

func TestAPluginsCallerThatIsKnownSearchesItsOwnPrivateTask(t *testing.T) {
	dir := t.TempDir()
	for taskID, text := range map[string]string{"codex-source": "port 1111", "codex-fork": "port 2222"} {
		importTurn(t, dir, taskID, text)
		output(t, "project", "private", taskID, "--data-dir", dir)
	}
	server := connectMCP(t, dir, "--plugin")
	// A fork's context may name the task that it was forked from.
	for named, want := range map[string]string{"": "port 2222", "codex-fork": "port 2222", "codex-source": "leave the task out"} {
		result, err := server.CallTool(t.Context(), &sdk.CallToolParams{
			Name: "condenser_search", Arguments: rpctest.Object{"taskId": named, "query": "port"},
			Meta: sdk.Meta{"x-codex-turn-metadata": rpctest.Object{"session_id": "fork", "thread_id": "fork"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		matches(t, result.Content[0].(*sdk.TextContent).Text, want)
	}
}

func TestAPrivateTaskWithOnlyCommandHooksRecallsItselfByWhatItWasTold(t *testing.T) {
	for _, settings := range []string{`{}`, `{"projectMemory": true}`} {
		dir := t.TempDir()
		log := filepath.Join(dir, "session.jsonl")
		line := `{"type":"user","uuid":"1","sessionId":"quiet","message":{"role":"user","content":"Use port 1111."}}` + "\n"
		if err := errors.Join(os.WriteFile(log, []byte(line), 0o600), os.WriteFile(filepath.Join(dir, "config.json"), []byte(settings), 0o600)); err != nil {
			t.Fatal(err)
		}
		hook := func(event string) string {
			command := rpctest.Command(t, "hook", "claude", "--data-dir", dir)
			command.Stdin = strings.NewReader(launch.Encode(launch.Object{"hook_event_name": event, "source": "compact", "session_id": "quiet", "transcript_path": log}))
			said, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			return string(said)
		}
		hook("SessionEnd")
		output(t, "project", "private", "claude-quiet", "--data-dir", dir)
		told := regexp.MustCompile(`The taskId is \W+([\w-]+)`).FindStringSubmatch(hook("SessionStart"))[1]

		server := connectMCP(t, dir, "--plugin")
		found, _ := callMCP(t, server, "search", rpctest.Object{"taskId": told, "query": "port"})
		matches(t, found, "port 1111")
		found, _ = callMCP(t, server, "read", rpctest.Object{"taskId": told, "handle": "claude-quiet/m1"})
		matches(t, found, "port 1111")
		if text, refused := callMCP(t, server, "search", rpctest.Object{"taskId": "claude-quiet", "query": "port"}); !refused {
			t.Errorf("its id alone gave %q", text)
		}
	}
}
