package summary

import (
	"slices"

	"condenser/internal/chat"
	"condenser/session/archive"
)

const (
	// languageSample is how many of the human's turns tell the model their language.
	languageSample = 3
	// mostInput bounds the bill for a long history that no model has summarized yet. The ledger still covers the rest.
	mostInput = 1_000_000
	// focusRereading is how many tokens of what is already narrated a model reads again for a focus.
	// The last narrative may have dropped just what the focus is about.
	focusRereading = 200_000
)

// Narrated is how many of the history's first messages need no further narrative.
func Narrated(s *archive.Snapshot) int { return max(s.Layer().LastNarrative.Length, s.Leading()) }

// Settled is how many of them a summary may cover, or 0 before the first reply. Clients retry and reword their last exchange, which would void it.
func Settled(s *archive.Snapshot) int {
	if length, replied := s.BeforeLastReply(); replied {
		return min(length, s.Length()-s.Unsettled())
	}
	return 0
}

// inputFor gathers what the last narrative leaves to tell of the first length messages.
func inputFor(s *archive.Snapshot, length int, focus string) (Input, error) {
	from, size := length, 0
	readBack := func(floor, most int) {
		for ; from > floor && size < most; from-- {
			size += s.Node(s.TipAt(from)).Size.Total()
		}
	}
	readBack(Narrated(s), mostInput)
	if focus != "" {
		readBack(s.Leading(), focusRereading)
	}
	var said []int
	for _, number := range slices.Backward(s.Branch()) {
		if len(said) < languageSample && s.Node(number).Size.Human > 0 {
			said = slices.Insert(said, 0, number)
		}
	}
	entries, err := s.Entries(slices.Concat(said, s.Branch()[from:length]))
	if err != nil {
		return Input{}, err
	}
	input := Input{Previous: s.Layer().LastNarrative.Text, Messages: entries[len(said):], Focus: focus}
	for _, entry := range entries[:len(said)] {
		if !entry.Has(chat.Result) {
			input.Human = append(input.Human, entry.Said(chat.Human))
		}
	}
	return input, nil
}
