package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"

	"condenser/internal/llm/llmtest"
)

var awkward = []string{
	"plain", "", "two words", `say "hi"`, `a & echo b > stolen`, `"& echo b > stolen &"`, "a|b<c^d(e)", "!SECRET!", "a,b;c=d", "naïve 日本語",
	`C:\ends with\`, `back\"quote`, `{"model": "a b", "list": ["x & y", "\"z\""]}`,
	"%SECRET%", "100%", "%1 %*", `%%"%SECRET:e=x%\%`,
}

func (u *user) expectArgumentsArrive(agent string, args []string) {
	u.t.Helper()
	u.condenser(append([]string{"run", "--", agent}, args...)...)
	calls := u.calls()
	if len(calls) == 0 {
		u.t.Fatal("the agent did not start")
	}
	if difference := cmp.Diff(args, calls[len(calls)-1]); difference != "" {
		u.t.Error(difference)
	}
	if _, err := os.Stat(filepath.Join(u.home, "stolen")); err == nil {
		u.t.Error("an argument was run as a command")
	}
}

func TestAnyArgumentPassesNpmsShim(t *testing.T) {
	u := newUser(t)
	u.installWithNpm("mine")
	u.expectArgumentsArrive("mine", slices.Concat(awkward, []string{"two\r\nlines", strings.Repeat("long ", 2000)}))

	u.env = append(u.env, "STATUS=7")
	failing := u.command("run", "--", "mine")
	if output, _ := failing.CombinedOutput(); failing.ProcessState.ExitCode() != 7 {
		t.Errorf("the agent's status 7 became %d\n%s", failing.ProcessState.ExitCode(), output)
	}
}

func TestArgumentsPassAnyOtherBatchFile(t *testing.T) {
	u := newUser(t)
	u.installWithNpm("mine")
	u.write("npm/other.cmd", []byte("@node agent.js %*\r\n"))
	args := awkward
	if strings.HasPrefix(os.Getenv("WINE_VERSION"), "wine-8.") {
		t.Log("Wine 8's cmd.exe takes out whatever stands between two %, so those are left out")
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.Contains(arg, "%") })
	}
	u.expectArgumentsArrive("other", args)

	output, _ := u.command("run", "--", "other", "two\nlines").CombinedOutput()
	u.expect(string(output), "other.cmd is a batch file", "put the text on one line")
}

func TestARunCondenses(t *testing.T) {
	u, provider := newUser(t), llmtest.New(t, llmtest.Config{})
	u.installWithNpm("claude")
	u.env = append(u.env, "ANTHROPIC_API_KEY=made-up")
	run := u.command("run", "--upstream", provider.URL, "--window", "32k", "--", "claude", "--wait")
	stdin, err := run.StdinPipe()
	check(t, err)
	u.expectCondensing(u.startForURL(run), provider)

	calls := u.calls()
	settings, err := os.ReadFile(strings.TrimPrefix(calls[len(calls)-1][0], "--settings="))
	check(t, err)
	words, err := shell.Fields(gjson.GetBytes(settings, "statusLine.command").Str, nil)
	check(t, err)
	statusLine := exec.Command(words[0], words[1:]...)
	statusLine.Env = u.env
	u.expect(u.succeed(statusLine), "32k")

	stdin.Close()
	check(t, run.Wait())
}

func TestThePluginIsEnabledWhileItsCopiesRun(t *testing.T) {
	u := newUser(t)
	u.installWithNpm("claude")
	plugins := filepath.Join(u.home, "condenser", "plugins")
	program := filepath.Join(plugins, "bin", "condenser.exe")
	var stops []func()
	for range 3 {
		u.condenser("enable", "claude")
		running := exec.Command(program, "serve")
		running.Env = u.env
		stdin, err := running.StdinPipe()
		check(t, err)
		check(t, running.Start())
		stops = append(stops, func() { stdin.Close(); _ = running.Wait() })
	}
	for _, stop := range stops {
		stop()
	}
	u.condenser("enable", "claude")
	if left, _ := os.ReadDir(filepath.Dir(program)); len(left) != 1 {
		t.Errorf("copies that have ended are left: %v", left)
	}
	added := []string{"plugin", "marketplace", "add", filepath.Join(plugins, "claude")}
	if !slices.ContainsFunc(u.calls(), func(args []string) bool { return slices.Equal(args, added) }) {
		t.Errorf("the agent got %q", u.calls())
	}

	hooks, err := os.ReadFile(filepath.Join(plugins, "claude", "claude", "hooks.json"))
	check(t, err)
	line, isHarmless := strings.CutSuffix(gjson.GetBytes(hooks, "hooks.Stop.0.hooks.0.command").Str, "; exit 0")
	words, err := shell.Fields(line, nil)
	if err != nil || !isHarmless || !slices.Equal(words, []string{filepath.ToSlash(program), "hook", "claude"}) {
		t.Fatalf("the hook is %s", line)
	}
	hook := exec.Command(words[0], words[1:]...)
	hook.Env, hook.Stdin = u.env, strings.NewReader("{}")
	u.succeed(hook)

	output, _ := u.command("doctor").CombinedOutput()
	u.expect(string(output), "Claude Code")
	u.expect(u.condenser("disable", "claude"), "Removed "+filepath.Dir(program))
}
