package gateway_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

var summaryPrompt = "Write a detailed summary of the conversation so far. " + strings.Repeat("Leave out nothing that the work needs. ", 10)

func (r *rig) pin(handle, note string) {
	r.call("task/pin", object{"taskId": r.onlyTask()["taskId"], "handle": handle, "note": note})
}

func (r *rig) wantSent(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.last().Text, text) {
			r.t.Errorf("%q is missing from %.600s", text, r.last().Text)
		}
	}
}

func TestLargeNumbersAreRecalledExactly(t *testing.T) {
	r := newRig(t, nil, 0, llmtest.Config{})
	call := object{"type": "tool_use", "id": "a", "name": "read", "input": object{"id": 1234567890123456789}}
	converse(llm.Anthropic, instruction).add(object{"role": "assistant", "content": []object{call}},
		object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "a", "content": "done"}}}).send(t, r.url)
	page := r.call("task/read", object{"taskId": r.onlyTask()["taskId"], "handle": "m2"})
	if !strings.Contains(page.Raw, "1234567890123456789") {
		t.Errorf("got %s", page.Raw)
	}
}

func TestClearedResultsKeepTheCondensationAndTheOriginals(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 16_000, llmtest.Config{})
		c := converse(api, instruction).workMany("a", 30)
		c.send(t, r.url)
		for at := 2; at < len(c.messages); at += 2 {
			c.messages[at] = regexp.MustCompile(`"0: the check[^"]*"`).ReplaceAllString(c.messages[at], `"[gone]"`)
		}
		c.play(t, r.url, "b", 2)
		r.wantSent("<condensed_history>", "[gone]")
		task := r.onlyTask()
		if status := r.call("context/status", task); status.Get("condensation.handle").Str != "c1" {
			t.Errorf("got %s", status.Raw)
		}
		if history := r.call("task/history", task).Raw; strings.Contains(history, "[gone]") {
			t.Error("the archive should keep the originals")
		}
		r.wantNoRejections()
	})
}

func TestAResultThatDiffersAtTheEndIsAnotherBranch(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.OpenAIChat, instruction).play(t, r.url, "a", 2)
	c.upTo(4).add(object{"role": "tool", "tool_call_id": "call_a1", "content": "Ran again."}).send(t, r.url)
	if history := r.call("task/history", r.onlyTask()).Raw; !strings.Contains(history, "Ran again.") {
		t.Errorf("got %s", history)
	}
}

func TestAnAgentThatShortensItsHistoryKeepsItsTaskAndPins(t *testing.T) {
	t.Parallel()
	replaced := func(c *conversation) *conversation { return c.upTo(0).say("user", llmtest.DefaultText) }
	for name, shorten := range map[string]func(*testing.T, string, *conversation) *conversation{
		"it slides its window": func(_ *testing.T, _ string, c *conversation) *conversation {
			c.messages = slices.Delete(c.messages, 1, 13)
			return c
		},
		"it asks at the history's end": func(t *testing.T, url string, c *conversation) *conversation {
			c.upTo(len(c.messages)).say("assistant", "Half fixed.").say("user", summaryPrompt).send(t, url)
			return replaced(c)
		},
		"it asks with a transcript": func(t *testing.T, url string, c *conversation) *conversation {
			request := converse(c.api, strings.Join(c.messages, "\n")+"\n"+summaryPrompt)
			request.tools = false
			request.send(t, url)
			return replaced(c)
		},
		"it works on while it asks": func(t *testing.T, url string, c *conversation) *conversation {
			c.work("late")
			c.upTo(len(c.messages)).say("user", summaryPrompt+"End with a title.").send(t, url)
			c.send(t, url)
			return replaced(c)
		},
		"it adds its instructions a turn later": func(t *testing.T, url string, c *conversation) *conversation {
			c.upTo(len(c.messages)).say("user", summaryPrompt).send(t, url)
			replaced(c).play(t, url, "kept", 1)
			return c.upTo(0).say("user", "Use tabs. "+llmtest.DefaultText).work("kept0")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
			c := converse(llm.Anthropic, instruction).workMany("a", 10)
			c.send(t, r.url)
			r.pin("m2", "")
			r.pin("", "Never push.")
			before := r.call("context/status", r.onlyTask())

			c = shorten(t, r.url, c)
			c.play(t, r.url, "b", 1)
			r.wantSent("Never push.", "a0.go")
			status := r.call("context/status", r.onlyTask())
			if status.Get("pins.#").Int() != 2 || status.Get("condenseAt").Int() >= before.Get("tokens").Int() || status.Get("agentCompactions").Int() != 1 {
				t.Errorf("want both pins, one compaction, and a threshold under %s, got %s", before.Get("tokens"), status.Raw)
			}
			rpctest.Eventually(t, "the advice", func() bool {
				return strings.Contains(encode(rpctest.Events[object](r.Sidecar, "context/didWarn")), "turn its own compaction off")
			})

			c.workMany("c", 9).send(t, r.url)
			r.wantSent("<condensed_history>", "Never push.", "a0.go")
			r.wantNoRejections()
		})
	}
}

