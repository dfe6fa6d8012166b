package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
)

const instruction = "Fix the parser, and never push to main."

func isCondensed(request llmtest.Request) bool {
	return strings.Contains(request.Text, chat.CondensedTag)
}

func TestALongTaskFitsAndOnlyItsHistoryChanges(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
		c := converse(api, instruction).play(t, r.url, "a", 50)
		r.wantNoRejections()
		last := r.last()
		if !isCondensed(last) || !strings.Contains(last.Text, instruction) || last.System != c.system {
			t.Errorf("the last request lost something:\n%s", last.Body)
		}
		rest := func(body string) string {
			return strings.TrimSpace(must(sjson.Delete(body, wire.Format(api).HistoryField())))
		}
		if got, want := rest(string(last.Body)), rest(c.body()); got != want {
			t.Errorf("beside the history, want %s, got %s", want, got)
		}
		if stored := r.call("task/history", r.onlyTask()).Get("messages.#").Int(); int(stored) != len(c.messages) {
			t.Errorf("the task has %d of %d messages", stored, len(c.messages))
		}
	})
}

func TestUsageIsLearnedFromTheReply(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 0, llmtest.Config{Ratio: 1.4})
		c := converse(api, instruction)
		for _, stream := range []bool{true, false} {
			c.stream = stream
			c.play(t, r.url, fmt.Sprint(stream), 1)
			if got := r.call("context/status", r.onlyTask()).Get("reportedTokens").Int(); int(got) != r.last().Tokens {
				t.Errorf("stream %t: the provider counted %d, and the task has %d", stream, r.last().Tokens, got)
			}
		}
	})
}

func TestAnOverflowNeverReachesTheClient(t *testing.T) {
	t.Parallel()
	for _, known := range llmtest.Overflows {
		t.Run(known.Name, func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{Window: 8000, Overflow: known.Reply})
			converse(llm.OpenAIChat, instruction).workMany("a", 24).send(t, r.url)
			if len(r.provider.Rejections()) == 0 || !strings.Contains(r.last().Text, instruction) {
				t.Errorf("after %q the request was %s", r.provider.Rejections(), r.last().Body)
			}
		})
	}
}

