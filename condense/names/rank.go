package names

import "math"

// Channel is the way in which a name was met.
type Channel uint8

const (
	// Written is in an edit, and Called in any other call: the agent used the name itself.
	Written Channel = iota
	Called
	// Said is in the words of the human, the agent, or a summary.
	Said
	// Printed is in a file or other output.
	Printed
	channels
)

// Sighting is a text in which names were met.
type Sighting struct {
	// Source is the caller's number for where the text came from.
	Source  int
	Channel Channel
	// Clock is how many calls the agent had made by then.
	Clock int

	names int
}

// Name is a name and where it was met, oldest first.
type Name struct {
	Text      string
	Sightings []*Sighting

	// chosen says that someone spoke of it or searched for it, and defined that a declaration or a path shows it.
	chosen, defined bool
}

// Own reports whether the name is the project's, and not just a library's or a local variable's.
func (n *Name) Own() bool { return n.chosen || n.defined }

// Index collects the names of a history, in order of first appearance.
type Index struct {
	Names  []*Name
	byText map[string]*Name
}

// Add notes the names in text.
func (x *Index) Add(text string, where Sighting) {
	if x.byText == nil {
		x.byText = map[string]*Name{}
	}
	for at, word := range placesIn(text) {
		name := x.byText[word]
		if name == nil {
			name = &Name{Text: word}
			x.byText[word], x.Names = name, append(x.Names, name)
		}
		if !isHost(text[:at]) {
			name.chosen = name.chosen || where.Channel == Said || where.Channel == Called
			name.defined = name.defined || defines(text[:at], word)
		}
		if count := len(name.Sightings); count == 0 || name.Sightings[count-1] != &where {
			name.Sightings = append(name.Sightings, &where)
			where.names++
		}
	}
}

// Freshness falls from 1 with the calls made since something happened.
func Freshness(calls int) float64 {
	const halfAt = 10
	return 1 / (1 + float64(calls)/halfAt)
}

// What each sign adds to the log of the odds that a name is needed again. They are rounded from a logistic
// regression on real conversations, without the signs that depend on the programming language.
const (
	baseOdds = -1.4
	// The name was spoken of, or written by the agent.
	spokenOdds  = 0.75
	writtenOdds = 0.2
	// It was met lately; often, and among few others; in a file that the agent keeps going back to.
	recentOdds    = 0.6
	prominentOdds = 0.5
	heatOdds      = 0.4
	// Most hashes and long numbers are printed and never used.
	idleHashOdds = -1.2
)

// Chance estimates how likely the agent is to need the name again. now is the clock, and heat says how often
// and how lately the agent touched a source's file.
func (n *Name) Chance(now int, heat func(source int) float64) float64 {
	var met [channels]bool
	var hottest, prominence, freshest float64
	for _, s := range n.Sightings {
		fresh := Freshness(now - s.Clock)
		met[s.Channel] = true
		hottest, freshest = max(hottest, heat(s.Source)), max(freshest, fresh)
		prominence += fresh / math.Sqrt(float64(s.names))
	}
	odds := baseOdds + recentOdds*math.Log(freshest) + prominentOdds*math.Log(prominence) + heatOdds*math.Log1p(4*hottest)
	if met[Said] {
		odds += spokenOdds
	}
	if met[Written] {
		odds += writtenOdds
	}
	if isHash(n.Text) && !met[Called] {
		odds += idleHashOdds
	}
	return 1 / (1 + math.Exp(-odds))
}
