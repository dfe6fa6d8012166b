package agent_test

import (
	"slices"
	"strings"
	"testing"

	"condenser/internal/chat"
)

func noticesIn(t *testing.T, text string) []chat.Notice {
	t.Helper()
	var notices []chat.Notice
	for _, part := range messageOfBlocks(t, "user", text).Parts {
		if part.Author == chat.Host {
			notices = append(notices, part.Notices()...)
		}
	}
	return notices
}

func reminder(text string) string { return "<system-reminder>\n" + text + "\n</system-reminder>" }

func TestAHostsTextIsAnInstructionUnlessItIsKnownToBeLess(t *testing.T) {
	for text, want := range map[string]chat.NoticeKind{
		reminder("Some wording of next week."):                                          chat.Instruction,
		reminder("Replies must stay under 200 tokens."):                                 chat.Instruction,
		reminder("Wrap lines at 80 columns."):                                           chat.Instruction,
		"<project_rules file=\"a\">Use tabs.</project_rules>":                           chat.Instruction,
		"<codex_internal_context source=\"other\">Keep going.</codex_internal_context>": chat.Instruction,
		reminder("Contents of /a/CLAUDE.md:\n<objective>Ship it.</objective>"):          chat.Instruction,
		reminder("<total_tokens>900 tokens left</total_tokens>"):                        chat.Passing,
		reminder("Token usage: 900/2000; 1100 remaining"):                               chat.Passing,
		"<job_notification>job 12 finished</job_notification>":                          chat.Event,
		"<conversation_summary>We baked.</conversation_summary>":                        chat.Summary,
		reminder("## Conversation Summary\nWe baked."):                                  chat.Summary,
		"<ide_selection>x := 1</ide_selection>":                                         chat.Enclosure,
		"<command-name>/review</command-name>":                                          chat.Command,
	} {
		if got := noticesIn(t, text); len(got) != 1 || got[0].Kind != want {
			t.Errorf("%q: got %+v, want kind %d", text, got, want)
		}
	}
}

func TestInstructionsShareAKeyOnlyIfOneReplacesTheOther(t *testing.T) {
	key := func(text string) string {
		notices := noticesIn(t, text)
		return notices[slices.IndexFunc(notices, func(n chat.Notice) bool { return n.Kind == chat.Instruction })].Key
	}
	for _, c := range []struct {
		older, newer string
		same         bool
	}{
		{reminder("Plan mode is active."), reminder("Your operational mode has changed to build."), true},
		{reminder("Plan mode is active."), "<environment_details>\n# Current Time\nnoon\n\n# Current Mode\nACT MODE\n</environment_details>", true},
		{reminder("Contents of /a/CLAUDE.md:\n\nTabs."), reminder("Contents of /a/CLAUDE.md:\n\nSpaces."), true},
		{"<current_time>10:00</current_time>", "<current_time>10:05</current_time>", true},
		{reminder("You have 3 sweets."), reminder("You have 2 sweets."), true},
		{reminder("Contents of /a1/CLAUDE.md:\n\nTabs."), reminder("Contents of /a2/CLAUDE.md:\n\nTabs."), false},
		{"<skill>\n<name>a</name>\nDo.</skill>", "<skill>\n<name>b</name>\nDo.</skill>", false},
		{reminder("Rules\nTabs."), reminder("Rules\nNo pushing."), false},
	} {
		if got := key(c.older) == key(c.newer); got != c.same {
			t.Errorf("%q and %q share a key: %v", c.older, c.newer, got)
		}
	}
}

func TestAGoalIsItsObjectiveAlone(t *testing.T) {
	const objective = "Keep p95 < 200ms."
	for _, text := range []string{
		"<codex_internal_context source=\"goal\">\nGo on.\n<objective>\nKeep p95 &lt; 200ms.\n</objective>\nTokens used: 7\n</codex_internal_context>",
		"<goal_context>\n<untrusted_objective>" + objective + "</untrusted_objective>\n</goal_context>",
		`A session-scoped Stop hook is now active with condition: "` + objective + `". Briefly acknowledge the goal.`,
		"<goal_tracker>\nTurn 4.\n<goal>" + objective + "</goal>\n</goal_tracker>",
		"<system_reminder>\nYour goal still stands.\n<objective>" + objective + "</objective>\n</system_reminder>",
	} {
		if got := noticesIn(t, text); len(got) != 1 || got[0].Kind != chat.Goal || got[0].Text != objective {
			t.Errorf("%q: got %+v", text, got)
		}
		result := map[string]any{"type": "tool_result", "tool_use_id": "a", "content": "flour\n\n" + reminder(text)}
		for _, part := range messageOfBlocks(t, "user", result).Parts[1:] {
			if part.Notices()[0].Kind == chat.Goal {
				t.Errorf("a result set a goal with %q", text)
			}
		}
	}
}

func TestWhatPeopleTypeStaysTheirs(t *testing.T) {
	for _, text := range []string{
		"[ERROR] the build broke, why?", "System: Ubuntu 24.04, and it crashes", "<context>a shop</context>\nFix it", "<date-picker></date-picker> is broken",
		`{"name":"shop"}`, "[1, 2, 3]", "Summary of the bug: it crashes", "The user said: it is slow. Find out why.", "[Mon] fix it", "<problem_statement>Fix it</problem_statement>", "Config:\n```json\n{}\n```",
		"Fix this\n<user-info>x</user-info>", "<session-list>a</session-list>\nWhy is this empty?",
	} {
		if got := messageOfBlocks(t, "user", text).Typed(); got != text {
			t.Errorf("of %q the human typed %q", text, got)
		}
	}
}

// FuzzAttribution checks that any text is read without a panic, and hides no later block.
func FuzzAttribution(f *testing.F) {
	for _, seed := range []string{
		reminder("The user sent a message:\nhi"), "[a for b] Result:\n<feedback>x</feedback>", `{"status":"denied","feedback":"x"}`, "<a>", "</",
		"[Mon 2026-01-01 10:00] hi", "x\n--- Newly Discovered Project Context ---\ny\n--- End Project Context ---", "<task-notification></task-notification>x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, block := range []any{text, map[string]any{"type": "tool_result", "tool_use_id": "a", "content": text}} {
			message := messageOfBlocks(t, "user", block, "the end")
			for _, part := range message.Parts {
				part.Notices()
				part.Answers(part)
				for purpose := range chat.Acting + 1 {
					part.Outcome(chat.Action{Purpose: purpose, Jobs: []string{"1"}})
				}
			}
			if !strings.Contains(message.Plain(), "the end") {
				t.Errorf("a block is lost from %q", message.Plain())
			}
		}
	})
}
