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
	h.playEach(t, map[string]func(*testing.T){
		"a picture and a secret": h.showsAPictureAgainAndLetsGoOfASecret,
		"three windows":          func(t *testing.T) { h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h}) },
		"disable":                h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
		"its compaction off": piStaysWholeWithItsCompactionOff, "before a prompt": piCondensesBeforeAPrompt,
		"a killed sidecar": h.printsOnceThatItsSidecarFailed,
	})
}

// piWithLowThreshold is past the threshold once it has read the batches.
func piWithLowThreshold(t *testing.T, settings string, batches ...int) *reader {
	h := piHost()
	h.files[".pi/agent/settings.json"] = settings
	r := h.newMachine(t, true).newReader(batches)
	r.write(r.dataDir(), "config.json", `{"thresholdTokens": 30000}`)
	h.enable(r.machine)
	return r
}

func piStaysWholeWithItsCompactionOff(t *testing.T) {
	r := piWithLowThreshold(t, `{"compaction": {"enabled": false}}`, oneByOne(10)...)
	r.converse(r.agent.command, firstRequest, nextRequest)
	if wasShortened(r.taken()) || strings.Count(r.printed, "auto-compact is off") != 1 {
		t.Errorf("the last request has %d tokens, and the user was told:\n%s", r.lastTurn().Tokens, r.printed)
	}
}

// piCondensesBeforeAPrompt has one long step end a run, so that there is no turn in which to condense.
func piCondensesBeforeAPrompt(t *testing.T) {
	r := piWithLowThreshold(t, `{}`, 1, 1, 4)
	r.converse(r.agent.command, firstRequest)
	r.converse(append(r.agent.command, "--continue"), nextRequest)
	if turns := r.taken(); isCondensed(turns[len(turns)-2]) || !isCondensed(r.lastTurn()) {
		t.Errorf("the last two requests have %d and %d tokens", turns[len(turns)-2].Tokens, r.lastTurn().Tokens)
	}
}

const (
	piFocus = "the pressure of the boilers"
	piPin   = "Invoices go to the Curlew office."
	piNudge = "A timer says: go on with the reports."
	// piExtension is another of the user's. "/back N" does what /tree does, to the end of a run: 0 is the first, and -1 the last.
	piExtension = `export default (pi) => {
		pi.registerCommand("nudge", { handler: async () => pi.sendUserMessage("` + piNudge + `") });
		pi.registerCommand("back", { handler: async (run, ctx) => {
			await ctx.navigateTree(ctx.sessionManager.getBranch().filter(({ message }) => message?.stopReason === "stop").at(Number(run)).id);
		} });
	};`
)

// piRun has a batch of reports for each turn of a run.
var piRun = []int{3, 3, 1, 0}

// piUser sits at pi's own screen, with a model that binds its thinking.
type piUser struct {
	*terminal
	reader *reader
}

func TestPiOnItsScreen(t *testing.T) {
	h := piHost()
	needs(t, h.agent)
	h.agent = h.at(1_000_000, "pi --model anthropic/claude-opus-5-6")
	h.typed, h.screen, h.bindsThinking = nil, &screen{quit: "/quit"}, true
	h.files[".pi/agent/extensions/other.js"] = piExtension
	m := h.newMachine(t, true)
	m.write(m.dataDir(), "config.json", `{"autoRecall": true}`)
	r := m.newReader(slices.Concat(piRun, piRun, []int{0}, piRun))
	m.converse(append(h.command, "-p"), firstRequest)
	h.enable(m)

	u := resumePi(r)
	u.compactsByHand()
	u.overflows()
	u.ask("Go on.", len(piRun))
	m.condenser("now", m.onlyTask())
	u.waitUntil("a compaction while it is idle", func() bool { return len(m.piCompactions()) == 3 })
	u.quit()
	m.expect("pi's list of files", m.piCompactions()[2].Get("details.readFiles").Raw, reportName(1), reportName(8))

	m.converse(append(h.command, "--continue", "-p"), "Where is the "+factQuery+" kept?")
	m.expect("after a resume", r.lastTurn().Text, condensedTag, correction, fact)
	history := gjson.Get(m.condenser("export", m.onlyTask()), "messages.@reverse").Array()
	if !strings.Contains(history[0].Raw, finished) || !strings.Contains(history[1].Raw, "Where is the") {
		t.Errorf("the history ends with %s and %s", history[1].Raw, history[0].Raw)
	}
	resumePi(r).goesBackAndStartsAnew()

	m.converse(append(h.command, "--no-session", "-p"), nextRequest)
	if tasks := gjson.Get(m.condenser("tasks", "--json"), "tasks.#").Int(); tasks != 3 || strings.Contains(string(r.lastTurn().Body), "condenser_search") {
		t.Errorf("there are %d tasks, and without a session the tools are %q", tasks, r.lastTurn().Tools)
	}
}

