package gateway_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func TestAnotherWindowTakesOverWhenTheHostEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*editor){
		"killed":  func(e *editor) { e.Kill() },
		"closed":  func(e *editor) { e.Stop() },
		"stopped": func(e *editor) { e.call("gateway/stop", object{}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, builtinOn, 0, llmtest.Config{})
			c := converse(llm.Anthropic, instruction).play(t, r.url, "a", 2)
			other, params := openEditor(t, r.DataDir, builtinOn), object{"upstream": r.provider.URL + "/v1"}
			if got := other.call("gateway/start", params); got.Get("url").Str != r.url || got.Get("hosting").Bool() {
				t.Fatalf("want to stand by for %s, got %s", r.url, got.Raw)
			}
			end(r.editor)
			rpctest.Eventually(t, "the takeover", func() bool { return other.call("gateway/start", params).Get("hosting").Bool() })
			c.play(t, r.url, "b", 1)
			other.wantLengths(7)
		})
	}
}

func TestTheCommandObeysTheFlagAndSaysSo(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, config, flag, says string
		condenses                bool
	}{
		{"by default", `{}`, "--port=0", "--condense", false},
		{"on in config.json", `{"autoCondenseContext": true}`, "--port=0", "Auto-condensing is on", true},
		{"on by its flag", `{}`, "--condense", "Auto-condensing is on", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			dir, provider := t.TempDir(), llmtest.New(t, llmtest.Config{Window: 8000})
			if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(test.config), 0o600); err != nil {
				t.Fatal(err)
			}
			p, address := standalone(t, dir, "--upstream", provider.URL, "--window", "8k", test.flag)
			p.stderr.await(t, test.says)
			converse(llm.Anthropic, instruction).play(t, address+"/v1", "a", 20)
			summarized := len(provider.Requests()) > 20
			if summarized != test.condenses || len(provider.Rejections()) > 0 {
				t.Errorf("asked for a summary: %t; rejected: %q", summarized, provider.Rejections())
			}
			p.stderr.await(t, "gw-")
		})
	}
}

func TestEachUpstreamKeepsItsOwnPrivateURL(t *testing.T) {
	t.Parallel()
	dir, upstream := t.TempDir(), llmtest.New(t, llmtest.Config{}).URL
	first, address := standalone(t, dir, "--upstream", upstream, "--port", "0")
	_, other := standalone(t, dir, "--upstream", upstream+"/v1")
	first.kill()
	second, again := standalone(t, dir, "--upstream", upstream, "--port", "0")
	if again != address || !strings.HasPrefix(address, "http://127.0.0.1:") || strings.Contains(other, must(url.Parse(address)).Path) {
		t.Errorf("got %s, then %s, and for another upstream %s", address, again, other)
	}
	for _, file := range rpctest.Files(t, dir) {
		if file.Mode.Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %s", file.Path, file.Mode)
		}
	}

	second.kill()
	stranger := must(net.Listen("tcp", must(url.Parse(address)).Host))
	defer stranger.Close()
	refused, line := standalone(t, dir, "--upstream", upstream)
	if refused.stderr.await(t, "set another port"); line != "" {
		t.Errorf("printed %s, which a stranger serves", line)
	}
	_, moved := standalone(t, dir, "--upstream", upstream, "--port", "0")
	converse(llm.Anthropic, instruction).send(t, moved+"/v1")
}

func TestBadOptionsAreExplained(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"":                                       "--upstream",
		"--upstream api.example.com":             "not an http or https URL",
		"--upstream http://me:hunter2@127.0.0.1": "user name or password",
		"--upstream http://127.0.0.1 --port 70000":  "from 1 to 65535",
		"--upstream http://127.0.0.1 --window -200": "such as 40000 or 40k",
	} {
		p, _ := standalone(t, t.TempDir(), strings.Fields(args)...)
		if p.Wait() == nil || !strings.Contains(p.stderr.String(), want) || strings.Contains(p.stderr.String(), "hunter2") {
			t.Errorf("%s: got %s", args, p.stderr.String())
		}
	}
}

func TestOthersAreKeptOut(t *testing.T) {
	r := newRig(t, builtinOn, 0, llmtest.Config{})
	body, address := converse(llm.Anthropic, instruction).body(), must(url.Parse(r.url))
	rebound := newPost(r.url+"/messages", body)
	rebound.Host = "example.com:" + address.Port()
	for name, request := range map[string]*http.Request{
		"no secret":           newPost("http://"+address.Host+"/v1/messages", body),
		"wrong secret":        newPost(strings.Replace(r.url, "/v1", "x/v1/messages", 1), body),
		"beside the upstream": newPost(r.url+"x/v1/messages", body),
		"above the upstream":  newPost(r.url+"/%2e%2e/v1/messages", body),
		"from a page":         newPost(r.url+"/messages", body, "Origin", "https://example.com"),
		"from a sandbox":      newPost(r.url+"/messages", body, "Origin", "null"),
		"by another name":     rebound,
	} {
		if got := do(request); got.status/100 != 4 || !strings.Contains(got.body, "gateway_error") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if len(r.provider.Requests()) > 0 {
		t.Error("a request went up")
	}
	r.wantTasks(0)
}

func TestAKeyFollowsARedirectOnlyWithinTheUpstream(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other host was called") }))
	defer elsewhere.Close()
	_, address := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/messages":
			http.Redirect(w, r, elsewhere.URL+"/v1/messages", http.StatusTemporaryRedirect)
		case "/v1/old":
			http.Redirect(w, r, "/v1/new", http.StatusTemporaryRedirect)
		default:
			fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("X-Api-Key"))
		}
	})
	got := post(address+"/messages", converse(llm.Anthropic, instruction).body(), "X-Api-Key", testKey)
	if got.status != http.StatusBadGateway || !strings.Contains(got.body, elsewhere.URL) {
		t.Errorf("got %+v", got)
	}
	if got := post(address+"/old", "{}", "X-Api-Key", testKey); got.body != "/v1/new "+testKey {
		t.Errorf("got %+v", got)
	}
}

func TestADeadUpstreamIsNamed(t *testing.T) {
	e, address := standIn(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	got := post(address+"/messages?key=hunter2", converse(llm.Anthropic, instruction).body())
	e.await("did not answer")
	if got.status != http.StatusBadGateway || strings.Contains(got.body+e.heard(), "hunter2") {
		t.Errorf("got %+v", got)
	}
}
