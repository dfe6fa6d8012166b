package session

import (
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/store"
)

// An agent's own summary forgets what the human said. Until our next condensation quotes that, it follows the summary as a recall.

const (
	mostWords = 4000
	// wordsShareOfRoom keeps them to a part of a small target.
	wordsShareOfRoom = 4
)

// lastCompaction is the first node after the agent's latest compaction, unless a condensation of ours has come since. Else it is 0.
func (t *task) lastCompaction() int {
	for _, number := range slices.Backward(t.branch) {
		if active := t.active(); active != nil && number <= active.Tip {
			break
		}
		if t.node(number).Continues != 0 {
			return number
		}
	}
	return 0
}

// wordsInContext is the node whose compaction the human's words in the context make up for, or 0.
func (t *task) wordsInContext() int {
	for _, r := range slices.Backward(t.recalls) {
		if r.WordsFor != 0 && r.Record == t.head.Active && t.holds(r.WordsFor) {
			return r.WordsFor
		}
	}
	return 0
}

// carryWords adds the human's earlier words to the context if it lacks them, and reports whether it tried.
func (t *task) carryWords() (bool, error) {
	first, p := t.lastCompaction(), t.policy()
	if first == 0 || first == t.wordsInContext() || !p.settings.AutoCondenseContext {
		return false, nil
	}
	past, err := t.entries(slices.DeleteFunc(slices.Clone(t.past()), func(number int) bool { return number >= first }))
	if err != nil {
		return false, err
	}
	words := storedRecall{recallPlace: recallPlace{Node: t.placeForWords(first), Record: t.head.Active}, WordsFor: first}
	if words.Node != 0 {
		words.Text = condense.HumanWords(past, t.view.messages, min(mostWords, t.unscale(p.target-p.fixed)/wordsShareOfRoom))
		words.Tokens = tokens.Count(words.Text)
	}
	return true, t.write(func(tx *store.Tx) error {
		if t.lastCompaction() != first || t.wordsInContext() == first || t.head.Active != words.Record {
			return errUnchanged
		}
		t.head.Recalls++
		return tx.Encode(store.Recalls, t.head.Recalls, words)
	})
}

// placeForWords is the agent's summary, or else the user message nearest to where its history was shortened.
func (t *task) placeForWords(first int) int {
	isUsers := func(number int) bool { return t.live[number] != nil && t.node(number).Role == chat.User }
	isSummary := func(number int) bool { return isUsers(number) && holdsSummary(t.live[number]) }
	length, _ := t.lengthAt(first)
	before, after := slices.Clone(t.branch[:length-1]), t.branch[length-1:]
	slices.Reverse(before)
	if at := slices.IndexFunc(after, isSummary); at >= 0 {
		return after[at]
	}
	for _, number := range slices.Concat(after, before) {
		if isUsers(number) {
			return number
		}
	}
	return 0
}
