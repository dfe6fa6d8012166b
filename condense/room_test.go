package condense_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"condenser/condense"
	"condenser/internal/chat"
)

// testOutput is about size tokens of a test runner's lines.
func testOutput(seed, size int) string {
	var out strings.Builder
	for line := range size / 14 {
		fmt.Fprintf(&out, "=== RUN TestCase%d/step_%d (0.0%ds)\n", seed, line, line%10)
	}
	return out.String()
}

// drawTask writes a task with rules, pastes, todos and edits, and returns a phrase for each thing worth keeping.
func drawTask(t *rapid.T, s *script) (phrases []string) {
	subjects := strings.Fields("amber birch cedar dune ember fjord grove heath inlet jade kelp larch")
	for i, subject := range subjects[:rapid.IntRange(2, len(subjects)).Draw(t, "turns")] {
		rule := "Leave the " + subject + " tables to me."
		paste := rapid.SampledFrom([]int{0, 60, 300}).Draw(t, "paste")
		row := fmt.Sprintf("| %s | %d ms |", subject, 100+i)
		s.human("Look into the " + subject + " report.\n" + testOutput(i, paste) + rule + "\n" + row + "\n" + testOutput(i, paste))
		s.run(editFile("src/"+subject+".go", "return nil"))
		s.agent("The " + subject + " report was slow because of a missing index.")
		phrases = append(phrases, "Look into the "+subject, rule, row, subject+".go", subject+" report was slow")
	}
	var todos []object
	for i := range rapid.IntRange(0, 25).Draw(t, "todos") {
		phrases = append(phrases, fmt.Sprintf("Port view %d to the grid", i))
		todos = append(todos, object{"content": phrases[len(phrases)-1], "status": "pending"})
	}
	s.run(call{tool: "TodoWrite", args: object{"todos": todos}, output: "ok"})
	s.run(bash("make all", testOutput(0, 6000)))
	size := rapid.SampledFrom([]int{50, 200, 500}).Draw(t, "output")
	for i := range rapid.IntRange(10, 14).Draw(t, "runs") {
		s.run(bash(fmt.Sprint("go test ./pkg", i), testOutput(i, size)))
	}
	return phrases
}

func TestMoreRoomNeverKeepsLess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newScript()
		phrases := drawTask(t, s)
		compress := rapid.Bool().Draw(t, "compress")
		// The last exchange comes before all of these, so the series starts where it can be kept.
		smallest := map[bool]int{true: 300, false: 1200}[compress]
		var before []string
		for budget := rapid.IntRange(smallest, 2*smallest).Draw(t, "budget"); budget < 8000; budget += budget / 2 {
			request := s.request(condense.Layer{}, budget)
			request.Ceiling, request.CompressTools = budget, compress
			text := plainContext(request, mustCondense(t, request))
			for _, phrase := range before {
				if !strings.Contains(text, phrase) {
					t.Fatalf("%q is lost at %d tokens:\n%s", phrase, budget, text)
				}
			}
			before = slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return !strings.Contains(text, phrase) })
		}
		if len(before) < len(phrases)*3/4 {
			t.Fatalf("only %d of %d phrases are kept at the largest budget", len(before), len(phrases))
		}
	})
}

func TestProseOutlastsPastesWhereverItStands(t *testing.T) {
	rules := []string{
		"Show me each migration before it runs.", "Los precios van en euros, con dos decimales.", "Tabulky v archivu nech tak, jak jsou.",
		"日志文件请留在原来的位置。", "Use `pnpm` in packages/web, and nothing else.", "Оставь папку с отчётами в покое.",
	}
	s := newScript()
	for i, rule := range rules {
		paste := []string{testOutput(i, 700), source(i, 700), "```\n" + source(i, 700) + "```\n"}[i%3]
		s.human(fmt.Sprintf("Why is job %d slow?\n%s%s\n%s", i, paste, rule, paste))
		s.agent("It waits for a lock.")
	}
	s.human("Now speed up the importer.")
	wantTimes(t, ledgerOf(t, s, 1200), 1, rules...)
}

