package gateway_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

// ask sends a conversation with some fields of its body replaced, and wants it answered.
func (r *rig) ask(c *conversation, fields object) (body string, got answer) {
	r.t.Helper()
	body = c.body()
	for name, value := range fields {
		body = must(sjson.Set(body, name, value))
	}
	got = post(r.url+paths[c.api], body, c.headers...)
	if got.status != http.StatusOK {
		r.t.Fatalf("status %d: %.500s", got.status, got.body)
	}
	return body, got
}

func (r *rig) wantWhole(c *conversation, fields object) {
	r.t.Helper()
	if body, _ := r.ask(c, fields); string(r.last().Body) != body {
		r.t.Fatalf("the provider would take the request, but %d bytes went up as %d", len(body), len(r.last().Body))
	}
}

// window is that of the task that changed last, with its source.
func (e *editor) window() string {
	status := e.call("context/status", object{"taskId": e.call("task/list", object{}).Get("tasks.0.taskId").Str})
	return status.Get("window").Raw + " " + status.Get("windowSource").Str
}

func (e *editor) wantWindow(want string) {
	e.t.Helper()
	if got := e.window(); got != want {
		e.t.Errorf("the window is %s, want %s", got, want)
	}
}

// show adds an exchange whose result is a picture of about that many bytes.
func (c *conversation) show(name string, size int) {
	data := base64.StdEncoding.EncodeToString([]byte(name + strings.Repeat(".", size*3/4)))
	picture := object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": data}}
	c.add(object{"role": "assistant", "content": []object{{"type": "tool_use", "id": name, "name": "read", "input": object{}}}},
		object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": name, "content": []object{picture}}}})
}

func TestNothingIsCutToFitAGuessAndAnAcceptedRequestDisprovesIt(t *testing.T) {
	r := newRig(t, nil, 0, llmtest.Config{})
	r.wantWhole(converse(llm.Anthropic, "Hello."), object{"model": "claude-opus-9"})
	r.wantWindow("1000000 kin")
	r.wantWhole(converse(llm.OpenAIChat, strings.Repeat("word ", 140_000)), nil)
	r.wantWindow("200000 learned")
}

func TestALearnedWindowServesOtherTasksAndOutlivesTheProcess(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, nil, 0, llmtest.Config{Window: 8000, InputOnly: true})
		converse(api, instruction).workMany("a", 17).send(t, r.url)
		if len(r.provider.Rejections()) != 1 {
			t.Fatalf("want one refusal to learn from, got %q", r.provider.Rejections())
		}
		r.call("gateway/stop", object{})
		next := openEditor(t, r.DataDir, nil)
		converse(api, "Another task.").workMany("b", 20).send(t, next.connect(r.provider.URL+"/v1", 0))
		if len(r.provider.Rejections()) != 1 || !strings.HasSuffix(next.window(), " learned") {
			t.Errorf("with a window of %s, the provider refused %q", next.window(), r.provider.Rejections())
		}
		elsewhere := llmtest.New(t, llmtest.Config{})
		converse(api, "A third task.").send(t, next.connect(elsewhere.URL+"/v1", 0))
		next.wantWindow("128000 default")
	})
}

func TestTheUpstreamsListGivesTheWindowUnlessTheUserHas(t *testing.T) {
	r := newRig(t, object{"modelWindows": object{"mine": 9000}}, 0, llmtest.Config{Window: 8000, ListsWindow: true})
	c := converse(llm.OpenAIChat, instruction)
	c.send(t, r.url)
	rpctest.Eventually(t, "the listed window", func() bool { return r.window() == "8000 upstream" })
	c.play(t, r.url, "a", 18)
	r.wantNoRejections()
	r.ask(converse(llm.OpenAIChat, "Another task."), object{"model": "mine"})
	r.wantWindow("9000 user")
}

func TestALargeMaxTokensShrinksTheWindowOnlyWhereTheProviderCountsIt(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{Window: 16_000})
	c := converse(llm.Anthropic, instruction).workMany("a", 18)
	r.wantWhole(c, object{"model": "claude-opus-5-9", "max_tokens": 10_000})
	r.ask(c, object{"model": "claude-opus-4-1", "max_tokens": 10_000})
	r.wantNoRejections()
}

func TestDeferredToolsTakeNoRoomUntilTheyAreLoaded(t *testing.T) {
	r := newRig(t, nil, 8000, llmtest.Config{Window: 8000})
	tools := []object{{"name": "read"}, {"name": "deploy", "defer_loading": true, "description": strings.Repeat("word ", 5000)}}
	c := converse(llm.Anthropic, instruction).workMany("a", 8)
	r.wantWhole(c, object{"tools": tools})
	c.add(object{"role": "assistant", "content": []object{{"type": "tool_use", "id": "find", "name": "read", "input": object{}}}},
		object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "find", "content": []object{{"type": "tool_reference", "tool_name": "deploy"}}}}})
	r.ask(c, object{"tools": tools})
	r.wantNoRejections()
}

