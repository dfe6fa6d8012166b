package gateway_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

const (
	ownSummary = "This session is being continued from a previous conversation that ran out of context. Half fixed."
	rule       = "Do not commit until the heron lands."
)

// call adds an Anthropic exchange. The texts follow the result in its message.
func (c *conversation) call(tool string, input object, result string, texts ...string) *conversation {
	id := fmt.Sprint("call_", len(c.messages))
	content := []object{{"type": "tool_result", "tool_use_id": id, "content": result}}
	for _, text := range texts {
		content = append(content, object{"type": "text", "text": text})
	}
	return c.add(object{"role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}},
		object{"role": "user", "content": content})
}

func TestTheRecordCoversThePastBeforeEachOfTheAgentsSummaries(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{Window: 16_000, BindThinking: true})
	c := converse(llm.Anthropic, instruction).say("assistant", "Reading.").say("user", rule)
	c.headers = []string{"X-Claude-Code-Session-Id", "one"}
	c.call("Write", object{"file_path": "/w/ledgerbook.py", "content": "x = 1"}, "File created successfully at: /w/ledgerbook.py")
	c.workMany("a", 4).send(t, r.url)

	for _, round := range []string{"b", "c"} {
		c = c.upTo(0).say("user", ownSummary+round).say("assistant", "Understood.").say("user", "Next, part "+round+".")
		c.send(t, r.url)
		r.wantSent(instruction, rule)
		first := r.last().Text
		if strings.Index(first, rule) < strings.Index(first, ownSummary) {
			t.Errorf("the human's words should follow the summary in %s", first)
		}
		if c.play(t, r.url, round, 1); !strings.HasPrefix(r.last().Text, first) {
			t.Error("the next context should extend that one")
		}
	}
	c.workMany("d", 30).send(t, r.url)
	r.wantSent("<condensed_history>", rule, "ledgerbook.py", "Next, part b.")
	if count := strings.Count(r.last().Text, rule); count != 1 {
		t.Errorf("the rule is there %d times", count)
	}
	r.wantNoRejections()
}

func TestATurnThatIsWithdrawnAfterTheAgentsSummaryStaysWithdrawn(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{})
	c := converse(llm.Anthropic, rule).call("Write", object{"file_path": "/w/ledgerbook.py", "content": "x"}, "File created successfully at: /w/ledgerbook.py")
	c.headers = []string{"X-Claude-Code-Session-Id", "one"}
	c.workMany("a", 4).send(t, r.url)
	afterSummary := func(turn string) *conversation {
		return c.upTo(0).add(object{"role": "user", "content": []object{{"type": "text", "text": ownSummary}, {"type": "text", "text": turn}}})
	}
	afterSummary("Drop the customers table.").play(t, r.url, "b", 2)
	afterSummary("Count the customers.").send(t, r.url)
	r.wantSent(rule)
	r.wantNotSent("Drop the customers")
	if handoff := r.call("context/handoff", r.onlyTask()).Raw; !strings.Contains(handoff, "ledgerbook.py") || strings.Contains(handoff, "Drop the customers") {
		t.Errorf("got %s", handoff)
	}
}

func TestAProvidersOwnCompactionThatWeDidNotSeeKeepsThePast(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{})
	c := converse(llm.Responses, instruction).say("assistant", "Reading.").say("user", rule).workMany("a", 4)
	c.headers = []string{"Thread-Id", "one"}
	c.send(t, r.url)
	c.upTo(1).add(object{"type": "compaction", "encrypted_content": "opaque"}).say("user", "Go on.").send(t, r.url)
	r.wantSent(rule)
}

func TestWhatACutKeptIsNotRecordedTwice(t *testing.T) {
	r := newRig(t, builtinOn, 16_000, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).say("assistant", "Reading.").say("user", rule).workMany("a", 4)
	c.call("Bash", object{"command": "make check"}, "ok").send(t, r.url)
	c.messages = append(c.messages[:1], c.messages[9:]...)
	c.play(t, r.url, "b", 1)
	if r.wantSent(rule); strings.Count(r.last().Text, instruction) != 1 {
		t.Errorf("the first turn was kept, and needs no quote in %.600s", r.last().Text)
	}
	c.workMany("c", 30).send(t, r.url)
	r.wantSent("<condensed_history>", rule, "make check")
	r.wantNotSent("last of 2")
}

