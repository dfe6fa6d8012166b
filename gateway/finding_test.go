package gateway_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func (e *editor) wantLengths(want ...int) {
	e.t.Helper()
	var got []int
	for _, task := range e.wantTasks(len(want)) {
		got = append(got, int(task.Get("length").Int()))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		e.t.Errorf("want tasks of %v messages, got %v", want, got)
	}
}

func TestRetriesEditsAndRewindsStayInOneTask(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
		c := converse(api, instruction)
		c.send(t, r.url)
		r.wantLengths(1)
		c.send(t, r.url)
		c.play(t, r.url, "a", 25)
		condensed := r.last()
		if c.send(t, r.url); !isCondensed(condensed) || r.last().Text != condensed.Text {
			t.Error("a retry should get the same condensed context")
		}

		edited := c.upTo(7).say("assistant", "Which database?").say("user", "Use Postgres.")
		if edited.send(t, r.url); string(r.last().Body) != edited.body() {
			t.Errorf("an edit should hold no word of what came later, got %s", r.last().Body)
		}
		r.wantLengths(9)
		c.upTo(3).send(t, r.url)
		r.wantLengths(3)

		c.system = "You are an architect."
		if c.send(t, r.url); r.last().Text != condensed.Text || r.last().System != c.system {
			t.Error("the first branch should get its condensation back, under the new system prompt")
		}
		r.wantLengths(51)
		r.wantNoRejections()
	})
}

func TestTasksWithTheSameFirstMessageStayApart(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	a, b := converse(llm.OpenAIChat, instruction), converse(llm.OpenAIChat, instruction)
	a.send(t, r.url)
	b.send(t, r.url)
	for turn := range 3 {
		a.play(t, r.url, fmt.Sprint("a", turn), 1)
		b.play(t, r.url, fmt.Sprint("b", turn), 2)
	}
	r.wantLengths(7, 13)

	// A later one is its own task from the start, even if the model does just the same.
	again := converse(llm.OpenAIChat, instruction)
	again.send(t, r.url)
	r.wantLengths(1, 7, 13)
	again.play(t, r.url, "a0", 1)
	r.wantLengths(3, 7, 13)
}

func TestAnAgentsOwnCompactionContinuesItsTask(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
		long := converse(api, instruction).play(t, r.url, "a", 25)
		compacted := converse(api, "So far: the parser is half fixed.")
		compacted.messages = append(compacted.messages, long.messages[47:]...)
		if compacted.play(t, r.url, "b", 2); isCondensed(r.last()) || !strings.Contains(r.last().Text, instruction) {
			t.Errorf("our condensation should not apply to the agent's, but the human's words should follow it, got %s", r.last().Body)
		}
		r.wantLengths(9)
	})
}

func TestParallelAgentsNeverGetEachOthersContext(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]int{"same instruction": 0, "forked from one past": 3} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
			parent := converse(llm.Anthropic, instruction).play(t, r.url, "parent", shared)
			agents := []string{"heron", "stoat", "gecko"}
			var running sync.WaitGroup
			for _, agent := range agents {
				c := parent.upTo(len(parent.messages))
				c.headers = []string{"X-Agent", agent}
				running.Go(func() { c.play(t, r.url, agent, 20) })
			}
			running.Wait()
			r.wantNoRejections()
			for _, request := range r.provider.Requests()[shared:] {
				for _, agent := range agents {
					if own := request.Header.Get("X-Agent"); strings.Contains(request.Text, agent) != (agent == own) {
						t.Fatalf("request %d of %s is wrong about %s", request.Number, own, agent)
					}
				}
			}
			if shared == 0 {
				r.wantLengths(41, 41, 41)
			}
		})
	}
}

func TestAForkThatKeepsWorkingBecomesATask(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	parent := converse(llm.Anthropic, instruction).play(t, r.url, "a", 2)
	task := r.onlyTask()
	r.call("task/pin", object{"taskId": task["taskId"], "note": "Never touch the lock file."})
	fork := parent.upTo(5)
	for turn := range 4 {
		parent.play(t, r.url, fmt.Sprint("parent", turn), 1)
		fork.play(t, r.url, fmt.Sprint("fork", turn), 2)
	}
	r.wantLengths(13, 21)
	for _, listed := range r.wantTasks(2) {
		if pins := r.call("context/status", object{"taskId": listed.Get("taskId").Str}).Get("pins"); len(pins.Array()) != 1 {
			t.Errorf("the task of %d messages should have the pin, and has %s", listed.Get("length").Int(), pins.Raw)
		}
	}
	if length := r.call("context/status", task).Get("length").Int(); length != 13 {
		t.Errorf("the parent should keep its task, which has %d messages", length)
	}
}

func TestSideQuestionsAboutThePastDontDriveAnAgentFromItsTask(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 3)
	for turn := range 4 {
		c.upTo(3).say("assistant", "Done.").say("user", fmt.Sprint("By the way, question ", turn)).send(t, r.url)
		c.play(t, r.url, fmt.Sprint("b", turn), 1)
	}
	r.wantLengths(15)
}

func TestSideRequestsMakeNoTasks(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 2)
	for i, side := range []*conversation{
		converse(llm.Anthropic, "Write a title."), converse(llm.OpenAIChat, "Write a commit message."), converse(llm.Responses, instruction),
		converse(llm.Anthropic, "Is this a new topic?").say("assistant", "{"),
		c.upTo(5).say("assistant", "Done.").say("user", "Write a title."),
	} {
		side.tools = false
		if side.send(t, r.url); string(r.last().Body) != side.body() {
			t.Errorf("side request %d changed", i)
		}
	}
	post(r.url+"/messages", `{"model":"m","max_tokens":99,"tools":[{"name":"title"}],"tool_choice":{"type":"tool","name":"title"},"messages":[{"role":"user","content":"Hi"}]}`)
	post(r.url+"/responses", `{"model":"m","input":"Hi"}`)
	r.wantLengths(5)

	// An agent may describe its tools in its prompt, and a plain chat has none.
	inWords := converse(llm.OpenAIChat, "Read the code.")
	inWords.tools, inWords.system = false, strings.Repeat("To read a file, write <read_file>. ", 200)
	inWords.send(t, r.url)
	plain := converse(llm.OpenAIChat, "Hello.").say("assistant", "Hello!").say("user", "What is a monad?")
	plain.tools = false
	plain.send(t, r.url)
	r.wantLengths(1, 3, 5)
}

func TestAnIDHeaderTellsTasksApartAndHoldsOneTogether(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	under := func(thread string, c *conversation) *conversation {
		c.headers = []string{"Session-Id", "shared", "Thread-Id", thread}
		return c
	}
	under("../one", converse(llm.Responses, instruction)).play(t, r.url, "a", 2)
	under("two", converse(llm.Responses, instruction)).play(t, r.url, "a", 3)
	r.wantLengths(5, 7)

	under("two", converse(llm.Responses, "So far: the parser is half fixed.")).send(t, r.url)
	title := under("../one", converse(llm.Responses, "Write a title."))
	title.tools = false
	title.send(t, r.url)
	r.wantLengths(1, 5)
}

func TestATaskIsFoundAgainAfterARestart(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
	c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 20)
	before := r.last()
	r.Kill()

	next := openEditor(t, r.DataDir, builtinOn)
	if url := next.connect(r.provider.URL+"/v1/", 8000); url != r.url {
		t.Fatalf("the URL changed from %s to %s", r.url, url)
	}
	if c.send(t, r.url); !isCondensed(before) || r.last().Text != before.Text {
		t.Error("the context changed")
	}
	next.wantLengths(41)
}
