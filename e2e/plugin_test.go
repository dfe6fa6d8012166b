package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// This file has the stories that every agent with a plugin plays. It is started by its plain command, at its model's real window.

const (
	skillRule = "Totals are always counted in dozens."
	skillText = "---\nname: tally\ndescription: How to count totals.\n---\n" + skillRule + "\n"
	// failureNotice starts what a plugin says when its sidecar has failed.
	failureNotice = "Condenser failed"
)

// pluginHost is an agent for which `condenser enable` has a plugin. Its command takes one request and ends, or else it is typed.
type pluginHost struct {
	agent
	// skillFile is in the project. loadSkill has the model take it up, and is nil where that is done by reading it.
	skillFile string
	loadSkill *llmtest.Call
	// loadRecall has the model load the recall tools, where the agent may list them by name alone.
	loadRecall *llmtest.Call
	// batch is how many reports the model reads at once, so that a large window fills in good time.
	batch int
	// modes are the host's words for its modes, such as plan mode, which every request after a condensation must have.
	modes []string
	// afterEnabling is what its user must do then.
	afterEnabling func(*machine)
	// addsOnly says that it compacts by itself, and that we add to that.
	addsOnly bool
}

func (h pluginHost) newMachine(t *testing.T, isEnabled bool) *machine {
	m := newBareMachine(t, h.agent)
	m.alone, m.enabled, m.realWindow, m.startsInPackage = !isEnabled, isEnabled, true, false
	m.write(m.project, h.skillFile, skillText)
	return m
}

// playEach makes a subtest of each story, which is skipped where the agent is not installed.
func (h pluginHost) playEach(t *testing.T, stories map[string]func(*testing.T)) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			needs(t, h.agent)
			story(t)
		})
	}
}

// enable needs the provider to have been started, which writes the agent's configuration.
func (h pluginHost) enable(m *machine) {
	m.condenser("enable", h.command[0])
	if h.afterEnabling != nil {
		h.afterEnabling(m)
	}
}

func (h pluginHost) threeWindows(m *machine) []step {
	load := cmp.Or(h.loadSkill, new(h.tools.read(filepath.Join(m.project, h.skillFile))))
	steps := []step{fixedStep(*load, skillRule)}
	if m.screen != nil {
		steps = append(steps, fixedStep(h.tools.shell("sh "+filepath.Join(m.project, waitScript)), ""))
	}
	count, batch := reportsFor(h.window), max(h.batch, 1)
	for first := 1; first <= count; first += batch {
		read := fixedStep(h.tools.read(filepath.Join(m.project, reportName(first))), endOf(first))
		for number := first + 1; number < min(first+batch, count+1); number++ {
			read.beside = append(read.beside, h.tools.read(filepath.Join(m.project, reportName(number))))
		}
		steps = append(steps, read)
	}
	m.writeReports(count)
	if m.enabled && h.loadRecall != nil {
		steps = append(steps, fixedStep(*h.loadRecall, ""))
	}
	if m.enabled {
		steps = append(steps, step{call: h.tools.recall, shows: fact})
	}
	return steps
}

// play works through three windows, and returns the turns.
func (h pluginHost) play(t *testing.T, isEnabled bool) (*machine, []llmtest.Request) {
	m := h.newMachine(t, isEnabled)
	m.model = &model{steps: h.threeWindows(m), correct: func() { m.enter(correction, true) }, beforeEnding: func() {}}
	m.startProvider(m.model.respond)
	if isEnabled {
		h.enable(m)
	}
	var said string
	if m.screen != nil {
		said = m.runOnScreen(m.agent.command, firstRequest)
	} else {
		said = m.converse(m.agent.command, firstRequest)
	}
	turns := m.model.taken()
	if len(turns) <= len(m.model.steps) {
		t.Fatalf("it stopped after %d turns of %d:\n%s", len(turns), len(m.model.steps)+1, tail(said))
	}
	return m, turns
}

// worksThroughThreeWindows plays the story alone, and then with the plugin in each of the ways in which the agent is used.
func (h pluginHost) worksThroughThreeWindows(t *testing.T, ways map[string]pluginHost) {
	var alone []llmtest.Request
	t.Run("alone", func(t *testing.T) { _, alone = h.play(t, false) })
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			m, turns := way.play(t, true)
			way.check(m, turns)
			if alone == nil {
				return
			}
			t.Logf("%s, window %d: the peak is %d alone, and %d with the plugin", turns[0].Model, h.window, peak(alone), peak(turns))
			// Where the agent's own limit sets a compaction off, both peaks lie somewhere in the last step before that.
			if step := alone[4].Tokens - alone[3].Tokens; peak(turns) > peak(alone)+step+noise {
				t.Error("the context is larger with the plugin")
			}
		})
	}
}

