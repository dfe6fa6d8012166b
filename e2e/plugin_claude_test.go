package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

const planMode = "Plan mode is active"

// claudeHost works in plan mode, at its model's real window. With no model it has its default.
func claudeHost(model string, window, batch int) pluginHost {
	a := claudeCode("Claude Code", model)
	a.command[slices.Index(a.command, "acceptEdits")] = "plan"
	// Its auto mode has the provider check each command.
	a = a.with(`"permissions": {`, `"permissions": {"disableAutoMode": "disable", `)
	a.window, a.bindsThinking, a.nested = window, model == "", false
	return pluginHost{
		agent: a, batch: batch, modes: []string{planMode},
		skillFile: ".claude/skills/tally/SKILL.md", loadSkill: new(call("Skill", object{"skill": "tally"})),
		// Claude Code lists them by name alone if the first request goes up before their server has connected.
		loadRecall: new(call("ToolSearch", object{"query": "condenser_search", "max_results": 2})),
	}
}

func haikuHost() pluginHost { return claudeHost(" --model claude-haiku-4-5", 200_000, 1) }

// onScreen is Claude Code in its own terminal interface.
func (h pluginHost) onScreen() pluginHost {
	flags, _, _ := strings.Cut(strings.Join(h.command, " "), " -p ")
	h.command, h.typed, h.screen = words(flags+" --allowedTools=Read,Bash,Skill,Agent --permission-mode plan"), nil, &screen{quit: "/exit"}
	h.agent = h.with("", "")
	h.files[".claude.json"] = `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["` + key + `"]},
		"projects": {"THE_PROJECT": {"hasTrustDialogAccepted": true}}}`
	return h
}

func TestClaudeCodeWithThePlugin(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]pluginHost{"Haiku": haikuHost(), "the default model": claudeHost("", 1_000_000, 7)} {
		t.Run(name, func(t *testing.T) {
			needs(t, h.agent)
			h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h, "on its screen": h.onScreen()})
		})
	}
	h := haikuHost()
	h.playEach(t, map[string]func(*testing.T){
		"a picture and a secret": h.showsAPictureAgainAndLetsGoOfASecret,
		"disable":                h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
		"its commands": h.takesCommands, "a sub-agent": h.condensesASubagent, "an overflow": h.mendsAnOverflow,
		"an earlier session": h.takesUpASession, "under a policy": h.addsUnderAPolicy, "a sub-agent under a policy": h.addsToASubagent,
		"Esc during /compact": h.onScreen().outlivesEsc, "a message beside a burst": h.keepsWhatIsTypedBesideABurst, "a fork": h.followsAFork,
		"a killed sidecar": h.printsOnceThatItsSidecarFailed, "an editor": h.onScreen().obeysAnEditor,
		"auto-compact off": claudeHost(" --model opusplan", 1_000_000, 1).onScreen().promisesNothingWithAutoCompactOff,
	})
}

// takesCommands has a summary take longer than Claude Code lets a hook work.
func (h pluginHost) takesCommands(t *testing.T) {
	const before, note, focus = 10, "Never touch the lock file.", "the boilers"
	m := h.newMachine(t, true)
	r := m.newReader(append(oneByOne(before), 0, 1))
	r.slowOnce = func(request llmtest.Request) time.Duration {
		return map[bool]time.Duration{true: 43 * time.Second}[strings.Contains(request.Text, "<focus>")]
	}
	h.enable(m)
	m.converse(h.command, firstRequest, "/condenser pin "+note, "/condenser search "+factQuery, "/compact "+focus, "Read one more.", "/clear", nextRequest)
	turns := r.taken()
	if len(turns) != before+4 {
		t.Fatalf("there were %d turns, so a command cost one", len(turns))
	}
	record := condensedIn(turns[before+1])
	m.expect("the record after /compact", record, note)
	m.expect("its live request", between(record, "<live_request", "</live_request>"), firstRequest)
	if strings.Contains(turns[before+1].Text, fact) || strings.Contains(record, factQuery) || strings.Contains(turns[before+3].Text, note) {
		t.Errorf("a command has reached the model, or the pin has outlived /clear. The record is:\n%s", record)
	}
	if !slices.ContainsFunc(m.provider.Requests(), func(r llmtest.Request) bool { return strings.Contains(r.Text, "<focus>\n"+focus) }) {
		t.Error("no summary was asked for with the focus")
	}
	stats := gjson.Parse(m.condenser("stats", "--json"))
	if stats.Get("tasks").Int() != 2 || stats.Get("byMethod.model").Int() != 1 || stats.Get("condensations").Int() != 1 {
		t.Errorf("the stats are %s", stats.Get("@ugly"))
	}
}

