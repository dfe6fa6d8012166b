package spending

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"condenser/condense/excerpt"
	"condenser/internal/agent/logs"
)

const quoteLength = 120

func compactionsOf(conversations []*conversation, projects map[*logs.Bill]*Project) []Compaction {
	all := []Compaction{}
	for _, c := range conversations {
		for _, made := range slices.Backward(c.Compactions) {
			if made.IsCopy {
				continue
			}
			told := Compaction{
				Log: c.bill.Path, Agent: c.bill.Agent, Project: projects[c.bill].Name, At: made.At,
				TokensBefore: made.Before, TokensAfter: made.After, ByCondenser: made.ByCondenser,
				Unreadable: !made.HasSummary && len(made.Turns) > 0, Turns: len(made.Turns), Dropped: []string{},
			}
			for at, turn := range made.Turns {
				if !made.Kept[at] {
					told.Dropped = append(told.Dropped, quote(turn, made.Left))
				}
			}
			told.Sentence = told.sentence()
			all = append(all, told)
		}
	}
	slices.SortStableFunc(all, func(a, b Compaction) int { return b.At.Compare(a.At) })
	return all
}

// quote starts at the first sentence that is not left. It redacts before it cuts, since half a secret may not look like one.
func quote(turn logs.Words, left logs.Passage) string {
	isUnseen := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	text := excerpt.Redact(string(turn))
	if lost := string(left.Lacks(logs.Words(text))); lost != text {
		text = "… " + lost
	}
	line := []rune(strings.Join(strings.FieldsFunc(text[:min(len(text), 16*quoteLength)], isUnseen), " "))
	if len(line) > quoteLength {
		return string(line[:quoteLength-1]) + "…"
	}
	return string(line)
}

func (c Compaction) sentence() string {
	who, dropped := "It", fmt.Sprintf("%d of your %d turns", len(c.Dropped), c.Turns)
	if c.ByCondenser {
		who = "With Condenser's record, it"
	}
	if c.Turns == 1 {
		dropped = "your only turn"
	}
	switch {
	case c.Turns == 0:
		return who + " had none of your turns to keep."
	case len(c.Dropped) == 0:
		return fmt.Sprintf("%s kept your %s word for word.", who, Count(c.Turns, "turn"))
	case c.Unreadable:
		return fmt.Sprintf("%s left %s to its summary, which is encrypted or not in the log, so what remains is unknown.", who, dropped)
	case c.ByCondenser:
		return fmt.Sprintf("%s shortened or left out %s; the originals can be searched.", who, dropped)
	}
	return fmt.Sprintf("%s dropped or reworded %s.", who, dropped)
}

// DroppedTurns leaves out the compactions whose summary can't be read, as those may have kept them.
func (r *Report) DroppedTurns() (turns int) {
	for _, compaction := range r.Compactions {
		if !compaction.Unreadable {
			turns += len(compaction.Dropped)
		}
	}
	return turns
}
