//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

const (
	runWindow = 8000
	// standIn is an agent that tells the test its base URL, and leaves the talking to it.
	standIn = `echo "$ANTHROPIC_BASE_URL"; read -r status; exit "$status"`
)

// desk is a user's folders. Its commands are typed in the project.
type desk struct {
	t                      *testing.T
	dataDir, project, temp string
}

func newDesk(t *testing.T) desk {
	// t.TempDir's name would be too long for a socket.
	temp, err := os.MkdirTemp("", "run")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(temp) })
	return desk{t, t.TempDir(), t.TempDir(), temp}
}

func (d desk) command(args ...string) *exec.Cmd {
	command := rpctest.Command(d.t, args...)
	command.Dir = d.project
	command.Env = append(command.Env, "PATH=/usr/bin:/bin", "CONDENSER_DATA_DIR="+d.dataDir, "TMPDIR="+d.temp)
	return command
}

func (d desk) output(args ...string) string {
	output, _ := d.command(args...).CombinedOutput()
	return string(output)
}

// liveRun is `condenser run` with the test as its agent.
type liveRun struct {
	t       *testing.T
	command *exec.Cmd
	stdin   io.Writer
	stdout  *bufio.Reader
	stderr  bytes.Buffer
	url     string
	header  http.Header
	history []rpctest.Object
	sent    [][]byte
}

func (d desk) run(script string, flags ...string) *liveRun {
	return d.start(d.command(slices.Concat([]string{"run"}, flags, []string{"--", "sh", "-c", script})...))
}

// start waits for the agent's first line.
func (d desk) start(command *exec.Cmd) *liveRun {
	r := &liveRun{t: d.t, command: command}
	r.command.Stderr = &r.stderr
	// With no terminal, as a supervisor would start it.
	r.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	r.stdin, _ = r.command.StdinPipe()
	stdout, _ := r.command.StdoutPipe()
	if err := r.command.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { r.end(0) })
	r.stdout = bufio.NewReader(stdout)
	line, _ := r.stdout.ReadString('\n')
	r.url = strings.TrimSpace(line)
	return r
}

func (d desk) runBefore(provider *llmtest.Server, flags ...string) *liveRun {
	return d.run(standIn, append(flags, "--upstream", provider.URL, "--window", fmt.Sprint(runWindow))...)
}

// end returns how the process ended.
func (r *liveRun) end(status int) string {
	fmt.Fprintln(r.stdin, status)
	_ = r.command.Wait()
	return r.command.ProcessState.String()
}

func (r *liveRun) send(content any) {
	r.t.Helper()
	r.history = append(r.history, rpctest.Object{"role": "user", "content": content})
	tools := []rpctest.Object{{"name": "Read", "input_schema": rpctest.Object{"type": "object"}}}
	r.post(rpctest.Object{"tools": tools, "messages": r.history})
}

func (r *liveRun) post(fields rpctest.Object) {
	r.t.Helper()
	fields["model"], fields["max_tokens"] = "claude-sonnet-4-5", 200
	body, _ := json.Marshal(fields)
	request, _ := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+"/v1/messages", bytes.NewReader(body))
	maps.Copy(request.Header, r.header)
	request.Header.Set("Anthropic-Version", "2023-06-01")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		r.t.Fatalf("status %d: %s", reply.StatusCode, text)
	}
	r.sent = append(r.sent, body)
}

// work reads files of about 600 tokens.
func (r *liveRun) work(files int) {
	r.t.Helper()
	if len(r.history) == 0 {
		r.send("Survey the pumps.")
	}
	for range files {
		id := fmt.Sprint("read", len(r.history))
		use := rpctest.Object{"type": "tool_use", "id": id, "name": "Read", "input": rpctest.Object{"file_path": id + ".txt"}}
		r.history = append(r.history, rpctest.Object{"role": "assistant", "content": []any{use}})
		text := strings.Repeat("The pump in "+id+" runs as it should.\n", 50)
		if len(r.history) == 2 {
			text = text[:1000] + "\nThe spare osprey valve is kept behind the third boiler.\n" + text[1000:]
		}
		r.send([]any{rpctest.Object{"type": "tool_result", "tool_use_id": id, "content": text}})
	}
}

func (r *liveRun) ask(question string) {
	r.history = append(r.history, rpctest.Object{"role": "assistant", "content": "Done."})
	r.send(question)
}

func lastTurn(provider *llmtest.Server) llmtest.Request {
	turns := slices.DeleteFunc(provider.Requests(), func(r llmtest.Request) bool { return len(r.Tools) == 0 })
	return turns[len(turns)-1]
}

