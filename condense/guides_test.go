package condense_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestASpokenPlanIsFollowedOnlyIfTheHumanAgreed(t *testing.T) {
	for reply, want := range map[string]int{
		"Yes, go ahead.": 1, "Implement the plan.": 1, "ok": 1, "Fine with me, go for it": 1, "No worries, follow the plan.": 1, "Yes, but don't push.": 1,
		"Okay. Forget that plan.": 0, "Great, but do not start it yet.": 0,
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

func TestAWordThatOnlyAnnouncesALookIsNoAnswer(t *testing.T) {
	s := newScript()
	s.human("Bake.")
	s.run(bash("ls", "rye"))
	s.human("how hot is the stone?")
	s.agent("Let me read oven.log.")
	s.run(bash("cat oven.log", "240"))
	s.agent("It stands at 240 degrees.")
	s.run(bash("make rye", "baked"))
	wantIn(t, between(ledgerOf(t, s, 2000), "earlier_requests"), "It stands at 240 degrees.)")
}

func TestAnAcceptedPlanIsFollowedUntilTheHumanDropsIt(t *testing.T) {
	for later, want := range map[string]int{
		"Wait. Abandon the plan, and sweep.": 0, "Don't forget the plan.": 1, "Drop the plan table from the till.": 1, "That tray is bent, drop it.": 1,
	} {
		t.Run(later, func(t *testing.T) {
			s := newScript()
			s.human("Speed up the oven.")
			s.run(call{tool: "ExitPlanMode", args: object{"plan": "Fit a fan."}, output: "User has approved your plan."})
			s.human(later)
			wantTimes(t, between(ledgerOf(t, s, 3000), "being_followed"), want, "Fit a fan.")
		})
	}
}

func TestAPlanThatAStrangeHostTurnedDownIsNotFollowed(t *testing.T) {
	const answer = "The baker did not approve: too loud."
	s := newScript()
	s.human("Speed up the oven.")
	s.run(unflagged(call{tool: "submit_plan", args: object{"plan": "Fit a fan."}, output: answer}))
	text := ledgerOf(t, s, 3000)
	wantTimes(t, text, 0, "<being_followed")
	wantIn(t, between(text, "relayed"), answer)
}

const weighingGoal = "<goal_context>\n<objective>Weigh every loaf.</objective>\n</goal_context>"

func TestAGoalIsLiveUntilItEnds(t *testing.T) {
	update := func(status string, failed bool) func(*script) {
		return func(s *script) {
			s.run(call{tool: "update_goal", args: object{"status": status}, output: "{}", failed: failed})
		}
	}
	for name, c := range map[string]struct {
		then    func(*script)
		section string
		note    string
	}{
		"met":          {update("complete", false), "earlier_requests", ", which the agent marked as met in m4"},
		"blocked":      {update("blocked", false), "live_request", ""},
		"not accepted": {update("complete", true), "live_request", ""},
		"cleared": {func(s *script) {
			s.agent("Weighing.")
			s.human("<local-command-stdout>Goal cleared: Weigh every loaf.</local-command-stdout>")
		}, "earlier_requests", ", cleared in m5"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript()
			s.human("Sell the trays.")
			s.agent("Sold.")
			s.human(weighingGoal)
			c.then(s)
			text := ledgerOf(t, s, 2000)
			wantIn(t, between(text, c.section), "[m3, set as the goal"+c.note+"] Weigh every loaf.")
			wantTimes(t, between(text, "live_request"), 0, "trays")
		})
	}
}

func TestAGoalThatTheHostTakesUpAgainIsLiveAgain(t *testing.T) {
	s := newScript()
	s.human("<local-command-stdout>Goal set: Weigh every loaf.</local-command-stdout>")
	s.agent("Some are weighed.")
	s.human("Sell the trays.")
	s.agent("Sold.")
	s.human(weighingGoal)
	text := ledgerOf(t, s, 2000)
	wantIn(t, between(text, "live_request"), "Weigh every loaf.")
	wantIn(t, between(text, "earlier_requests"), "Sell the trays.")
	wantTimes(t, humanWords(text), 1, "Weigh every loaf.")
}
