package gateway_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

// standIn puts a gateway before a server of the test's own.
func standIn(t *testing.T, serve http.HandlerFunc) (*editor, string) {
	t.Parallel()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	e := openEditor(t, t.TempDir(), builtinOn)
	// With a window given, the gateway does not ask for the list of models.
	return e, e.connect(server.URL+"/v1", 128_000)
}

func TestRequestAndReplyPassAsIfThereWereNoGateway(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 0, llmtest.Config{})
		direct := llmtest.New(t, llmtest.Config{})
		c := converse(api, "Fix the parser.").work("a")
		c.headers = []string{"X-Custom", "kept", "X-Forwarded-For", "192.0.2.1", "Accept-Encoding", "gzip, br"}
		for i, stream := range []bool{true, false} {
			c.stream = stream
			if want, got := c.send(t, direct.URL+"/v1"), c.send(t, r.url); got.body != want.body {
				t.Errorf("the reply changed:\n%s\n%s", want.body, got.body)
			}
			if diff := cmp.Diff(direct.Wait(i+1), r.last(), cmp.AllowUnexported(llmtest.Request{}), cmpopts.IgnoreTypes(time.Time{})); diff != "" {
				t.Errorf("the request changed: %s", diff)
			}
		}
		r.wantTasks(1)
	})
}

func TestStreamsFlowAndACancelReachesUpstream(t *testing.T) {
	inEveryAPI(t, func(t *testing.T, api string) {
		r := newRig(t, builtinOn, 0, llmtest.Config{})
		r.provider.Script(llmtest.Reply{Text: "earlylater", Pause: make(chan struct{})}, llmtest.Reply{Stall: make(chan struct{})})
		body := converse(api, "Fix the parser.").body()

		reply := begin(t, newPost(r.url+paths[api], body))
		for lines := bufio.NewReader(reply); !strings.Contains(must(lines.ReadString('\n')), "early"); {
		}
		reply.Close()
		r.provider.WaitCancelled(1)

		ctx, cancel := context.WithCancel(t.Context())
		go do(newPost(r.url+paths[api], body).WithContext(ctx))
		r.provider.Wait(2)
		cancel()
		r.provider.WaitCancelled(2)
	})
}

func TestAGreetingIsNotHeldBack(t *testing.T) {
	const greeting = "event: response.created\ndata: {\"type\":\"response.created\"}\n\n"
	_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, greeting)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	reply := begin(t, newPost(url+"/responses", converse(llm.Responses, "Hello.").body()))
	got := make([]byte, len(greeting))
	if _, err := io.ReadFull(reply, got); err != nil || string(got) != greeting {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsComeBackAsTheyWere(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	const limited = `{"error": {"message": "Rate limit: 30000 tokens per min. Reduce the length of the messages."}}`
	r.provider.Script(llmtest.Reply{Status: 429, Body: limited, Header: http.Header{"Retry-After": {"7"}}},
		llmtest.Reply{Text: "cut", Broken: true}, llmtest.Reply{Text: "cut", StreamError: "Overloaded"})
	url, body := r.url+"/messages", converse(llm.Anthropic, "Fix the parser.").workMany("a", 30).body()
	if got := post(url, body); got.status != 429 || got.body != limited || got.header.Get("Retry-After") != "7" {
		t.Errorf("a rate limit became %+v", got)
	}
	if got := post(url, body); !strings.Contains(got.body, "unexpected EOF") {
		t.Errorf("a broken stream became %+v", got)
	}
	if got := post(url, body); !strings.Contains(got.body, "Overloaded") {
		t.Errorf("an error in a stream became %+v", got)
	}
	if sent := len(r.provider.Requests()); sent != 3 {
		t.Errorf("3 requests became %d", sent)
	}
}

func TestOtherRoutesPassUntouched(t *testing.T) {
	e, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s %s %s", r.Method, r.RequestURI, must(io.ReadAll(r.Body)))
	})
	body := converse(llm.Anthropic, "Count this.").work("a").body()
	for _, route := range []string{"/messages/count_tokens?beta=true", "/responses/compact", "/threads/1/messages", "/models/a%2Fb?x=1;y=%zz", ""} {
		if got := post(url+route, body); got.status != http.StatusTeapot || got.body != "POST /v1"+route+" "+body {
			t.Errorf("%s: got %.80v", route, got)
		}
	}
	e.wantTasks(0)
}