func TestAfterAnAgentHasSlidItsWindowItsNextTaskIsCondensedFirst(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).workMany("a", 14)
	c.send(t, r.url)
	c.messages = slices.Delete(c.messages, 1, 15)
	c.play(t, r.url, "b", 1)
	converse(llm.Anthropic, "Another job.").workMany("c", 13).send(t, r.url)
	r.wantSent("<condensed_history>")
}

func TestAnAgentThatCompactsByItsOwnCountIsNotHeadedOffAgain(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).workMany("a", 8)
	for _, round := range []string{"b", "c", "d"} {
		c.workMany(round, 6).send(t, r.url)
		if condensed := isCondensed(r.last()); condensed != (round == "c") {
			t.Errorf("in round %s, condensed is %t", round, condensed)
		}
		c.messages = slices.Delete(c.messages, 1, 15)
		c.play(t, r.url, round+"-next", 1)
	}
}

func TestASummaryRequestThatSharesItsMessageWithResultsLeavesOnlyThem(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
	c := converse(llm.Anthropic, instruction).workMany("a", 25)
	c.send(t, r.url)
	c.work("last")
	end := len(c.messages) - 1
	c.messages[end] = strings.Replace(c.messages[end], "}]", "},"+encode(object{"type": "text", "text": summaryPrompt})+"]", 1)
	c.send(t, r.url)
	r.wantSent("<condensed_history>", "the check of last", "Write a detailed summary")
	if history := r.call("task/history", r.onlyTask()).Raw; !strings.Contains(history, "the check of last") || strings.Contains(history, "detailed summary") {
		t.Error("the history should have the results, and not the request")
	}
	r.wantNoRejections()
}

func TestAnEditIsNoCompaction(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 1).say("assistant", "Done.").say("user", "Go on.")
	c.workMany("b", 4).say("assistant", "More?").say("user", "Yes.").send(t, r.url)
	r.pin("m6", "")
	c.upTo(4).say("user", "Yes.").send(t, r.url)
	if status := r.call("context/status", r.onlyTask()); status.Get("pins.#").Int() != 0 || status.Get("agentCompactions").Exists() {
		t.Errorf("got %s", status.Raw)
	}
}

func TestAnAgentsRequestForItsOwnSummaryIsNoTurnAndFits(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
		c := converse(api, instruction).workMany("a", 25)
		c.send(t, r.url)
		c.tools = false
		c.say("assistant", "Half fixed.").say("user", summaryPrompt).send(t, r.url)
		r.wantSent("<condensed_history>", "Half fixed.", "Write a detailed summary")
		if history := r.call("task/history", r.onlyTask()).Raw; !strings.Contains(history, "Half fixed.") || strings.Contains(history, "detailed summary") {
			t.Error("the history should have the last reply, and not the request")
		}
		r.wantNoRejections()
	})
}

func TestAnAgentsRequestForItsOwnSummaryStartsNoneOfOurs(t *testing.T) {
	r := newRig(t, modelOn, 16_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 2)
	for round := 0; r.call("context/status", r.onlyTask()).Get("level").String() == "ok"; round++ {
		c.work(fmt.Sprint("b", round))
		asking := *c
		asking.messages = slices.Clone(c.messages)
		asking.say("assistant", "Half fixed.").say("user", summaryPrompt).send(t, r.url)
	}
	if status := r.call("context/status", r.onlyTask()); status.Get("summarizing").Bool() || status.Get("summaryReady").Bool() {
		t.Errorf("got %s", status.Raw)
	}
}