func TestARunningTotalIsNotTakenForTheContextsSize(t *testing.T) {
	var total atomic.Int64
	r := newRig(t, builtinOn, 16_000, llmtest.Config{Respond: func(request llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Done.", Usage: &llm.Usage{Input: int(total.Add(int64(request.Tokens)))}}
	}})
	c := converse(llm.Anthropic, instruction)
	for turn := range 20 {
		r.wantWhole(c.work(fmt.Sprint("a", turn)), nil)
	}
}

func TestADocumentThatSeemsTooLargeIsSentAndItsCountBelieved(t *testing.T) {
	for name, exchangesSince := range map[string]int{"just come": 0, "in a resumed history": 2} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil, 16_000, llmtest.Config{Window: 16_000})
			pdf := base64.StdEncoding.EncodeToString([]byte("%PDF-1.4\n" + strings.Repeat("<< /Type /Page >>\n", 9)))
			c := converse(llm.Anthropic, instruction).say("assistant", "Show me.")
			c.add(object{"role": "user", "content": []object{{"type": "document", "source": object{"type": "base64", "media_type": "application/pdf", "data": pdf}}}})
			r.wantWhole(c.workMany("a", exchangesSince), nil)
			r.wantWhole(c.workMany("b", 4), nil)
		})
	}
}

func edit(kind string) object {
	return object{"context_management": object{"edits": []object{{"type": kind}}}}
}

func TestAProviderThatTrimsByItselfDecidesWhatFits(t *testing.T) {
	r := newRig(t, nil, 8000, llmtest.Config{})
	r.wantWhole(converse(llm.Anthropic, instruction).workMany("a", 40), edit("clear_tool_uses_20250919"))
	r.wantWhole(converse(llm.Responses, instruction).workMany("b", 40), object{"context_management": []object{{"type": "compaction"}}})
	if body, _ := r.ask(converse(llm.Anthropic, instruction).workMany("c", 40), edit("clear_thinking_20251015")); string(r.last().Body) == body {
		t.Error("a request that can't fit went up whole")
	}
}

func TestWhatAProviderFailsToTrimIsCutAfterItsRefusal(t *testing.T) {
	r := newRig(t, nil, 8000, llmtest.Config{Window: 8000})
	body, _ := r.ask(converse(llm.Anthropic, instruction).workMany("a", 40), edit("clear_tool_uses_20250919"))
	if len(r.last().Body) >= len(body) {
		t.Error("the refused request was not cut")
	}
}

func TestTooManyPicturesOrBytesCostTheOldestPicturesAndNoWord(t *testing.T) {
	for name, config := range map[string]llmtest.Config{"pictures": {MaxPictures: 4}, "bytes": {MaxBytes: 100_000}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 200_000, config)
			c := converse(llm.Anthropic, instruction).work("a")
			for shot := range 6 {
				c.show(fmt.Sprint("shot", shot), 20_000)
			}
			c.send(t, r.url)
			sent := gjson.GetBytes(r.last().Body, "messages").Array()
			if len(sent) != len(c.messages) || sent[2].Raw != c.messages[2] || sent[len(sent)-1].Raw != c.messages[len(sent)-1] {
				t.Errorf("want every word and the newest picture, got %d pictures and %.1500s", r.last().Pictures, r.last().Text)
			}
			if !strings.Contains(r.last().Text, "left out; it is in m5") || len(r.provider.Rejections()) != 1 {
				t.Errorf("after %q, want a handle for the oldest picture in %s", r.provider.Rejections(), r.last().Text)
			}
			r.await("attachments were left out")
		})
	}
}

func TestOfTooManyPicturesThatHaveJustArrivedOnlyTheExcessGoes(t *testing.T) {
	r := newRig(t, nil, 200_000, llmtest.Config{MaxPictures: 4})
	var pictures []object
	for shot := range 6 {
		pictures = append(pictures, object{"type": "image", "source": object{"type": "url", "url": fmt.Sprint("https://example.com/", shot)}})
	}
	converse(llm.Anthropic, instruction).say("assistant", "Show me.").add(object{"role": "user", "content": pictures}).send(t, r.url)
	if r.last().Pictures != 4 || len(r.provider.Rejections()) != 1 {
		t.Errorf("%d pictures went up, after %q", r.last().Pictures, r.provider.Rejections())
	}
}

