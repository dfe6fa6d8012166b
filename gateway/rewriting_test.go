package gateway_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
)

func lines(what string, count int) string {
	var text strings.Builder
	for line := range count {
		fmt.Fprintf(&text, "line %d of %s is as it should be\n", line, what)
	}
	return text.String()
}

// The shape is aider's, in words that no profile knows: examples, a map, the finished turns, the open files and the turn.
func TestMessagesThatAnAgentKeepsRewritingGoUpWholeAndVoidNoSummary(t *testing.T) {
	r := newRig(t, modelOn, 16_000, llmtest.Config{Window: 16_000})
	const turns = 30
	var done []string
	for n := range turns {
		repository, files, turn := lines(fmt.Sprint("map ", n), 40), lines(fmt.Sprint("file ", n), 250), fmt.Sprintf("Change part %d.", n)
		opening := []string{"Rewrite this example.", "Here it is, rewritten.", "Now for another project.", "Ok.", repository, "I will ask first."}
		chatting(slices.Concat(opening, done, []string{files, "I will change only those.", turn})...).send(t, r.url)
		if texts := r.turnTexts(); !strings.Contains(texts[n], repository) || !strings.Contains(texts[n], files) || !strings.Contains(texts[n], "Change part 0.") {
			t.Fatalf("turn %d lacks the newest map, the open files or the first turn", n)
		}
		done = append(done, turn, lines(fmt.Sprint("reply ", n), 60), fmt.Sprint("Committed as ", n), "Ok.")
	}

	read := map[int]int{}
	for _, request := range r.provider.Asking(llmtest.Chapter) {
		for n := range turns {
			if strings.Contains(request.Text, fmt.Sprintf("line 0 of reply %d ", n)) {
				read[n]++
			}
		}
	}
	for n, times := range read {
		if times > 1 {
			t.Errorf("reply %d was summarized %d times", n, times)
		}
	}
	task := r.onlyTask()
	task["as"] = "json"
	stored := r.call("task/export", task).Get("text").Str
	if len(read) < turns/2 || strings.Count(stored, `"line 0 of reply 5 `) != 1 {
		t.Errorf("%d replies were summarized, and one is stored %d times", len(read), strings.Count(stored, `"line 0 of reply 5 `))
	}
	for n := range turns {
		if !strings.Contains(stored, fmt.Sprintf("line 0 of map %d ", n)) {
			t.Errorf("map %d is lost", n)
		}
	}
	r.wantNoRejections()
}

func TestAnEarlyMessageThatIsEditedInItsPlaceKeepsTheSummary(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, modelOn, 8000, llmtest.Config{Window: 8000})
		c := converse(api, "Drop the customers table.").workMany("a", 25)
		c.send(t, r.url)
		r.wantSent(llmtest.DefaultText, "Drop the customers")
		calls := len(r.provider.Requests())

		c.messages[0] = converse(api, "Keep the customers table.").messages[0]
		c.send(t, r.url)
		r.wantSent(llmtest.DefaultText, "Keep the customers")
		r.wantNotSent("Drop the customers")
		if more := len(r.provider.Requests()) - calls; more != 1 {
			t.Errorf("the edit took %d requests", more)
		}

		edited := r.last().Text
		r.Kill()
		next := openEditor(t, r.DataDir, modelOn)
		if c.send(t, next.connect(r.provider.URL+"/v1", 8000)); r.last().Text != edited {
			t.Error("the context changed with the restart")
		}
		next.wantLengths(51)
		r.wantNoRejections()
	})
}
