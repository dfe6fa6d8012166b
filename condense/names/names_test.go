package names

import (
	"slices"
	"testing"
)

func TestNamesAreWhatAModelCannotGuess(t *testing.T) {
	got := slices.Collect(In(`Ordinary words, src/user-list.tsx. loadAll(max_size) at 9fceb02; log.info(x) "a\nHello" C:\node_modules`))
	if want := []string{"user-list.tsx", "loadAll", "max_size", "9fceb02", "node_modules"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRecentFrequentAndUsedNamesRankHigher(t *testing.T) {
	var index Index
	index.Add("onceSeen", Sighting{Channel: Printed})
	index.Add("oftenSeen", Sighting{Channel: Printed})
	index.Add("oftenSeen", Sighting{Channel: Printed})
	index.Add("selfWritten", Sighting{Channel: Written})
	index.Add("justSeen", Sighting{Channel: Printed, Clock: 50})
	chance := func(name *Name) float64 { return name.Chance(50, func(int) float64 { return 0 }) }
	for _, name := range index.Names[1:] {
		if chance(name) <= chance(index.Names[0]) {
			t.Errorf("%s ranks no higher than a name seen once, long ago", name.Text)
		}
	}
}
