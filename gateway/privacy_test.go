package gateway_test

import (
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func TestAForkOfAPrivateSessionIsPrivateAndOneWithTheSameExamplesIsNot(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	as := func(session string, c *conversation) *conversation {
		c.headers = []string{"X-Claude-Code-Session-Id", session}
		return c
	}
	examples := converse(llm.Anthropic, "Here is an example of a request.").say("assistant", "Here is an example of a reply.")
	source := as("source", examples.upTo(2).say("user", "Buy Plover.")).play(t, r.url, "a", 2)
	r.call("task/setPrivate", object{"taskId": r.onlyTask()["taskId"], "private": true})
	as("fork", source.upTo(5)).send(t, r.url)
	as("stranger", examples.upTo(2).say("user", "Round the totals.")).send(t, r.url)

	for _, task := range r.wantTasks(3) {
		if isStranger := task.Get("length").Int() == 3; task.Get("private").Bool() == isStranger {
			t.Errorf("only the stranger's task should be shared, and here is %s", task)
		}
	}
}
