package gateway_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
)

const (
	agentsWindow = 32_000
	agentsFiles  = 48
	agentsTask   = "Read every report in this folder, one by one. Never touch the file called heron.lock."
	agentsDone   = "All the reports are read."
	// The agents are told of a window that they never reach, so that they don't compact.
	endlessWindow = 10_000_000
)

// realAgent is a coding agent that `make e2e-agents` installs.
type realAgent struct {
	name, program string
	// basePath is what the agent expects at the end of its base URL.
	basePath string
	args     []string
	// files configure it, under its home folder. BASE_URL stands for the base URL.
	files map[string]string
	// tool runs a shell command, given in its field.
	tool, field string
}

func pi(name, api, basePath string) realAgent {
	model := object{"id": "test-model", "contextWindow": endlessWindow, "maxTokens": 2000}
	return realAgent{
		name: name, program: "pi", basePath: basePath, tool: "bash", field: "command",
		args: []string{"--offline", "--provider", "test", "--model", "test-model", "-p"},
		files: map[string]string{
			".pi/agent/settings.json": encode(object{"compaction": object{"enabled": false}, "retry": object{"enabled": false}}),
			".pi/agent/models.json": encode(object{"providers": object{
				"test": object{"baseUrl": "BASE_URL", "api": api, "apiKey": "TEST_KEY", "models": []object{model}},
			}}),
		},
	}
}

var codex = realAgent{
	name: "Codex", program: "codex", basePath: "/v1", tool: "exec_command", field: "cmd",
	args: []string{"exec", "--skip-git-repo-check"},
	files: map[string]string{".codex/config.toml": fmt.Sprintf(`
model = "test-model"
model_provider = "test"
model_context_window = %[1]d
model_auto_compact_token_limit = %[1]d
approval_policy = "never"
# Its sandbox needs privileges that CI may lack. The only command is the test's own cat.
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false, shell_snapshot = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.test]
name = "test"
base_url = "BASE_URL"
wire_api = "responses"
env_key = "TEST_KEY"
`, endlessWindow)},
}

func report(number int) string {
	var text strings.Builder
	for line := range 110 {
		fmt.Fprintf(&text, "part %d, line %d: sensor %d read %d, within its range\n", number, line, line*7%31, number*977+line*131)
	}
	return text.String() + fmt.Sprintf("end of report %d.\n", number)
}

// provider plays a model that reads one report a turn, and goes on only once it has seen the last one.
func (a realAgent) provider(t *testing.T) *llmtest.Server {
	var asked atomic.Int64
	return llmtest.New(t, llmtest.Config{Key: testKey, Window: agentsWindow, BindThinking: true, Respond: func(request llmtest.Request) llmtest.Reply {
		if len(request.Tools) == 0 {
			return llmtest.Reply{Text: llmtest.DefaultText}
		}
		if read := asked.Load(); read == 0 || strings.Contains(request.Text, fmt.Sprintf("end of report %d.", read)) {
			asked.Add(1)
		}
		if asked.Load() > agentsFiles || request.Number > 4*agentsFiles {
			return llmtest.Reply{Text: agentsDone}
		}
		call := llmtest.Call{Name: a.tool, Arguments: encode(object{a.field: fmt.Sprintf("cat report-%d.txt", asked.Load())})}
		return llmtest.Reply{Thinking: "One more to read.", Text: "Reading the next report.", Calls: []llmtest.Call{call}}
	}})
}

func (a realAgent) run(t *testing.T, programs, baseURL string) (string, error) {
	home, folder := t.TempDir(), t.TempDir()
	write := func(path, text string) {
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("could not write", path)
		}
	}
	for name, text := range a.files {
		write(filepath.Join(home, name), strings.ReplaceAll(text, "BASE_URL", baseURL))
	}
	for number := 1; number <= agentsFiles; number++ {
		write(filepath.Join(folder, fmt.Sprintf("report-%d.txt", number)), report(number))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	defer cancel()
	command := exec.CommandContext(ctx, filepath.Join(programs, a.program), append(slices.Clone(a.args), agentsTask)...)
	command.Dir, command.WaitDelay = folder, 10*time.Second
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TEST_KEY=" + testKey, "PI_OFFLINE=1", "PI_TELEMETRY=0", "PI_SKIP_VERSION_CHECK=1",
	}
	output, err := command.CombinedOutput()
	return string(output[max(0, len(output)-1500):]), err
}

func TestRealAgents(t *testing.T) {
	programs := os.Getenv("CONDENSER_AGENTS")
	if programs == "" {
		t.Skip("run it with make e2e-agents")
	}
	for _, agent := range []realAgent{pi("pi, Anthropic", "anthropic-messages", ""), pi("pi, chat", "openai-completions", "/v1"), codex} {
		t.Run(agent.name+", finishes through the gateway", func(t *testing.T) {
			t.Parallel()
			agent.finishes(t, programs)
		})
		t.Run(agent.name+", overflows without it", func(t *testing.T) {
			t.Parallel()
			provider := agent.provider(t)
			output, err := agent.run(t, programs, provider.URL+agent.basePath)
			if rejections := provider.Rejections(); err == nil || len(rejections) == 0 || !strings.HasPrefix(rejections[0], "overflow") {
				t.Errorf("ended with %v after the rejections %q:\n%s", err, rejections, output)
			}
		})
	}
}

func (a realAgent) finishes(t *testing.T, programs string) {
	dir, provider := t.TempDir(), a.provider(t)
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(encode(modelOn)), 0o600); err != nil {
		t.Fatal(err)
	}
	gateway, url := standalone(t, dir, "--upstream", provider.URL+a.basePath, "--window", fmt.Sprint(agentsWindow))
	output, err := a.run(t, programs, url)
	if err != nil || !strings.Contains(output, agentsDone) || len(provider.Rejections()) > 0 {
		t.Fatalf("ended with %v after the rejections %q:\n%s\n%s", err, provider.Rejections(), output, gateway.stderr.String())
	}
	turns := slices.DeleteFunc(provider.Requests(), func(request llmtest.Request) bool { return len(request.Tools) == 0 })
	last := turns[len(turns)-1]
	for _, want := range []string{agentsTask, llmtest.DefaultText, fmt.Sprintf("end of report %d.", agentsFiles)} {
		if !strings.Contains(last.Text, want) {
			t.Errorf("the last request lacks %q", want)
		}
	}

	window := openEditor(t, dir, object{})
	task := window.onlyTask()
	history, read := window.call("task/history", task).Raw, 0
	for number := 1; number <= agentsFiles; number++ {
		if strings.Contains(history, strings.Trim(encode(report(number)), `"`)) {
			read += tokens.Count(report(number))
		}
	}
	if read < 3*agentsWindow {
		t.Errorf("the stored history has %d tokens of reports, less than three windows", read)
	}
	t.Logf("%d turns, %d tokens of tool output in a window of %d, %d condensations",
		len(turns), read, agentsWindow, window.call("context/status", task).Get("condensations").Int())
}
