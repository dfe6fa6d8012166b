package e2e

import (
	"slices"
	"testing"
)

// Each user has told their agent to compact early. Condenser comes first, and is then paused, so that the agent compacts a condensed task.
func TestOwnCompactionIsTheFallback(t *testing.T) {
	t.Parallel()
	const limit, reports = 67_000, 18
	opus := claudeCode("Claude Code", " --autocompact 100k")
	// Alone too, its thinking is refused once after its own compaction.
	opus.window, opus.bindsThinking = 1_000_000, false
	for _, a := range []agent{
		opus,
		codex.at(1_050_000, "codex exec --skip-git-repo-check -c model_auto_compact_token_limit=67000"),
		gemini.at(1<<20, "gemini --yolo -p").with(`"privacy"`, `"model": {"compressionThreshold": 0.064}, "privacy"`),
		opencodeKin("opencode", "opencode").at(1_000_000, "opencode run").
			with(`{"options"`, `{"models": {"claude-sonnet-4-6": {"limit": {"context": 99000, "output": 32000}}}, "options"`),
	} {
		t.Run(a.name, func(t *testing.T) {
			needs(t, a)
			m := newBareMachine(t, a)
			m.realWindow, m.startsInPackage = true, false
			r := m.newReader(oneByOne(reports))
			r.steer("pause", isCondensed)
			turns := r.readAll()
			first := slices.IndexFunc(turns, isCondensed)
			if first < 1 || peak(turns[:first]) > limit {
				t.Fatalf("the first condensed turn is %d, and the peak %d", first, peak(turns))
			}
			if !wasShortened(turns[first:]) {
				t.Errorf("the agent never compacted, and reached %d tokens", peak(turns))
			}
			m.expect("the last request", turns[len(turns)-1].Text, firstRequest)
			m.checkOneTask()
			if a.command[0] != "opencode" { // which keeps a database, and no logs
				m.checkReport(len(turns))
			}
		})
	}
}
