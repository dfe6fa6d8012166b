package condense_test

import (
	"testing"

	"condenser/condense"
)

func TestATitleIsPlain(t *testing.T) {
	for request, want := range map[string]string{
		"# Fix **the** `parser`\n\n- and its tests":                       "Fix the parser and its tests",
		"Why does [the job](https://ci.example.com/runs/123/456) fail?":   "Why does the job fail?",
		"See https://ci.example.com/runs/123/456 and say why":             "See ci.example.com and say why",
		"Read @packages/app/src/main.ts and /home/ann/work/shop first":    "Read main.ts and shop first",
		"```\npanic: nil map\n```\nWhat is this?":                         "What is this?",
		"```\npanic: nil map\n```":                                        "``` panic: nil map ```",
		"Is 2026/01/02 a red/green/blue day, if a < b > c?":               "Is 2026/01/02 a red/green/blue day, if a < b > c?",
		"\x1b[31mUse\x1b[0m password=hunter2hunter2 for the test account": "Use " + condense.Redact("password=hunter2hunter2") + " for the test account",
	} {
		if got := condense.Title(request, 80); got != want {
			t.Errorf("%q has the title %q, and should have %q", request, got, want)
		}
	}
}
