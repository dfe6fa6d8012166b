package condense_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/tokens"
)

func TestRecentMessagesStayWordForWord(t *testing.T) {
	for _, format := range formats {
		s := &script{format: format}
		s.human("Split the loader.")
		s.work(200, 1000)
		layer := mustCondense(t, s.request(condense.Layer{}, 40_000))
		if kept := len(s.history) - layer.Cut; kept != 20 || len(layer.Trims) > 0 {
			t.Errorf("%s: %d messages are kept and %d trimmed, want 20 and 0", format, kept, len(layer.Trims))
		}
	}
}

func TestHeavyRecentMessagesDoNotCauseACondenseEveryTurn(t *testing.T) {
	const trigger, budget = 8000, 2000
	s := newScript()
	s.human("Port the parser.")
	s.run(readFile("parser.go", source(1, 3500)))
	s.run(readFile("lexer.go", source(2, 3500)))
	var layer condense.Layer
	condensed := 0
	for turn := range 20 {
		s.run(readFile(fmt.Sprint("file", turn, ".go"), source(turn, 800)))
		if request := s.request(layer, budget); request.Current >= trigger {
			layer = mustCondense(t, request)
			condensed++
		}
	}
	if condensed == 0 || condensed > 4 {
		t.Errorf("%d condenses in 20 turns, want 1 to 4", condensed)
	}
}

func TestAHugeResultKeepsHeadErrorsTailAndHandle(t *testing.T) {
	filler := source(1, 750_000)
	log := "build started\n" + filler + "error: disk quota exceeded\n" + filler + "FAIL TestUpload"
	for name, reduce := range reducers {
		s := newScript()
		s.human("Run the build.")
		handle := s.run(failing("make", log))
		request := s.request(condense.Layer{}, 4000)
		layer, err := reduce(request)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		checkContext(t, request, layer, request.Budget)
		wantTimes(t, string(layer.Trims[handle]), 1, "build started", "error: disk quota exceeded", "FAIL TestUpload", "the whole is "+handle)
	}
}

func TestWithoutCompressToolsOutputIsFoldedNotShrunk(t *testing.T) {
	s := newScript()
	s.human("Read everything.")
	s.work(30, 2000)
	request := s.request(condense.Layer{}, 10_000)
	if len(mustCondense(t, request).Trims) == 0 {
		t.Fatal("nothing is shrunk with compressTools on")
	}
	request.CompressTools = false
	if layer := mustCondense(t, request); len(layer.Trims) > 0 || layer.Cut == len(s.history) {
		t.Errorf("%d messages are trimmed and %d kept", len(layer.Trims), len(s.history)-layer.Cut)
	}
}

func TestRepeatedOutputInTheTailStandsOnce(t *testing.T) {
	s := newScript()
	s.human("Wait for the deploy.")
	s.work(20, 3000)
	first := s.run(bash("./status", source(99, 600)))
	second := s.run(bash("./status", source(99, 600)))
	layer := mustCondense(t, s.request(condense.Layer{}, 12_000))
	wantTimes(t, string(layer.Trims[first]), 1, "the same output as "+second)
}

func TestARunningCallStaysInTheTail(t *testing.T) {
	for _, format := range formats {
		s := &script{format: format}
		s.human("Generate the table.")
		s.work(6, 300)
		running := editFile("table.go", source(1, 20_000))
		running.unanswered = true
		s.run(running)
		if layer := mustCondense(t, s.request(condense.Layer{}, 1000)); layer.Cut == len(s.history) {
			t.Errorf("%s: the running call was folded", format)
		}
	}
}

