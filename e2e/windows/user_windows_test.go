package windows

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/sample"
	"condenser/rpc/rpctest"
)

func TestMain(m *testing.M) { rpctest.Main(m) }

// user has a home with an awkward name, and in it a folder for programs.
type user struct {
	t         *testing.T
	home, bin string
	env       []string
}

func newUser(t *testing.T) *user {
	home := filepath.Join(t.TempDir(), "Zoë O'Neil & Co")
	u := &user{t: t, home: home, bin: filepath.Join(home, "npm")}
	check(t, os.MkdirAll(u.bin, 0o700))
	u.env = []string{"USERPROFILE=" + home, "APPDATA=" + home, "TMP=" + os.TempDir(), "PATH=" + u.bin, "CALLS=" + filepath.Join(home, "calls"), "SECRET=expanded"}
	return u
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (u *user) write(name string, data []byte) string {
	path := filepath.Join(u.home, name)
	check(u.t, os.WriteFile(path, data, 0o600))
	return path
}

// longRequest writes one that is condensed in a window of 32k.
func (u *user) longRequest() (path string, body []byte) {
	body, err := sample.Task(os.DirFS("../../session"), 40_000)
	check(u.t, err)
	return u.write("long request.json", body), body
}

// installWithNpm makes testdata/agent.js a command.
func (u *user) installWithNpm(name string) {
	node, err := exec.LookPath("node")
	if err != nil {
		u.t.Skip("Node is not on PATH")
	}
	u.env = append(u.env, "PATH="+u.bin+";"+filepath.Dir(node))
	script, err := os.ReadFile("testdata/agent.js")
	check(u.t, err)
	u.succeed(exec.Command(node, "testdata/shim.js", u.write("agent.js", append([]byte("#!/usr/bin/env node\n"), script...)), filepath.Join(u.bin, name)))
}

// calls returns the arguments of each start of the agent.
func (u *user) calls() (calls [][]string) {
	text, _ := os.ReadFile(filepath.Join(u.home, "calls"))
	for line := range strings.Lines(string(text)) {
		var args []string
		check(u.t, json.Unmarshal([]byte(line), &args))
		calls = append(calls, args)
	}
	return calls
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command(rpctest.Binary(u.t), args...)
	command.Dir, command.Env = u.home, u.env
	return command
}

// condenser runs a command that must succeed, and returns all that it prints.
func (u *user) condenser(args ...string) string {
	u.t.Helper()
	return u.succeed(u.command(args...))
}

func (u *user) succeed(command *exec.Cmd) string {
	u.t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%q: %v\n%s", command.Args, err, output)
	}
	return string(output)
}

func (u *user) expect(output string, wanted ...string) {
	u.t.Helper()
	for _, text := range wanted {
		if !strings.Contains(output, text) {
			u.t.Errorf("%q is not in:\n%.2000s", text, output)
		}
	}
}

// startForURL starts a command whose first line is a gateway's URL.
func (u *user) startForURL(command *exec.Cmd) string {
	stdout, err := command.StdoutPipe()
	check(u.t, err)
	check(u.t, command.Start())
	u.t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	check(u.t, err)
	return strings.TrimSpace(line)
}

// expectCondensing sends the long request, as an agent would.
func (u *user) expectCondensing(url string, provider *llmtest.Server) {
	u.t.Helper()
	_, body := u.longRequest()
	request, err := http.NewRequest(http.MethodPost, url+"/v1/messages", bytes.NewReader(body))
	check(u.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}, "X-Api-Key": {"made-up"}}
	reply, err := http.DefaultClient.Do(request)
	check(u.t, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		u.t.Fatalf("the gateway answered %s", reply.Status)
	}
	requests := provider.Requests()
	u.expect(requests[len(requests)-1].Text, "<condensed_history")
}
