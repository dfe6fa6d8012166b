//go:build live

package summary_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

const firstInstruction = "Move the shop from SQLite to Postgres, one table at a time. Never push to main."

type object = rpctest.Object

func TestMain(m *testing.M) { rpctest.Main(m) }

func TestLiveEveryAPIGivesTextUsageAndAnOverflow(t *testing.T) {
	base := startLlama(t)
	for _, api := range apis {
		client := llm.NewClient(llm.Endpoint{API: api, BaseURL: base, Model: "local"})
		reply, err := client.Generate(t.Context(), llm.Request{Prompt: "What is the capital of France?", MaxTokens: 16})
		if err != nil || !strings.Contains(reply.Text, "Paris") || reply.Stop != wire.CutOff || reply.Usage.Input < 10 || reply.Usage.Output == 0 {
			t.Errorf("%s: got %+v and %v", api, reply, err)
		}
		t.Logf("%s: %+v", api, reply)
		_, err = client.Generate(t.Context(), llm.Request{Prompt: strings.Repeat("word ", 2*liveWindow), MaxTokens: 16})
		if err == nil {
			t.Fatalf("%s: twice the window was accepted", api)
		}
		if overflow, ok := llm.OverflowOf(err); !ok || overflow.Limit != liveWindow || overflow.Tokens < 2*liveWindow {
			t.Errorf("%s: %v was read as %+v", api, err, overflow)
		}
	}
}

// conversation is a task of n exchanges.
func conversation(n int) []object {
	messages := []object{{"role": "user", "content": firstInstruction}}
	tables := strings.Fields("users orders products invoices carts reviews coupons refunds addresses payments suppliers shipments")
	for i := range n {
		report := fmt.Sprintf("I moved batch %d of the %s table to Postgres. The copy was slow at first, because each row had its own "+
			"transaction, so I switched to COPY. The row counts now match in both databases, and the tests for %[2]s pass.", i+1, tables[i%len(tables)])
		messages = append(messages, object{"role": "assistant", "content": report}, object{"role": "user", "content": "Good. Go on."})
	}
	return messages
}

// Neither the task nor the summarizer is told the window: each learns it from the server's own error.
func TestLiveAnOverflowIsRecoveredWithAModelsSummary(t *testing.T) {
	base := startLlama(t)
	sidecar := rpctest.Start(t, rpctest.Options{Settings: object{
		"autoCondenseContext": true, "preserveRecent": 2,
		"summarizer": object{"provider": "openai", "baseUrl": base, "model": "local", "timeoutSeconds": 1200, "waitSeconds": 1200},
	}})
	task := object{"taskId": "live"}
	send := func(context session.Context) (int, string) {
		body, _ := json.Marshal(object{"messages": context.Messages, "max_tokens": 16})
		return fetch(t, http.MethodPost, base+"/chat/completions", body)
	}
	rpctest.Call[report.Status](sidecar, "task/open", object{"taskId": "live", "format": "openai-chat", "model": object{"id": "local"}})
	rpctest.Call[report.Status](sidecar, "task/append", object{"taskId": "live", "messages": conversation(40)})

	code, refusal := send(rpctest.Call[session.Context](sidecar, "context/prepare", task))
	if code != http.StatusBadRequest {
		t.Fatalf("the whole history got %d %s", code, refusal)
	}
	t.Logf("the server refused: %s", refusal)
	var smaller session.Context
	if err := sidecar.Call(t.Context(), "context/overflow", object{"taskId": "live", "error": refusal}, &smaller); err != nil {
		t.Fatal(err)
	}
	made := smaller.Condensation
	if made == nil || made.Method != archive.MethodModel || made.Cost.Count < 3 || made.Cost.OutputTokens == 0 || made.Cost.Dollars != nil {
		t.Fatalf("want a model's summary, read in parts, at an unknown price; got %+v", made)
	}
	t.Logf("%d → %d tokens, for %+v:\n%s", made.TokensBefore, made.TokensAfter, made.Cost, gjson.GetBytes(smaller.Messages[0], "content"))
	if !strings.Contains(string(smaller.Messages[0]), firstInstruction) {
		t.Error("the first instruction is gone")
	}
	if status := rpctest.Call[report.Status](sidecar, "context/status", task); status.Window != liveWindow {
		t.Errorf("the window is %d, want %d", status.Window, liveWindow)
	}
	if code, reply := send(smaller); code != http.StatusOK {
		t.Errorf("the smaller context got %d %s", code, reply)
	}
}
