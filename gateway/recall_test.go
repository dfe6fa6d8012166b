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
