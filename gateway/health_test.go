package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func (e *editor) awaitHealth(upstream, what string, holds func(health gjson.Result) bool) {
	e.t.Helper()
	rpctest.Eventually(e.t, what, func() bool {
		return holds(e.call("gateway/list", object{}).Get(`gateways.#(upstream=="` + upstream + `")`))
	})
}

func TestSeveralUpstreamsWorkAtOnceAndAnyProcessSeesTheirHealth(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	second := llmtest.New(t, llmtest.Config{Key: "another key"})
	firstUpstream, secondUpstream := r.provider.URL+"/v1", second.URL+"/v1"
	secondURL := r.connect(secondUpstream, 0)
	talk := converse("anthropic", "Tidy the billing module.").work("first")
	talk.send(t, r.url)
	if got := post(secondURL+paths[talk.api], talk.body()); got.status != http.StatusUnauthorized {
		t.Fatalf("the second upstream answers %d: %s", got.status, got.body)
	}

	watcher := openEditor(t, r.DataDir, nil)
	watcher.awaitHealth(firstUpstream, "a good turn", func(h gjson.Result) bool {
		return h.Get("requests").Int() == 1 && h.Get("taskId").Exists() && !h.Get("problem").Exists()
	})
	watcher.awaitHealth(secondUpstream, "a refused key", func(h gjson.Result) bool { return strings.Contains(h.Get("problem").Str, "API key") })

	r.call("gateway/stop", object{"upstream": secondUpstream})
	watcher.awaitHealth(secondUpstream, "a stopped gateway to go", func(h gjson.Result) bool { return !h.Exists() })
	talk.send(t, r.url)
	r.Kill()
	watcher.awaitHealth(firstUpstream, "a killed gateway to go", func(h gjson.Result) bool { return !h.Exists() })
}

func TestOnlyAReplyCountsAsWorking(t *testing.T) {
	t.Parallel()
	const greeting = `data: {"type":"message_start","message":{}}` + "\n\n"
	const failure = `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	const output = `data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"So"}}` + "\n\n"
	for name, test := range map[string]struct{ reply, want string }{
		"streams an error": {greeting + "data: " + failure + "\n\n", "an error in place of a reply"},
		"gives an error":   {failure, "an error in place of a reply"},
		"only greets":      {greeting, "no reply in it"},
		"breaks off":       {greeting + output, "broke off"},
		"hangs":            {greeting, `"silent":true`},
	} {
		t.Run(name, func(t *testing.T) {
			isJudged := make(chan struct{})
			defer close(isJudged)
			e, address := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, test.reply)
				switch w.(http.Flusher).Flush(); name {
				case "hangs":
					<-isJudged
				case "breaks off":
					panic(http.ErrAbortHandler)
				}
			})
			talk := converse("anthropic", instruction)
			talk.stream = test.reply != failure
			go func() {
				if reply, err := http.DefaultClient.Do(newPost(address+"/messages", talk.body())); err == nil {
					_, _ = io.Copy(io.Discard, reply.Body)
					reply.Body.Close()
				}
			}()
			rpctest.Eventually(t, test.want, func() bool { return strings.Contains(e.call("gateway/list", object{}).Raw, test.want) })
		})
	}
}