func TestARunThatEndsBeforeItsSummaryIsUsedSaysWhatItPaidFor(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: 40_000})
	r := d.run(standIn, "--upstream", provider.URL, "--window", "40000")
	r.work(56)
	rpctest.Eventually(t, "the summary's bill", func() bool { return strings.Contains(d.output("stats"), "Summaries") })
	r.end(0)
	matches(t, r.stderr.String(), `0 condensations: .* A summary was written ahead`, `Net: an estimated loss of .* at list prices`)
	matches(t, d.output("stats"), `Condensations +0\nSummaries`)
}

func TestARunCondensesRecallsAndEndsAsItsAgentDid(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	r := d.runBefore(provider)
	r.work(16)
	r.ask("Where is the spare osprey valve kept?")
	matches(t, lastTurn(provider).Text, "<condensed_history", "behind the third boiler")
	matches(t, r.end(7), "exit status 7")
	matches(t, r.stderr.String(), `Context condensed`, `task gw-\w+, at \S+ of 8k`, `\d condensations?: .* because`,
		`Net: .*an estimated (saving|loss) of \$\S+ against the agent's own compaction`, `Resume with: condenser run --upstream=http\S+ --window=8000 -- sh\n`, `condenser handoff`)
	if left, _ := os.ReadDir(d.temp); len(left) > 0 || len(provider.Rejections()) > 0 {
		t.Errorf("it left %v, after the rejections %q", left, provider.Rejections())
	}
	// config.json would say that condensing is off.
	matches(t, d.output("status"), `condenses at 6.4k`, `Summarizer +claude-sonnet-4-5`, `Run +sh in .*, ended`)
}

func TestALiveTaskIsSteeredFromItsFolder(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{Window: runWindow})
	matches(t, d.output("undo"), "no task was run in this folder")
	r := d.runBefore(provider)
	r.work(6)
	const named = `^gw-\w+ \(Survey the pumps.\): `
	matches(t, d.output("statusline"), `^Condenser █+░+ \d+% \S+/8k · condenses at 6.4k\n$`)

	matches(t, d.output("now", "--preview"), "<condensed_history>", llmtest.DefaultText, "Nothing was applied")
	matches(t, d.output("now", "--focus", "the boiler room"), named+`Context condensed.*claude-sonnet-4-5 summary`)
	summary := provider.Requests()[len(provider.Requests())-1]
	matches(t, summary.System+summary.Text, "the boiler room")
	matches(t, d.output("statusline"), `· condensed \S+ → \S+ `)
	r.work(1)
	matches(t, lastTurn(provider).Text, "<condensed_history")

	matches(t, d.output("undo"), named+"Undone")
	r.work(1)
	if !bytes.Equal(lastTurn(provider).Body, r.sent[len(r.sent)-1]) {
		t.Error("after the undo, the request did not go up as it came")
	}
	matches(t, d.output("pause"), named+"Paused")
	matches(t, d.output("statusline"), "· paused")
	matches(t, d.output("resume"), named+"Resumed.*condenses at 6.4k")
	matches(t, d.output("pin", "--note", "Mind the gap."), `Pinned gw-\w+/p1`)
	matches(t, d.output("show", "p1"), `^Task gw-\w+, the last run`, "Mind the gap")
	matches(t, d.output("search", "osprey valve"), "third boiler")
	matches(t, d.output("search", "where", "is", "the", "valve?"), `^Project `, "third boiler")
	matches(t, d.output("search", "--as-agent", "valve"), "no task is named")
	matches(t, d.output("rewind", "m3"), `The history of gw-\w+ now ends in m3`)
	matches(t, d.output("branches"), `m4-m\d+ +m3`)
	r.work(1)
	matches(t, d.output("handoff"), named+"Handed off", "record of an earlier chat", "Survey the pumps")
}

func TestAnAgentThatDoesntKnowItsTaskIsGivenItsOwnAndNoOther(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{})
	pumps, fence := d.runBefore(provider), d.runBefore(provider)
	pumps.work(2)
	server := connectMCP(t, d.dataDir)
	search := func(taskID string) string {
		text, _ := callMCP(t, server, "search", rpctest.Object{"query": "osprey valve", "taskId": taskID})
		return text
	}
	refusal := search("")
	ticket := regexp.MustCompile(`ticket-\w+`).FindString(refusal)
	matches(t, search(ticket), "doesn't seem to pass through Condenser")

	pumps.ask(refusal)
	fence.send("Paint the osprey valve red.")
	matches(t, search(ticket), `(?s)^gw-\w+/m3 .*third boiler`)
}

func TestAResumedConversationKeepsItsTaskUnderANewOpening(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{})
	first := d.runBefore(provider)
	first.work(4)
	first.end(0)
	resumed := d.runBefore(provider)
	resumed.history = first.history
	resumed.history[0]["content"] = "Today is Tuesday. Survey the pumps."
	resumed.ask("Go on.")
	if tasks := gjson.Get(d.output("tasks", "--json"), "tasks.#").Int(); tasks != 1 {
		t.Errorf("there are %d tasks", tasks)
	}
}

