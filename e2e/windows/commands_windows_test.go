package windows

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func TestFilesAreCondensedStoredAndSearched(t *testing.T) {
	u := newUser(t)
	request, _ := u.longRequest()
	u.expect(u.condenser("help"), "Start here:")
	u.expect(u.condenser("condense", "--window", "32k", request), "condensed_history")
	u.condenser("import", request)
	for range 2 { // the second finds the index
		u.expect(u.condenser("search", "--all", "release"), "Review this code base")
	}
}

func TestTheSidecarCondenses(t *testing.T) {
	_, body := newUser(t).longRequest()
	s := rpctest.Start(t, rpctest.Options{Settings: rpctest.Object{"autoCondenseContext": true}})
	rpctest.Call[json.RawMessage](s, "task/open", rpctest.Object{"taskId": "a", "format": "anthropic", "model": rpctest.Object{"id": "any", "contextWindow": 32_000}})
	messages := json.RawMessage(gjson.GetBytes(body, "messages").Raw)
	if context := rpctest.Call[json.RawMessage](s, "context/prepare", rpctest.Object{"taskId": "a", "messages": messages}); !bytes.Contains(context, []byte("condensed_history")) {
		t.Errorf("the context was not condensed: %.500s", context)
	}
}

func TestTheGatewayCondensesAndKeepsItsURL(t *testing.T) {
	u, provider := newUser(t), llmtest.New(t, llmtest.Config{})
	serveOnce := func() (url string) {
		gateway := u.command("gateway", "--upstream", provider.URL, "--window", "32k", "--condense")
		url = u.startForURL(gateway)
		defer func() { _, _ = gateway.Process.Kill(), gateway.Wait() }()
		u.expectCondensing(url, provider)
		return url
	}
	if first, second := serveOnce(), serveOnce(); first != second {
		t.Errorf("the URL %s became %s", first, second)
	}
}

func TestTheReportFindsLogsAndReplacesItsPage(t *testing.T) {
	u := newUser(t)
	check(t, os.MkdirAll(filepath.Join(u.home, ".claude", "projects", "shop"), 0o700))
	u.write(".claude/projects/shop/1.jsonl", []byte(`{"type":"user","uuid":"1","cwd":"C:\\code\\shop","message":{"role":"user","content":"Fix the login"}}`+"\r\n"+
		`{"type":"assistant","uuid":"2","message":{"id":"r","model":"claude-opus-4-5","content":"Fixed.","usage":{"input_tokens":100000}}}`+"\r\n"))
	for range 2 {
		u.expect(u.condenser("report", "--html", "my bill.html"), "$0.50")
	}
	page, err := os.ReadFile(filepath.Join(u.home, "my bill.html"))
	check(t, err)
	u.expect(string(page), "<bdi>shop</bdi>", "$0.50")
}