func TestWhatCannotShrinkIsFolded(t *testing.T) {
	for name, finish := range map[string]func(*script){
		"reasoning":      func(s *script) { s.thinkAndRun(source(1, 9000), bash("make", "ok")) },
		"parallel calls": func(s *script) { s.run(slices.Repeat([]call{bash("make", "ok")}, 400)...) },
	} {
		s := newScript()
		s.human("Build it.")
		finish(s)
		layer := mustCondense(t, s.request(condense.Layer{}, 1000))
		if layer.Cut != len(s.history) {
			t.Errorf("%s: the cut is %d, want %d", name, layer.Cut, len(s.history))
		}
		wantTimes(t, between(layer.Text, "live_request"), 1, "Build it.")
	}
}

func TestALongLastTurnOfTheHumanIsCutOnlyBeyondTheCeiling(t *testing.T) {
	s := newScript()
	s.human("Start.")
	s.work(30, 500)
	paste := "Why does this fail?\n" + source(1, 3000) + "Answer briefly."
	s.human(paste)
	request := s.request(condense.Layer{}, 2000)
	layer, err := condense.Condense(request)
	if err != nil {
		t.Fatal(err)
	}
	checkContext(t, request, layer, request.Ceiling)
	wantTimes(t, plainContext(request, layer), 1, paste)

	request.Ceiling = request.Budget
	wantTimes(t, plainContext(request, mustCondense(t, request)), 1, "Why does this fail?", "Answer briefly.")
}

func TestNothingToGain(t *testing.T) {
	s := newScript()
	s.human("Hello.")
	s.work(3, 50)
	if _, err := condense.Condense(s.request(condense.Layer{}, 40_000)); !errors.Is(err, condense.ErrNothingToGain) {
		t.Errorf("a short history: %v", err)
	}
	s.work(200, 500)
	layer := mustCondense(t, s.request(condense.Layer{}, 40_000))
	s.run(bash("ls", "go.mod"))
	if _, err := condense.Condense(s.request(layer, 40_000)); !errors.Is(err, condense.ErrNothingToGain) {
		t.Errorf("just after a condense: %v", err)
	}
}

func TestNoRoomIsAnError(t *testing.T) {
	s := newScript()
	s.human("Hello.")
	s.work(3, 500)
	if _, err := condense.Condense(s.request(condense.Layer{}, 2)); !errors.Is(err, condense.ErrNoRoom) {
		t.Errorf("got %v", err)
	}
}

func TestTenCondensesGiveOneBoundedMessageThatDoesNotDecay(t *testing.T) {
	s := newScript()
	var layer condense.Layer
	for round := range 10 {
		s.human(fmt.Sprintf("Round %d: tidy the loader.", round))
		s.work(40, 500)
		request := s.request(layer, 3000)
		layer = mustCondense(t, request)
		wantTimes(t, plainContext(request, layer), 1, chat.CondensedTag, "Round 0: tidy the loader.")
		if fresh := mustCondense(t, s.request(condense.Layer{}, 3000)); fresh.Text != layer.Text {
			t.Fatalf("round %d depends on the earlier condensations", round)
		}
	}
}

func TestTheCondensedMessageIsAtMostHalfOfWhatItFolds(t *testing.T) {
	s := newScript()
	s.human("Explain the design.")
	for part := range 30 {
		s.agent(fmt.Sprint("Part ", part, ": ", source(part, 300)))
		s.human("go on")
	}
	layer := mustCondense(t, s.request(condense.Layer{}, 40_000))
	if size, folded := tokens.Count(layer.Text), chat.Tokens(messagesOf(s.history[:layer.Cut])); size > folded/2 {
		t.Errorf("%d tokens stand for %d", size, folded)
	}
}

func TestEveryHandleNamesAMessage(t *testing.T) {
	s := newScript()
	s.human("Fix the build.")
	s.run(failing("go build ./...", "main.go:3: undefined: loadAll"))
	s.work(30, 1500)
	handles := regexp.MustCompile(`\bm\d+\b`).FindAllString(mustCondense(t, s.request(condense.Layer{}, 6000)).Text, -1)
	if len(handles) < 10 {
		t.Fatalf("only %d handles", len(handles))
	}
	for _, handle := range handles {
		if !slices.ContainsFunc(s.history, func(entry condense.Entry) bool { return entry.Handle == handle }) {
			t.Errorf("%s names nothing", handle)
		}
	}
}

