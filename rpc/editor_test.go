package rpc_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
	"condenser/session/summary"
)

func TestTheContextAsSentIsWhatPrepareGives(t *testing.T) {
	inEveryFormat(t, nil, 10_000, func(t *testing.T, a *agent) {
		a.grow(3000, 300)
		a.add(a.exchange(2500)...)
		a.condense()
		var sent struct{ Messages []any }
		if err := json.Unmarshal([]byte(ask[report.Sent](a, "context/sent", object{"as": "json"}).Text), &sent); err != nil {
			t.Fatal(err)
		}
		var prepared []any
		if err := json.Unmarshal(encode(a.prepare().Messages), &prepared); err != nil {
			t.Fatal(err)
		}
		equal(t, "messages", string(encode(sent.Messages)), string(encode(prepared)))

		whole := ask[report.Sent](a, "context/sent", nil).Text
		cuts := ask[struct{ Cuts []report.Cut }](a, "context/cuts", nil).Cuts
		within(t, "cut messages", len(cuts), 1, 20)
		for _, cut := range cuts {
			text := ask[report.Sent](a, "context/sent", object{"handle": cut.Handle}).Text
			contains(t, whole, text)
			equal(t, "characters sent", cut.SentCharacters, utf8.RuneCountInString(text))
			equal(t, "characters stored", cut.Characters, ask[recall.Page](a, "task/read", object{"handle": cut.Handle}).Total)
		}
		a.refused("context/sent", object{"handle": "m2"}, "not in the context")
	})
}

func TestPruningDeletesOnlyTheTasksThatWereListed(t *testing.T) {
	s := start(t, nil)
	listed, later := open(t, s, wire.Anthropic, 10_000), open(t, s, wire.Pi, 10_000)
	prune := func(days float64) []archive.Listed {
		return rpctest.Call[struct{ Tasks []archive.Listed }](s, "store/prune", object{"olderThanDays": days, "taskIds": []string{listed.id}}).Tasks
	}
	equal(t, "a listed task that is no longer old", len(prune(1)), 0)
	equal(t, "deleted", len(prune(1e-12)), 1)
	listed.refused("context/status", nil, "open or import")
	later.status()
}

func TestTheSidecarSaysWhoWritesAndWhoPays(t *testing.T) {
	s := start(t, nil)
	for settings, wanted := range map[string]string{
		`{}`:                      "that agent's own model|billed to the agent's key|the builtin",
		`{"model": "small"}`:      "small at that agent's provider",
		`{"provider": "builtin"}`: "costs nothing",
		`{"provider": "editor"}`:  "in the editor|your plan",
		`{"provider": "anthropic", "model": "small"}`:              "small at Anthropic|your Anthropic key",
		`{"baseUrl": "http://localhost:1/v1?k=x", "model": "own"}`: "own at localhost:1, and billed",
	} {
		rpctest.Call[any](s, "settings/set", object{"layers": []object{{"source": "user", "settings": object{"summarizer": raw(settings)}}}})
		contains(t, rpctest.Call[summary.Writers](s, "summary/writers", object{}).Text, strings.Split(wanted, "|")...)
	}
}
