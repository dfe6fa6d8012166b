package llm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var versionIn = regexp.MustCompile(`\d+\b(?:-\d\d?\b)?`)

// lineage is a model's name taken apart: claude-opus-5-6 is version 5.6 of the brand claude, in the line claude-opus.
type lineage struct {
	brand, line string
	version     [2]int
}

var lineageOf = withLatest(func(id string) lineage {
	name := family(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(id)), "[1m]"))
	at := versionIn.FindStringIndex(name)
	if at == nil {
		return lineage{}
	}
	found := lineage{line: name[:at[0]] + name[at[1]:]}
	found.brand, _, _ = strings.Cut(name[:at[0]], "-")
	for i, digits := range strings.Split(name[at[0]:at[1]], "-") {
		found.version[i], _ = strconv.Atoi(digits)
	}
	return found
})

// since reports whether the model is of that brand, in that version or a later one.
func (l lineage) since(brand string, major, minor int) bool {
	return l.brand == brand && slices.Compare(l.version[:], []int{major, minor}) >= 0
}

type relative struct {
	lineage
	id string
}

// relatives are the makers' models, the newest first and then the roomiest.
var relatives = sync.OnceValue(func() (all []relative) {
	models := catalogue().byMaker
	for name := range models {
		all = append(all, relative{lineageOf(name), name})
	}
	slices.SortFunc(all, func(a, b relative) int {
		return cmp.Or(slices.Compare(b.version[:], a.version[:]), models[b.id].Window-models[a.id].Window, strings.Compare(a.id, b.id))
	})
	return all
})

// kinOf finds the nearest earlier relative of a model that the catalogue lacks: the newest of its line, unless
// the brand has moved on a whole generation since. It is empty if there is none.
func kinOf(id string) string {
	wanted := lineageOf(id)
	var newest relative
	for _, other := range relatives() {
		if wanted.brand == "" || !wanted.since(other.brand, other.version[0], other.version[1]) {
			continue
		}
		newest = cmp.Or(newest, other)
		if other.line == wanted.line && other.version[0] == newest.version[0] {
			return other.id
		}
	}
	return newest.id
}

// Kin looks that relative up. Its sizes are a guess. It has no prices, as a relative may cost 40 times as much.
func Kin(id string) (Model, bool) {
	model, found := Lookup(kinOf(id))
	model.Prices = nil
	return model, found
}

// Nearest is Lookup, else Kin, else the zero Model.
func Nearest(id string) Model {
	model, known := Lookup(id)
	if !known {
		model, _ = Kin(id)
	}
	return model
}

// ReplyMayOverrun reports whether the model's maker takes a request whose input and cap on the reply together exceed the window.
func ReplyMayOverrun(id string) bool {
	model := lineageOf(id)
	return model.since("claude", 4, 5) || model.brand == "gemini"
}

// CacheLifetime is how long a model's maker keeps a prompt after its last use, unless asked for longer.
// For an unknown maker it errs on the long side, as taking a warm cache for a cold one is the costly mistake.
func CacheLifetime(id string) (lifetime time.Duration, known bool) {
	switch model := lineageOf(id); {
	case model.brand == "claude":
		return 5 * time.Minute, true
	case model.since("gpt", 5, 6):
		return 30 * time.Minute, true
	case model.brand == "gpt":
		return 10 * time.Minute, true
	}
	return time.Hour, false
}