func TestPinsSurviveWordForWord(t *testing.T) {
	const contract = "The contract:\n\n  User: may read\n\tAdmin: may write"
	s := newScript()
	turn := s.human("Ship on Friday, whatever happens.")
	result := s.run(readFile("contract.txt", contract))
	s.work(60, 500)
	request := s.request(condense.Layer{}, 400)
	request.Pins = []condense.Pin{{Handle: turn}, {Handle: result}, {Handle: "p1", Note: "Use tabs.\nNo exceptions."}, {Handle: "m9999"}}
	wantTimes(t, mustCondense(t, request).Text, 1, contract, "Ship on Friday, whatever happens.", "Use tabs.\nNo exceptions.", `author="tool"`)

	long := source(1, 700)
	request.Pins = []condense.Pin{{Handle: "p1", Note: long}}
	layer, err := condense.Condense(request)
	if err != nil {
		t.Fatal(err)
	}
	checkContext(t, request, layer, request.Ceiling)
	wantTimes(t, layer.Text, 1, long)

	request.Pins[0].Note = source(1, 3000)
	if _, err := condense.Condense(request); !errors.Is(err, condense.ErrPinsTooLarge) || !strings.Contains(err.Error(), "unpin") {
		t.Errorf("pins beyond the ceiling: %v", err)
	}
}

func TestAModelsNarrativeIsWholeAndWhatItDoesNotCoverIsKept(t *testing.T) {
	s := newScript()
	s.human("Pick a database.")
	s.work(100, 600)
	covers := len(s.history)
	s.work(20, 100)
	request := s.request(condense.Layer{}, 10_000)
	room, _ := condense.NarrativeRoom(request.Budget, nil)
	text := strings.TrimSpace(tokens.Head(strings.Repeat("SQLite was chosen for its single file. ", 400), room))
	request.Narrative = told(text, covers)
	if layer := mustCondense(t, request); !strings.Contains(layer.Narrative, text) || layer.Cut != covers {
		t.Errorf("the cut is %d, want %d; the narrative has %d of %d bytes", layer.Cut, covers, len(layer.Narrative), len(text))
	}
}

func TestALaterTurnFollowsTheNarrativeOnce(t *testing.T) {
	s := newScript()
	s.human("Add storage.")
	s.work(30, 600)
	covers := len(s.history)
	s.human("Stop, use Postgres")
	s.agent("Switching to Postgres, with one connection pool.")
	s.work(30, 600)
	request := s.request(condense.Layer{}, 2000)
	request.Narrative = told("We chose SQLite.", covers)
	text := plainContext(request, mustCondense(t, request))
	_, after, _ := strings.Cut(text, "We chose SQLite.")
	wantTimes(t, text, 1, "Stop, use Postgres")
	wantTimes(t, after, 1, "Stop, use Postgres", "one connection pool")
}

func TestAnEditedNarrativeComesBackWhole(t *testing.T) {
	s := newScript()
	for step := range 30 {
		s.human(fmt.Sprint("Do step ", step, " of the plan."))
		s.work(4, 500)
		s.agent(fmt.Sprint("Step ", step, " is done, and the cache stays as it was."))
	}
	request := s.request(condense.Layer{}, 8000)
	preview := mustCondense(t, request)
	wantTimes(t, preview.Narrative, 1, "Step 20 is done")
	edited := preview.Narrative + strings.Repeat("\nThe cache must be rebuilt.", 250)
	request.Narrative = told(edited, preview.Cut)
	wantTimes(t, mustCondense(t, request).Text, 1, edited)
}

// told is a narrative of one chapter, on the first messages of a history.
func told(text string, covers int) condense.Narrative {
	return condense.Narrative{Chapters: []condense.Chapter{{To: covers, Text: text}}}
}
