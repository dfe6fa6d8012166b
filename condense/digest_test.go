package condense_test

import (
	"strings"
	"testing"

	"condenser/condense"
)

// The digest picks the agent's sentences, and lines of its edits, output and reports.

func pickedLinesOf(t *testing.T, s *script) string {
	t.Helper()
	return listUnder(recordOf(t, s), "Lines picked from")
}

func replace(path, old, text string) call {
	return call{tool: "Edit", args: object{"file_path": path, "old_string": old, "new_string": text}, output: "Updated."}
}

func TestWhatStoodOnlyInAnEditOrInOutputIsKept(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(editFile("oven.go", "// The stone cracks above 280 degrees.\nconst hottest = 275"))
	s.run(bash("make weigh", testOutput(1, 400)+"Rye flour left: 14 kg\n"+testOutput(2, 400)+"Finished"))
	lines := pickedLinesOf(t, s)
	wantIn(t, lines, "edit of oven.go | // The stone cracks above 280 degrees. ¶ const hottest = 275", "Rye flour left: 14 kg")
	wantTimes(t, lines, 0, "=== RUN")
}

func TestOnlyLinesThatStillStandAreQuotedFromAnEdit(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(editFile("oven.go", "const hottest = 275\nconst restMinutes = 40"), editFile("trial.go", "const trialLoaves = 12"))
	s.run(replace("oven.go", "const hottest = 275", "const hottest = 260"), bash("rm trial.go", ""))
	missed := replace("oven.go", "const restMinutes = 40", "const restMinutes = 99")
	missed.output, missed.failed = "String to replace not found in file.", true
	s.run(missed)
	lines := pickedLinesOf(t, s)
	wantIn(t, lines, "hottest = 260", "restMinutes = 40")
	wantTimes(t, lines, 0, "275", "trialLoaves", "= 99")
}

func TestALineThatALaterEditMayHaveReachedIsNotQuoted(t *testing.T) {
	write := func(text string) call {
		return call{tool: "Write", args: object{"file_path": "oven.md", "content": text}, output: "Written."}
	}
	for name, test := range map[string]struct {
		later call
		want  int
	}{
		"another line":     {replace("oven.md", "Sweep it.", "Sweep the floor."), 1},
		"its heading":      {replace("oven.md", "## Approved", "## Rejected"), 0},
		"a part of it":     {replace("oven.md", "stone", "steel"), 0},
		"the whole file":   {write("Nothing is planned."), 0},
		"a command's edit": {bash("sed -i s/stone/steel/ oven.md", ""), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript()
			s.human("Bake.")
			s.run(write("## Approved\n- Heat the stone to 275 degrees.\n\nSweep it."))
			s.run(test.later)
			wantTimes(t, pickedLinesOf(t, s), test.want, "stone to 275")
		})
	}
}

func TestNoSecretIsPicked(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(replace("till.py", "changeme", "zx9qw7lm2pv5tr8k"))
	s.run(editFile("till.yml", "opening hour: 6 in summer\npassword: correcthorse\n- **API key:** abcd1234efgh5678ijkl"))
	s.agent("The till is set up. **Password:** Tr0ub4dor3xyz")
	record := recordOf(t, s)
	wantIn(t, record, "opening hour: 6", "The till is set up.")
	wantTimes(t, record, 0, "zx9qw7", "correcthorse", "abcd1234", "Tr0ub4dor")
}

func TestAnEditIsNotCreditedWithTheLinesThatItRepeats(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(replace("oven.go", "const hottest = 275", "const hottest = 275\nconst coolest = 180"))
	lines := pickedLinesOf(t, s)
	wantIn(t, lines, "coolest = 180")
	wantTimes(t, lines, 0, "hottest")
}

