package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/events"
	"condenser/session/report"
)

// These tests look for what may fall between an agent's log, our summary and the messages that it keeps.

func (h *hosted) interjects(text string) {
	h.write(object{"type": "attachment", "attachment": object{"type": "queued_command", "prompt": text}})
}

// rows are the ids with which Claude Code's kept messages can begin.
func (h *hosted) rows() (ids []string) {
	for _, record := range h.context {
		if record["type"] != "attachment" {
			ids = append(ids, record["uuid"].(string))
		}
	}
	return ids
}

func TestWhatWasTypedInMidTurnSurvivesWhereverTheCutFalls(t *testing.T) {
	for recent := 3; recent <= 5; recent++ {
		h := newHosted(t, object{"autoCondenseContext": true, "preserveRecent": recent})
		h.worksUntil(reaches(60_000))
		h.interjects("Use spaces.")
		typed := h.newest().(string)
		h.runs(100)
		h.replies(object{"type": "text", "text": "Done."})
		made := h.askToCompact(object{"by": "user", "starts": h.rows()})
		equal(t, "the first kept one is a row", slices.Contains(h.rows(), made.Keep[0]), true)
		if !slices.Contains(made.Keep, typed) {
			contains(t, made.Summary, "Use spaces.")
		}
	}
}

func TestAResultThatTheModelHasNotSeenIsKeptWhateverFollowsIt(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(100_000))
	h.runs(60_000)
	result := h.newest().(string)
	h.interjects("Use spaces.")
	made := h.askToCompact(object{"by": "agent", "starts": h.rows()})
	equal(t, "the result is kept", slices.Contains(made.Keep, result), true)
}

func TestWhatFollowsAResultThatIsCutSurvives(t *testing.T) {
	h := newHosted(t, on)
	h.runs(250_000)
	h.interjects("Use spaces.")
	h.types("And see this picture.")
	made := h.askToCompact(object{"by": "agent", "starts": h.rows()})
	contains(t, made.Summary, "output of step1.", "Use spaces.")
	equal(t, "kept", strings.Join(made.Keep, " "), h.newest().(string))
}

func TestResultsThatAreStillComingInStartNoBranch(t *testing.T) {
	h := newHosted(t, on)
	h.runs(100)
	h.follow()
	h.replies(object{"type": "tool_use", "id": "a", "name": "Read", "input": object{}}, object{"type": "tool_use", "id": "b", "name": "Read", "input": object{}})
	for id, length := range []int{3, 5} {
		h.write(object{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": "ab"[id : id+1], "content": "Read."}}}})
		equal(t, "messages", h.follow().Length, length)
	}
	equal(t, "branches", len(ask[struct{ Branches []report.Branch }](h.agent, "task/branches", nil).Branches), 0)
}

func TestTheAgentCompactsWhereOursWouldDropWhatItsLogLacks(t *testing.T) {
	h := newHosted(t, on)
	h.runs(250_000)
	equal(t, "our summary", h.askToCompact(object{"by": "agent", "newest": "not-yet-written"}).Summary, "")
	h.compactsByItself()
	h.runs(100)
	equal(t, "method", h.follow().Condensation.Method, archive.MethodAgent)
}

func TestACompactionThatWasDeclinedIsLiftedAtOnce(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(80_000))
	h.askToCompact(object{"by": "user"})
	within(t, "the meter", h.do("plugin/follow", h.conversation(object{"declined": true})).Tokens, 80_000, 90_000)
	h.compacts("user")
}

// forks goes on in a new session, whose log begins with the last compaction.
func (h *hosted) forks(session string) {
	h.id, h.log = "claude-"+session, filepath.Join(filepath.Dir(h.log), session+".jsonl")
	var lines []byte
	for _, record := range h.context {
		lines = append(append(lines, encode(record)...), '\n')
	}
	check(h.t, os.WriteFile(h.log, lines, 0o600))
}

func TestAForkKeepsThePinsOfWhatItShares(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(70_000))
	h.command("pin Never touch the lock file.")
	h.runs(100)
	h.follow()
	h.command("pin m1")
	h.compacts("user")
	h.runs(100)
	shared := h.context
	h.runs(100)
	h.command(fmt.Sprint("pin m", h.follow().Length))

	h.context = shared
	h.forks("fork")
	h.types("Go on in the fork.")
	equal(t, "the fork's pins", len(h.follow().Pins), 2)
	h.command("pin Only the fork has this.")
	h.worksUntil(reaches(70_000))
	contains(t, h.compacts("user").Summary, "Never touch the lock file.", `handle="m1"`)

	h.context = shared
	h.forks("sibling")
	h.types("Go on in another fork.")
	equal(t, "a second fork's pins", len(h.follow().Pins), 2)

	h.context = nil
	h.forks("stranger")
	h.types("Make the report builder pass its checks.")
	h.runs(100)
	equal(t, "the pins of a session that only opens alike", len(h.follow().Pins), 0)
}

func TestAForkOfACompactedSessionHasItsWholePast(t *testing.T) {
	h := newHosted(t, on)
	for _, session := range []string{"fork", "fork-of-the-fork"} {
		h.worksUntil(reaches(70_000))
		h.compacts("user")
		h.forks(session)
		h.types("Go on in the " + session + ".")
	}
	h.worksUntil(reaches(70_000))
	contains(t, h.compacts("user").Summary, "[m1] Make the report builder pass its checks.", "Go on in the fork.")
	contains(t, h.command("show m5"), "output of step2.")

	h.forks("stranger")
	parent := filepath.Join(filepath.Dir(h.log), "fork-of-the-fork.jsonl")
	check(t, os.WriteFile(parent, []byte(strings.ReplaceAll(string(must(os.ReadFile(parent))), `"id-`, `"other-`)), 0o600))
	h.runs(100)
	within(t, "messages, where the log that it names lacks its compaction", h.follow().Length, 3, 15)
}

// A provider that numbers its calls gives two sessions with one prompt the same first call, and so the same result.
func TestASessionThatOnlyBeginsWithTheSameCallGetsNoPins(t *testing.T) {
	h := newHosted(t, on)
	h.runs(100)
	alike := slices.Clone(h.context)
	h.runs(100)
	h.follow()
	h.command("pin Never touch the lock file.")

	h.context = alike
	h.forks("stranger")
	h.runs(200)
	equal(t, "its pins", len(h.follow().Pins), 0)
}

func TestAForkWithASmallerWindowTakesThePinsThatFitAndSaysSo(t *testing.T) {
	h := newHosted(t, on)
	h.runs(100)
	h.follow()
	h.command("pin " + words(1, 10_000))
	h.command("pin Never touch the lock file.")
	equal(t, "the original's pins", len(h.follow().Pins), 2)

	h.forks("fork")
	h.extra = object{"compactsAt": 30_000, "model": object{"id": "claude-haiku-4-5", "contextWindow": 36_000}}
	h.types("Go on in the fork.")
	pins := h.follow().Pins
	equal(t, "the fork's pins", len(pins), 1)
	contains(t, pins[0].Preview, "lock file")
	contains(t, rpctest.Events[events.Failed](h.Sidecar, "context/didFail")[0].Message, "fork goes without", words(1, 10_000)[:40])
}
