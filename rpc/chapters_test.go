package rpc_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/events"
	"condenser/session/recall"
	"condenser/session/report"
)

// titleOf is how the reply to a request starts. No other text holds that word.
func titleOf(request llmtest.Request) string { return fmt.Sprintf("Reply%dx", request.Number) }

// atLength writes as much as is asked for.
func atLength(request llmtest.Request) llmtest.Reply {
	_, words := llmtest.SummaryAsked(request.Text)
	return llmtest.Reply{Text: titleOf(request) + " follows. " + llmtest.Filler(words)}
}

func briefly(request llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Text: titleOf(request) + " follows."}
}

// withAuthor has a task far below its warning level, and a model for it.
func withAuthor(t *testing.T, respond func(llmtest.Request) llmtest.Reply) (*agent, *llmtest.Server) {
	model := llmtest.New(t, llmtest.Config{Respond: respond})
	return open(t, start(t, modelSettings(model, nil)), wire.Anthropic, 200_000), model
}

// condenseTo returns the context that it leaves.
func (a *agent) condenseTo(target int) string {
	a.t.Helper()
	equal(a.t, "method", ask[report.Condensation](a, "context/condense", object{"target": target}).Method, archive.MethodModel)
	return joined(a.prepare().Messages)
}

func titlesOf(requests ...llmtest.Request) (titles []string) {
	for _, request := range requests {
		titles = append(titles, titleOf(request))
	}
	return titles
}

// checkReadOnce checks the steps up to the last.
func checkReadOnce(t *testing.T, requests []llmtest.Request, last int) {
	t.Helper()
	var read strings.Builder
	for _, request := range requests {
		read.WriteString(request.Text)
	}
	for step := 1; step <= last; step++ {
		equal(t, fmt.Sprint("readings of step ", step), strings.Count(read.String(), fmt.Sprintf("output of step%d.", step)), 1)
	}
}

func TestTheTenthCondensationHoldsEveryChapterAndTheNewestNow(t *testing.T) {
	a, model := withAuthor(t, briefly)
	var shown string
	for range 10 {
		a.grow(a.status().Tokens+14_000, 1000)
		shown = a.condenseTo(8000)
	}
	chapters, pages := model.Asking(llmtest.Chapter), model.Asking(llmtest.Now)
	checkReadOnce(t, chapters, a.turns-1)
	equal(t, "chapters and pages", fmt.Sprint(len(chapters), len(pages)), "10 10")
	contains(t, shown, titlesOf(append(chapters, pages[9])...)...)
	lacks(t, shown, titlesOf(pages[:9]...)...)
	lacks(t, chapters[9].Text, "Reply")
	contains(t, chapters[9].Text, "Make the report builder pass")
	contains(t, pages[9].Text, titlesOf(chapters...)...)
}

func TestWhatEndsAJobLosesOnlyTheChaptersInHand(t *testing.T) {
	for _, end := range []string{"failure", "cancel", "kill"} {
		t.Run(end, func(t *testing.T) {
			a, model := withAuthor(t, briefly)
			// This window has room for one call at a time.
			settings := modelSettings(model, object{"contextWindow": 40_000})
			a.configure(settings)
			third := llmtest.Reply{Stall: make(chan struct{})}
			if end == "failure" {
				third = llmtest.Reply{Status: http.StatusUnauthorized}
			}
			model.Script(llmtest.Reply{Text: "The first is kept."}, llmtest.Reply{Text: "The second is kept."}, third)
			a.grow(80_000, 2000)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error)
			go func() { ended <- a.Call(ctx, "context/preview", a.params(nil), nil) }()
			model.Wait(3)
			switch end {
			case "cancel":
				cancel()
			case "kill":
				a.Kill()
			}
			<-ended
			a = a.moved(rpctest.Options{})
			a.awaitSummary()

			made := a.condense()
			equal(t, "method and calls", fmt.Sprint(made.Method, " ", len(model.Requests())), "builtin 3")
			within(t, "calls billed", made.Cost.Count, 2, 3)
			contains(t, joined(a.prepare().Messages), "The first is kept.", "The second is kept.")

			a = a.moved(rpctest.Options{Settings: settings})
			a.grow(a.status().Tokens+20_000, 2000)
			contains(t, a.condenseTo(20_000), "The first is kept.", "The second is kept.", titleOf(model.Wait(4)))
			checkReadOnce(t, slices.Delete(model.Asking(llmtest.Chapter), 2, 3), a.turns-1)
		})
	}
}

