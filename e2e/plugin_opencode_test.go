package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// opencodeHost works as the plan agent, on Haiku 4.5 at its real window.
func opencodeHost() pluginHost {
	a := opencodeKin("opencode", "opencode").with("claude-sonnet-4-6", "claude-haiku-4-5").at(200_000, "opencode run --agent plan")
	a.screen, a.nested = nil, false
	a.env = append(a.env, "PATH="+pathWithRipgrep())
	// Before it loads any plugin, opencode waits for npm to fetch a package that ours doesn't need. It takes these for that package.
	a.files[".config/opencode/node_modules/empty"] = ""
	a.files[".config/opencode/package-lock.json"] = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`
	return pluginHost{
		agent: a, batch: 2, modes: []string{"Plan mode ACTIVE"},
		skillFile: ".agents/skills/tally/SKILL.md", loadSkill: new(call("skill", object{"name": "tally"})),
	}
}

// pathWithRipgrep adds the copy that comes with Codex. opencode's skill tool needs one, and would download it.
func pathWithRipgrep() string {
	opencode, _ := exec.LookPath("opencode")
	folders, _ := filepath.Glob(filepath.Join(filepath.Dir(opencode), "../@openai/codex-*/vendor/*/*path"))
	return strings.Join(append([]string{os.Getenv("PATH")}, folders...), ":")
}

func opencodeOnScreen() pluginHost {
	h := opencodeHost()
	h.command, h.screen = words("opencode --agent plan --prompt"), &screen{quit: "/exit"}
	return h
}

func TestOpencodeWithThePlugin(t *testing.T) {
	t.Parallel()
	h := opencodeHost()
	h.playEach(t, map[string]func(*testing.T){
		"a picture and a secret": h.showsAPictureAgainAndLetsGoOfASecret,
		"three windows": func(t *testing.T) {
			h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h, "on its screen": opencodeOnScreen()})
		},
		"commands, a sub-agent and overflows": playOpencodeSession,
		"disable":                             h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
		"a summary's session that outlives its job": func(t *testing.T) {
			m := h.newMachine(t, true)
			m.newReader(nil)
			h.enable(m)
			m.converse([]string{"opencode", "run", "--title", "Condenser is writing a summary"}, nextRequest)
			if tasks := m.condenser("tasks", "--json"); gjson.Get(tasks, "tasks.#").Int() > 0 {
				t.Errorf("it was archived: %s", tasks)
			}
		},
		"a killed sidecar": func(t *testing.T) {
			h.outlivesItsSidecar(t)
			if said, _ := os.ReadFile(filepath.Join(t.ArtifactDir(), "stderr.txt")); strings.Count(string(said), failureNotice) != 1 {
				t.Errorf("the user was told:\n%s", said)
			}
		},
	})
}

const (
	opencodePin    = "The heron valve stays shut."
	opencodeUndone = "Forget the reports, and write a poem."
	opencodeErrand = "Read the next reports, and say when you have."
	opencodeHalf   = "This chapter breaks off in the"
)

// playOpencodeSession begins a session before `enable`, steers it on the screen, and resumes it where the provider's window is too small.
// One reply to opencode's compaction has no text, and the later chapters are cut off. Its model's thinking holds only after the prefix that it was made under.
func playOpencodeSession(t *testing.T) {
	h := opencodeOnScreen()
	h.agent = h.with("claude-haiku-4-5", "claude-opus-5-5")
	h.window, h.bindsThinking = 70_000, true
	m := h.newMachine(t, true)
	m.model = &model{}
	const errandTurn = 9
	overflowing := []int{3, 3, 3, 1}
	r := &reader{machine: m, batches: slices.Concat([]int{1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1}, overflowing, []int{0}, overflowing)}
	m.writeReports(sum(r.batches))
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		reply, isOnScreen := r.respond(request), len(r.taken()) < errandTurn
		switch {
		case isTurn(request) && len(r.taken()) == errandTurn+1:
			return llmtest.Reply{Calls: []llmtest.Call{call("task", object{"description": "Read on", "prompt": opencodeErrand, "subagent_type": "general"})}}
		case isOnScreen && strings.Contains(request.Text, "Reply with the one word"):
			return llmtest.Reply{Thinking: "There is nothing to say."}
		case !isOnScreen && !isTurn(request) && strings.Contains(request.Text, "chapter"):
			return llmtest.Reply{Text: opencodeHalf, CutOff: true}
		}
		return reply
	})
	m.converse(words("opencode run"), firstRequest)
	h.enable(m)
	steerOpencode(r)

	// After an overflow `opencode run` ends with status 1, though it has gone on to finish.
	output, _ := m.program("opencode", "run", "--continue", nextRequest).CombinedOutput()
	turns := r.checkFinished(string(output))
	rejections := m.provider.Rejections()
	if len(rejections) != 2 || slices.ContainsFunc(rejections, func(reason string) bool { return !strings.HasPrefix(reason, "overflow") }) {
		t.Errorf("the sub-agent and its parent should each overflow once, and the rejections are %q", rejections)
	}
	resumed, subAgents, last := turns[errandTurn], turns[errandTurn+2+len(overflowing)], turns[len(turns)-1]
	m.expect("the resumed request", condensedIn(resumed), firstRequest)
	m.expect("the sub-agent's last request", condensedIn(subAgents), opencodeErrand)
	m.expect("the last request", condensedIn(last), firstRequest, opencodePin)
	if strings.Count(last.Text, condensedTag) != 1 {
		t.Error("the last request has an old summary too")
	}
	for _, unwanted := range []string{opencodeUndone, opencodeHalf, "/condenser"} {
		if strings.Contains(last.Text, unwanted) {
			t.Errorf("the last request has %q", unwanted)
		}
	}
	checkOpencodeTasks(m)
}

// steerOpencode takes two turns of the model's.
func steerOpencode(r *reader) {
	t := r.openTerminal(words("opencode --continue"))
	ask := func(prompt string) llmtest.Request {
		before := len(r.taken())
		t.enter(prompt)
		t.waitUntil("the reply", func() bool {
			return strings.Contains(between(t.shown(), prompt, "\n"), finished) && len(r.taken()) > before
		})
		return r.taken()[before]
	}
	t.waitFor(finished)
	t.waitFor("Condenser")
	t.enter("/compact")
	t.waitFor("Context condensed")
	t.waitFor("Compaction ·")
	t.enter("/condenser pin " + opencodePin)
	t.waitFor("Pinned")
	t.tmux("send-keys", "Escape")
	t.waitUntil("the dialog's end", func() bool { return !strings.Contains(t.shown(), "Pinned") })
	r.expect("the request after /compact and a pin", ask(correction).Text, condensedTag, firstRequest, opencodePin)
	ask(opencodeUndone)
	t.enter("/undo")
	t.waitFor("message reverted")
	t.tmux("send-keys", "C-c")
	t.quit()
}

// checkOpencodeTasks wants one for the session and one for its sub-agent, archived to the end, and nothing left of the summaries' sessions.
func checkOpencodeTasks(m *machine) {
	tasks := gjson.Get(m.condenser("tasks", "--json"), "tasks.#.taskId").Array()
	sessions, _ := m.program("opencode", "db", "select id from session").Output()
	if len(tasks) != 2 || strings.Count(string(sessions), "ses_") != 2 {
		m.t.Fatalf("the tasks are %v, and opencode's sessions %s", tasks, sessions)
	}
	for _, task := range tasks {
		history := gjson.Get(m.condenser("export", task.Str), "messages")
		m.expect("the last message of "+task.Str, history.Get("@reverse.0").Raw, finished)
		for _, unwanted := range []string{opencodePin, opencodeUndone, condensedTag, "Continue if you have next steps"} {
			if strings.Contains(history.Raw, unwanted) {
				m.t.Errorf("the history of %s has %q", task.Str, unwanted)
			}
		}
		if strings.Count(history.Raw, nextRequest) > 1 {
			m.t.Errorf("the history of %s has opencode's copy of a prompt", task.Str)
		}
	}
}
