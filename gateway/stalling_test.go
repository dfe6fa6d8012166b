//go:build unix

package gateway_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func TestAnEditorThatStopsReadingDoesNotStopTheGateway(t *testing.T) {
	t.Parallel()
	provider := llmtest.New(t, llmtest.Config{})
	sidecar := &process{Cmd: rpctest.Command(t, "serve", "--data-dir", t.TempDir())}
	stdin, stdout := must(sidecar.StdinPipe()), bufio.NewReader(must(sidecar.StdoutPipe()))
	if err := sidecar.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sidecar.kill)
	for id, method := range []string{"initialize", "gateway/start"} {
		body := encode(object{"jsonrpc": "2.0", "id": id, "method": method, "params": object{"upstream": provider.URL + "/v1", "port": 0}})
		fmt.Fprintf(stdin, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	var url string
	for url == "" {
		url = regexp.MustCompile(`http://[^"]+`).FindString(must(stdout.ReadString('}')))
	}

	// Each turn brings about 2 kB of notifications, and a pipe holds 64.
	c := converse(llm.Anthropic, instruction)
	for turn := range 70 {
		c.say("assistant", "Done.").say("user", fmt.Sprint("Step ", turn)).send(t, url)
	}
	stdin.Close()
	if err := sidecar.Wait(); err != nil {
		t.Errorf("the sidecar ended badly: %v", err)
	}
}

func TestOneLockedTaskDoesNotHoldUpAnother(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	old := converse(llm.Anthropic, instruction).play(t, r.url, "old", 2)
	r.Stop()
	held := flock.New(must(filepath.Glob(filepath.Join(r.DataDir, "tasks", "*.db")))[0])
	if err := held.Lock(); err != nil {
		t.Fatal(err)
	}
	defer held.Close()

	debugLog := filepath.Join(t.TempDir(), "debug.log")
	next := &editor{rpctest.Start(t, rpctest.Options{DataDir: r.DataDir, Env: []string{"CONDENSER_DEBUG_LOG=" + debugLog}}), t}
	url := next.connect(r.provider.URL+"/v1", 0)
	converse(llm.Anthropic, "Something else.").play(t, url, "new", 2)
	_ = held.Unlock()
	old.play(t, url, "more", 1)
	next.wantLengths(5, 7)

	next.Stop()
	logged := string(must(os.ReadFile(debugLog)))
	if !strings.Contains(logged, "was not read for matching") || !strings.Contains(logged, "kinship=continues") {
		t.Errorf("the debug log does not say why: %s", logged)
	}
	if strings.Contains(logged, testKey) || strings.Contains(logged, "Something else") {
		t.Errorf("the debug log holds a key or conversation text: %s", logged)
	}
}

func TestAFrozenGatewayIsReportedAndReplacedOnceItEnds(t *testing.T) {
	t.Parallel()
	provider, dataDir := llmtest.New(t, llmtest.Config{}), t.TempDir()
	frozen, url := standalone(t, dataDir, "--upstream", provider.URL+"/v1")
	converse(llm.Anthropic, instruction).send(t, url)
	if err := frozen.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	standby := openEditor(t, dataDir, nil)
	standby.connect(provider.URL+"/v1", 0)
	standby.await(fmt.Sprintf("(process %d) has stopped answering", frozen.Process.Pid))
	frozen.kill()
	rpctest.Eventually(t, "the takeover", func() bool { return post(url+"/messages", converse(llm.Anthropic, "Hello.").body()).status == 200 })
}

func TestWithTheDiskFullATaskCarriesOnFromMemory(t *testing.T) {
	t.Parallel()
	// A limit on file size fails a write as a full disk does. The smaller one leaves no room for the file itself.
	for _, blocks := range []int{8, 400} {
		limited := func(command *exec.Cmd) {
			script := fmt.Sprintf(`trap '' XFSZ; ulimit -f %d; exec "$@"`, blocks)
			command.Args, command.Path = append([]string{"sh", "-c", script, "sh"}, command.Args...), "/bin/sh"
		}
		e := &editor{rpctest.Start(t, rpctest.Options{Settings: builtinOn, Prepare: limited}), t}
		provider := llmtest.New(t, llmtest.Config{Window: 8000})
		url := e.connect(provider.URL+"/v1", 8000)
		c := converse(llm.Anthropic, instruction)
		for turn := range 16 {
			c.workMany(fmt.Sprint("a", turn, "-"), 8).send(t, url)
		}
		if rejections := provider.Rejections(); len(rejections) > 0 {
			t.Errorf("the provider rejected: %q", rejections)
		}
		e.await("not stored, because the disk is full")
		if told := rpctest.Events[object](e.Sidecar, "context/didFail"); len(told) != 1 {
			t.Errorf("want one notice, got %v", told)
		}
	}
}

func TestWhatWasHeldInMemoryIsStoredOnceTheDiskTakesIt(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{Window: 8000})
	blocker := filepath.Join(r.DataDir, "tasks")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c := converse(llm.Anthropic, instruction).workMany("a", 20)
	c.send(t, r.url)
	r.await("not stored")
	os.Remove(blocker)
	other := openEditor(t, r.DataDir, nil)
	rpctest.Eventually(t, "the file", func() bool {
		c.send(t, r.url)
		return len(other.call("task/list", object{}).Get("tasks").Array()) == 1
	})
	if status := other.call("context/status", other.onlyTask()); status.Get("length").Int() != 41 || status.Get("condensations").Int() != 1 {
		t.Errorf("got %s", status.Raw)
	}
	if status := r.call("context/status", r.onlyTask()); status.Get("unstored").Exists() {
		t.Errorf("got %s", status.Raw)
	}
}