// outlivesEsc calls a compaction off after Claude Code has been given it.
func (h pluginHost) outlivesEsc(t *testing.T) {
	m := h.newMachine(t, true)
	r := m.newReader(oneByOne(8))
	var isTaking atomic.Bool
	r.slowOnce = func(request llmtest.Request) time.Duration {
		isTaking.Store(strings.Contains(request.Text, "written elsewhere"))
		return map[bool]time.Duration{true: 10 * time.Second}[isTaking.Load()]
	}
	h.enable(m)
	screen := m.openTerminal(append(h.command, firstRequest))
	screen.waitFor(finished)
	screen.enter("/compact")
	screen.waitUntil("Claude Code's part of the compaction", isTaking.Load)
	screen.tmux("send-keys", "Escape")
	screen.waitFor("the conversation is as it was")
	screen.waitFor("condenses at")
	screen.tmux("send-keys", "Enter") // Esc has put the command back
	screen.waitFor("Compacted")
	screen.quit()
	if stats := gjson.Parse(m.condenser("stats", "--json")); stats.Get("byMethod.model").Int() != 1 || stats.Get("condensations").Int() != 1 {
		t.Errorf("the stats are %s", stats.Get("@ugly"))
	}
}

// promisesNothingWithAutoCompactOff needs a session whose model is another than the one that it asks.
func (h pluginHost) promisesNothingWithAutoCompactOff(t *testing.T) {
	const meter = "· condenses only on /compact"
	h.env = append(slices.Clone(h.env), "DISABLE_AUTO_COMPACT=1")
	m := h.newMachine(t, true)
	r := m.newReader(oneByOne(2))
	hasLooked := make(chan struct{})
	r.onTurn = func(llmtest.Request) {
		if len(r.taken()) == 2 {
			<-hasLooked
		}
	}
	h.enable(m)
	screen := m.openTerminal(append(h.command, firstRequest))
	screen.waitUntil("the last turn", func() bool { return len(r.taken()) == 2 })
	screen.waitFor("· condenses")
	m.expect("the screen in mid-turn", screen.shown(), meter)
	close(hasLooked)
	screen.waitFor(finished)
	m.expect("the status line", m.condenser("statusline"), meter)
	screen.quit()
}

// keepsWhatIsTypedBesideABurst has results arrive that are larger than the window, so that none of Claude Code's messages is kept.
func (h pluginHost) keepsWhatIsTypedBesideABurst(t *testing.T) {
	m := h.newMachine(t, true)
	r := m.newReader([]int{1, 32})
	r.onTurn = func(llmtest.Request) {
		if len(r.taken()) == 1 {
			m.enter(correction, true)
		}
	}
	h.enable(m)
	m.converse(h.command, firstRequest)
	m.expect("the request after the burst", r.taken()[2].Text, condensedTag, correction, "<quoted_message")
}

func (h pluginHost) followsAFork(t *testing.T) {
	m := h.newMachine(t, true)
	r := m.newReader([]int{3, 3, 1, 0, 3, 3, 1, 0})
	h.enable(m)
	m.converse(h.command, firstRequest, "/compact")
	m.converse(append(h.command, "--continue", "--fork-session"), "Go on with the others.", "/compact", nextRequest)
	m.expect("the fork's record", condensedIn(r.taken()[len(r.taken())-1]), "[m1] "+firstRequest)
}

const errand = "Go through the reports for me."

