package condense_test

import (
	"testing"

	"condenser/condense"
	"condenser/internal/chat"
)

func TestRereadsCountsEachFoldedFileOnce(t *testing.T) {
	s := newScript()
	s.run(readFile("a.go", "a"), readFile("b.go", "b"), readFile("c.go", "c"))
	cut := len(s.history)
	s.run(readFile("b.go", "b"))
	from := len(s.history)
	s.run(readFile("./a.go", "a"), readFile("a.go", "a"), readFile("b.go", "b"), readFile("new.go", "n"))
	s.run(bash("sed -n '1,20p' c.go", "c"))
	for to, want := range map[int]int{from: 0, from + 2: 1, len(s.history): 2} {
		if got := condense.Rereads(s.history, cut, from, to); got != want {
			t.Errorf("up to %d: got %d, want %d", to, got, want)
		}
	}
}

func TestRetainCountsWhatIsPresent(t *testing.T) {
	s := newScript()
	s.human("Fix the\nloader.")
	s.run(editFile("src/loader.go", "loadAll(); parseOne(); unusedName()"), editFile("src/parser.go", "x"))
	s.human("Be quick.")
	context := []*chat.Message{s.format.UserText("Fix the loader. Changed loader.go: loadAll parseOneMore")}
	half := condense.Share{Kept: 1, Of: 2}
	if got := condense.Retain(s.history, context); got != (condense.Retention{Asks: half, WholeAsks: half, Files: half}) {
		t.Errorf("got %+v", got)
	}
}