func resumePi(r *reader) piUser {
	u := piUser{r.openTerminal(append(r.agent.command, "--continue")), r}
	u.waitFor("/1M · condense")
	return u
}

func (r *reader) lastTurn() llmtest.Request { return r.taken()[len(r.taken())-1] }

func (u piUser) do(command, answer string) {
	u.enter(command)
	u.waitFor(answer)
}

// ask returns the last request of the run that a line starts.
func (u piUser) ask(line string, turns int) llmtest.Request {
	turns += len(u.reader.taken())
	u.enter(line)
	u.waitUntil("the reply to "+line, func() bool { return len(u.reader.taken()) == turns && !strings.Contains(u.shown(), "Working") })
	return u.reader.lastTurn()
}

func (u piUser) compactsByHand() {
	u.do("/condenser pin Keep the totals short.", "Pinned.")
	u.do("/compact "+piFocus, "Context condensed")
	hasFocus := slices.ContainsFunc(u.provider.Requests(), func(request llmtest.Request) bool { return strings.Contains(request.Text, piFocus) })
	if len(u.reader.taken()) != len(piRun) || !hasFocus {
		u.t.Errorf("the commands took %d turns, or the focus was lost", len(u.reader.taken())-len(piRun))
	}
	turn := u.ask("/nudge", len(piRun))
	u.expect("after /compact", condensedIn(turn), firstRequest, "Keep the totals short.")
	if strings.Contains(turn.Text, "Pinned.") || strings.Contains(turn.Text, "condenses at") {
		u.t.Error("what was for the user has reached the model")
	}
	u.expect("the host's messages", u.condenser("search", u.onlyTask(), "--author", "host", "timer"), piNudge)
}

func (u piUser) overflows() {
	before := u.reader.lastTurn()
	u.provider.Script(llmtest.Overflows[0].Reply(before.Tokens, before.Tokens+1))
	if retried := u.ask(correction, 1); retried.Tokens >= before.Tokens || !isCondensed(retried) {
		u.t.Errorf("after an overflow at %d tokens, the request has %d, with %q", before.Tokens, retried.Tokens, condensedIn(retried))
	}
}

func (u piUser) goesBackAndStartsAnew() {
	u.do("/condenser pin "+piPin, "Pinned.")
	u.expect("after a pin", u.ask("Try one way.", 1).Text, piPin)
	u.do("/back -2", "Navigated")
	u.expect("after /tree", u.ask("Try another way.", 1).Text, condensedTag, piPin)
	u.enter("/back 0")
	if turn := u.ask("Start over.", 1); isCondensed(turn) || !strings.Contains(turn.Text, endOf(1)) {
		u.t.Errorf("before the first condensation, the request has %q", condensedIn(turn))
	}
	u.checkOneTask()
	u.do("/clone", "Cloned")
	u.ask("And in a copy.", 1)
	u.do("/new", "New session")
	u.ask("Something else.", 1)
	u.quit()
}

// piCompactions are the entries in the log of its only session.
func (m *machine) piCompactions() []gjson.Result {
	logs, _ := filepath.Glob(filepath.Join(m.home, ".pi/agent/sessions/*/*.jsonl"))
	log, _ := os.ReadFile(logs[0])
	return gjson.GetBytes(log, `..#(type=="compaction")#`).Array()
}