func TestAnAgentThatCompactsAllTheSameIsToldOf(t *testing.T) {
	t.Parallel()
	r := newDesk(t).runBefore(llmtest.New(t, llmtest.Config{}))
	r.work(6)
	r.history = slices.Delete(r.history, 1, 9)
	r.work(1)
	r.end(0)
	matches(t, r.stderr.String(), `compacted its history by itself.*To stop that`)
}

func TestObservingChangesNoRequestAndStoresNothing(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{})
	r := d.runBefore(provider, "--observe")
	r.work(16)
	matches(t, d.output("statusline"), "observing")
	matches(t, d.output("pause"), "only observes")
	r.end(0)
	if !slices.EqualFunc(provider.Requests(), r.sent, func(got llmtest.Request, sent []byte) bool { return bytes.Equal(got.Body, sent) }) {
		t.Error("the provider got other requests than the agent sent")
	}
	matches(t, r.stderr.String(), `No request was changed`, `would have made [1-9] condensation`, `Net, had it condensed: .*estimated (saving|loss) of \$`)
	matches(t, d.output("tasks"), "no tasks")
}

func TestRunsHaveTheirOwnUpstreamsAndSettings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	other := d
	other.project = t.TempDir()
	small, large := llmtest.New(t, llmtest.Config{}), llmtest.New(t, llmtest.Config{})
	first, second := d.runBefore(small), other.run(standIn, "--upstream", large.URL, "--window", "100k", "--economy")
	first.work(1)
	second.send("Paint the fence.")
	first.end(0)
	second.ask("And the gate.")
	if len(small.Requests()) != 2 || len(large.Requests()) != 2 {
		t.Errorf("the upstreams got %d and %d requests", len(small.Requests()), len(large.Requests()))
	}
	matches(t, d.output("status"), "Survey the pumps", "Window +8k")
	matches(t, other.output("status"), "Paint the fence", "Window +100k", "Economy +on", "running")
}

func TestARunInsideAnotherGoesToTheProviderItself(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{})
	outer := d.runBefore(provider)
	outer.work(0)
	inner := d.run(standIn, "--upstream", outer.url)
	outer.end(0)
	inner.send("Paint the fence.")
	if tasks := gjson.Get(d.output("tasks", "--json"), "tasks.#").Int(); tasks != 2 {
		t.Errorf("there are %d tasks", tasks)
	}
}

func TestSignalsAreTheAgents(t *testing.T) {
	t.Parallel()
	const catching = `trap 'kill $!; exit 42' INT TERM HUP; sleep 600 >/dev/null 2>&1 & echo ready; wait`
	for _, c := range []struct {
		script string
		signal syscall.Signal
		want   string
	}{
		{catching, syscall.SIGINT, "exit status 42"},
		{catching, syscall.SIGTERM, "exit status 42"},
		{`echo ready; exec sleep 600`, syscall.SIGTERM, "signal: terminated"},
	} {
		r := newDesk(t).run(c.script)
		_ = r.command.Process.Signal(c.signal)
		matches(t, r.end(0), c.want)
		matches(t, r.stderr.String(), "no conversation of sh came through")
	}
}

func TestAnAgentThatCantBeSetUpIsNotStarted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	matches(t, d.output("run"), "the agent is missing")
	matches(t, d.output("run", "--", "gemini"), "not on PATH. Install it with: npm install -g @google/gemini-cli")
	matches(t, d.output("run", "--upstream", "localhost:80", "--", "sh", "-c", "echo started"), `^condenser: the upstream is not an http.*\n$`)
	if err := os.WriteFile(filepath.Join(d.project, "copilot"), []byte("#!/bin/sh\necho started\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	matches(t, d.output("run", "--", "./copilot"), `^condenser: with a GitHub sign-in.*COPILOT_PROVIDER_BASE_URL.*\n$`)
}

func TestTheDoctorReportsWhatARunSawGoWrong(t *testing.T) {
	t.Parallel()
	d, provider := newDesk(t), llmtest.New(t, llmtest.Config{})
	matches(t, d.output("doctor"), "Nothing has gone wrong")
	r := d.runBefore(provider)
	reply, err := http.Post(r.url+"/v1/responses", "application/json", strings.NewReader(`{"model": "gpt-5", "previous_response_id": "r1", "input": []}`))
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	r.end(0)
	matches(t, d.output("doctor"), `warning +seen lately +sh, .*keeps its history on the provider's server.*\n +→ To have them condensed`)
}
