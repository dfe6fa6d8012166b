package rpc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

func TestWarnsOnceThenCondensesTo40kWithTheLast20WordForWord(t *testing.T) {
	rpctest.Bulky(t)
	a := open(t, start(t, on), wire.Anthropic, 200_000)
	var context session.Context
	for context.Condensation == nil {
		tokens := a.add(a.exchange(1500)...).Tokens
		equal(t, "warned", len(rpctest.Events[any](a.Sidecar, "context/didWarn")) == 1, tokens >= 140_000)
		context = a.prepare()
		equal(t, "condensed", context.Condensation != nil, tokens >= 160_000)
	}
	within(t, "tokens", context.Tokens, 15_000, 40_000)
	history := a.history()
	equal(t, "tail", joined(context.Messages[len(context.Messages)-20:]), joined(history[len(history)-20:]))
	contains(t, string(context.Messages[0]), "Make the report builder pass its checks.")
	lacks(t, joined(context.Messages), string(history[2]))
	equal(t, "announcements", len(rpctest.Events[any](a.Sidecar, "context/willCondense")), 1)
	event := a.condensations()[0]
	equal(t, "event", fmt.Sprint(event.Trigger, event.Method, event.TokensAfter), fmt.Sprint("autobuiltin", context.Tokens))
	contains(t, event.Message, "16", "k → ", "$0.00")
}

func TestWithTheFlagOffOnlyARequestThatWouldNotFitIsTruncated(t *testing.T) {
	inEveryFormat(t, nil, 20_000, func(t *testing.T, a *agent) {
		a.grow(18_000, 500)
		equal(t, "context", joined(a.prepare().Messages), joined(a.history()))
		length := a.grow(19_500, 500).Length
		context := a.prepare()
		equal(t, "method", a.condensations()[0].Method, archive.MethodTruncation)
		within(t, "tokens", context.Tokens, 8000, 10_000)
		lacks(t, joined(context.Messages), "output of step1.")
		equal(t, "stored", len(a.history()), length)
	})
}

func TestPauseStopsAutomaticCondensingAndSurvivesARestart(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 20_000)
	command := func(a *agent, name string) object {
		return ask[object](a, "workspace/executeCommand", object{"command": name, "arguments": []string{a.id}})
	}
	command(a, "compress-disable")
	a.grow(17_000, 500)
	b := a.moved(rpctest.Options{Settings: on})
	equal(t, "condensed while paused", b.prepare().Condensation, nil)
	equal(t, "paused", command(b, "compress-status")["paused"], any(true))
	command(b, "compress-enable")
	equal(t, "condensed", b.prepare().Condensation != nil, true)
	b.grow(10_000, 500)
	equal(t, "compress-now", command(b, "compress-now")["trigger"], any("manual"))
}

func TestParallelCallsAnsweredOutOfOrderAreNeverParted(t *testing.T) {
	rpctest.Bulky(t)
	inEveryFormat(t, nil, 100_000, func(t *testing.T, a *agent) {
		a.add(a.user("Check all eight."))
		for round := range 4 {
			var ids []string
			for i := range 8 {
				ids = append(ids, fmt.Sprintf("c%d_%d", round, i))
			}
			a.add(a.call(ids...)...)
			slices.Reverse(ids)
			a.add(a.results(words(round, 200), ids...)...)
		}
		a.do("task/checkpoint", object{"checkpoint": "whole"})
		changed := 0
		for keep := range 22 {
			a.configure(object{"preserveRecent": keep})
			if a.condense().Changed {
				changed++
			}
			lacks(t, joined(a.prepare().Messages), "interrupted", "Result of the earlier call")
			a.do("task/rewind", object{"checkpoint": "whole"})
		}
		within(t, "condensations", changed, 4, 22)
	})
}

func TestALateResultPairsAndAnAbortedCallIsClosedOnlyInTheContext(t *testing.T) {
	inEveryFormat(t, object{"preserveRecent": 0}, 20_000, func(t *testing.T, a *agent) {
		a.grow(10_000, 500)
		a.add(a.call("slow")...)
		equal(t, "changed", a.condense().Changed, true)
		late := a.results("done at last", "slow")
		a.add(late...)
		contains(t, joined(a.prepare().Messages), string(late[0]))

		a.add(append(a.call("aborted"), a.user("Never mind."))...)
		contains(t, joined(a.prepare().Messages), "interrupted")
		lacks(t, joined(a.history()), "interrupted")
	})
}

