package ledger

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/names"
	"condenser/internal/tokens"
)

// A candidate is a name that the context would lose.
type candidate struct {
	*names.Name
	chance float64
	cost   int
}

// candidates ranks the names that are not present by their chance for their cost, as far as quota could reach.
func (d *draft) candidates(present names.Set, quota int) []candidate {
	heat := func(source int) float64 {
		if home := d.homes[source]; home != nil {
			return home.heat
		}
		return 0
	}
	var ranked []candidate
	for _, name := range d.names.Names {
		if present[name.Text] {
			continue
		}
		home := d.home(name)
		if home == nil {
			continue
		}
		chance := name.Chance(d.clock, heat)
		if d.inFocus(name.Text) {
			chance++
		} else if d.inFocus(home.key) {
			chance += 0.5
		}
		ranked = append(ranked, candidate{Name: name, chance: chance})
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.chance, a.chance) })
	ranked = ranked[:min(len(ranked), quota)]
	for i := range ranked {
		ranked[i].cost = tokens.Count(" " + ranked[i].Text)
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.chance/float64(b.cost), a.chance/float64(a.cost)) })
	return ranked
}

var homeRanks = [sections]int{changed: 5, read: 4, commands: 2, mentions: 1}

// home picks the entry that a name stands with: a file before a command, and one that is shown before one that is not.
func (d *draft) home(name *names.Name) *entry {
	var home *entry
	bestRank := 0
	for _, sighting := range name.Sightings {
		e := d.homes[sighting.Source]
		if e == nil {
			continue
		}
		rank := homeRanks[e.section]
		if e.size > 0 && e.section != mentions {
			rank += 2
		}
		if rank >= bestRank {
			home, bestRank = e, rank
		}
	}
	return home
}

// shownNames adds the names that the draft already holds to those in the kept messages.
func (d *draft) shownNames(kept names.Set) names.Set {
	present := make(names.Set, len(kept))
	for name := range kept {
		present[name] = true
	}
	for _, e := range slices.Concat(append(d.entries[:], d.account)...) {
		present.Add(e.shown)
	}
	return present
}

// namesCost estimates what spendOnNames would take, with the lines that the names stand on.
func namesCost(ranked []candidate, quota int) int {
	total := 0
	for _, name := range ranked {
		total += name.cost
	}
	return min(total, quota) * 3 / 2
}

// spendOnNames lists names beside the file or command that they came from, for at most quota tokens.
func (d *draft) spendOnNames(ranked []candidate, present names.Set, quota int) {
	// A name that belongs to no file, command or speaker says little, so few of those are listed.
	size, homeless := brief, max(8, quota/50)
	if quota >= long {
		size = located
	}
	for _, name := range ranked {
		if present[name.Text] || name.cost > min(quota, d.left) {
			continue
		}
		home := d.home(name.Name)
		if home.minor && len(home.names) >= homeless {
			continue
		}
		if home.size == 0 {
			if _, ok := d.resize(home, size, d.left-name.cost); !ok {
				continue
			}
			if present.Add(home.shown); present[name.Text] {
				continue
			}
		}
		if spent, ok := d.list(name, home); ok {
			present.Add(name.Text)
			quota -= spent
		}
	}
}

// list adds a name to an entry's, and returns how many tokens the names grew by.
func (d *draft) list(name candidate, home *entry) (spent int, ok bool) {
	label := 0
	if home.names == nil {
		label = tokens.Count(namesLabel(home)) + 1
	}
	if name.cost+label > d.left {
		return 0, false
	}
	spent = name.cost
	// loader_test.go says all that loader_test does.
	stem, _, _ := strings.Cut(name.Text, ".")
	if at := slices.Index(home.names, stem); at >= 0 {
		home.names, spent = slices.Delete(home.names, at, at+1), spent-tokens.Count(" "+stem)
	}
	home.names, d.left = append(home.names, name.Text), d.left-spent-label
	return spent, true
}

func namesLabel(e *entry) string {
	if e.section == commands {
		return "; names:"
	}
	return ":"
}

// withNames puts an entry's names at the end of its first line.
func withNames(e *entry) string {
	if e.names == nil {
		return e.shown
	}
	line, _, _ := strings.Cut(e.shown, "\n")
	return line + namesLabel(e) + " " + strings.Join(e.names, " ") + e.shown[len(line):]
}