func TestAnOverflowAfterStatus200NeverReachesTheClient(t *testing.T) {
	const (
		created   = "event: response.created\ndata: {\"type\":\"response.created\"}\n\n"
		completed = "event: response.completed\ndata: {\"type\":\"response.completed\"}\n\n"
		failure   = `{"code":"context_length_exceeded","message":"Your input exceeds the context window of this model."}`
	)
	t.Parallel()
	for name, test := range map[string]struct{ overflow, good string }{
		"response.failed": {created + "event: response.failed\ndata: {\"type\":\"response.failed\",\"response\":{\"error\":" + failure + "}}\n\n", created + completed},
		"error event":     {"data: {\"error\":" + failure + "}\n\n", created + completed},
		"no stream":       {`{"error":` + failure + `}`, `{"error":null,"output":[]}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
				if len(must(io.ReadAll(r.Body))) > 40_000 {
					fmt.Fprint(w, test.overflow)
				} else {
					fmt.Fprint(w, test.good)
				}
			})
			c := converse(llm.Responses, instruction).workMany("a", 24)
			c.stream = name != "no stream"
			if got := c.send(t, url); got.body != test.good {
				t.Errorf("the client got %q", got.body)
			}
		})
	}
}

func TestAnOverflowThatCantBeMendedComesBackAsItWas(t *testing.T) {
	const refusal = `{"error":{"message":"Input is too long for requested model."}}`
	var attempts atomic.Int32
	_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		attempts.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, refusal, http.StatusBadRequest)
	})
	got := post(url+"/messages", converse(llm.Anthropic, instruction).workMany("a", 24).body())
	if got.status != http.StatusBadRequest || got.body != refusal+"\n" || attempts.Load() < 2 || attempts.Load() > 5 {
		t.Errorf("after %d attempts: %+v", attempts.Load(), got)
	}
}

func TestASideRequestThatOverflowsIsMadeToFit(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{Window: 8000})
	c := converse(llm.Anthropic, "Summarize:\n"+strings.Join(converse(llm.Anthropic, "").workMany("a", 20).messages, "\n"))
	c.tools = false
	c.send(t, r.url)
}

func TestTheUpstreamWritesTheNarrativeAndTheKeyIsKeptNowhere(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		const narrative = "We chose a hand-written lexer, as the generated one lost positions. Next step: run the tests."
		r := newRig(t, modelOn, 16000, llmtest.Config{Window: 16000, Respond: func(request llmtest.Request) llmtest.Reply {
			if len(request.Tools) == 0 && request.Model == "test-model" && request.API == api && request.Header.Get("Session-Id") == "" {
				return llmtest.Reply{Text: narrative}
			}
			return llmtest.Reply{Text: "Done."}
		}})
		c := converse(api, instruction)
		c.headers = []string{"Session-Id", "one"}
		c.play(t, r.url, "a", 36)
		r.wantNoRejections()
		if !slices.ContainsFunc(r.provider.Requests(), func(request llmtest.Request) bool {
			return len(request.Tools) > 0 && strings.Contains(request.Text, narrative)
		}) {
			t.Errorf("no request has the narrative: %s", r.last().Text)
		}
		kept := r.heard()
		for _, file := range rpctest.Files(t, r.DataDir) {
			kept += file.Text
		}
		if strings.Contains(kept, testKey) || !strings.Contains(kept, instruction) {
			t.Error("the store and the log should hold the messages, and not the key")
		}
	})
}

func TestMovingCacheMarksKeepTheTaskAndThePrefix(t *testing.T) {
	r := newRig(t, builtinOn, 100_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).workMany("a", 40)
	c.send(t, r.url)
	r.call("context/condense", r.onlyTask())
	previous := ""
	for turn := range 10 {
		c.work(fmt.Sprint("b", turn))
		marked := c.upTo(len(c.messages))
		for _, at := range []int{len(c.messages) - 3, len(c.messages) - 1} {
			marked.messages[at] = must(sjson.SetRaw(c.messages[at], "content.0.cache_control", `{"type":"ephemeral"}`))
		}
		marked.send(t, r.url)
		last := r.last()
		sent := gjson.GetBytes(last.Body, "messages").Array()
		if !isCondensed(last) || !strings.HasPrefix(last.Text, previous) {
			t.Fatalf("turn %d does not extend the one before", turn)
		}
		if wire.CacheMarks(last.Body) != 2 || wire.CacheMarks([]byte(sent[len(sent)-1].Raw+sent[len(sent)-3].Raw)) != 2 {
			t.Fatalf("turn %d does not have the client's newest marks: %s", turn, last.Body)
		}
		previous = last.Text
	}
	r.wantTasks(1)
}

func TestAnotherWindowSeesTheTaskAndSteersItsNextRequest(t *testing.T) {
	r := newRig(t, builtinOn, 100_000, llmtest.Config{})
	other := openEditor(t, r.DataDir, builtinOn)
	c := converse(llm.Anthropic, instruction)
	c.send(t, r.url)
	other.await(`"source":"gateway"`)
	c.workMany("a", 40).send(t, r.url)

	task := other.onlyTask()
	other.call("task/pin", object{"taskId": task["taskId"], "note": "The staging host is called heron."})
	other.call("context/condense", task)
	if c.play(t, r.url, "b", 1); !isCondensed(r.last()) || !strings.Contains(r.last().Text, "heron") {
		t.Errorf("want a condensed request with the pin, got %.2000s", r.last().Body)
	}
	other.call("context/undo", task)
	if c.play(t, r.url, "c", 1); string(r.last().Body) != c.body() {
		t.Errorf("after the undo, want the client's own request, got %.2000s", r.last().Body)
	}
}

func TestARequestGoesUpWhenTheStoreFails(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 1)
	for _, path := range must(filepath.Glob(filepath.Join(r.DataDir, "tasks", "*.db"))) {
		if os.Remove(path) != nil || os.Mkdir(path, 0o700) != nil {
			t.Fatal("could not put a folder in the task's place")
		}
	}
	if c.play(t, r.url, "b", 1); string(r.last().Body) != c.body() {
		t.Error("the request changed")
	}
	r.await("without condensing")
}

func TestAGatewayTwoSidecarsAndTheCommandLineWorkOnOneTaskAtOnce(t *testing.T) {
	provider := llmtest.New(t, llmtest.Config{Key: testKey, Window: 16_000, InputOnly: true})
	first := openEditor(t, t.TempDir(), builtinOn)
	second := openEditor(t, first.DataDir, builtinOn)
	_, url := standalone(t, first.DataDir, "--upstream", provider.URL+"/v1", "--window", "16000", "--condense", "--port", "0")
	c := converse(llm.Anthropic, instruction).play(t, url, "a", 2)
	task := first.onlyTask()

	var others sync.WaitGroup
	defer others.Wait()
	meanwhile := func(step func(i int) error) {
		others.Go(func() {
			for i := range 8 {
				if err := step(i); err != nil {
					t.Error(err)
				}
			}
		})
	}
	meanwhile(func(int) error { return first.Try("context/condense", task, nil) })
	meanwhile(func(int) error { return second.Try("context/prepare", task, nil) })
	meanwhile(func(i int) error {
		return rpctest.Command(t, "pin", task["taskId"].(string), "--note", "Rule "+strconv.Itoa(i), "--data-dir", first.DataDir).Run()
	})
	c.play(t, url, "b", 40)
	others.Wait()

	c.send(t, url)
	stored, sent := first.call("task/history", task).Get("messages.#").Int(), gjson.Get(c.body(), "messages.#").Int()
	if pins := second.call("context/status", task).Get("pins.#").Int(); stored != sent || pins != 8 || len(provider.Rejections()) > 0 {
		t.Errorf("%d of %d messages stored, %d pins, rejections %q", stored, sent, pins, provider.Rejections())
	}
}
