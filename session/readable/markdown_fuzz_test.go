package readable

import (
	"strings"
	"testing"

	"condenser/condense/ledger"
	"condenser/internal/fuzzing"
)

func FuzzTextForPeople(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "[a]("}, {Middle: "![", End: "a](http://example.com/a.png)"}, {Middle: "> "}, {Middle: "- "}, {Middle: "*a _b "}, {Middle: "`"},
		{Start: "a|b\n-|-\n", Middle: "c|d\n"}, {Start: "<narrative>\n", Middle: "[m§–m9]\nA chapter.\n"}, {Middle: "<pinned>"}, {Start: "Files:\n", Middle: "- m§ a\n"},
	}
	var check func(t *testing.T, nodes []Node)
	check = func(t *testing.T, nodes []Node) {
		for _, node := range nodes {
			if node.Kind == "" || node.Kind == "picture" {
				t.Fatalf("text became a node of the kind %q", node.Kind)
			}
			check(t, node.Children)
		}
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		check(t, prose(text))
		if line := gist(text); strings.Contains(line, "\n") {
			t.Errorf("a row has several lines: %q", line)
		}
		ledger.Parse(text)
	})
}
