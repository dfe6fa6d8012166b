package rpc_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc"
	"condenser/rpc/rpctest"
)

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func request(id int, method string, params any) string {
	return framed(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, encode(params)))
}

var hello = request(0, "initialize", object{})

// pipe feeds a sidecar its whole input at once, and returns its responses. Its stdout must be frames alone.
func pipe(t *testing.T, input io.Reader) (responses []gjson.Result, stderr string, err error) {
	command := rpctest.Command(t, "serve", "--data-dir", t.TempDir())
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = input, &complaints
	output, err := command.Output()
	for rest := string(output); rest != ""; {
		var length int
		header, body, _ := strings.Cut(rest, "\r\n\r\n")
		if _, err := fmt.Sscanf(header, "Content-Length: %d", &length); err != nil || !gjson.Valid(body[:length]) {
			t.Fatalf("not a frame: %.200q", rest)
		}
		if message := gjson.Parse(body[:length]); !message.Get("method").Exists() {
			responses = append(responses, message)
		}
		rest = body[length:]
	}
	return responses, complaints.String(), err
}

func outcomes(responses []gjson.Result) string {
	var list []string
	for _, response := range responses {
		list = append(list, response.Get("id").Raw+":"+response.Get("error.code").Raw)
	}
	return strings.Join(list, " ")
}

func TestTheLifecycleIsLSPs(t *testing.T) {
	exit := framed(`{"jsonrpc":"2.0","method":"exit"}`)
	responses, _, err := pipe(t, strings.NewReader(request(1, "task/list", nil)+hello+request(2, "initialize", nil)+
		framed(`{"jsonrpc":"2.0","method":"no/such"}`)+request(3, "no/such", nil)+request(4, "task/open", object{"taskId": 7})+
		request(5, "context/status", object{"taskId": "x"})+request(6, "shutdown", nil)+request(7, "task/list", nil)+exit))
	equal(t, "exit", err, nil)
	equal(t, "answers", outcomes(responses), "1:-32002 0: 2:-32600 3:-32601 4:-32602 5:1001 6: 7:-32600")
	_, _, err = pipe(t, strings.NewReader(hello+exit))
	contains(t, fmt.Sprint(err), "exit status 1")
}

func TestPipelinedMessagesAreHandledInOrder(t *testing.T) {
	input := hello + request(1, "task/open", object{"taskId": "a", "format": "pi"})
	for i := range 50 {
		input += request(2+i, "task/append", object{"taskId": "a", "expectLength": i, "messages": []raw{dialect(wire.Pi).user(fmt.Sprint(i))}})
	}
	responses, _, err := pipe(t, strings.NewReader(input))
	equal(t, "exit when stdin closes", err, nil)
	equal(t, "length", responses[51].Get("result.length").Int(), 50)
}

type filler struct{}

func (filler) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestABadFrameIsRefusedAndTheConnectionLives(t *testing.T) {
	huge := func(start, end string) io.Reader {
		header := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(start)+rpc.MaxFrameBytes+len(end))
		return io.MultiReader(strings.NewReader(header+start), io.LimitReader(filler{}, rpc.MaxFrameBytes), strings.NewReader(end))
	}
	responses, _, err := pipe(t, io.MultiReader(
		strings.NewReader(hello+framed(`{"jsonrpc":"2.0","id":1,"method":`)+framed("[]")+
			framed(`{"jsonrpc":"2.0","id":2,"method":"task/append","params":`+strings.Repeat("[", 1<<20)+strings.Repeat("]", 1<<20)+`}`)),
		huge(`{"jsonrpc":"2.0","id":3,"method":"task/append","params":"`, `"}`),
		huge(`{"jsonrpc":"2.0","method":"task/append","params":{"a":"`, `"},"id":"four"}`),
		strings.NewReader(request(5, "task/list", object{})),
	))
	equal(t, "exit", err, nil)
	equal(t, "answers", outcomes(responses), `0: 1:-32700 null:-32600 2:-32600 3:-32600 "four":-32600 5:`)
	contains(t, responses[4].Raw, "limit is 128 MB")
}

func TestInputWithoutHeadersIsExplained(t *testing.T) {
	_, stderr, err := pipe(t, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`+"\n"))
	contains(t, fmt.Sprint(err, stderr), "exit status 1", "Content-Length")
}

func TestA30MBRequestOfPicturesIsTaken(t *testing.T) {
	rpctest.Bulky(t)
	a := open(t, start(t, on), wire.Anthropic, 200_000)
	message := encode(object{"role": "user", "content": []object{picture(1000, 3_000_000)}})
	equal(t, "length", a.add(slices.Repeat([]raw{message}, 8)...).Length, 8)
	within(t, "bytes", int(a.status().Bytes), 30<<20, 50<<20)
}

func TestClosingStdinEndsAStalledSummaryAndLeaksNoGoroutine(t *testing.T) {
	model := llmtest.New(t, llmtest.Config{})
	stalled := llmtest.Reply{Stall: make(chan struct{})}
	model.Script(stalled, stalled) // the chapter, and Now
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	a := &agent{dialect: dialect(wire.Anthropic)}
	var messages []raw
	for range 40 {
		messages = append(messages, a.exchange(400)...)
	}
	in, feed := io.Pipe()
	go func() {
		defer feed.Close()
		fmt.Fprint(feed, request(0, "initialize", object{"initializationOptions": object{"settings": modelSettings(model, nil)}}),
			request(1, "task/open", object{"taskId": "a", "format": "anthropic", "model": object{"contextWindow": 40_000}}),
			request(2, "task/append", object{"taskId": "a", "messages": messages}), request(3, "context/condense", object{"taskId": "a"}),
			request(4, "gateway/start", object{"upstream": model.URL, "port": 0}))
		model.Wait(1)
	}()
	equal(t, "error", rpc.Serve(context.Background(), in, io.Discard, rpc.Options{DataDir: t.TempDir()}), nil)
	model.WaitCancelled(1)
}

func TestTheDocsAndTheTypeScriptTypesNameEveryMethod(t *testing.T) {
	named := func(pattern string, paths ...string) string {
		var names []string
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
				names = append(names, string(match[1]))
			}
		}
		slices.Sort(names)
		return strings.Join(slices.Compact(names), " ")
	}
	const name = `((?:task|context|store|logs|summary|gateway)/\w+)`
	served := named(`"`+name+`"`, "methods.go", "notify.go", "gateway.go", "host.go")
	equal(t, "docs/protocol.md", named("`"+name+"`", "../docs/protocol.md"), served)
	equal(t, "protocol.ts", named(name, "../vscode-client/src/protocol.ts"), served)
}
