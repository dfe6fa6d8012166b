package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// piHost works at the real window of Haiku 4.5.
func piHost() pluginHost {
	a := pi.at(200_000, "pi --model anthropic/claude-haiku-4-5 --mode rpc")
	a.nested = false
	return pluginHost{agent: a.with("", ""), batch: 2, skillFile: "skills/tally/SKILL.md"}
}

func TestPiWithThePlugin(t *testing.T) {
	t.Parallel()
	h := piHost()
	for name, test := range map[string]func(*testing.T){
		"three windows": func(t *testing.T) { h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h}) },
		"disable":       h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
		"a killed sidecar": func(t *testing.T) {
			if m := h.outlivesItsSidecar(t); strings.Count(m.printed, failureNotice) != 1 {
				t.Errorf("the user was told:\n%s", m.printed)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, h.agent)
			test(t)
		})
	}
}

const (
	piFocus = "the pressure of the boilers"
	piPin   = "Invoices go to the Curlew office."
	piNudge = "A timer says: go on with the reports."
	// piExtension is another of the user's. /back does what /tree does, to the end of the first run.
	piExtension = `export default (pi) => {
		pi.registerCommand("nudge", { handler: async () => pi.sendUserMessage("` + piNudge + `") });
		pi.registerCommand("back", { handler: async (_, ctx) => {
			await ctx.navigateTree(ctx.sessionManager.getBranch().find(({ message }) => message?.stopReason === "stop").id);
		} });
	};`
)

// piOnScreen is a user at pi's own screen, with a model that binds its thinking.
type piOnScreen struct {
	*terminal
	model *reader
}

// ask returns the last request of the run that a line starts.
func (s piOnScreen) ask(line string, turns int) llmtest.Request {
	turns += len(s.model.taken())
	s.enter(line)
	s.waitUntil("the reply to "+line, func() bool { return len(s.model.taken()) == turns && !strings.Contains(s.shown(), "Working") })
	return s.model.taken()[turns-1]
}

func (s piOnScreen) waitForCondensations(count int64) {
	s.waitUntil("a condensation", func() bool {
		return gjson.Get(s.condenser("stats", "--json"), "byMethod.model").Int() == count && !strings.Contains(s.shown(), "ompacting")
	})
}

func TestPiOnItsScreen(t *testing.T) {
	h := piHost()
	needs(t, h.agent)
	h.agent = h.at(1_000_000, "pi --model anthropic/claude-opus-5-6")
	h.typed, h.screen, h.bindsThinking = nil, &screen{quit: "/quit"}, true
	h.files[".pi/agent/extensions/other.js"] = piExtension
	m := h.newMachine(t, true)
	run := []int{3, 3, 1, 0}
	r := m.newReader(slices.Concat(run, run, []int{0}, run))
	m.converse(append(h.command, "-p"), firstRequest)
	h.enable(m)
	m.converse(append(h.command, "--no-session", "-p"), "/condenser")

	s := piOnScreen{m.openTerminal(append(h.command, "--continue")), r}
	s.waitFor("condenses at")
	s.enter("/condenser pin " + piPin)
	s.waitFor("Pinned.")
	s.enter("/compact " + piFocus)
	s.waitFor("Condensed ")
	t.Log(s.tmux("capture-pane", "-p"))
	if requests := m.provider.Requests(); len(r.taken()) != len(run) || !strings.Contains(requests[len(requests)-1].Text, piFocus) {
		t.Errorf("the commands took %d turns, or the focus was lost", len(r.taken())-len(run))
	}
	compacted := s.ask("/nudge", len(run))
	m.expect("after /compact", condensedIn(compacted), firstRequest, piPin)

	m.provider.Script(llmtest.Overflows[0].Reply(compacted.Tokens, compacted.Tokens+1))
	if retried := s.ask(correction, 1); retried.Tokens >= compacted.Tokens || strings.Contains(retried.Text, "condenses at") {
		t.Errorf("after an overflow at %d tokens, the request has %d:\n%s", compacted.Tokens, retried.Tokens, condensedIn(retried))
	}
	s.ask("Go on.", len(run))
	m.condenser("now", m.onlyTask())
	s.waitUntil("the idle compaction", func() bool { return len(m.piCompactions()) == 3 })
	s.quit()
	m.expect("the file lists", m.piCompactions()[2].Get("details.readFiles").Raw, reportName(1), reportName(8))

	m.converse(append(h.command, "--continue", "-p"), nextRequest)
	m.expect("after a resume", r.taken()[len(r.taken())-1].Text, condensedTag, correction, piPin)
	m.expect("the archive", m.condenser("search", "--author", "human", "once more"), nextRequest)
	if found := m.condenser("search", "--author", "human", "timer"); strings.Contains(found, piNudge) {
		t.Errorf("an extension's message is taken for the human's: %s", found)
	}

	s = piOnScreen{m.openTerminal(append(h.command, "--continue")), r}
	s.waitFor("condenses at")
	s.enter("/back")
	s.waitFor("Navigated")
	back := s.ask("Try another way.", 1)
	m.expect("after /tree", back.Text, fact, piPin)
	m.checkOneTask()
	s.enter("/clone")
	s.waitFor("Cloned")
	s.ask("And in a copy.", 1)
	s.enter("/new")
	s.waitFor("New session")
	s.ask("Something else.", 1)
	s.quit()
	if tasks := gjson.Get(m.condenser("tasks", "--json"), "tasks.#").Int(); tasks != 3 || isCondensed(back) {
		t.Errorf("there are %d tasks, and the request after /tree has %q", tasks, condensedIn(back))
	}
}

// piCompactions are the entries in the log of its only session.
func (m *machine) piCompactions() []gjson.Result {
	logs, _ := filepath.Glob(filepath.Join(m.home, ".pi/agent/sessions/*/*.jsonl"))
	log, _ := os.ReadFile(logs[0])
	return gjson.GetBytes(log, `..#(type=="compaction")#`).Array()
}
