package condense_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"condenser/internal/fuzzing"
)

func TestDeeplyNestedTextIsOnlyText(t *testing.T) {
	// A reader that descends overflows this stack, and ends the test's process.
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	for _, where := range places {
		for name, pattern := range where.patterns {
			if strings.HasPrefix(name, "nested") {
				where.condenseWith(t, pattern.Text(50_000))
			}
		}
	}
	s := newScript()
	s.human("Bake.")
	s.run(failing("./dump", `[{"query":`+strings.Repeat("[", 50_000)))
	wantIn(t, recordOf(t, s), "`./dump` → exit 1", `[{"query":[[[`)
}

func TestEachOfManyFilesInOneCommandIsListed(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	var want []string
	command := ""
	for n := range 40 {
		command, want = command+fmt.Sprintf("echo rye > loaf%d.txt; ", n), append(want, fmt.Sprintf("loaf%d.txt", n))
	}
	s.run(bash(command, ""))
	wantIn(t, listUnder(recordOf(t, s), "Files changed"), want...)
}

func TestAReplyToVeryManyQuestionsIsKeptWhole(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	answers := fuzzing.Pattern{Start: `{"answers":{"first":"use rye",`, Middle: `"§":"y",`, End: `"last":"no nuts"}}`}.Text(600)
	s.run(call{tool: "AskUserQuestion", args: object{"question": "Which?"}, output: answers})
	wantIn(t, humanWords(recordOf(t, s)), "use rye", "no nuts")
}
