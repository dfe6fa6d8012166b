package condense_test

import (
	"errors"
	"testing"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/tokens"
)

func mustTruncate(t *testing.T, request condense.Request, limit int) condense.Layer {
	t.Helper()
	layer, err := condense.Truncate(request)
	if err != nil {
		t.Fatalf("Truncate: %v", err)
	}
	checkContext(t, request, layer, limit)
	return layer
}

func TestTruncationLeavesOutOnlyTheOldestAndSaysSo(t *testing.T) {
	s := newScript()
	s.human("Rename the loader.")
	s.work(60, 300)
	request := s.request(condense.Layer{}, 5000)
	request.Pins = []condense.Pin{{Handle: "p1", Note: "Use tabs."}}
	layer := mustTruncate(t, request, request.Budget)
	wantTimes(t, layer.Text, 1, "m1–"+s.history[layer.Cut-1].Handle, "Use tabs.", "Rename the loader.")
	if size := chat.Tokens(contextOf(request, layer)); size < 4500 || len(layer.Trims) > 0 {
		t.Errorf("only %d tokens are left, with %d trims", size, len(layer.Trims))
	}
	if _, err := condense.Truncate(s.request(layer, 5000)); !errors.Is(err, condense.ErrNothingToGain) {
		t.Errorf("a context that fits: %v", err)
	}

	s.work(10, 300)
	s.agent("It is renamed.")
	s.human("Now the parser.")
	wantTimes(t, mustTruncate(t, s.request(layer, 5000), 5000).Text, 0, "Rename the loader.", "Now the parser.")
}

func TestRepeatedTruncationsKeepACondensationWithoutGrowing(t *testing.T) {
	s := newScript()
	s.human("Never push.")
	s.agent("Understood.")
	s.human("Rename the loader.")
	s.work(60, 300)
	layer := mustCondense(t, s.request(condense.Layer{}, 2000))
	size := tokens.Count(layer.Text)
	for round := range 8 {
		live := "Rename the loader."
		if round >= 4 {
			live = "Now the parser."
		}
		if round >= 6 {
			live = "Now the docs."
		}
		switch round {
		case 4: // in mid-turn, so that it joins the live request
			s.human(live)
		case 6:
			s.agent("Both are done.")
			s.human(live)
		}
		s.work(60, 300)
		layer = mustTruncate(t, s.request(layer, 5000), 5000)
		wantTimes(t, layer.Text, 1, chat.CondensedTag, "<left_out>", "<live_request>", "Never push.", "Rename the loader.")
		wantTimes(t, between(layer.Text, "live_request"), 1, live)
		if grown := tokens.Count(layer.Text) - size; grown > 60 {
			t.Fatalf("round %d: the message has grown by %d tokens", round, grown)
		}
	}
}

func TestTruncationKeepsTheLastExchangeWholeUpToTheCeiling(t *testing.T) {
	s := newScript()
	s.human("Read it.")
	s.work(20, 500)
	content := source(1, 3000)
	s.run(readFile("big.go", content))
	request := s.request(condense.Layer{}, 2000)
	wantTimes(t, plainContext(request, mustTruncate(t, request, request.Ceiling)), 1, content)
}