func TestWhatCantBeCondensedGoesUpWithANotice(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, route, body, notice string }{
		{"cut short", "/messages", `{"messages": [`, "not a JSON object"},
		{"too deep", "/messages", `{"messages":` + strings.Repeat("[", 500) + strings.Repeat("]", 500) + `}`, "nests deeper"},
		{"unknown role", "/chat/completions", `{"tools":[{}],"messages":[{"role":"narrator"}]}`, "narrator"},
		{"previous response", "/responses", `{"previous_response_id":"resp_1","tools":[{}],"input":[{"role":"user","content":"Go on."}]}`, "previous_response_id"},
		{"item reference", "/responses", `{"tools":[{}],"input":[{"type":"item_reference","id":"msg_1"}]}`, "on the provider's server"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{})
			post(r.url+test.route, test.body)
			post(r.url+test.route, test.body)
			if got := string(r.provider.Wait(2).Body); got != test.body {
				t.Errorf("upstream got %s", got)
			}
			r.await(test.notice)
			r.wantTasks(0)
			if notices := strings.Count(r.heard(), "gateway/didNotice"); notices != 1 {
				t.Errorf("the user was told %d times", notices)
			}
		})
	}
}

func pack(encoding, text string) string {
	var packed bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&packed)
	switch encoding {
	case "br":
		writer = brotli.NewWriter(&packed)
	case "zstd":
		writer = must(zstd.NewWriter(&packed))
	}
	must(io.WriteString(writer, text))
	writer.Close()
	return packed.String()
}

func TestCompressedBodiesAreReadBothWays(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"gzip", "br", "zstd"} {
		t.Run(encoding, func(t *testing.T) {
			const whole, events = `{"usage": {"prompt_tokens": 700}}`, "data: {\"usage\": {\"prompt_tokens\": 1300}}\r\n\r\ndata: [DONE]\r\n\r\n"
			received := make(chan string, 1)
			e, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
				received <- r.Header.Get("Content-Encoding") + string(must(io.ReadAll(r.Body)))
				w.Header().Set("Content-Encoding", encoding)
				fmt.Fprint(w, pack(encoding, map[string]string{"whole": whole, "events": events}[r.URL.RawQuery]))
			})
			wantUsage := func(tokens int64) {
				if status := e.call("context/status", e.onlyTask()); status.Get("reportedTokens").Int() != tokens {
					t.Errorf("want a usage of %d in %s", tokens, status.Raw)
				}
			}
			c := converse(llm.OpenAIChat, "Fix the parser.").work("a")
			c.stream = false
			body := pack(encoding, c.body())
			got := post(url+"/chat/completions?whole", body, "Content-Encoding", encoding)
			if <-received != encoding+body || got.body != pack(encoding, whole) || got.header.Get("Content-Encoding") != encoding {
				t.Errorf("the request or the reply changed: %+v", got)
			}
			wantUsage(700)

			c.work("b").stream = true
			got = post(url+"/chat/completions?events", c.body())
			if <-received; got.body != events || got.header.Get("Content-Encoding") != "" {
				t.Errorf("the stream became %+v", got)
			}
			wantUsage(1300)

			c.workMany("c", 40)
			post(url+"/chat/completions?events", c.body())
			<-received
			e.call("context/condense", e.onlyTask())
			post(url+"/chat/completions?events", pack(encoding, c.body()), "Content-Encoding", encoding)
			if body := <-received; !strings.HasPrefix(body, "{") || !strings.Contains(body, "condensed_history") {
				t.Errorf("a condensed request should go up plain, not as %.40q", body)
			}
		})
	}
}

func TestAWebSocketPassesWithANotice(t *testing.T) {
	e, url := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		connection, buffer, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		line, _ := buffer.ReadString('\n')
		fmt.Fprint(connection, "echo "+line)
	})
	request := newPost(url+"/responses", "", "Connection", "Upgrade", "Upgrade", "websocket")
	request.Method = http.MethodGet
	reply := begin(t, request)
	fmt.Fprintln(reply.(io.Writer), "hello")
	if got := must(bufio.NewReader(reply).ReadString('\n')); got != "echo hello\n" {
		t.Errorf("got %q", got)
	}
	e.await("WebSocket")
}

func TestThirtyMegabytesPassAndFarMoreIsRefusedUnread(t *testing.T) {
	rpctest.Bulky(t)
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	c := converse(llm.Anthropic, "Look at these.")
	for _, letter := range "ABCDEF" {
		source := object{"type": "base64", "media_type": "image/png", "data": strings.Repeat(string(letter), 5<<20)}
		c.say("assistant", "Next.").add(object{"role": "user", "content": []object{{"type": "image", "source": source}}})
	}
	if c.send(t, r.url); string(r.last().Body) != c.body() {
		t.Error("the request changed")
	}
	r.wantTasks(1)

	target := newPost(r.url+"/messages", "").URL
	connection := must(net.Dial("tcp", target.Host))
	defer connection.Close()
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n{", target.Path, target.Host, 1<<30)
	reply, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if text := string(must(io.ReadAll(reply.Body))); reply.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(text, "512 MB") {
		t.Errorf("status %d: %s", reply.StatusCode, text)
	}
}
