package condense_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/condense"
	"condenser/internal/tokens"
)

// threeStretches is a task in three parts, with where each ends.
func threeStretches() (s *script, ends []int) {
	s = newScript()
	s.human("Tune the oven.")
	for _, flour := range []string{"rye", "spelt", "barley"} {
		s.run(bash("make "+flour, "The "+flour+" dough rose by 40 percent."))
		s.agent("I settled on the stone for " + flour + ", because the tray burns it.")
		s.work(24, 800)
		ends = append(ends, len(s.history))
	}
	return s, ends
}

func TestChaptersStandInOrderWithTheirHandlesAndReplaceThePickedLines(t *testing.T) {
	s, ends := threeStretches()
	request := s.request(condense.Layer{}, 8000)
	request.Narrative = condense.Narrative{Now: "Barley is next.", Chapters: []condense.Chapter{
		{From: 0, To: ends[0], Text: "Rye came first."}, {From: ends[0], To: ends[2], Text: "Then the others."},
	}}
	layer := mustCondense(t, request)
	want := fmt.Sprintf("[m1–m%d]\nRye came first.\n[m%d–m%d]\nThen the others.\n[Where things stood at m%[3]d]\nBarley is next.", ends[0], ends[0]+1, ends[2])
	if layer.Narrative != want {
		t.Errorf("the narrative is\n%s\nwant\n%s", layer.Narrative, want)
	}
	wantTimes(t, layer.Text, 0, "Lines picked", "the tray burns it")
}

func TestTheBuiltinFillsOnlyTheGapsBetweenChapters(t *testing.T) {
	s, ends := threeStretches()
	request := s.request(condense.Layer{}, 8000)
	request.Narrative.Chapters = []condense.Chapter{{From: 0, To: ends[0], Text: "Rye came first."}, {From: ends[1], To: ends[2], Text: "Barley came last."}}
	narrative := mustCondense(t, request).Narrative
	_, afterFirst, _ := strings.Cut(narrative, "Rye came first.")
	gap, _, _ := strings.Cut(afterFirst, "Barley came last.")
	wantIn(t, gap, "the stone for spelt")
	wantTimes(t, narrative, 0, "the stone for rye", "the stone for barley")
}

func TestAtASmallBudgetTheNarrativeGetsMostOfTheRoom(t *testing.T) {
	const budget = 5000
	s := newScript()
	for step := range 20 {
		s.human(fmt.Sprintf("Look at report %d.\n%s", step, testOutput(step, 400)))
		s.work(10, 500)
		s.agent("Done.")
	}
	room, _ := condense.NarrativeRoom(budget, nil)
	request := s.request(condense.Layer{}, budget)
	request.Narrative = told(strings.Repeat("The report was slow, and an index mended it.\n", room/4), len(s.history))
	if size := tokens.Count(mustCondense(t, request).Narrative); size < budget/2 {
		t.Errorf("the narrative has %d of %d tokens", size, budget)
	}
}

func TestNowSaysWhatWasFoldedAfterIt(t *testing.T) {
	s, ends := threeStretches()
	request := s.request(condense.Layer{}, 8000)
	request.Narrative = told("Rye came first.", ends[0])
	request.Narrative.Now = "Spelt is next."
	layer := mustCondense(t, request)
	wantIn(t, layer.Narrative, fmt.Sprintf("stood at m%d; m%d–m%d came later", ends[0], ends[0]+1, layer.Cut))
}
