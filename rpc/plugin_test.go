package rpc_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/report"
)

func TestAnAgentThatKeepsItsOwnContextIsCondensedAgainAndAgain(t *testing.T) {
	h := newHosted(t, on)
	for round := 1; round <= 3; round++ {
		due := h.worksUntil(isDue)
		within(t, "the size at which it is due", due.Tokens, due.CondenseAt-6000, due.CondenseAt)
		calls := len(h.summaryCalls())
		made := h.compacts("due")
		equal(t, "calls while the agent waits", len(h.summaryCalls()), calls)
		contains(t, made.Summary, "Make the report builder pass its checks.", "condenser_search")
		within(t, "kept records", len(h.context)-2, 2, 10)

		h.runs(100)
		after := h.follow()
		equal(t, "condensations", after.Condensations, round)
		equal(t, "method", after.Condensation.Method, archive.MethodModel)
		equal(t, "due", after.Hosted.Due, budget.NotDue)
		equal(t, "messages, each once", after.Length, 1+2*h.turns)
		within(t, "the meter", after.Tokens, h.size()-500, min(h.size()+500, after.Target+1000))
	}
	equal(t, "branches", len(ask[struct{ Branches []report.Branch }](h.agent, "task/branches", nil).Branches), 0)
	contains(t, h.command("search output of step2"), "m5 ")
}

func TestTheTaskFollowsARewindInTheAgent(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(80_000))
	h.replies(object{"type": "text", "text": "Done."})
	early := slices.Clone(h.context)
	h.types("Now use tabs.")
	h.runs(100)
	h.replies(object{"type": "text", "text": "Done again."})
	h.compacts("user")
	keptPrompt := slices.IndexFunc(h.context, func(record object) bool { return strings.Contains(string(encode(record)), `"Now use tabs."`) })
	h.types("Go on.")
	h.follow()

	h.context = h.context[:keptPrompt]
	h.types("Now use spaces.")
	equal(t, "among the kept messages, the condensation stays", h.follow().Condensation.Handle, "c1")

	h.context = early
	h.types("Now use neither.")
	back := h.follow()
	equal(t, "before it, it is lifted", back.Condensation, nil)
	equal(t, "due", back.Hosted.Due, budget.NotDue)
	within(t, "the meter", back.Tokens, 80_000, 90_000)
	lacks(t, h.compacts("user").Summary, "tabs", "spaces")
}

func TestASessionThatTheAgentHasCompactedAloneIsTakenUp(t *testing.T) {
	h := newHosted(t, on)
	for range 30 {
		h.runs(5000)
	}
	h.compactsByItself()
	h.runs(5000)
	status := h.follow()
	equal(t, "method", status.Condensation.Method, archive.MethodAgent)
	equal(t, "saved by us", status.TokensSaved, 0)
	equal(t, "notices of old news", len(h.condensations()), 0)
	within(t, "the meter", status.Tokens, h.size()-500, h.size()+500)
	h.worksUntil(isDue)
	contains(t, h.compacts("due").Summary, "Make the report builder pass its checks.", "m1–m")
}

func TestACompactionThatTheAgentDidNotTakeIsLifted(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(80_000))
	h.askToCompact(object{"by": "user"})
	within(t, "until the agent replies", h.follow().Tokens, 0, 50_000)
	h.runs(100)
	within(t, "after that", h.follow().Tokens, 80_000, 90_000)
}

func TestACondensationFromOutsideWaitsForTheAgent(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(80_000))
	outside := h.moved(rpctest.Options{})
	outside.condense()
	equal(t, "it can be undone until then", outside.status().CanUndo, true)
	h.runs(100)
	equal(t, "due", h.follow().Hosted.Due, budget.DueNow)
	h.compacts("due")
	equal(t, "condensations", h.follow().Condensations, 1)
	equal(t, "calls", len(h.summaryCalls()), 0)
	outside.refused("context/undo", nil, "/rewind", "pin")
	outside.refused("task/rewind", object{"length": 1}, "Claude Code keeps")
}

func TestWhoCompacts(t *testing.T) {
	for name, c := range map[string]struct {
		settings, extra object
		command, by     string
		size            int
		want            string
	}{
		"the agent's own threshold":            {settings: on, by: "agent", size: 100_000, want: "ours"},
		"the agent's, while paused":            {settings: on, command: "pause", by: "agent", size: 150_000, want: "its own"},
		"the agent's, with the flag off":       {by: "agent", size: 150_000, want: "its own"},
		"/compact, with the flag off":          {by: "user", size: 60_000, want: "ours"},
		"/compact, with nothing to gain":       {settings: on, by: "user", size: 1, want: "its own"},
		"another task's lowered threshold":     {settings: on, by: "due", size: 60_000, want: "none"},
		"the same, where it may be a refusal":  {settings: on, by: "due", size: 130_000, want: "ours"},
		"the same, in a task that is paused":   {settings: on, command: "pause", by: "due", size: 130_000, want: "its own"},
		"a sub-agent whose limit is not given": {settings: on, extra: object{"compactsAt": 0}, by: "agent", size: 100_000, want: "ours"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHosted(t, c.settings)
			h.extra = c.extra
			h.follow()
			h.command(c.command)
			h.worksUntil(reaches(c.size))
			made, got := h.askToCompact(object{"by": c.by}), "its own"
			if made.Summary != "" {
				got = "ours"
			} else if made.Skip != "" {
				got = "none"
			}
			equal(t, "the compaction", got, c.want)
		})
	}
}

