package gateway_test

import (
	"fmt"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func TestAForkOfAPrivateSessionIsPrivateAndOneWithTheSameExamplesIsNot(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	examples := converse(llm.Anthropic, "Here is an example of a request.").say("assistant", "Here is an example of a reply.")
	source := examples.upTo(2).inSession("source").say("user", "Buy Plover.").play(t, r.url, "a", 2)
	r.call("task/setPrivate", object{"taskId": r.onlyTask()["taskId"], "private": true})
	source.upTo(5).inSession("fork").send(t, r.url)
	examples.upTo(2).inSession("stranger").say("user", "Round the totals.").send(t, r.url)

	for _, task := range r.wantTasks(3) {
		if isStranger := task.Get("length").Int() == 3; task.Get("private").Bool() == isStranger {
			t.Errorf("only the stranger's task should be shared, and here is %s", task)
		}
	}
}

// inSession gives a conversation the id that its agent would send.
func (c *conversation) inSession(id string) *conversation {
	c.headers = []string{"X-Claude-Code-Session-Id", id}
	return c
}

func TestASessionThatOpensWithAPrivateOnesLastRequestIsNotPrivate(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	converse(llm.Anthropic, "Buy Plover.").inSession("source").work("a").say("assistant", "Bought.").say("user", "Commit.").send(t, r.url)
	r.call("task/setPrivate", object{"taskId": r.onlyTask()["taskId"], "private": true})
	converse(llm.Anthropic, "Commit.").inSession("stranger").work("b").send(t, r.url)

	for _, task := range r.wantTasks(2) {
		if isStranger := task.Get("length").Int() == 3; task.Get("private").Bool() == isStranger {
			t.Errorf("only the stranger's task should be shared, and here is %s", task)
		}
	}
}

func TestAForkFromTheMiddleOfAResumedPrivateChatIsPrivate(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	source := converse(llm.Anthropic, "Buy Plover.").inSession("source")
	for turn := range 20 {
		source.say("assistant", fmt.Sprintf("Plover's owner has answered our offer number %d.", turn)).say("user", fmt.Sprint("Raise offer ", turn))
	}
	source.send(t, r.url)
	r.call("task/setPrivate", object{"taskId": r.onlyTask()["taskId"], "private": true})
	source.upTo(30).inSession("fork").say("user", "Walk away.").send(t, r.url)

	for _, task := range r.wantTasks(2) {
		if !task.Get("private").Bool() {
			t.Errorf("both tasks should be private, and here is %s", task)
		}
	}
}

func TestPinsStayOutOfASessionThatOnlyHasTheSameExamples(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	examples := converse(llm.Anthropic, "Here is an example of a request.").work("example").say("assistant", "Here is an example of a reply.")
	examples.upTo(4).inSession("source").say("user", "Buy Plover.").send(t, r.url)
	source := r.onlyTask()["taskId"]
	r.call("task/pin", object{"taskId": source, "note": "Offer no more than a million."})
	examples.upTo(4).inSession("stranger").say("user", "Round the totals.").send(t, r.url)

	for _, listed := range r.wantTasks(2) {
		id := listed.Get("taskId").Str
		if pins := r.call("context/status", object{"taskId": id}).Get("pins").Array(); id != source && len(pins) > 0 {
			t.Errorf("the stranger has the pins %v", pins)
		}
	}
}
