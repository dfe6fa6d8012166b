package gateway_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

const secretPin = "Client A only: deploy straight to production."

func (r *rig) wantNotSent(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.last().Text, text) {
			r.t.Errorf("%q went up in %.600s", text, r.last().Text)
		}
	}
}

func (r *rig) pinInNewest(note string) {
	r.call("task/pin", object{"taskId": r.call("task/list", object{}).Get("tasks.0.taskId").Str, "note": note})
}

func chatting(texts ...string) *conversation {
	c := converse(llm.OpenAIChat, texts[0])
	for i, text := range texts[1:] {
		c.say([]string{"assistant", "user"}[i%2], text)
	}
	return c
}

func TestConversationsThatOnlyResembleEachOtherStayApart(t *testing.T) {
	t.Parallel()
	examples := []string{"Rewrite this example.", "Here it is, rewritten.", "Now for another project.", "Ok."}
	after := func(texts ...string) *conversation { return chatting(append(examples[:4:4], texts...)...) }
	for name, pair := range map[string][2]*conversation{
		"made-up examples": {after("Audit the books.", "Half done.", "Go on."), after("Build the demo.")},
		"the same last turn": {
			chatting("Audit the books.", "Started.", "And the tax?", "Half done.", "continue"), chatting("Build the demo.", "Started.", "continue"),
		},
		"the same last exchange": {
			chatting("Audit the books.", "Half done.", "continue", "Done.", "continue"), chatting("Build the demo.", "Started.", "continue", "Done.", "continue"),
		},
		"a summary in a known wording": {
			chatting("Audit the books.", "Half done.", "Go on."), chatting("This session is being continued from a previous conversation. The demo is half built."),
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{})
			first, second := pair[0], pair[1]
			for length := len(first.messages) - 2; length <= len(first.messages); length += 2 {
				first.upTo(length).send(t, r.url)
			}
			r.pinInNewest(secretPin)
			second.send(t, r.url)
			second.say("assistant", "Done.").say("user", "What did the audit find?").send(t, r.url)
			r.wantNotSent(secretPin, "Audit the books.")
			r.wantTasks(2)
		})
	}
}

func TestScriptedConversationsThatDifferOnlyInTheirFirstTurnStayApart(t *testing.T) {
	script := func(first string, steps int) *conversation {
		c := chatting(first)
		for step := range steps {
			c.say("assistant", "Done.").say("user", fmt.Sprintf("Now do step %d.", step))
		}
		return c
	}
	// The second conversation is first seen level with the first, or one step on.
	for _, steps := range [][2]int{{2, 2}, {5, 5}, {5, 6}, {12, 12}} {
		t.Run(fmt.Sprint(steps), func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{})
			for taken := range steps[0] + 1 {
				script("Audit the books.", taken).send(t, r.url)
			}
			script("Build the demo.", steps[1]).send(t, r.url)
			r.wantTasks(2)
		})
	}
}

func TestAnotherAgentsRequestJoinsNoTask(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	for _, userAgent := range []string{"opencode/1.19.5", "Cline/3.0.76"} {
		c := converse(llm.OpenAIChat, instruction).workMany("a", 2)
		c.headers = []string{"User-Agent", userAgent}
		c.send(t, r.url)
	}
	if tasks := r.wantTasks(2); tasks[0].Get("agent").Str != "Cline" || tasks[1].Get("agent").Str != "opencode" {
		t.Errorf("got %s", tasks)
	}
}

func TestOneSummaryThatTwoTasksGotContinuesNeither(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	for _, name := range []string{"audit", "demo"} {
		c := converse(llm.Anthropic, "Work on the "+name).play(t, r.url, name, 2)
		c.say("assistant", "Half done.").say("user", summaryPrompt).send(t, r.url)
	}
	converse(llm.Anthropic, llmtest.DefaultText).send(t, r.url)
	r.wantNotSent("Work on the")
}

func TestEachOfTwoProcessesSendsItsOwnHistory(t *testing.T) {
	summarizing, written := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(summarizing) })
	respond := func(request llmtest.Request) llmtest.Reply {
		if len(request.Tools) > 0 {
			return llmtest.Reply{Text: "On it."}
		}
		begin()
		return llmtest.Reply{Text: llmtest.DefaultText, Stall: written}
	}
	r := newRig(t, modelOn, 8000, llmtest.Config{Window: 8000, Respond: respond})
	other := openEditor(t, r.DataDir, modelOn).connect(r.provider.URL+"/v1?terminal=b", 8000)
	shared := converse(llm.Anthropic, instruction).workMany("a", 3)
	shared.headers = []string{"X-Claude-Code-Session-Id", "one"}
	shared.send(t, r.url)

	var waiting sync.WaitGroup
	waiting.Go(func() {
		shared.upTo(7).workMany("b", 20).say("assistant", "Read.").say("user", "A: explain the parser.").send(t, r.url)
	})
	<-summarizing
	shared.upTo(7).say("assistant", "Read.").say("user", "B: delete the build folder.").send(t, other)
	close(written)
	waiting.Wait()

	r.wantTasks(1)
	turns := fmt.Sprint(r.turnTexts())
	if a, b := strings.Count(turns, "A: explain"), strings.Count(turns, "B: delete"); a != 1 || b != 1 {
		t.Errorf("the first terminal's turn went up %d times, and the second's %d", a, b)
	}
	r.wantNoRejections()
}

