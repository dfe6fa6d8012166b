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
	turnWorths, commandWorths := d.turnWorths(), commandWorths(d.entries[commands])
	for _, entries := range d.entries {
		for _, e := range entries {
			// Messages break the tie where no calls are made.
			e.worth = d.freshness(e.fact) * (1 + float64(e.at)/float64(len(d.history)))
			switch e.section {
			case earlierRequests:
				e.worth, e.rule = turnWorths[e.key], isRule(e.text)
			case commands:
				e.worth *= commandWorths[e]
			case changed, read:
				e.worth = e.heat
			case todos:
				e.worth = 1
				if e.minor {
					e.worth = 0
				}
			}
			hasOutput := e.outcome != nil && e.section == commands
			e.focused = d.inFocus(e.key) || d.inFocus(e.text) || (hasOutput && d.inFocus(e.outcome.Output))
			if e.focused {
				e.worth = (e.worth + 1) * 4
			}
		}
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.worth, a.worth) })
	}
}

// commandWorths prefers a command that does work to one that only looks, one that the agent keeps running to one
// that it ran once, and the latest run of a program to its earlier ones.
func commandWorths(entries []*entry) map[*entry]float64 {
	const workWorth = 3
	worths, laterRuns := map[*entry]float64{}, map[string]int{}
	for _, e := range slices.Backward(inOrder(entries)) {
		worths[e] = math.Sqrt(float64(max(e.count, 1)))
		if work := strings.Join(e.programs, ";"); work != "" {
			laterRuns[work]++
			worths[e] *= workWorth / float64(laterRuns[work])
		}
	}
	return worths
}

// turnWorths puts rules and the task's first turn first, and turns that repeat the others last. It rates all
// turns, folded or not, so that their order doesn't depend on the cut.
func (r *Record) turnWorths() map[string]float64 {
	var keys, texts []string
	worths := map[string]float64{}
	for _, f := range r.facts {
		if _, seen := worths[f.key]; f.section == earlierRequests && !seen {
			worths[f.key] = 0
			keys, texts = append(keys, f.key), append(texts, f.text)
		}
	}
	for position, novelty := range novelties(texts) {
		worth := novelty * (1 + float64(position)/float64(len(texts)))
		if isRule(texts[position]) {
			worth += 4 * math.Sqrt(novelty)
		}
		if position == 0 {
			worth += 2
		}
		worths[keys[position]] = worth
	}
	return worths
}

// novelties rates each text from 0 to 1 by how few of the others share the words of its prose.
func novelties(texts []string) []float64 {
	words := make([][]string, len(texts))
	holders := map[string]int{}
	for i, text := range texts {
		if len(text) > longestPiece {
			text = opening(text) + " " + strings.Join(Prose(text[:min(len(text), ruleReach)]), " ")
		}
		words[i] = wordsOf(text)
		for _, word := range words[i] {
			holders[word]++
		}
	}
	rates := make([]float64, len(texts))
	for i := range texts {
		for _, word := range words[i] {
			rates[i] += 1 / float64(holders[word]*len(words[i]))
		}
	}
	return rates
}
