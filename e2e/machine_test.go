package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
)

// patience only keeps a failing test from hanging.
const patience = 4 * time.Minute

// machine is an agent's user, with a home, a project and a provider of their own.
type machine struct {
	agent
	t                   *testing.T
	home, project, temp string
	model               *model
	provider            *llmtest.Server
	upstream            string
	// alone says that the agent is started without Condenser, and enabled that it is started as always, and has the plugin.
	alone, enabled bool

	printed string

	// mu guards stdin, which the model types into.
	mu    sync.Mutex
	stdin io.WriteCloser
}

// newMachine is set up for the story of three windows.
func newMachine(t *testing.T, a agent) *machine {
	m := newBareMachine(t, a)
	m.model = &model{steps: a.steps(m.project), bareCalls: a.bareCalls, correct: func() { m.enter(correction, true) }}
	m.model.beforeEnding = m.checkNoFileHoldsTheKey
	m.startProvider(m.model.respond)
	m.write(m.project, "pkg/"+a.ruleFile, nestedRule+"\n")
	m.write(m.project, "pkg/notes.txt", "Nothing to note.\n")
	m.write(m.project, lockedFile, "locked\n")
	m.writeReports(reportsFor(a.window))
	return m
}

// newBareMachine has an empty project, and no provider yet.
func newBareMachine(t *testing.T, a agent) *machine {
	// t.TempDir's name would be too long for a socket.
	root, err := os.MkdirTemp("", "e2e")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	m := &machine{agent: a, t: t, home: filepath.Join(root, "home"), project: filepath.Join(root, "project"), temp: filepath.Join(root, "tmp")}
	m.write(m.temp, "empty", "")
	m.write(m.dataDir(), "debug.log", "")
	m.startProject(m.project, projectRule)
	return m
}

// startProject makes a repository with a rule file, in which commands run from now on.
func (m *machine) startProject(folder, rule string) {
	m.project = folder
	m.write(folder, m.ruleFile, rule+"\n")
	m.git("init", "--quiet")
}

func (m *machine) git(args ...string) string {
	command := m.program("git", args...)
	command.Dir = m.project
	output, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// startProvider also points the agent's configuration at it.
func (m *machine) startProvider(respond func(llmtest.Request) llmtest.Reply) {
	m.provider = llmtest.New(m.t, llmtest.Config{Key: key, Window: m.window, BindThinking: m.bindsThinking, Respond: respond})
	m.upstream = m.provider.URL
	m.t.Cleanup(m.keepRequests)
	for name, text := range m.files {
		m.write(m.home, name, m.withUpstream(text))
	}
}

func (m *machine) writeReports(count int) {
	for number := 1; number <= count; number++ {
		m.write(m.project, reportName(number), report(number))
	}
}

func (m *machine) dataDir() string { return filepath.Join(m.home, ".config", "condenser") }

func (m *machine) withUpstream(text string) string {
	return strings.NewReplacer("UPSTREAM", m.upstream, "THE_PROJECT", m.project).Replace(text)
}

func (m *machine) write(folder, name, text string) {
	path := filepath.Join(folder, name)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
		m.t.Fatal("could not write", path)
	}
}

// keepRequests leaves what the provider got for `go test -artifacts`.
func (m *machine) keepRequests() {
	for _, request := range m.provider.Requests() {
		m.write(m.t.ArtifactDir(), fmt.Sprintf("%03d.json", request.Number), string(request.Body))
	}
}

// command is Condenser's.
func (m *machine) command(args ...string) *exec.Cmd {
	return m.program(os.Getenv("CONDENSER_BINARY"), args...)
}

// program runs in a clean environment.
func (m *machine) program(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	m.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, name, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Dir, command.WaitDelay = m.project, 10*time.Second
	if m.startsInPackage {
		command.Dir = filepath.Join(m.project, "pkg")
	}
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.home, "TMPDIR=" + m.temp, "DO_NOT_TRACK=1", "LANG=C.UTF-8"}
	command.Env = append(command.Env, "CONDENSER_DEBUG_LOG="+filepath.Join(m.dataDir(), "debug.log"))
	for _, variable := range m.env {
		command.Env = append(command.Env, m.withUpstream(variable))
	}
	return command
}

func (m *machine) condenser(args ...string) string {
	m.t.Helper()
	output, err := m.command(args...).Output()
	if err != nil {
		m.t.Fatalf("condenser %v: %v", args, err)
	}
	return string(output)
}

func (m *machine) runCommand(agentCommand []string) *exec.Cmd {
	if m.alone || m.enabled {
		return m.program(agentCommand[0], agentCommand[1:]...)
	}
	args := []string{"run", "--"}
	if !m.realWindow {
		args = []string{"run", "--window", fmt.Sprint(m.window), "--"}
	}
	return m.command(slices.Concat(args, agentCommand)...)
}

// run has the agent work on a request until it ends, and returns its stderr, which Condenser shares.
func (m *machine) run(agentCommand []string, request string, isTyped bool) string {
	m.t.Helper()
	command := m.runCommand(agentCommand)
	var stderr strings.Builder
	command.Stderr = &stderr
	if isTyped {
		m.stdin, _ = command.StdinPipe()
	} else {
		command.Args = append(command.Args, request)
	}
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		m.t.Fatal(err)
	}
	m.enter(request, false)
	lastLine := m.readToEnd(stdout)
	err := command.Wait()
	m.checkEnding(err == nil, fmt.Sprint(err, " ", tail(lastLine)), stderr.String())
	return stderr.String()
}

func (m *machine) checkEnding(isClean bool, ending, stderr string) {
	m.t.Helper()
	m.write(m.t.ArtifactDir(), fmt.Sprintf("stderr-%d.txt", len(m.provider.Requests())), stderr)
	if rejections := m.provider.Rejections(); !isClean || len(rejections) > 0 {
		m.t.Fatalf("it ended with %s, after the rejections %q:\n%s", ending, rejections, tail(stderr))
	}
}

// readToEnd ends the agent's input once it says that it has finished.
func (m *machine) readToEnd(stdout io.Reader) (lastLine string) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		lastLine = lines.Text()
		hasFinished := strings.Contains(lastLine, finished) && strings.Contains(lastLine, m.turnEnd)
		if hasFinished && len(m.model.taken()) > correctionStep {
			m.hangUp()
		}
	}
	return lastLine
}

func (m *machine) enter(text string, midTurn bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stdin != nil {
		fmt.Fprintln(m.stdin, m.typed(text, midTurn))
	}
}

func (m *machine) hangUp() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stdin != nil {
		m.stdin.Close()
		m.stdin = nil
	}
}

func tail(text string) string { return text[max(0, len(text)-1500):] }