func TestARuleInALongTurnOutlastsWhatTheTurnRepeats(t *testing.T) {
	const rule = "Frag mich vor jedem Commit."
	s := newScript()
	s.human(strings.Repeat("Die Liste lädt am Morgen sehr langsam. ", 40) + rule + strings.Repeat(" Wir bekommen bald neue Entwürfe.", 40))
	s.agent("Verstanden.")
	s.human("Jetzt bitte die Suche reparieren.")
	wantTimes(t, ledgerOf(t, s, 400), 1, rule)
}

func TestAnEarlyDecisionOutlastsLaterRoutine(t *testing.T) {
	const decision = "We keep sessions in SQLite rather than Redis, because the kiosk has no network."
	s := newScript()
	s.human("Where should sessions live?")
	s.agent("I compared both. " + decision)
	for step := range 80 {
		s.run(bash(fmt.Sprint("make part", step), testOutput(step, 200)))
		s.agent(fmt.Sprintf("Part %d builds, and all of its tests pass. Moving on to the next part of the list now.", step))
	}
	wantTimes(t, between(ledgerOf(t, s, 1000), "narrative"), 1, decision)
}

func TestAModelsNarrativeKeepsRoomBesideLargePastes(t *testing.T) {
	s := newScript()
	s.human("Why does this fail?\n" + testOutput(1, 5000))
	s.work(30, 500)
	request := s.request(condense.Layer{}, 1500)
	request.Narrative = told("The lock file is stale.\n"+strings.Repeat("More was tried. ", 400)+"\nNext: delete it.", len(s.history))
	wantTimes(t, mustCondense(t, request).Narrative, 1, "The lock file is stale.", "Next: delete it.")
}

func TestEveryListThatIsCutSaysSo(t *testing.T) {
	s := newScript()
	var todos []object
	for i := range 90 {
		s.human(fmt.Sprintf("Next comes the view number %d.", i))
		s.run(readFile(fmt.Sprintf("old/view%d.go", i), "x"), editFile(fmt.Sprintf("new/page%d.go", i), "x"), bash(fmt.Sprint("make target", i), "done"))
		s.agent("Done.")
		todos = append(todos, object{"content": fmt.Sprint("Check screen ", i), "status": "pending"})
	}
	s.run(call{tool: "TodoWrite", args: object{"todos": todos}, output: "ok"})
	s.agent("Listed.")
	s.human("Finally tidy up all of the imports.")
	s.work(24, 400)
	cut := 0
	for _, budget := range []int{700, 1500, 2500, 5000} {
		for block := range strings.SplitSeq(mustCondense(t, s.request(condense.Layer{}, budget)).Text, "\n\n") {
			for _, item := range []string{"the view number ", "old/view", "/page", "make target", "Check screen "} {
				shown := strings.Count(block, item)
				if shown == 0 || shown >= 90 {
					continue
				}
				cut++
				if !strings.Contains(block, " left out.)") {
					t.Errorf("%d of 90 are listed, and nothing says so:\n%s", shown, block)
				}
			}
		}
	}
	if cut < 5 {
		t.Errorf("only %d lists were cut", cut)
	}
}

func TestATurnCountsAsKeptByItsOwnWords(t *testing.T) {
	s := newScript()
	s.human(testOutput(1, 100) + "Why does the export hang?")
	s.human(testOutput(2, 100) + "Which step is the slowest?")
	context := []*chat.Message{s.format.UserText("Why does the export hang?\n" + testOutput(2, 100))}
	got := condense.Retain(s.history, context)
	if got.Asks != (condense.Share{Kept: 1, Of: 2}) || got.WholeAsks.Kept != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestALongTaskKeepsItsEarlyCommits(t *testing.T) {
	s := newScript()
	s.human("Port the modules one by one.")
	for step := range 30 {
		title := fmt.Sprintf("Port module %d to the new storage layer", step)
		command := fmt.Sprintf(`git add -A && git commit -m "%s" -m "Its callers and its tests move with it."`, title)
		s.run(readFile(fmt.Sprintf("old/module%d.go", step), source(step, 15_000)))
		s.run(bash(command, fmt.Sprintf("[main abc%04d] %s\n 2 files changed", step, title)))
	}
	s.work(24, 400)
	wantTimes(t, mustCondense(t, s.request(condense.Layer{}, 6000)).Text, 1, "abc0000] Port module 0 ", "abc0029] Port module 29 ")
}