func TestWithTheFlagOffNothingFollowsTheAgentsSummary(t *testing.T) {
	r := newRig(t, nil, 0, llmtest.Config{})
	c := converse(llm.Anthropic, rule).workMany("a", 2)
	c.headers = []string{"X-Claude-Code-Session-Id", "one"}
	c.send(t, r.url)
	c = c.upTo(0).say("user", ownSummary)
	if c.send(t, r.url); string(r.last().Body) != c.body() {
		t.Errorf("got %s", r.last().Body)
	}
}

func TestOnlyACompactionThatNobodyTypedIsReported(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		trigger, after string
		reported       int64
	}{
		"the header says manual":      {"manual", "", 0},
		"the history has the command": {"", "<command-name>/compact</command-name>", 0},
		"the header says auto":        {"auto", "", 1},
		"nothing says":                {"", "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 16_000, llmtest.Config{})
			c := converse(llm.Anthropic, rule).workMany("a", 20)
			c.headers = []string{"X-Claude-Code-Session-Id", "one"}
			c.send(t, r.url)
			request := c.upTo(len(c.messages)).say("assistant", "Half fixed.").say("user", summaryPrompt)
			request.headers = append(request.headers, "X-Claude-Code-Compaction", test.trigger)
			request.send(t, r.url)

			c.upTo(0).say("user", ownSummary).say("assistant", "Half fixed.").say("user", test.after+"\nGo on.").send(t, r.url)
			r.wantSent(rule)
			status := r.call("context/status", r.onlyTask())
			warnings := encode(rpctest.Events[object](r.Sidecar, "context/didWarn"))
			if status.Get("agentCompactions").Int() != test.reported || status.Get("agentLimit").Exists() != (test.reported > 0) {
				t.Errorf("got %s", status.Raw)
			}
			if test.reported == 0 && strings.Contains(warnings, "by itself") {
				t.Errorf("got %s", warnings)
			}
		})
	}
}

// Roo Code's button sends the whole history under another system prompt, with no tools and no id.
func TestAHistoryFlattenedForASummaryStartsNoTaskAndFits(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
	c := converse(llm.Anthropic, instruction).say("assistant", "Reading.").say("user", rule).workMany("a", 40)
	c.send(t, r.url)
	r.pin("", secretPin)

	flat := c.upTo(0)
	flat.system, flat.tools = "You summarize conversations.", false
	for _, message := range c.work("last").messages {
		text, block := gjson.Get(message, "content").Str, gjson.Get(message, "content.0")
		switch block.Get("type").Str {
		case "tool_use":
			text = "[Tool Use: read]\npath: " + block.Get("input.path").Str
		case "tool_result":
			text = "[Tool Result]\n" + block.Get("content").Str
		}
		flat.say(gjson.Get(message, "role").Str, text)
	}
	flat.say("user", summaryPrompt).send(t, r.url)
	r.wantSent(rule, "the check of last", "Write a detailed summary")
	r.wantLengths(83)

	// The user may come back to it after the editor has been restarted.
	r.Kill()
	next := openEditor(t, r.DataDir, builtinOn)
	c.upTo(0).say("user", "## Conversation Summary\n"+llmtest.DefaultText).send(t, next.connect(r.provider.URL+"/v1", 8000))
	r.wantSent(rule, secretPin)
	next.wantLengths(1)
	r.wantNoRejections()
}

