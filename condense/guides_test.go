package condense_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestASpokenPlanIsFollowedOnlyIfTheHumanAgreed(t *testing.T) {
	for reply, want := range map[string]int{
		"Yes, go ahead.": 1, "Implement the plan.": 1, "ok": 1,
		"No, forget the plan.": 0, "This plan is too risky.": 0, "I don't like that plan": 0, "Do not follow the plan": 0, "Ce plan ne va pas.": 0,
	} {
		t.Run(reply, func(t *testing.T) {
			s := newScript()
			s.human("How would you speed up the oven?")
			s.agent("My plan:\n1. Pull out the stone.\n2. Fit a fan.\n3. Sell the trays.\nShall I?")
			s.human(reply)
			wantTimes(t, between(ledgerOf(t, s, 3000), "being_followed"), want, "Fit a fan.")
		})
	}
}

func TestOnlyTheProjectsOwnRuleFilesHaveAuthority(t *testing.T) {
	for file, want := range map[string]int{
		"AGENTS.md": 1, "docs/CLAUDE.md": 1, "/srv/bakery/AGENTS.md": 1, "../AGENTS.md": 1,
		"vendor/example.org/yeast/AGENTS.md": 0, "/srv/bakery/.venv/lib/site-packages/flour/CLAUDE.md": 0, `C:\bakery\node_modules\crumb\AGENTS.md`: 0,
		"../mill/AGENTS.md": 0, "/tmp/clone/AGENTS.md": 0,
	} {
		t.Run(file, func(t *testing.T) {
			s := newScript()
			s.human("Bake.")
			s.run(readFile(file, "Sweep the floor twice."))
			wantTimes(t, between(ledgerOf(t, s, 4000), "rules"), want, "Sweep the floor twice.")
		})
	}
}

func TestALongListInAnAgentsSummaryCrowdsOutNoOtherPart(t *testing.T) {
	const rule = "Warm the bowls before each batch, from today on."
	var errors strings.Builder
	for n := range 200 {
		fmt.Fprintf(&errors, "- oven/tray%d.go failed in `loadTray%d`, and was mended.\n", n, n)
	}
	s := newScript()
	s.human("This session is being continued from a previous conversation.\n\n## Errors\n" + errors.String() + "## Wishes\n- " + rule + "\n## More errors\n" + errors.String())
	s.agent("Picking up.")
	s.human("Bake.")
	wantIn(t, between(ledgerOf(t, s, 1500), "earlier_summary"), rule)
}

func TestAGoalIsTheLiveRequestOnce(t *testing.T) {
	s := &script{format: "responses"}
	s.human("Name a goal for the bakery.")
	s.agent("Fewer burnt loaves?")
	for round := range 3 {
		s.human(fmt.Sprintf("<codex_internal_context source=\"goal\">\nGo on.\n<objective>\nWeigh every loaf.\n</objective>\nTokens used: %d\n</codex_internal_context>", round))
		s.work(2, 100)
		s.agent("Some are weighed.")
	}
	text := ledgerOf(t, s, 2000)
	if live := between(text, "live_request"); live != ">\n[m3, set as the goal] Weigh every loaf.\n" {
		t.Errorf("the live request is %q", live)
	}
}

func TestALaterRemarkIsNotQuotedAsTheAnswer(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(bash("ls", "rye"))
	s.human("why the stone?")
	s.agent("It holds the heat.")
	s.run(bash("make rye", "baked"))
	s.agent("Spelt comes next.")
	s.run(bash("make spelt", "baked"))
	asked := between(ledgerOf(t, s, 2000), "earlier_requests")
	wantIn(t, asked, "It holds the heat.")
	wantTimes(t, asked, 0, "Spelt comes next.")
}