func (h pluginHost) check(m *machine, turns []llmtest.Request) {
	for i := range m.model.steps[1:] {
		// The agent's own compaction may fold the results that have just arrived.
		if h.addsOnly && condensedIn(turns[i+1]) != condensedIn(turns[i]) {
			m.model.steps[i].shows = ""
		}
	}
	m.checkResults(turns)
	// With large steps, the first condensation may come before the agent has read the correction.
	corrected := slices.IndexFunc(turns, func(turn llmtest.Request) bool { return strings.Contains(turn.Text, correction) })
	condensations := 0
	for i, turn := range turns[1:] {
		if condensedIn(turn) == condensedIn(turns[i]) {
			continue
		}
		condensations++
		wanted := slices.Concat([]string{firstRequest, projectRule, skillRule}, h.modes)
		if m.isCorrected() && (condensations > 1 || corrected <= i) {
			wanted = append(wanted, correction)
		}
		m.expect("the request after a condensation", turn.System+turn.Text, wanted...)
	}
	byMethod := gjson.Get(m.condenser("stats", "--json"), "byMethod")
	ours, own := byMethod.Get("model").Int(), byMethod.Get("agent").Int()
	if condensations < 3 || (ours > 0) == h.addsOnly || (own > 0) != h.addsOnly {
		m.t.Errorf("the context was condensed %d times, and the task has %s", condensations, byMethod.Get("@ugly"))
	}
	m.checkOneTask()
	if branches := m.condenser("branches", "--json", m.onlyTask()); gjson.Get(branches, "branches.#").Int() > 0 {
		m.t.Errorf("nobody went back, and the task has the branches %s", branches)
	}
}

func (m *machine) onlyTask() string {
	return m.archived("a task", func() string { return gjson.Get(m.condenser("tasks", "--json"), "tasks.0.taskId").Str })
}

// archived waits until find gives something. A plugin archives in the background, so a quick agent is ahead of it.
func (m *machine) archived(what string, find func() string) string {
	for range 600 {
		if found := find(); found != "" {
			return found
		}
		time.Sleep(100 * time.Millisecond)
	}
	m.t.Errorf("the archive lacks %s", what)
	return ""
}

// outlivesItsSidecar has the sidecar killed, and then taken away for good. The agent must finish on its own compaction.
func (h pluginHost) outlivesItsSidecar(t *testing.T) *machine {
	const killedAt, removedAt = 4, 8
	m := h.newMachine(t, true)
	batch := max(h.batch, 1)
	r := m.newReader(slices.Repeat([]int{batch}, reportsFor(h.window)/3/batch+removedAt))
	killed := 0
	r.onTurn = func(llmtest.Request) {
		switch len(r.taken()) {
		case removedAt:
			for _, program := range m.installedPrograms() {
				os.Remove(program)
			}
			fallthrough
		case killedAt:
			killed += m.killSidecars()
		}
	}
	h.enable(m)
	turns := r.readAll()
	if isCondensed(turns[len(turns)-1]) || (killed == 0) != h.addsOnly {
		t.Errorf("%d sidecars were killed, and the last request has:\n%s", killed, condensedIn(turns[len(turns)-1]))
	}
	return m
}

func (h pluginHost) printsOnceThatItsSidecarFailed(t *testing.T) {
	if m := h.outlivesItsSidecar(t); strings.Count(m.printed, failureNotice) != 1 {
		t.Errorf("the user was told:\n%s", m.printed)
	}
}

// installedPrograms finds the copy of Condenser that the plugins start.
func (m *machine) installedPrograms() (paths []string) {
	_ = filepath.WalkDir(m.dataDir(), func(path string, entry os.DirEntry, _ error) error {
		if entry.Name() == "condenser" && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// killSidecars reaches only those that this machine's agent has started, and returns their count.
func (m *machine) killSidecars() (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		line, _ := os.ReadFile(path)
		if args := strings.Split(string(line), "\x00"); strings.HasPrefix(args[0], m.dataDir()) && slices.Contains(args, "serve") {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			if process, err := os.FindProcess(id); err == nil && process.Kill() == nil {
				count++
			}
		}
	}
	return count
}

// sessionNames are what agents make up anew for each session.
var sessionNames = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|plans/[\w-]+\.md|cch=\w+`)

// leavesNoTrace compares the first requests before `enable`, after it, and after `disable`.
func (h pluginHost) leavesNoTrace(t *testing.T) {
	m := h.newMachine(t, true)
	r := m.newReader(nil)
	ask := func() string {
		r.converse(h.command, nextRequest)
		turn := r.taken()[len(r.taken())-1]
		return sessionNames.ReplaceAllString(strings.Join(turn.Tools, " ")+"\n"+turn.System+"\n"+turn.Text, "")
	}
	before := ask()
	h.enable(m)
	h.enable(m)
	ask()
	m.checkOneTask()
	m.condenser("disable", h.command[0])
	if after := ask(); after != before {
		m.write(t.ArtifactDir(), "before.txt", before)
		m.write(t.ArtifactDir(), "after.txt", after)
		t.Error("the request is not as it was")
	}
	m.checkOneTask()
}

// condensesOnceUnderRun starts the agent with `condenser run`, though it has the plugin.
func (h pluginHost) condensesOnceUnderRun(t *testing.T) {
	m := h.newMachine(t, true)
	m.enabled, m.realWindow, m.window = false, false, smallWindow
	r := m.newReader(oneByOne(reportsFor(smallWindow) / 3))
	h.enable(m)
	turns := r.readAll()
	last := turns[len(turns)-1]
	recallTools := slices.DeleteFunc(slices.Clone(last.Tools), func(name string) bool { return !strings.HasSuffix(name, "condenser_search") })
	if strings.Count(last.Text, condensedTag) != 1 || len(recallTools) > 1 {
		t.Errorf("the last request has %d condensed messages, and the tools %q", strings.Count(last.Text, condensedTag), recallTools)
	}
	m.checkOneTask()
}