func TestARewindKeepsTheChaptersBeforeItAndAnUndoKeepsAll(t *testing.T) {
	a, model := withAuthor(t, briefly)
	length := a.grow(60_000, 2000).Length
	a.condenseTo(10_000)
	chapters := titlesOf(model.Asking(llmtest.Chapter)...)
	equal(t, "chapters", len(chapters), 3)
	a.do("context/undo", nil)
	contains(t, a.condenseTo(10_000), chapters...)
	equal(t, "chapters after an undo", len(model.Asking(llmtest.Chapter)), 3)

	a.do("task/rewind", object{"length": length - 8})
	a.grow(60_000, 2000)
	shown := a.condenseTo(10_000)
	contains(t, shown, chapters[:2]...)
	lacks(t, shown, chapters[2])
	equal(t, "chapters after a rewind", len(model.Asking(llmtest.Chapter)), 4)
	lacks(t, fmt.Sprint(ask[recall.Found](a, "task/search", object{"query": chapters[2]})), chapters[2])
	a.refused("task/read", object{"handle": "ch3"}, "ch3")
}

func TestChaptersOutliveTheAgentsOwnCompactionAndAnExport(t *testing.T) {
	a, model := withAuthor(t, briefly)
	a.grow(40_000, 2000)
	a.condenseTo(10_000)
	early, history := titlesOf(model.Asking(llmtest.Chapter)...), a.history()
	own := a.user("This session is being continued from a previous conversation that ran out of context. The reports are half built.")
	a.do("task/sync", object{"messages": append([]raw{own}, history[len(history)-4:]...)})
	a.grow(25_000, 2000)

	moved := &agent{Sidecar: start(t, modelSettings(model, nil)), dialect: a.dialect, t: t, id: a.id}
	ask[any](moved, "task/import", object{"path": saved(t, a.export("json"))})
	contains(t, moved.condenseTo(10_000), early...)
	checkReadOnce(t, model.Asking(llmtest.Chapter), len(history)/2-2)
}

func TestTheOldestChaptersAreMergedFromTheUnmergedWhichStayInReach(t *testing.T) {
	a, model := withAuthor(t, atLength)
	a.do("task/open", object{"recall": true})
	a.grow(80_000, 2000)
	shown := a.condenseTo(5000)
	first := model.Asking(llmtest.Chapter)[0]
	contains(t, shown, titleOf(model.Asking(llmtest.Merge)[0]), recall.ChaptersHint)
	lacks(t, shown, titleOf(first))

	hit := ask[recall.Found](a, "task/search", object{"query": titleOf(first)}).Hits[0]
	contains(t, ask[recall.Page](a, "task/read", object{"handle": hit.Handle}).Text, atLength(first).Text[:200])
	contains(t, ask[recall.Page](a, "task/read", object{"handle": "m1-m60"}).Text, hit.Handle+" ("+hit.Chapter+")")

	a.do("context/undo", nil)
	a.condenseTo(5000)
	equal(t, "merges, while the first fits", len(model.Asking(llmtest.Merge)), 1)

	a.grow(25_000, 2000)
	shown = a.condenseTo(5000)
	merges := model.Asking(llmtest.Merge)
	contains(t, merges[1].Text, titleOf(first))
	lacks(t, merges[1].Text+shown, titleOf(merges[0]))

	a.grow(40_000, 2000)
	shown = a.condenseTo(30_000)
	contains(t, shown, titlesOf(model.Asking(llmtest.Chapter)[:5]...)...)
	lacks(t, shown, titleOf(merges[1]), recall.ChaptersHint)
}

