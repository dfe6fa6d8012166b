package experiments

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var keyField = regexp.MustCompile(`(?i)(api[_-]?key|(^|\.)(key|token|secret|password))$`)

func unknownSetting(name string) error {
	if keyField.MatchString(name) {
		return fmt.Errorf("setting %s is refused, as keys don't belong in settings: %s", show(name), keyRemedy)
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(setters)), maps.Keys(groupExamples))
	slices.Sort(known)
	if near := nearest(name, known); near != "" {
		return fmt.Errorf("unknown setting %s: did you mean %q?", show(name), near)
	}
	return fmt.Errorf("unknown setting %s: remove it, or use one of %s", show(name), strings.Join(known, ", "))
}

// nearest returns the known name that was most likely meant, or "". It compares the last part of dotted
// names, so it also finds a setting that was put at the wrong level.
func nearest(name string, known []string) string {
	leaf := func(name string) string { return strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]) }
	typed := leaf(name)
	best, bestDistance := "", min(len(typed)/3, 3)+1
	for _, candidate := range known {
		distance := editDistance(typed, leaf(candidate))
		if len(typed) >= 4 && strings.HasPrefix(leaf(candidate), typed) {
			distance = min(distance, 1)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// editDistance is the Levenshtein distance, in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