func TestSignedThinkingIsSentOnlyUnderThePrefixThatItAnswered(t *testing.T) {
	think := func(name string) raw {
		return encode(object{"role": "assistant", "content": []object{{"type": "thinking", "thinking": "hm", "signature": name}, {"type": "text", "text": "Done."}}})
	}
	for model, binds := range map[string]bool{"claude-fable-5-1": true, "claude-sonnet-4-5": false} {
		a := open(t, start(t, object{"preserveRecent": 6}), wire.Anthropic, 20_000)
		a.do("task/open", object{"model": object{"id": model, "contextWindow": 20_000}})
		a.grow(10_000, 300)
		a.prepare()
		a.add(think("sig-before"), a.user("Go on."))
		a.prepare()
		a.condense()
		a.add(think("sig-in-flight"), a.user("And on."))
		a.prepare()
		a.add(think("sig-after"), a.user("Further."))
		present := func(name string) bool { return strings.Contains(joined(a.prepare().Messages), name) }
		equal(t, model, fmt.Sprint(present("sig-before"), present("sig-in-flight"), present("sig-after")), fmt.Sprint(!binds, !binds, true))
		whole := a.history()
		edited := slices.Clone(whole)
		edited[len(edited)-3] = a.user("And on, reworded.")
		a.do("task/sync", object{"messages": edited})
		equal(t, model+" after an edit", present("sig-after"), !binds)
		a.do("task/sync", object{"messages": whole})
		a.do("context/undo", nil)
		equal(t, model+" undone", fmt.Sprint(present("sig-before"), present("sig-in-flight"), present("sig-after")), fmt.Sprint(true, true, !binds))
		equal(t, model+" undone, as it is shown", strings.Contains(ask[report.Sent](a, "context/sent", object{"as": "json"}).Text, "sig-after"), !binds)
	}
}

func TestAContextThatIsFullByWhatItsCallerAddsIsWarnedOfOnce(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 40_000)
	a.grow(20_000, 400)
	equal(t, "condensed", ask[session.Context](a, "context/prepare", object{"pending": 24_000}).Condensation != nil, true)
	ask[session.Context](a, "context/prepare", object{"pending": 24_000})
	a.status()
	equal(t, "warnings after the condensation", len(rpctest.Events[any](a.Sidecar, "context/didWarn")), 0)
}

func TestBrokenTextGoesInAsItCameAndComesOutValid(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 4000)
	lone := raw(`{"role":"user","content":"half \ud83d of a face"}`)
	a.add(lone)
	contains(t, joined(a.prepare().Messages), `half \ufffd of`)
	a.add(append(a.call("c"), a.results(strings.Repeat("👩‍👩‍👧🎉", 5000), "c")...)...)
	lacks(t, joined(a.prepare().Messages[1:]), `\ufffd`, "\ufffd")
	equal(t, "stored", string(a.history()[0]), string(lone))
}

func TestALargeTailDoesNotMakeEveryTurnCondense(t *testing.T) {
	a := open(t, start(t, on), wire.OpenAIChat, 10_000)
	a.grow(1500, 300)
	a.add(a.user(words(1, 2300)), a.say(words(2, 2300)), a.user(words(3, 2400)))
	within(t, "tokens", a.prepare().Tokens, 1, 5000)
	for range 12 {
		a.add(a.exchange(1000)...)
		a.prepare()
	}
	within(t, "condensations", len(a.condensations()), 2, 4)
}

func TestAFrameThatFillsTheWindowIsNamedAndCostsNoSummary(t *testing.T) {
	a, model := withModel(t, 8000, nil)
	a.do("task/open", object{"system": words(1, 3000), "tools": []object{{"name": "big", "description": words(2, 5000)}}})
	a.grow(9000, 300)
	a.refused("context/prepare", nil, "system prompt (", "tools (", "8000")
	equal(t, "summary calls", len(model.Requests()), 0)
}

func TestAHugeNewestResultKeepsItsHeadErrorsTailAndHandle(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 32_000)
	log := "first line\n" + words(1, 500_000) + "\nERROR: disk quota in the middle\n" + words(2, 500_000) + "\nfatal: the last line"
	a.add(append(append([]raw{a.user("Build it.")}, a.call("big")...), a.results(log, "big")...)...)
	context := a.prepare()
	within(t, "tokens", context.Tokens, 100, 6400)
	contains(t, string(context.Messages[len(context.Messages)-1]), "first line", "ERROR: disk quota", "fatal: the last line", "m3")
	page := ask[recall.Page](a, "task/read", object{"handle": "m3", "offset": len(log) - 20})
	equal(t, "the original's end", page.Text, "fatal: the last line")
}

func TestASmallContextHasNothingToGain(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	equal(t, "empty", a.condense().Changed, false)
	a.add(a.user("Hello."), a.say("Hello."))
	equal(t, "small", a.condense().Changed, false)
	equal(t, "announcements", len(rpctest.Events[any](a.Sidecar, "context/willCondense")), 0)
}

func TestAPreviewChangesNothingAndItsEditedNarrativeIsApplied(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	before := a.grow(12_000, 300)
	preview := ask[session.Preview](a, "context/preview", nil)
	within(t, "after", preview.TokensAfter, 1, 4000)
	contains(t, ask[struct{ Text string }](a, "context/handoff", nil).Text, "Make the report builder")
	equal(t, "tokens", a.status().Tokens, before.Tokens)
	made := ask[report.Condensation](a, "context/condense", object{"narrative": "We chose the slow path on purpose.", "covers": preview.Covers})
	equal(t, "method", made.Method, archive.MethodEdited)
	contains(t, joined(a.prepare().Messages), "We chose the slow path on purpose.")
}

func TestProgressIsReportedForAToken(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	a.grow(12_000, 500)
	ask[any](a, "context/condense", object{"workDoneToken": "t1"})
	equal(t, "progress", fmt.Sprint(rpctest.Events[struct {
		Token string
		Value struct{ Kind string }
	}](a.Sidecar, "$/progress")), "[{t1 {begin}} {t1 {end}}]")
}