func TestWhatTheAgentCannotKeepIsQuoted(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(reaches(100_000))
	made := h.askToCompact(object{"by": "user", "starts": []string{"no such record"}})
	contains(t, made.Summary, "<quoted_message", "output of step"+gjson.ParseBytes(encode(h.turns)).Raw+".")
	equal(t, "kept", len(made.Keep), 0)

	h.runs(250_000)
	made = h.compacts("agent")
	equal(t, "kept of a result that is larger than the window", len(made.Keep), 0)
	contains(t, made.Summary, "did not fit the window", "<quoted_message")
	within(t, "the size", h.size(), 0, 167_000)
}

func TestWhereTheAgentWritesItsOwnSummaryNothingIsPaidFor(t *testing.T) {
	h := newHosted(t, on)
	h.extra = object{"addsOnly": true}
	equal(t, "due", h.worksUntil(reaches(160_000)).Hosted.Due, budget.NotDue)
	equal(t, "calls", len(h.summaryCalls()), 0)
	h.refused("context/condense", nil, "type /compact there")
	contains(t, rpctest.Events[events.Warned](h.Sidecar, "context/didWarn")[0].Message, "The agent will compact it by itself")
}

func TestEconomyCondensesAnIdleTaskBeforeItsCacheExpires(t *testing.T) {
	h := newHosted(t, object{"autoCondenseContext": true, "economy": true})
	for range 22 {
		h.runs(2500)
	}
	h.replies(object{"type": "text", "text": "Done."})
	equal(t, "due at first", h.do("plugin/follow", h.conversation(nil)).Hosted.Due, budget.NotDue)
	h.configure(object{"autoCondenseContext": true, "economy": true, "cacheSeconds": 8})
	h.follow()
	rpctest.Eventually(t, "the plugin to be told", func() bool {
		return slices.ContainsFunc(rpctest.Events[report.Status](h.Sidecar, "context/didChange"), func(s report.Status) bool { return s.Hosted.Due == budget.DueNow })
	})
}

func TestChaptersAreWrittenFromThePromptCacheWhereThatIsCheaper(t *testing.T) {
	for threshold, want := range map[int]bool{70_000: true, 700_000: false} {
		h := newHosted(t, object{"autoCondenseContext": true, "thresholdTokens": threshold})
		h.extra = object{"model": object{"id": "claude-sonnet-4-6", "loggedWindow": 1_000_000}, "compactsAt": 367_000}
		for h.follow().Tokens < min(threshold*3/4, 260_000) {
			h.runs(2000)
		}
		h.worksUntil(isDue)
		first := h.summaryCalls()[0]
		followUp := first.Get("followUp").Str
		equal(t, "it has a follow-up", followUp != "", want)
		if want {
			contains(t, followUp, `id="m3"`, "output of step1.", "Now write the chapter")
			within(t, "its size", len(followUp), 1, len(first.Get("prompt").Str)/5)
		}
	}
}

func TestTheHumansTurnBringsLatePinsOnceAndWhatIsRecalled(t *testing.T) {
	h := newHosted(t, object{"autoCondenseContext": true, "autoRecall": true})
	equal(t, "before there is a task", h.prompt("Hello.").Text, "")
	h.replies(object{"type": "tool_use", "id": "look", "name": "Bash", "input": object{"command": "cat notes"}})
	h.write(object{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": "look",
		"content": words(1, 300) + "\nthe spare osprey valve is kept behind the third boiler\n" + words(2, 300)}}}})
	h.worksUntil(isDue)
	h.compacts("due")
	contains(t, h.command("pin Never touch the lock file."), "Pin p1: Never touch the lock file.")
	contains(t, h.prompt("Go on.").Text, "Never touch the lock file.")
	text := h.prompt("Where is the spare osprey valve kept?").Text
	contains(t, text, "behind the third boiler")
	lacks(t, text, "lock file")
}

func TestTheSlashCommand(t *testing.T) {
	h := newHosted(t, on)
	contains(t, h.command(""), "no messages yet")
	h.types("Paint it \x1b[31mred\x1b[0m\a, please.")
	h.follow()
	contains(t, h.command("status"), "0% ", "condenses at 125k", "task claude-session")
	contains(t, h.command("pin m1"), "Pin m1: Make the report builder")
	lacks(t, h.command("unpin m1")+h.command(""), "Pin m1")
	equal(t, "text that would steer a terminal", strings.ContainsAny(h.command("search paint")+h.command("show m2"), "\x1b\a"), false)
	contains(t, h.command("pause")+h.command(""), "paused")
	lacks(t, h.command("resume"), "paused")
	contains(t, h.command("frobnicate"), "Usage: /condenser")
	equal(t, "the focus", *ask[struct{ Compact *string }](h.agent, "plugin/command", object{"line": " now\tthe login "}).Compact, "the login")
	h.refused("plugin/command", object{"line": "pin"}, "handle", "note")
}

func TestAPauseFromOutsideSaysWhoCompactsMeanwhile(t *testing.T) {
	h := newHosted(t, on)
	h.follow()
	contains(t, string(must(rpctest.Command(t, "pause", h.id, "--data-dir", h.DataDir).Output())), "The agent compacts as it would alone.")
}

func TestALogThatCannotBeFollowed(t *testing.T) {
	h := newHosted(t, on)
	h.refused("plugin/follow", h.conversation(object{"agent": "Clod"}), `"Clod"`, "docs/protocol.md")
	check(t, os.Remove(h.log))
	equal(t, "the status while there is no log", ask[*report.Status](h.agent, "plugin/follow", h.conversation(object{"newest": ""})), nil)
}
