package gateway_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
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
	r.wantSent("B: delete")
	close(written)
	waiting.Wait()

	r.wantTasks(1)
	rpctest.Eventually(t, "the first terminal's request", func() bool { return strings.Contains(fmt.Sprint(r.turnTexts()), "A: explain") })
	if turns := r.turnTexts(); len(turns) != 3 || strings.Contains(turns[2], "B: delete") {
		t.Errorf("the first terminal's request went up as %.300q", turns[len(turns)-1])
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
