//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func TestARunHandsATaskToItsFirstConversationAlone(t *testing.T) {
	t.Parallel()
	const lastReply, record = "The third pump needs a new seal.", "handed you a task"
	d := newDesk(t)
	provider := llmtest.New(t, llmtest.Config{Window: runWindow, Respond: func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: lastReply} }})
	for flags, wanted := range map[string]string{"--from typo": `no task "typo"`, "--from last": "no earlier task", "--from=": "is empty", "--from a --observe": "leave out one"} {
		said := d.output(append(append([]string{"run"}, strings.Fields(flags)...), "--", "sh", "-c", "echo it started")...)
		if matches(t, said, wanted); strings.Contains(said, "it started") {
			t.Errorf("with %s, the agent started", flags)
		}
	}
	first := d.runBefore(provider)
	first.work(3)
	first.end(0)
	earlier := gjson.Get(d.output("tasks", "--json"), "tasks.0.taskId").Str
	before := d.output("export", earlier)
	matches(t, d.output("handoff", earlier), lastReply)
	reply := gjson.Get(d.output("search", "--json", earlier, "third pump seal"), "hits.0.handle").Str
	matches(t, d.output("show", earlier+"/"+reply), lastReply)
	matches(t, d.output("pin", earlier+"/"+reply), "last reply")
	matches(t, d.output("project"), "The agent ended with .*"+lastReply)

	r := d.runBefore(provider, "--from", "last")
	begin := func(header ...string) string {
		r.history, r.header = nil, http.Header{header[0]: header[1:]}
		r.send("Go on.")
		return lastTurn(provider).Text
	}
	r.post(rpctest.Object{"messages": []rpctest.Object{{"role": "user", "content": "Write a title."}}})
	begin("X-Claude-Code-Request-Class", "auxiliary")
	begin("X-Claude-Code-Agent-Id", "helper")
	opening := begin("X-Claude-Code-Session-Id", "one")
	matches(t, opening, record, "Survey the pumps", lastReply)
	r.ask("Where is the spare osprey valve kept?")
	if next := lastTurn(provider).Text; !strings.HasPrefix(next, opening) {
		t.Errorf("the next request doesn't extend the first:\n%s", next)
	}
	matches(t, lastTurn(provider).Text, "behind the third boiler")
	begin("X-Claude-Code-Session-Id", "after /clear")
	told := 0
	for _, request := range provider.Requests() {
		told += strings.Count(request.Text, record)
	}
	r.end(0)
	matches(t, r.stderr.String(), "Carrying on "+earlier, "was handed over", `Resume with: condenser run --upstream`)
	if told != 2 || d.output("export", earlier) != before || len(provider.Rejections()) > 0 {
		t.Errorf("%d requests had the record, or the earlier task has changed. The rejections are %q", told, provider.Rejections())
	}

	// The earlier conversation is still its own task's.
	again := d.runBefore(provider)
	again.history = first.history
	again.ask("And the fourth?")
	again.end(0)
	matches(t, again.stderr.String(), "task "+earlier)
}