func TestPastTwentyPicturesAWideOneCostsTheOldest(t *testing.T) {
	r := newRig(t, nil, 200_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction)
	for shot := range 20 {
		c.show(fmt.Sprint("shot", shot), 100)
	}
	var wide bytes.Buffer
	if err := png.Encode(&wide, image.NewGray(image.Rect(0, 0, 2400, 10))); err != nil {
		t.Fatal(err)
	}
	source := object{"type": "base64", "media_type": "image/png", "data": wide.Bytes()}
	c.say("assistant", "And the page?").add(object{"role": "user", "content": []object{{"type": "image", "source": source}}}).send(t, r.url)
	if len(r.provider.Rejections()) != 1 || !strings.Contains(string(r.last().Body), c.messages[len(c.messages)-1]) {
		t.Errorf("after %q, want the wide picture among the %d that went up", r.provider.Rejections(), r.last().Pictures)
	}
}

func TestUsageSummedOverSeveralCallsIsReadByItsLast(t *testing.T) {
	e, url := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		call := `{"type":"message","input_tokens":600}`
		fmt.Fprintf(w, `{"type":"message","content":[],"usage":{"input_tokens":1200,"iterations":[%s,%[1]s]}}`, call)
	})
	c := converse(llm.Anthropic, instruction).work("a")
	c.stream = false
	c.send(t, url)
	if got := e.call("context/status", e.onlyTask()).Get("reportedTokens").Int(); got != 600 {
		t.Errorf("the context is taken for %d tokens", got)
	}
}

func TestARateLimitThatSpeaksOfTokensCutsNothing(t *testing.T) {
	r := newRig(t, nil, 0, llmtest.Config{})
	r.provider.Script(llmtest.Reply{Status: http.StatusTooManyRequests, Body: `{"message":"Too many tokens."}`})
	if got := post(r.url+"/messages", converse(llm.Anthropic, instruction).workMany("a", 20).body()); got.status != http.StatusTooManyRequests {
		t.Errorf("the client got %d", got.status)
	}
}

func TestAReplyThatRanOutOfWindowIsAnOverflow(t *testing.T) {
	for _, stream := range []bool{false, true} {
		t.Run(fmt.Sprint("stream ", stream), func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{Window: 8000, Respond: func(llmtest.Request) llmtest.Reply {
				return llmtest.Reply{Text: strings.Repeat("word ", 2000)}
			}})
			c, fields := converse(llm.Anthropic, instruction).workMany("a", 13), object{"model": "claude-opus-5", "max_tokens": 6000, "stream": stream}
			// What has been streamed can't be taken back, so only the next request is smaller.
			if _, got := r.ask(c, fields); strings.Contains(got.body, llm.RanOutReason) != stream {
				t.Errorf("the client got %.300s", got.body)
			}
			if _, got := r.ask(c.say("assistant", "Words.").say("user", "Go on."), fields); strings.Contains(got.body, llm.RanOutReason) {
				t.Error("the next reply ran out too")
			}
			r.wantWindow("8000 learned")
		})
	}
}

func TestASummaryIsWrittenBesideCodexsCurrentModels(t *testing.T) {
	r := newRig(t, modelOn, 16_000, llmtest.Config{})
	c := converse(llm.Responses, instruction).workMany("a", 34)
	c.headers = []string{"X-OpenAI-Internal-Codex-Responses-Lite", "true"}
	r.ask(c, object{"model": "gpt-6.3-sol", "reasoning.context": "all_turns", "parallel_tool_calls": false})
	r.wantNoRejections()
	if !strings.Contains(r.last().Text, llmtest.DefaultText) {
		t.Errorf("no model summary in %.1500s", r.last().Text)
	}
}

func TestNoCallOfOursCarriesAClaudeSubscriptionsToken(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	provider := llmtest.New(t, llmtest.Config{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		provider.ServeHTTP(w, r)
	}))
	defer upstream.Close()
	e := openEditor(t, t.TempDir(), object{"autoCondenseContext": true, "thresholdTokens": 12_000})
	c := converse(llm.Anthropic, instruction).workMany("a", 34)
	c.system, c.headers = "You are Claude Code.", []string{"Authorization", "Bearer sk-ant-oat01-made-up"}
	c.play(t, e.connect(upstream.URL+"/v1", 0), "b", 3)
	if said := strings.Count(fmt.Sprint(rpctest.Events[struct{ Message string }](e.Sidecar, "context/didFail")), "subscription"); said != 1 {
		t.Errorf("the user was told %d times", said)
	}
	if calls.Load() != 3 || !isCondensed(provider.Wait(3)) {
		t.Errorf("3 turns made %d calls, the last with %.300s", calls.Load(), provider.Wait(3).Text)
	}
}
