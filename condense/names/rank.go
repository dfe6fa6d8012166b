package names

import (
	"math"
	"strings"
)

// Channel is the way in which a name was met.
type Channel uint8

const (
	// Written is in an edit, and Called in any other call: the agent used the name itself.
	Written Channel = iota
	Called
	// Said is in the words of the human, the agent, or a summary.
	Said
	// Read is in a file, and Printed in any other output.
	Read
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
	mentions  int
}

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
	for word := range In(text) {
		name := x.byText[word]
		if name == nil {
			name = &Name{Text: word}
			x.byText[word], x.Names = name, append(x.Names, name)
		}
		name.mentions++
		if count := len(name.Sightings); count == 0 || name.Sightings[count-1] != &where {
			name.Sightings = append(name.Sightings, &where)
			where.names++
		}
	}
}

// Features is for fitting.
func (n *Name) Features(now int, heat func(source int) float64) []float64 {
	var recent, all [channels]float64
	var hottest, share, nearest float64
	for _, s := range n.Sightings {
		fade := 1 / (1 + float64(now-s.Clock)/10)
		recent[s.Channel] += fade
		all[s.Channel]++
		hottest = max(hottest, heat(s.Source))
		share += fade / math.Sqrt(float64(s.names))
		nearest = max(nearest, fade)
	}
	b := func(x bool) float64 {
		if x {
			return 1
		}
		return 0
	}
	var f []float64
	for c := range channels {
		f = append(f, math.Log1p(4*recent[c]), b(all[c] > 0))
	}
	return append(f, math.Log1p(4*hottest), math.Log(share), math.Log(nearest), math.Log(float64(n.mentions)), math.Log(float64(len(n.Sightings))),
		b(strings.Contains(n.Text, ".")), b(isHash(n.Text)), math.Log(float64(len(n.Text))))
}

// Worth is the log of how likely the agent is to need the name, up to a constant.
func (n *Name) Worth(now int, heat func(source int) float64) float64 {
	f := n.Features(now, heat)
	return f[0] + f[2] + f[4] + .5*f[6] + .3*f[8] + .5*f[10] + .3*f[11] + .3*f[13]
}
