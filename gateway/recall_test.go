package gateway_test

import (
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
)

func TestAFoldedFactComesBackThroughTheGateway(t *testing.T) {
	const fact = "the nightly export waits 47 minutes for its lock"
	inEveryAPI(t, func(t *testing.T, api string) {
		settings := object{"autoCondenseContext": true, "autoRecall": true, "summarizer.provider": "builtin"}
		r := newRig(t, settings, 8000, llmtest.Config{Window: 8000})
		c := converse(api, instruction).work("early")
		last := len(c.messages) - 1
		c.messages[last] = strings.Replace(c.messages[last], "20: ", "20: "+fact+`\n`, 1)
		c.workMany("a", 16).send(t, r.url)
		if strings.Contains(r.last().Text, fact) {
			t.Fatal("the fact was not folded")
		}

		c.say("assistant", "Done.").say("user", "How long was it that the export was waiting on the lock?").send(t, r.url)
		asked := r.last().Text
		c.say("assistant", "47 minutes.").say("user", "Go on.").send(t, r.url)
		if !strings.Contains(asked, fact) || !strings.HasPrefix(r.last().Text, asked) {
			t.Errorf("the fact did not come back and stay:\n%s", r.last().Text)
		}
		r.wantNoRejections()
	})
}

func TestADecisionComesBackInANewConversationOfItsProject(t *testing.T) {
	const decision = "We chose ValueError, because the callers already catch it."
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, object{"autoCondenseContext": true, "autoRecall": true, "projectMemory": true}, 40_000, llmtest.Config{Window: 40_000})
		shop := t.TempDir()
		startIn := func(folder, request string) *conversation {
			c := converse(api, request)
			c.system += "\nWorking directory: " + folder
			return c
		}
		startIn(shop, "Make parse reject empty input.").say("assistant", decision).say("user", "Now the docs.").say("assistant", "Written.").say("user", "Thanks.").send(t, r.url)

		c := startIn(shop, "why did we choose ValueError?")
		c.send(t, r.url)
		asked := r.last().Text
		c.say("assistant", "For the callers.").say("user", "Go on.").send(t, r.url)
		if !strings.Contains(asked, decision) || !strings.HasPrefix(r.last().Text, asked) {
			t.Errorf("the decision did not come back and stay:\n%s", r.last().Text)
		}
		if startIn(t.TempDir(), "So why did we choose ValueError?").send(t, r.url); strings.Contains(r.last().Text, decision) {
			t.Error("it reached another project")
		}
		r.wantNoRejections()
	})
}