func TestWhatAHostSaysIsAboveIsThere(t *testing.T) {
	t.Parallel()
	const middle = "Drain the queue before you restart."
	filler := strings.Repeat("Mind the gap between the two services at all times.\n", 200)
	for name, test := range map[string]struct {
		first, again func(*conversation) *conversation
	}{
		"a skill": {
			func(c *conversation) *conversation {
				return c.call("Skill", object{"skill": "ops:deploy"}, "Launching skill: ops:deploy", "Base directory for this skill: /w/skills/deploy\n\n"+filler+middle+"\n"+filler)
			},
			func(c *conversation) *conversation {
				return c.call("Skill", object{"skill": "ops:deploy"}, "Launching skill: ops:deploy", "Skill /ops:deploy is already loaded above; instructions unchanged.")
			},
		},
		"a file": {
			func(c *conversation) *conversation {
				return c.call("Read", object{"file_path": "/w/ops.md"}, filler+middle+"\n"+filler).call("Read", object{"file_path": "/w/other.md"}, "Other.")
			},
			func(c *conversation) *conversation {
				return c.call("Read", object{"file_path": "/w/ops.md"}, "File unchanged since last read. Refer to the earlier result.")
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 24_000, llmtest.Config{Window: 24_000})
			c := test.first(converse(llm.Anthropic, instruction))
			c.send(t, r.url)
			test.again(c).send(t, r.url)
			wantOnce := func(when string) {
				t.Helper()
				if count := strings.Count(r.last().Text, filler+middle+"\n"+filler[:len(filler)-1]); count != 1 {
					t.Errorf("%s it is there %d times", when, count)
				}
			}
			wantOnce("before any condensation")

			c.workMany("a", 40).send(t, r.url)
			r.wantNotSent(filler + middle)
			before := r.last().Text
			test.again(test.again(c)).send(t, r.url)
			wantOnce("after one")
			if !strings.HasPrefix(r.last().Text, before) {
				t.Error("the context should extend the one before")
			}
			r.wantNoRejections()
		})
	}
}

func TestInAutoModeTypedTurnsAndRuleFilesStayBlocksOfTheirOwn(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
	blocks := []string{
		"<system-reminder>\nContents of /w/CLAUDE.md (project instructions):\n\nUse tabs.\n</system-reminder>\n",
		"<system-reminder>\nSign each commit.\n</system-reminder>", instruction,
	}
	var content []object
	for _, text := range blocks {
		content = append(content, object{"type": "text", "text": text})
	}
	c := converse(llm.Anthropic, "").upTo(0).add(object{"role": "user", "content": content}).say("assistant", "Reading.").say("user", rule)
	c.workMany("a", 25).send(t, r.url)
	r.wantSent("<condensed_history>")

	// The mode is switched on while a condensation is in force.
	safeguards := `"safeguards": [{"classifier_context": {"text_provenance": {"typed": ["0"]}}}], "model"`
	post(r.url+"/messages", strings.Replace(c.work("b").body(), `"model"`, safeguards, 1))
	sent := gjson.GetBytes(r.last().Body, "messages.#.content.#.text|@flatten").Array()
	for _, want := range append(blocks, rule) {
		if !slices.ContainsFunc(sent, func(text gjson.Result) bool { return text.Str == want }) {
			t.Errorf("%q is no block of its own", want)
		}
	}
	r.wantNoRejections()
}

func TestWithdrawnWordsDoNotComeBackAfterACompaction(t *testing.T) {
	t.Parallel()
	const withdrawn = "Always drop the customers table."
	for name, play := range map[string]func(t *testing.T, url string, c *conversation) *conversation{
		"a rewind into what a cut kept": func(t *testing.T, url string, c *conversation) *conversation {
			c.messages = slices.Delete(c.messages, 1, 7)
			c.send(t, url)
			return c.upTo(len(c.messages)-3).say("user", "Count them instead.")
		},
		"a rewind that shows only in the request for a summary": func(t *testing.T, url string, c *conversation) *conversation {
			c.upTo(len(c.messages)-3).say("user", summaryPrompt).send(t, url)
			return c.upTo(0).say("user", ownSummary).say("assistant", "Ok.").say("user", "Go on.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 16_000, llmtest.Config{})
			c := converse(llm.Anthropic, instruction).say("assistant", "Reading.").say("user", rule).workMany("a", 6)
			c.headers = []string{"X-Claude-Code-Session-Id", "one"}
			c.say("assistant", "What now?").say("user", withdrawn).play(t, r.url, "b", 1)
			c = play(t, r.url, c)
			for _, more := range []int{0, 30} {
				c.workMany("c", more).send(t, r.url)
				r.wantSent(rule)
				r.wantNotSent(withdrawn)
			}
		})
	}
}
