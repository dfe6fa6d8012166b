package rpc_test

import (
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

func TestAFocusTakesEffectStraightAfterACondensation(t *testing.T) {
	a, model := withModel(t, 40_000, nil)
	a.grow(20_000, 400)
	a.condense()
	model.Script(llmtest.Reply{Text: llmtest.DefaultText + " The second step printed a report."})
	focused := ask[report.Condensation](a, "context/condense", object{"focus": "the output of step2"})
	equal(t, "method", focused.Method, archive.MethodModel)
	contains(t, model.Wait(3).Text, "the output of step2", "output of step2.")
	contains(t, joined(a.prepare().Messages), "The second step printed a report.")
	contains(t, focused.Sentence(), "Its focus is “the output of step2”")
}

func TestWithNoModelTheNoticeSaysHowFarAFocusGoes(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.grow(20_000, 400)
	a.condense()
	contains(t, ask[report.Condensation](a, "context/condense", object{"focus": "step2"}).Sentence(), "No model wrote", "step2")
}

func TestAnEditedNarrativeAppliesAfterAnotherCondensationCameFirst(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 20_000)
	a.grow(10_000, 400)
	edit := object{"narrative": "The refunds team must review this.", "covers": ask[session.Preview](a, "context/preview", nil).Covers}
	a.grow(17_000, 400)
	equal(t, "condensed", a.prepare().Condensation != nil, true)
	contains(t, ask[session.Preview](a, "context/preview", edit).After, "refunds team")
	equal(t, "method", ask[report.Condensation](a, "context/condense", edit).Method, archive.MethodEdited)
	contains(t, joined(a.prepare().Messages), "refunds team")
}

func TestTheStatusSaysWhetherAnUndoWouldWork(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 20_000)
	equal(t, "with no condensation", a.grow(15_000, 400).CanUndo, false)
	a.condense()
	equal(t, "straight after one", a.status().CanUndo, true)
	equal(t, "once it would not fit", a.grow(12_000, 400).CanUndo, false)
	a.refused("context/undo", nil, "refused")
}

func TestTheStatusFollowsARewindUntilItIsUndoneOrCancelled(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	a.grow(1000, 100)
	history := a.history()
	rewound := a.do("task/rewind", object{"length": 3}).Rewind
	equal(t, "cancelled at once", rewound.Cancelled, false)
	undone := a.do("task/rewind", object{"handle": rewound.Handle})
	equal(t, "length", undone.Length, len(history))
	equal(t, "after the undo", undone.Rewind, nil)

	a.do("task/rewind", object{"length": 3})
	equal(t, "resent", a.do("task/sync", object{"messages": append(history, a.say("Done."))}).Rewind.Cancelled, true)
	a.do("task/rewind", object{"length": 3})
	equal(t, "after other work", a.add(a.say("Another way.")).Rewind, nil)
}

func TestATargetThatWasLoweredSaysSo(t *testing.T) {
	equal(t, "as set", open(t, start(t, nil), wire.Pi, 20_000).status().TargetAsked, 0)
	lowered := open(t, start(t, object{"threshold": 0.5, "target": 0.45}), wire.Pi, 20_000).status()
	equal(t, "target", lowered.Target, 7500)
	equal(t, "asked", lowered.TargetAsked, 9000)
}