func TestAnItemNeverStandsWithoutItsHeading(t *testing.T) {
	under := map[string]string{
		"Fire the stone at 280": "Done:", "Buy a second `spiralMixer`": "Ideas", "cost 4000 euros": "Buy a second", "loaves=120": "For example:",
		"The log can show": "Ideas", "That is unlikely.": "The log can show",
	}
	s := newScript()
	s.human("Plan the bakery.")
	s.agent("Done:\n- Fire the stone at 280 degrees.\n\n## Ideas\n1. Buy a second `spiralMixer`.\n   - It would cost 4000 euros, see #12.\n\n" +
		"The log can show whether it burns. That is unlikely. For example:\n```\nERROR loaves=120 burnt=7\n```")
	s.work(24, 300)
	seen := map[string]bool{}
	for budget := 150; budget < 1500; budget += 10 {
		narrative := strings.ReplaceAll(between(mustCondense(t, s.request(condense.Layer{}, budget)).Text, "narrative"), "spiralMixer", "`spiralMixer`")
		for item, heading := range under {
			if before, _, found := strings.Cut(narrative, item); found {
				seen[item] = true
				wantIn(t, before, heading)
			}
		}
	}
	if len(seen) != len(under) {
		t.Errorf("only these were ever quoted: %v", seen)
	}
}

func TestAnOperatorEndsNoSentence(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(editFile("oven.ts", "const hottest = settings.stone ?? 275;\nconst warmest = settings.stone ?? 275;\nconst coolest = settings.stone ?? 275;\nconst lowest = settings.stone ?? 275;"))
	wantIn(t, pickedLinesOf(t, s), "const hottest = settings.stone ?? 275;")
}

func TestAnErrorThatALaterRunMendedIsNotQuoted(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(failing("make rye", "error: the sourdough starter is 3 days too young"))
	s.run(bash("make rye", "baked 12 loaves"))
	record := recordOf(t, s)
	wantIn(t, record, "baked 12 loaves")
	wantTimes(t, record, 0, "too young")
}

func TestAWrappedCommentIsQuotedAsOneSentence(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(editFile("oven.go", "// The door must stay shut while the loaves are rising, since they would\n// collapse in a draught of 2 seconds."))
	wantIn(t, pickedLinesOf(t, s), "since they would ¶ // collapse in a draught")
}

func TestQuotingDropsMarkupAndKeepsPatterns(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.agent("The cause is **a cold stone** in `heatOven`, so I ran `make all` on `**/*.go` and on src/**/*.ts and lib/**/*.js.")
	wantIn(t, between(recordOf(t, s), "narrative"), "is a cold stone in heatOven, so I ran `make all` on ", "**/*.go", "src/**/*.ts and lib/**/*.js")
}

func TestALinkToAFileIsQuotedByItsLabel(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.agent("The limit is in [oven.go](/srv/bakery/oven.go#L12), as [the maker](https://example.org/ovens) says.")
	wantIn(t, between(recordOf(t, s), "narrative"), "is in oven.go, as [the maker](https://example.org/ovens) says.")
}

func TestAChoiceStandsWithItsOption(t *testing.T) {
	for options, reply := range map[string]string{
		"| option | flour |\n|---|---|\n| A | rye by dawn |\n| B | spelt by noon |": "B",
		"A) rye by dawn\nB) spelt by noon":                                          "I think B, but keep the old recipe around in case the customers complain about it.",
		"1. rye by dawn\n2. spelt by noon":                                          "Go with option 2 and tell the night shift about the change before they start.",
	} {
		s := newScript()
		s.human("Plan the bakery.")
		s.agent(options + "\n\nWhich one?")
		s.human(reply)
		words := humanWords(recordOf(t, s))
		wantIn(t, words, "spelt by noon")
		wantTimes(t, words, 0, "rye by dawn")
	}
}

func TestACommitsMessageStandsOnceBesideItsHash(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(bash(`git add oven.go && git commit -m "Cool the stone" && git tag v2 && git tag --list && git push`, "[main 1a2b3c4] Cool the stone\n 1 file changed"))
	effects := listUnder(recordOf(t, s), "Calls meant to have a lasting effect")
	wantTimes(t, effects, 1, "git commit", "git tag", "git push", "1a2b3c4", "Cool the stone")
}