// delegate has a sub-agent read more than a window, and returns its last turn.
func (h pluginHost) delegate(m *machine, command []string) llmtest.Request {
	sub := &reader{machine: m, batches: slices.Repeat([]int{3}, 12)}
	var parent []llmtest.Request
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		if wantsSummary(request) || strings.Contains(request.System, "cc_is_subagent") {
			return sub.respond(request)
		}
		if parent = append(parent, request); len(parent) > 1 {
			return finish(request)
		}
		arguments := object{"description": "Read reports", "prompt": errand, "subagent_type": "general-purpose", "run_in_background": false}
		return llmtest.Reply{Calls: []llmtest.Call{call("Agent", arguments)}}
	})
	m.writeReports(sum(sub.batches))
	h.enable(m)
	turns := sub.checkFinished(m.converse(command, firstRequest))
	last := turns[len(turns)-1]
	if !wasShortened(turns) || slices.ContainsFunc(parent, isCondensed) || strings.Contains(last.System+last.Text, firstRequest) {
		m.t.Error("the sub-agent was not compacted, or it and its parent have each other's record")
	}
	if tasks := gjson.Get(m.condenser("stats", "--json"), "tasks").Int(); tasks != 2 {
		m.t.Errorf("there are %d tasks", tasks)
	}
	return last
}

func (h pluginHost) condensesASubagent(t *testing.T) {
	m := h.newMachine(t, true)
	m.expect("the sub-agent's record", condensedIn(h.delegate(m, h.command)), errand)
}

// mendsAnOverflow has the provider take less than Claude Code and we expect.
func (h pluginHost) mendsAnOverflow(t *testing.T) {
	h.window = 100_000
	m := h.newMachine(t, true)
	r := m.newReader(slices.Repeat([]int{3}, 7))
	h.enable(m)
	turns := r.readAll()
	m.expect("the last record", condensedIn(turns[len(turns)-1]), firstRequest)
	if len(m.provider.Rejections()) == 0 {
		t.Error("no request was refused")
	}
}

// takesUpASession begins before `enable`, with a compaction of Claude Code's own that forgets the request.
func (h pluginHost) takesUpASession(t *testing.T) {
	m := h.newMachine(t, false)
	r := m.newReader([]int{3, 3, 0, 3, 0, 3, 3, 0})
	m.converse(h.command, firstRequest, "/compact", "Read on.")
	if turns := r.taken(); strings.Contains(turns[len(turns)-1].Text, firstRequest) {
		t.Fatal("the agent keeps the request by itself, so Condenser is not put to the test")
	}
	m.alone, m.enabled = false, true
	h.enable(m)
	m.converse(append(h.command, "--continue"), "Go on with the others.", "/compact", nextRequest)
	m.expect("the last record", condensedIn(r.taken()[len(r.taken())-1]), firstRequest, "Read on.")
	m.checkOneTask()
}

// underAPolicy is the command with managed settings, in a view of /etc that no other process has.
func (h pluginHost) underAPolicy(m *machine) []string {
	overlay := filepath.Join(m.temp, "etc")
	m.write(overlay, "claude-code/managed-settings.json", `{"cleanupPeriodDays": 30}`)
	mounting := []string{"unshare", "-rm", "sh", "-c", `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`, overlay}
	if output, err := m.program(mounting[0], append(mounting[1:], "true")...).CombinedOutput(); err != nil {
		m.t.Skipf("this system gives no private mounts: %s", output)
	}
	return append(mounting, h.command...)
}

func (h pluginHost) addsToASubagent(t *testing.T) {
	m := h.newMachine(t, true)
	last := h.delegate(m, h.underAPolicy(m))
	m.expect("the sub-agent's last request", last.System+last.Text, condensedTag, errand)
}

func (h pluginHost) addsUnderAPolicy(t *testing.T) {
	m := h.newMachine(t, true)
	r := m.newReader(slices.Repeat([]int{3}, 12))
	h.enable(m)
	turns := r.checkFinished(m.converse(h.underAPolicy(m), firstRequest))
	last := turns[len(turns)-1]
	m.expect("the last request", last.System+last.Text, "Some of the reports have been read.", condensedTag, firstRequest)
	m.expect("what the user was told", m.printed, "policy")
	if stats := gjson.Parse(m.condenser("stats", "--json")); peak(turns) < 170_000 || stats.Get("cost.calls").Int() > 0 {
		t.Errorf("it compacted at %d tokens, and the stats are %s", peak(turns), stats.Get("@ugly"))
	}
}
