package gateway_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

// patience only keeps a failing test from hanging.
const patience = 2 * time.Minute

type object = map[string]any

func TestMain(m *testing.M) { rpctest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(value any) string { return string(must(json.Marshal(value))) }

// transcript collects a process's output.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *transcript) await(t testing.TB, text string) {
	t.Helper()
	rpctest.Eventually(t, strconv.Quote(text), func() bool { return strings.Contains(l.String(), text) })
}

// process is a running `condenser gateway`.
type process struct {
	*exec.Cmd
	stderr transcript
}

// standalone also returns the command's first line.
func standalone(t testing.TB, dataDir string, args ...string) (*process, string) {
	p := &process{Cmd: rpctest.Command(t, append([]string{"gateway", "--data-dir", dataDir}, args...)...)}
	p.Stderr = &p.stderr
	stdout := bufio.NewReader(must(p.StdoutPipe()))
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	line, _ := stdout.ReadString('\n')
	return p, strings.TrimSpace(line)
}

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// editor is a window with its sidecar.
type editor struct {
	*rpctest.Sidecar
	t testing.TB
}

func openEditor(t testing.TB, dataDir string, settings object) *editor {
	return &editor{rpctest.Start(t, rpctest.Options{DataDir: dataDir, Settings: settings}), t}
}

func (e *editor) call(method string, params object) gjson.Result {
	e.t.Helper()
	return gjson.ParseBytes(rpctest.Call[json.RawMessage](e.Sidecar, method, params))
}

// heard is all that the sidecar has notified, with each method's name.
func (e *editor) heard() string {
	var text strings.Builder
	for _, method := range []string{"gateway/didNotice", "window/logMessage", "context/didChange"} {
		for _, params := range rpctest.Events[json.RawMessage](e.Sidecar, method) {
			fmt.Fprintf(&text, "%s %s\n", method, params)
		}
	}
	return text.String()
}

func (e *editor) await(text string) {
	e.t.Helper()
	rpctest.Eventually(e.t, strconv.Quote(text), func() bool { return strings.Contains(e.heard(), text) })
}

func (e *editor) wantTasks(count int) []gjson.Result {
	e.t.Helper()
	tasks := e.call("task/list", object{}).Get("tasks")
	if len(tasks.Array()) != count {
		e.t.Fatalf("want %d tasks, got %s", count, tasks.Raw)
	}
	return tasks.Array()
}

// onlyTask returns the params that name it.
func (e *editor) onlyTask() object {
	e.t.Helper()
	return object{"taskId": e.wantTasks(1)[0].Get("taskId").Str}
}

func (e *editor) connect(upstream string, window int) string {
	e.t.Helper()
	return e.call("gateway/start", object{"upstream": upstream, "window": window}).Get("url").Str
}

var (
	builtinOn = object{"autoCondenseContext": true, "summarizer": object{"provider": "builtin"}}
	// A slow machine must not make the builtin stand in for the model.
	modelOn = object{"autoCondenseContext": true, "summarizer": object{"waitSeconds": patience.Seconds()}}
)

// rig is an editor whose gateway stands in for a provider.
type rig struct {
	*editor
	provider *llmtest.Server
	url      string
}

const testKey = "sk-gateway-test-0123456789abcdef"

func newRig(t *testing.T, settings object, window int, config llmtest.Config) *rig {
	t.Parallel()
	config.Key = testKey
	r := &rig{editor: openEditor(t, t.TempDir(), settings), provider: llmtest.New(t, config)}
	r.url = r.connect(r.provider.URL+"/v1", window)
	return r
}

func (r *rig) last() llmtest.Request {
	requests := r.provider.Requests()
	return requests[len(requests)-1]
}

func (r *rig) wantNoRejections() {
	r.t.Helper()
	if rejections := r.provider.Rejections(); len(rejections) > 0 {
		r.t.Fatalf("the provider rejected: %q", rejections)
	}
}

var client = &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: patience}

// newPost takes headers as names and values in turn.
func newPost(url, body string, headers ...string) *http.Request {
	request := must(http.NewRequest(http.MethodPost, url, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + testKey}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return request
}

type answer struct {
	status int
	header http.Header
	body   string
}

func do(request *http.Request) answer {
	reply, err := client.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer reply.Body.Close()
	var body bytes.Buffer
	if _, err := body.ReadFrom(reply.Body); err != nil {
		return answer{body: err.Error()}
	}
	return answer{reply.StatusCode, reply.Header, body.String()}
}

// begin returns a reply's body as it comes.
func begin(t testing.TB, request *http.Request) io.ReadCloser {
	t.Helper()
	reply, err := client.Transport.RoundTrip(request.WithContext(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reply.Body.Close() })
	return reply.Body
}

func post(url, body string, headers ...string) answer { return do(newPost(url, body, headers...)) }
