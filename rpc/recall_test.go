package rpc_test

import (
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/session"
)

func TestSearchRanksWordsPathsIdentifiersAndCJK(t *testing.T) {
	a := open(t, start(t, nil), wire.OpenAIChat, 20_000)
	a.add(
		a.user("The retry budget is per host."),
		a.say(words(1, 400)+" edited src/net/Backoff.go so that nextDelayFor is pure "+words(2, 400)),
		a.user("データベースの接続がタイムアウトします"),
		a.say("A budget is a number. I will retry."),
	)
	a.grow(12_000, 500)
	a.condense()
	for query, want := range map[string]string{
		"retry budget": "m1", "net/backoff.go": "m2", "/abs/src/net/Backoff.go": "m2", "DelayFor": "m2", "接続タイムアウト": "m3",
	} {
		hits := ask[struct{ Hits []session.Hit }](a, "task/search", object{"query": query}).Hits
		equal(t, query, hits[0].Handle, want)
		if want == "m2" {
			contains(t, hits[0].Excerpt, "Backoff.go")
		}
	}
	a.refused("task/search", object{"query": " "}, "empty")
}

func TestReadPagesAnOriginalAndStaysInItsTask(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	text := strings.Repeat("naïve 🎉 ", 3000) + "end"
	a.add(a.user(text), a.say("Read."))
	var whole string
	for offset := 0; ; {
		page := ask[session.Page](a, "task/read", object{"taskId": "", "handle": a.id + "/m1", "offset": offset})
		if whole, offset = whole+page.Text, page.NextOffset; offset == 0 {
			break
		}
	}
	equal(t, "text", whole, text)
	contains(t, ask[session.Page](a, "task/read", object{"handle": "m1-m2", "limit": 99_000}).Text, text, "Read.")
	a.refused("task/read", object{"handle": "other/m1"}, "belongs to task")
}

func TestPinsSurviveWordForWordAndThoseThatCannotFitAreRefused(t *testing.T) {
	for _, settings := range []object{on, nil} {
		a := open(t, start(t, settings), wire.Anthropic, 20_000)
		a.grow(19_500, 150)
		lacks(t, joined(a.prepare().Messages), strings.Trim(string(encode(words(2, 150))), `"`))
		a.do("task/pin", object{"handle": "m5"})
		a.do("task/pin", object{"note": "Ship on the green branch only."})
		for range 3 {
			condensed, _ := wire.Anthropic.Parse(a.prepare().Messages[0])
			contains(t, condensed.Plain(), "Ship on the green branch only.", strings.TrimSpace(words(2, 150)))
			a.grow(19_500, 1500)
		}
		a.refused("task/pin", object{"note": words(1, 5000)}, "room for", "unpin")
		equal(t, "pins", len(a.do("task/unpin", object{"handle": "p1"}).Pins), 1)
		lacks(t, joined(a.prepare().Messages), "green branch")
	}
}

func TestRecallIsMentionedOnlyWhereTheAgentHasTheTools(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 20_000)
	a.grow(17_000, 500)
	lacks(t, joined(a.prepare().Messages), "condenser_read")
	a.do("task/open", object{"tools": []object{{"name": "mcp__condenser__condenser_read"}}})
	a.grow(17_000, 500)
	contains(t, joined(a.prepare().Messages), "condenser_read", a.id)
}

func TestALatePinCondensesNothingAndOutlastsAnUndo(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	for range 2 {
		a.grow(15_000, 500)
		a.condense()
	}
	a.do("task/pin", object{"note": "Ship on Fridays."})
	contains(t, string(a.prepare().Messages[0]), "Ship on Fridays.")
	a.do("context/undo", nil)
	contains(t, string(a.prepare().Messages[0]), "Ship on Fridays.")
	equal(t, "condensations", len(a.condensations()), 2)
}
