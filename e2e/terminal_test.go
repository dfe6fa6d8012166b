package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/internal/agent/launch"
)

const (
	glance = 200 * time.Millisecond
	// waitScript keeps a call running while the correction is typed. Some agents would else drop the reply that is on its way.
	waitScript = "wait.sh"
)

// screen is how a user works an agent that takes a correction only in its terminal interface.
type screen struct {
	// queued is shown once a correction is in the queue, from where a second Enter sends it into the turn.
	queued string
	quit   string
	// resumes says that it resumes only there.
	resumes bool
}

// terminal is a tmux server with one window, in which Condenser runs.
type terminal struct {
	*machine
	folder string
}

// openTerminal starts the agent under Condenser. Only its stderr is not the terminal.
func (m *machine) openTerminal(agentCommand []string) *terminal {
	t := &terminal{m, filepath.Dir(m.home)}
	command := m.runCommand(agentCommand)
	line := launch.ShellLine(slices.Concat([]string{"env", "-i", "TERM=xterm-256color"}, command.Env, command.Args)...)
	line += " 2>" + t.file("stderr") + "; echo $? >" + t.file("status")
	t.tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", command.Dir, line)
	m.t.Cleanup(func() { t.tmux("kill-server") })
	return t
}

func (t *terminal) file(name string) string { return filepath.Join(t.folder, name) }

// quit ends the agent, and returns its stderr.
func (t *terminal) quit() string {
	t.enter(t.screen.quit)
	t.waitUntil("its end", func() bool { return !t.isOpen() })
	said, _ := os.ReadFile(t.file("stderr"))
	ended, _ := os.ReadFile(t.file("status"))
	t.checkEnding(string(ended) == "0\n", string(ended), string(said))
	return string(said)
}

// runOnScreen is run for an agent with a screen.
func (m *machine) runOnScreen(agentCommand []string, request string) string {
	waiting := filepath.Join(filepath.Dir(m.home), "waiting")
	m.write(m.project, waitScript, fmt.Sprintf("touch %s; while [ -e %[1]s ]; do sleep 0.2; done", waiting))
	t := m.openTerminal(append(agentCommand, request))
	t.waitUntil(waitScript, func() bool { return exists(waiting) })
	t.enter(correction)
	if t.screen.queued != "" {
		t.waitFor(t.screen.queued)
		t.tmux("send-keys", "Enter")
	}
	os.Remove(waiting)
	t.waitFor(finished)
	return t.quit()
}

func (m *machine) resumeOnScreen(agentCommand []string, request string) {
	t := m.openTerminal(agentCommand)
	t.waitFor(finished)
	t.enter(request)
	t.waitUntil("the reply", func() bool { return strings.Contains(between(t.shown(), request, "\n"), finished) })
	t.quit()
}

func (t *terminal) tmux(args ...string) (output string, ok bool) {
	command := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(t.folder, "tmux")}, args...)...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh"}
	text, err := command.Output()
	return string(text), err == nil
}

func (t *terminal) isOpen() bool {
	_, ok := t.tmux("has-session")
	return ok
}

// shown is the screen, with its lines joined.
func (t *terminal) shown() string {
	text, _ := t.tmux("capture-pane", "-p")
	return strings.Join(strings.Fields(text), " ")
}

func (t *terminal) waitUntil(what string, isSo func() bool) {
	for deadline := time.Now().Add(patience); !isSo(); time.Sleep(glance) {
		rejections := t.provider.Rejections()
		hasEnded := !t.isOpen() && !isSo()
		if hasEnded || len(rejections) > 0 || time.Now().After(deadline) {
			t.t.Fatalf("waited in vain for %s, after the rejections %q, with this on the screen:\n%s", what, rejections, t.shown())
		}
	}
}

func (t *terminal) waitFor(text string) {
	t.waitUntil(text, func() bool { return strings.Contains(t.shown(), text) })
}

// enter pauses before its Enter, which agents would else take for a part of a paste.
func (t *terminal) enter(text string) {
	t.tmux("set-buffer", text, ";", "paste-buffer", "-p")
	t.waitFor(text)
	time.Sleep(glance)
	t.tmux("send-keys", "Enter")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
