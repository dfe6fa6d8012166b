package e2e

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// This file installs, upgrades and removes the plugins in real agents.

// codexWithPlugins has the feature on, as it is by default.
var codexWithPlugins = codex.with("{ plugins = false, ", "{ ")

// newAwkwardMachine has a home whose name needs quoting, and a model that only says that it has finished.
func newAwkwardMachine(t *testing.T, a agent) *machine {
	m := newBareMachine(t, a)
	m.home, m.alone, m.startsInPackage = filepath.Join(m.home, "Pat O'Neil"), true, false
	m.write(m.dataDir(), "debug.log", "")
	m.startProvider(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: finished} })
	return m
}

// succeeds runs one of the agent's own commands, and returns its stdout.
func (m *machine) succeeds(args ...string) string {
	m.t.Helper()
	var stderr strings.Builder
	command := m.program(m.agent.command[0], args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		m.t.Fatalf("%v: %v\n%s%s", args, err, output, tail(stderr.String()))
	}
	return string(output)
}

func (m *machine) taskCount() int64 {
	return gjson.Get(m.condenser("tasks", "--json"), "tasks.#").Int()
}

func TestEnableAndDisableCanBeRepeated(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent
		settings, verdict string
	}{
		{claudeCode("Claude Code", ""), ".claude/settings.json", "is the compaction"},
		{codexWithPlugins, ".codex/config.toml", "adds to the agent's own compaction"},
		{opencodeKin("opencode", "opencode"), ".config/opencode/opencode.json", "is the compaction"},
		{pi, ".pi/agent/settings.json", "is the compaction"},
	} {
		t.Run(c.name, func(t *testing.T) {
			needs(t, c.agent)
			m, name := newAwkwardMachine(t, c.agent), c.command[0]
			// With no network, opencode would retry for minutes to fetch a package of its own.
			m.env = append(m.env, "npm_config_fetch_retries=0")
			// The second replaces a plugin from another data folder, and the third upgrades.
			other := filepath.Join(m.temp, "other")
			for _, dir := range []string{other, m.dataDir(), m.dataDir()} {
				m.expect("enable", m.condenser("enable", name, "--data-dir", dir), "the plugin is enabled.", c.verdict)
			}
			settings := func() string {
				text, _ := os.ReadFile(filepath.Join(m.home, c.settings))
				return string(text)
			}
			if strings.Count(settings(), "/plugins/"+name) != 1 || strings.Contains(settings(), "/other/") {
				t.Errorf("after enable, the settings are:\n%s", settings())
			}
			m.expect("disable", m.condenser("disable", name), "Disabled.")
			m.expect("disable", m.condenser("disable", name), "Nothing was changed.")
			if folder := filepath.Join(m.dataDir(), "plugins"); strings.Contains(settings(), "condenser") || exists(folder+"/"+name) || exists(folder+"/bin") {
				t.Errorf("files are left, or the settings are:\n%s", settings())
			}
		})
	}
}

func TestClaudeCodeInstallsFromTheRepositorysGitURL(t *testing.T) {
	a := claudeCode("Claude Code", "")
	needs(t, a)
	m := newAwkwardMachine(t, a)
	// The test's binary runs in the repository's root, and `go test` in this folder.
	folder, _ := os.Getwd()
	repository := strings.TrimSuffix(folder, "/e2e")
	m.git("--work-tree", repository, "add", "--", repository+"/.claude-plugin", repository+"/plugins", repository+"/package.json")
	m.git("-c", "user.name=Pat", "-c", "user.email=pat@example.invalid", "commit", "--quiet", "--message", "Publish")
	m.git("clone", "--quiet", "--bare", ".", filepath.Join(m.temp, "condenser.git"))
	git, _ := exec.LookPath("git")
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: words("http-backend"), Env: []string{"GIT_PROJECT_ROOT=" + m.temp, "GIT_HTTP_EXPORT_ALL=1"}})
	defer server.Close()
	m.succeeds("plugin", "marketplace", "add", server.URL+"/condenser.git")
	m.succeeds("plugin", "install", "condenser@condenser")
	installed := gjson.Get(m.succeeds("plugin", "list", "--json"), `#(id=="condenser@condenser")`)
	if !installed.Get("enabled").Bool() || installed.Get("errors").Exists() || !exists(installed.Get("installPath").Str+"/claude/register.ts") {
		t.Errorf("it lists %s", installed)
	}
	m.expect("enable", m.condenser("enable", "claude"), "marketplace remove", "the plugin is enabled.")
}
