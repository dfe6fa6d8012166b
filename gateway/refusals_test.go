package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func TestARefusalThatOnlySoundsLikeAnOverflowLeavesTheTaskWhole(t *testing.T) {
	t.Parallel()
	outage := llmtest.Reply{Status: http.StatusBadGateway, Body: "<body>The upstream could not be reached</body>"}
	lasting := llmtest.Reply{Status: http.StatusBadRequest, Body: "the grammar's tokens exceed the compiler"}
	for name, refusals := range map[string][]llmtest.Reply{"an outage": {outage}, "at any size": {lasting, lasting, lasting, lasting}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{})
			c := converse(llm.Anthropic, instruction).workMany("a", 24)
			r.provider.Script(refusals...)
			if got := post(r.url+"/messages", c.body()); got.status != refusals[0].Status {
				t.Errorf("the client got status %d", got.status)
			}
			c.send(t, r.url)
			if string(r.last().Body) != c.body() {
				t.Error("the next request was changed")
			}
		})
	}
}

func TestAWindowThatThreeHalvingsMissIsFoundByTheNextRequest(t *testing.T) {
	var attempts atomic.Int32
	_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if attempts.Add(1) <= 5 {
			http.Error(w, "The prompt is too long.", http.StatusBadRequest)
		}
	})
	body := converse(llm.Anthropic, instruction).workMany("a", 200).body()
	first, second := post(url+"/messages", body), post(url+"/messages", body)
	if first.status != http.StatusBadRequest || second.status != http.StatusOK {
		t.Errorf("the statuses are %d and %d", first.status, second.status)
	}
}

func TestAStreamThatOverflowsBeforeItsOutputIsOpenedOnce(t *testing.T) {
	const (
		role    = "data: {\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":\"\"}}]}\n\n"
		words   = "data: {\"choices\":[{\"delta\":{\"content\":\"Done.\"}}]}\n\n"
		ping    = "data: {\"type\":\"ping\"}\n\n"
		start   = "data: {\"type\":\"message_start\"}\n\n"
		stop    = "data: {\"type\":\"message_stop\"}\n\n"
		failure = "data: {\"error\":{\"message\":\"prompt is too long\"}}\n\n"
	)
	t.Parallel()
	for api, test := range map[string]struct{ overflow, good, want string }{
		llm.OpenAIChat: {role + failure, role + words, role + words},
		llm.Anthropic:  {ping + failure, start + stop, ping + start + stop},
	} {
		t.Run(api, func(t *testing.T) {
			_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
				if len(must(io.ReadAll(r.Body))) > 40_000 {
					fmt.Fprint(w, test.overflow)
				} else {
					fmt.Fprint(w, test.good)
				}
			})
			c := converse(api, instruction).workMany("a", 24)
			c.stream = true
			if got := c.send(t, url); got.body != test.want {
				t.Errorf("the client got %q", got.body)
			}
		})
	}
}