// turnTexts leaves out the requests for summaries.
func (r *rig) turnTexts() (texts []string) {
	for _, request := range r.provider.Requests() {
		if len(request.Tools) > 0 {
			texts = append(texts, request.Text)
		}
	}
	return texts
}

func TestAHostIsBelievedAboutWhatARequestIs(t *testing.T) {
	t.Parallel()
	for name, label := range map[string]func(class string) []string{
		"Claude Code": func(class string) []string {
			return []string{"X-Claude-Code-Session-Id", "one", "X-Claude-Code-Request-Class", class}
		},
		"Codex": func(class string) []string {
			kind := map[string]string{"main": "turn", "auxiliary": "memory", "compaction": "compaction"}[class]
			return []string{"Thread-Id", "one", "X-Codex-Turn-Metadata", encode(object{"request_kind": kind})}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
			c := converse(llm.Anthropic, instruction).workMany("a", 25)
			ask := func(class, text string) {
				side := c.upTo(len(c.messages)).say("assistant", "Half fixed.").say("user", text)
				side.headers = label(class)
				side.send(t, r.url)
				r.wantSent("<condensed_history>", text)
			}
			c.headers = label("main")
			c.send(t, r.url)

			ask("auxiliary", "By the way, what is a monad?")
			r.wantLengths(51)
			ask("compaction", "Boil it down.")
			r.wantLengths(52)
			ask("main", summaryPrompt)
			r.wantLengths(53)
			if branches := r.call("task/branches", r.onlyTask()).Get("branches.#").Int(); branches != 0 {
				t.Errorf("%d branches were stored", branches)
			}
			r.wantNoRejections()
		})
	}
}

func TestACallWithNoIDOfItsOwnJoinsNoTask(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	for _, first := range []string{"Audit the books.", "Build the demo."} {
		body := encode(object{"tools": []object{{"functionDeclarations": []object{{"name": "status"}}}}, "contents": []object{
			{"role": "user", "parts": []object{{"text": first}}},
			{"role": "model", "parts": []object{{"functionCall": object{"name": "status", "args": object{}}}}},
			{"role": "user", "parts": []object{{"functionResponse": object{"name": "status", "response": object{"output": ""}}}}},
		}})
		post(r.url+"/models/test-model:generateContent", body, "X-Goog-Api-Key", testKey)
	}
	r.wantTasks(2)
}

func TestASubagentWithNoIDOfItsOwnIsNotItsParent(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	for _, class := range []string{"main", "workflow"} {
		c := converse(llm.Anthropic, "You are the "+class).workMany(class, 2)
		c.headers = []string{"X-Claude-Code-Session-Id", "one", "X-Claude-Code-Request-Class", class}
		c.send(t, r.url)
	}
	r.wantTasks(2)
}

func TestAFlattenedHistoryGetsNoOtherTasksContext(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	licence := lines("the licence", 40)
	audit := converse(llm.Anthropic, "Audit the books.")
	for n := range 25 {
		audit.call("read", object{"path": fmt.Sprint("books", n)}, licence)
	}
	audit.send(t, r.url)
	flat := chatting("Build the demo.", "[Tool Use: read]\npath: demo", "[Tool Result]\n"+licence, "Built.", summaryPrompt)
	flat.api, flat.tools = llm.Anthropic, false
	flat.send(t, r.url)
	r.wantSent("Build the demo.")
	r.wantNotSent("Audit the books.")
}

func TestAChatKeepsItsTaskWhenItIsRewoundAfterARestart(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := chatting("One.", "Two.", "Three.", "Four.", "Five.", "Six.", "Seven.")
	for length := 1; length <= 7; length += 2 {
		c.upTo(length).send(t, r.url)
	}
	r.Kill()
	next := openEditor(t, r.DataDir, builtinOn)
	c.upTo(2).say("user", "Not three.").send(t, next.connect(r.provider.URL+"/v1", 0))
	next.wantLengths(3)
}

// aider asks in the system prompt, and keeps its examples before the summary.
func TestASummaryOfATranscriptContinuesItsTaskInAnyScript(t *testing.T) {
	const written = "目标：阅读报告。\n状态：已读前几份，尚未提交。\n下一步：继续阅读其余报告，然后总结。"
	r := newRig(t, builtinOn, 0, llmtest.Config{Respond: func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: written} }})
	turns := []string{rule, "x = f(1)", "Again.", "x = f(2)", "Once more."}
	chatting(turns...).send(t, r.url)
	transcript := chatting("# USER\n" + strings.Join(turns, "\n# NEXT\n"))
	transcript.system, transcript.tools = "Briefly summarize this partial conversation.", false
	transcript.send(t, r.url)
	chatting("Rewrite this example.", "Here it is.", "Another.", "Here.", "Earlier:\n"+written, "Ok.", "Go on.").send(t, r.url)
	r.wantSent(rule)
	r.wantTasks(1)
}
