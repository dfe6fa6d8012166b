package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func (c *conversation) bodyFor(model string) string {
	return strings.Replace(c.body(), "test-model", model, 1)
}

// thinkOn sends a turn, and adds the signed reply and its result.
func (c *conversation) thinkOn(t *testing.T, r *rig, model string, words int) {
	t.Helper()
	got := post(r.url+"/messages", c.bodyFor(model), c.headers...)
	if got.status != http.StatusOK {
		t.Fatalf("status %d: %s", got.status, got.body)
	}
	content := gjson.Get(got.body, "content")
	result := object{"type": "tool_result", "tool_use_id": content.Get("1.id").Str, "content": strings.Repeat("word ", words)}
	c.messages = append(c.messages, `{"role":"assistant","content":`+content.Raw+`}`)
	c.add(object{"role": "user", "content": []object{result}})
}

func thinking(llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Thinking: "Hm.", Calls: []llmtest.Call{{Name: "read"}}}
}

func TestThinkingIsStrippedWhereItIsStaleAndOnlyThere(t *testing.T) {
	t.Parallel()
	for _, model := range []struct {
		name       string
		binds      bool
		rejections int
	}{{"claude-opus-5-5", true, 0}, {"claude-opus-5", false, 0}, {"another-makers-model", false, 0}, {"an-alias-of-a-recent-claude", true, 1}} {
		t.Run(model.name, func(t *testing.T) {
			r := newRig(t, object{"preserveRecent": 4, "summarizer": object{"provider": "builtin"}}, 20_000, llmtest.Config{BindThinking: model.binds, Respond: thinking})
			c := converse(llm.Anthropic, instruction)
			c.stream = false
			for range 8 {
				c.thinkOn(t, r, model.name, 900)
			}
			r.call("context/condense", r.onlyTask())
			for range 2 {
				c.thinkOn(t, r, model.name, 10)
			}
			r.call("context/undo", r.onlyTask())
			for range 2 {
				c.thinkOn(t, r, model.name, 10)
			}
			want := 11
			if model.binds {
				want -= 2 // those that answered the condensed context
			}
			if got := strings.Count(string(r.last().Body), `"signature"`); got != want || len(r.provider.Rejections()) != model.rejections {
				t.Errorf("%d thinking blocks went up, not %d, after the rejections %q", got, want, r.provider.Rejections())
			}
		})
	}
}

func TestStateItemsOutliveACondensation(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	removal := object{"type": "tool_removal", "tool": object{"type": "tool_reference", "name": "erase"}}
	c := converse(llm.Anthropic, instruction).add(
		object{"role": "system", "content": []object{removal, {"type": "novel", "level": 7}}},
		object{"role": "system", "content": []object{}, "output_config": object{"effort": "low"}},
		object{"role": "system", "content": "Touch nothing in this turn.", "clear_at": "next_user_message"},
	)
	c.workMany("a", 16).send(t, r.url)
	r.wantNoRejections()
	sent := string(r.last().Body)
	for text, wanted := range map[string]bool{"condensed_history": true, encode(removal): true, `"novel"`: true, `"effort":"low"`: true, "Touch nothing": false} {
		if strings.Contains(sent, text) != wanted {
			t.Errorf("%s is wrongly there or gone", text)
		}
	}
}

func TestWhatPrecedesTheProvidersCompactionIsNotCounted(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{NoUsage: true})
	c := converse(llm.Anthropic, instruction).workMany("a", 20)
	c.add(object{"role": "assistant", "content": []object{{"type": "compaction", "content": "Twenty checks passed."}}})
	c.say("user", "Go on.").send(t, r.url)
	if string(r.last().Body) != c.body() {
		t.Error("the request was changed")
	}
}

func TestAThreadKeptOnTheServerPassesUntouched(t *testing.T) {
	r := newRig(t, builtinOn, 4000, llmtest.Config{})
	body := must(sjson.SetRaw(converse(llm.Anthropic, instruction).workMany("a", 12).body(), "thread", `{"type":"continue"}`))
	post(r.url+"/messages", body)
	if string(r.last().Body) != body {
		t.Error("the request was changed")
	}
	r.await("keeps its history on the provider's server")
}

func TestPlainChatsAlternateForStrictTemplates(t *testing.T) {
	r := newRig(t, builtinOn, 4000, llmtest.Config{})
	c := converse(llm.OpenAIChat, instruction)
	c.system = strings.Repeat("Be careful and brief. ", 200)
	for turn := range 24 {
		c.say("assistant", "Seen.").say("user", fmt.Sprint("Look at part ", turn, strings.Repeat(" and this", 40+turn*37%200)))
		post(r.url+paths[c.api], c.bodyFor("devstral-small"))
	}
	r.wantNoRejections()
	if !strings.Contains(r.last().Text, "condensed_history") {
		t.Error("it was never condensed")
	}
}

func TestACountIsOfWhatATurnWouldSend(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).workMany("a", 16)
	for _, name := range []string{"before the condensation is made", "under the one in force"} {
		post(r.url+"/messages/count_tokens", c.work(name[:3]).body())
		counted := r.last()
		c.send(t, r.url)
		if !counted.Counts || counted.Text != r.last().Text || !strings.Contains(counted.Text, "condensed_history") {
			t.Errorf("%s, %d tokens were counted and %d sent", name, counted.Tokens, r.last().Tokens)
		}
	}
	length := len(c.messages)
	post(r.url+"/messages/count_tokens", c.say("user", "Never sent.").body())
	if got := r.wantTasks(1)[0].Get("length").Int(); int(got) != length {
		t.Errorf("a count moved the task from %d messages to %d", length, got)
	}
}

func TestACountWithoutToolsStartsNoTask(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).workMany("a", 16)
	c.tools = false
	post(r.url+"/messages/count_tokens", c.body(), "X-Condenser-Task", "a")
	r.wantTasks(0)
}

func TestWhatTheGatewayCannotHelpIsSaid(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).work("a")
	r.provider.Script(llmtest.Reply{Status: 400, Body: "the client's own fault"}, llmtest.Reply{Status: 400, Body: "a rule of next week"})
	post(r.url+"/messages", c.body())
	post(r.url+"/messages", c.workMany("b", 16).body())
	r.await("a rule of next week")
	if heard := r.heard(); strings.Contains(heard, "own fault") || !strings.Contains(heard, "condenser undo") {
		t.Errorf("the user heard %s", heard)
	}
	post(r.url+"/novel/converse", c.body())
	r.await("a route that the gateway can't condense")
}