func TestChaptersCountThoughNowFails(t *testing.T) {
	a, model := withAuthor(t, briefly)
	a.grow(20_000, 2000)
	a.condenseTo(10_000)
	model.Script(llmtest.Reply{Text: "The second chapter."}, llmtest.Reply{Status: http.StatusUnauthorized})
	a.grow(30_000, 2000)
	shown := a.condenseTo(10_000)
	contains(t, shown, titleOf(model.Wait(1)), "The second chapter.")
	lacks(t, shown, titleOf(model.Wait(2)))
	contains(t, rpctest.Events[events.Failed](a.Sidecar, "context/didFail")[0].Message, "incomplete", "401")
}

func TestAnEditedPreviewStandsForItsChaptersUntilItIsUndone(t *testing.T) {
	a, model := withAuthor(t, briefly)
	a.do("task/open", object{"model": object{"id": "test-model", "contextWindow": 60_000}})
	a.grow(20_000, 2000)
	preview := ask[session.Preview](a, "context/preview", nil)
	contains(t, preview.Narrative, titlesOf(model.Wait(1), model.Wait(2))...)
	ask[any](a, "context/condense", object{"narrative": "The refunds team must review this.", "covers": preview.Covers})
	a.grow(30_000, 500)
	shown := a.condenseTo(10_000)
	chapters := model.Asking(llmtest.Chapter)
	contains(t, shown, "refunds team", titleOf(chapters[1]))
	lacks(t, shown, titleOf(chapters[0]))
	contains(t, model.Asking(llmtest.Now)[1].Text, "refunds team")

	a.do("context/undo", nil)
	a.do("context/undo", nil)
	shown = a.condenseTo(10_000)
	contains(t, shown, titlesOf(chapters...)...)
	lacks(t, shown, "refunds team")
	checkReadOnce(t, model.Asking(llmtest.Chapter), a.turns-1)
}

func TestAnEditedPreviewHidesNoChapterThatItDidNotShow(t *testing.T) {
	a, model := withAuthor(t, briefly)
	a.do("task/open", object{"model": object{"id": "test-model", "contextWindow": 100_000}})
	a.grow(30_000, 1000)
	a.condenseTo(10_000)
	a.do("context/undo", nil)
	a.add(a.exchange(100)...)
	a.add(a.exchange(100)...)
	preview := ask[session.Preview](a, "context/preview", object{"focus": "reports"})
	chapters := titlesOf(model.Asking(llmtest.Chapter)...)
	last := chapters[len(chapters)-1]
	lacks(t, preview.Narrative, last)

	edit := object{"narrative": preview.Narrative, "covers": preview.Covers}
	equal(t, "the narrative after a round trip", ask[session.Preview](a, "context/preview", edit).Narrative, preview.Narrative)
	ask[any](a, "context/condense", edit)
	a.grow(30_000, 1000)
	contains(t, a.condenseTo(10_000), chapters...)
}

func TestAnEditOfTheBuiltinsNarrativeKeepsThePickedLines(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 100_000)
	a.add(a.user("Bake the bread."))
	a.add(a.say("I settled on the stone, because the tray burns it."))
	a.add(a.user("Go on."))
	a.add(slices.Concat(a.call("bake"), a.results("The rye dough rose by 40 percent.", "bake"))...)
	a.grow(30_000, 1000)
	preview := ask[session.Preview](a, "context/preview", nil)
	contains(t, preview.After, "rose by 40 percent")
	edited := ask[session.Preview](a, "context/preview", object{"narrative": "Use the tray.", "covers": preview.Covers})
	contains(t, edited.After, "Use the tray.", "rose by 40 percent")
	lacks(t, edited.After, "the stone")
}

func TestALongNarrativeOfAShortHistoryIsShortenedAndUsed(t *testing.T) {
	a, model := withAuthor(t, func(request llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: titleOf(request) + " follows. " + llmtest.Filler(700)}
	})
	a.grow(4000, 200)
	equal(t, "method", a.condense().Method, archive.MethodModel)
	contains(t, joined(a.prepare().Messages), titlesOf(model.Wait(1), model.Wait(2))...)
}
