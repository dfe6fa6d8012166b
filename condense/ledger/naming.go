package ledger

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"condenser/condense/names"
	"condenser/internal/tokens"
)

// A candidate is a name that the context would lose.
type candidate struct {
	*names.Name
	chance  float64
	cost    int
	focused bool
}

// A nameFilter says whether a name is wanted, given the entry that it would stand with.
type nameFilter func(name candidate, home *entry) bool

func isAny(candidate, *entry) bool         { return true }
func isOwn(c candidate, _ *entry) bool     { return c.Own() }
func isFocused(c candidate, _ *entry) bool { return c.focused && c.Own() }

// isOwnAndAtHome wants no name that would need the line of a command to stand on.
func isOwnAndAtHome(c candidate, home *entry) bool {
	return c.Own() && (home.section == changed || home.section == read || home.size > 0)
}

// A naming is the state of a draft's lists of names.
type naming struct {
	// ranked is the candidates, by their chance for their cost.
	ranked []candidate
	// present holds the names that stand anywhere in the context, and listed the entries of those that only a list holds.
	present names.Set
	listed  map[string]*entry
	// quota is the tokens that lists may still take.
	quota int
}

func (d *draft) startNaming(kept names.Set, quota int) {
	d.naming = naming{present: make(names.Set, len(kept)), listed: map[string]*entry{}, quota: quota}
	for name := range kept {
		d.naming.present[name] = true
	}
	heat := func(source int) float64 {
		if home := d.homes[source]; home != nil {
			return home.heat
		}
		return 0
	}
	var ranked []candidate
	for _, name := range d.names.Names {
		home := d.home(name)
		if home == nil || kept[name.Text] {
			continue
		}
		c := candidate{Name: name, chance: name.Chance(d.clock, heat), focused: true}
		switch {
		case d.inFocus(name.Text):
			c.chance++
		case d.inFocus(home.key):
			c.chance += 0.5
		default:
			c.focused = false
		}
		ranked = append(ranked, c)
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.chance, a.chance) })
	ranked = ranked[:min(len(ranked), quota)]
	for i := range ranked {
		ranked[i].cost = tokens.Count(" " + ranked[i].Text)
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.chance/float64(b.cost), a.chance/float64(a.cost)) })
	d.naming.ranked = ranked
}

var homeRanks = [sections]int{changed: 5, read: 4, commands: 2, effects: 2, mentions: 1}

// home picks the entry that a name stands with: a file before a command, and one that is shown before one that is not.
func (d *draft) home(name *names.Name) *entry {
	var home *entry
	bestRank := 0
	for _, sighting := range name.Sightings {
		e := d.homes[sighting.Source]
		// A name from an earlier run of a command would read as part of the run that is shown.
		if e == nil || (e.section == commands && sighting.Source != e.order) {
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

// listNames lists names beside the file or command that they came from.
func listNames(wanted nameFilter) purchase {
	// A name that belongs to no file, command or speaker says little, so few of those are listed.
	const mostHomeless = 24
	return func(d *draft) iter.Seq[bool] {
		return func(yield func(bool) bool) {
			for _, name := range d.naming.ranked {
				if d.naming.present[name.Text] || name.cost > d.naming.quota {
					continue
				}
				home := d.home(name.Name)
				isCrowded := home.minor && len(home.names) >= mostHomeless
				if isCrowded || !wanted(name, home) {
					continue
				}
				if !yield(d.list(name, home)) {
					return
				}
			}
		}
	}
}

// list adds a name to an entry's, if it fits.
func (d *draft) list(name candidate, home *entry) bool {
	if name.cost > d.left || !d.resize(home, located) {
		return false
	}
	if d.naming.present[name.Text] {
		return true // the entry's own line holds it
	}
	label := 0
	if len(home.names) == 0 {
		label = labelCost(home)
	}
	if !d.pay(home.section, name.cost+label) {
		return false
	}
	home.names = append(home.names, name.Text)
	d.notePresent(name.Text) // loader_test.go says all that loader_test does
	d.naming.listed[name.Text] = home
	d.naming.quota -= name.cost
	return true
}

// notePresent records the names in a text that is shown, and takes them off the lists.
func (d *draft) notePresent(text string) {
	for name := range names.In(text) {
		d.naming.present[name] = true
		home := d.naming.listed[name]
		if home == nil {
			continue
		}
		delete(d.naming.listed, name)
		home.names = slices.DeleteFunc(home.names, func(listed string) bool { return listed == name })
		cost := tokens.Count(" " + name)
		d.left += cost
		d.naming.quota += cost
		if len(home.names) == 0 {
			d.left += labelCost(home)
		}
	}
}

func labelCost(e *entry) int { return tokens.Count(namesLabel(e)) }

func namesLabel(e *entry) string {
	if e.section == commands || e.section == effects {
		return "; names:"
	}
	return ":"
}

// withNames puts an entry's names at the end of its first line.
func withNames(e *entry) string {
	if len(e.names) == 0 {
		return e.shown
	}
	line, _, _ := strings.Cut(e.shown, "\n")
	return line + namesLabel(e) + " " + strings.Join(e.names, " ") + e.shown[len(line):]
}
