package recall

import (
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/archive"
)

// An agent's own summary forgets what the human said. Until our next condensation quotes that, it follows the summary.

const mostWords = 4000

// LacksWords reports whether the agent has compacted, and the context is still without the human's earlier words.
func LacksWords(s *archive.Snapshot) bool {
	first := s.LastCompaction()
	return first != 0 && first != s.WordsFor()
}

// HumanWords quotes the human's earlier words in at most room tokens, for a snapshot that LacksWords.
func HumanWords(s *archive.Snapshot, room int) (archive.Addition, error) {
	first := s.LastCompaction()
	words := archive.Addition{Place: archive.Place{Node: placeForWords(s, first), Condensation: s.ActiveNumber()}, WordsFor: first}
	past, err := s.Entries(slices.DeleteFunc(slices.Clone(s.Past()), func(number int) bool { return number >= first }))
	if err == nil && words.Node != 0 {
		words.Text = condense.HumanWords(past, s.Context().Messages, min(room, mostWords))
		words.Tokens = tokens.Count(words.Text)
	}
	return words, err
}

// placeForWords is the agent's summary, or else the user message nearest to where its history was shortened.
func placeForWords(s *archive.Snapshot, first int) int {
	isUsers := func(number int) bool { return s.Kept(number) != nil && s.Node(number).Role == chat.User }
	length, _ := s.LengthAt(first)
	before, after := slices.Clone(s.Branch()[:length-1]), s.Branch()[length-1:]
	if at := slices.IndexFunc(after, func(number int) bool { return isUsers(number) && s.Kept(number).HoldsSummary() }); at >= 0 {
		return after[at]
	}
	slices.Reverse(before)
	for _, number := range slices.Concat(after, before) {
		if isUsers(number) {
			return number
		}
	}
	return 0
}
