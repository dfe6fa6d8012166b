package ledger

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"condenser/condense/names"
)

func (r *Record) freshness(f fact) float64 { return names.Freshness(r.clock - f.clock) }

// fillers are the words of a focus that say nothing of its subject.
var fillers = []string{"the", "and", "for", "all", "keep", "focus", "about", "with", "that", "this", "what", "everything", "details"}

func (d *draft) inFocus(text string) bool {
	if len(d.focus) == 0 {
		return false
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc(d.focus, func(word string) bool { return strings.Contains(text, word) })
}

// rank orders each section by worth.
func (d *draft) rank() {
	var turns []string
	for _, e := range d.entries[earlierRequests] {
		turns = append(turns, e.text)
	}
	novelty := novelties(turns)
	for _, entries := range d.entries {
		for i, e := range entries {
			// Messages break the tie where no calls are made.
			e.worth = d.freshness(e.fact) * (1 + float64(e.at)/float64(len(d.history)))
			switch e.section {
			case earlierRequests:
				e.worth = turnWorth(e, novelty[i], i, len(entries))
			case narrative:
				e.worth *= conclusionWorth(e)
			case commands:
				if len(e.programs) > 0 || e.report {
					e.worth *= 3
				}
			case changed, read:
				e.worth = e.heat
			case todos:
				if e.worth = 1; e.minor {
					e.worth = 0
				}
			}
			if e.focused = d.inFocus(e.key) || d.inFocus(e.text) || e.outcome != nil && e.section == commands && d.inFocus(e.outcome.Output); e.focused {
				e.worth = (e.worth + 1) * 4
			}
		}
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.worth, a.worth) })
	}
}

// turnWorth puts rules and the task's first turn first, and turns that repeat the others last.
func turnWorth(e *entry, novelty float64, position, turns int) float64 {
	worth := novelty * (1 + float64(position)/float64(turns))
	if e.rule = isRule(e.text); e.rule {
		worth += 4 * math.Sqrt(novelty)
	}
	if position == 0 {
		worth += 2
	}
	if isAssent(e.text) && !e.rule {
		worth /= 2
	}
	return worth
}

// conclusionWorth prefers an answer to a remark, and a remark to the mere announcement of a call.
func conclusionWorth(e *entry) float64 {
	const fullLength = 400
	worth := float64(min(len(e.text), fullLength)) / fullLength
	if e.final {
		return 1 + 3*worth
	}
	return worth
}
