package rpc_test

import (
	"slices"
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
)

func TestAFreshResultGoesUpWholeOnceAndIsThenFolded(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 32_000)
	a.grow(16_000, 4000)
	result := a.results(words(7, 14_000), "big")
	a.add(slices.Concat(a.call("big"), result)...)
	context := a.prepare()
	equal(t, "the result", string(context.Messages[len(context.Messages)-1]), string(result[0]))
	equal(t, "unseen", context.Condensation.Unseen, "")
	equal(t, "a second condensation", a.prepare().Condensation == nil, true)

	a.grow(27_000, 4000)
	a.add(a.exchange(100)...)
	within(t, "tokens", a.prepare().Tokens, 100, a.status().Target)
}

func TestAResultLargerThanTheWindowIsCutWithAWarning(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 8000)
	a.add(slices.Concat([]raw{a.user("Build it.")}, a.call("big"), a.results(words(7, 14_000), "big"))...)
	context := a.prepare()
	contains(t, joined(context.Messages), "m3 did not fit the window")
	contains(t, context.Condensation.Sentence(), "(m3)", "before the model saw it")
}

func TestLargeInstructionsCountAsPartOfTheFixedPrompt(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 32_000)
	usual := a.status().Target
	handbook := strings.TrimSpace(words(3, 9000))
	status := a.add(a.user("<system-reminder>\nThe team's handbook\n"+handbook+"\n</system-reminder>\nTidy the loader."), a.say("Starting."))
	within(t, "instructions", status.Instructions, 8000, status.Tokens)
	within(t, "target", status.Target, status.Instructions+usual/2-1, status.CondenseAt)

	a.grow(status.CondenseAt+500, 4000)
	context := a.prepare()
	contains(t, string(context.Messages[0]), strings.Trim(string(encode(handbook)), `"`))
	a.grow(status.CondenseAt+500, 4000)
	a.add(a.exchange(100)...)
	context = a.prepare()
	equal(t, "in another process", joined(a.moved(rpctest.Options{}).prepare().Messages), joined(context.Messages))
	after := a.status()
	within(t, "instructions afterwards", after.Instructions, status.Instructions-50, status.Instructions+50)
	within(t, "tokens", context.Tokens, after.Instructions+500, after.Target+50)
	within(t, "the condensed message", after.Breakdown.Condensed, 50, usual)
}
