package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

// leave closes the sidecar's input, as a window that goes does. The channel closes when the process has ended.
func (e *editor) leave() <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		e.Stop()
	}()
	return ended
}

func TestAReloadStopsNoRequestAndCutsNoReply(t *testing.T) {
	t.Parallel()
	rest := make(chan struct{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "first half, ")
		if w.(http.Flusher).Flush(); r.URL.Path == "/slow" {
			<-rest
		}
		fmt.Fprint(w, "second half")
	}))
	defer upstream.Close()
	params := object{"upstream": upstream.URL, "lingerSeconds": patience.Seconds()}
	old := openEditor(t, t.TempDir(), builtinOn)
	address := old.call("gateway/start", params).Get("url").Str
	streaming, err := http.DefaultClient.Do(newPost(address+"/slow", "{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer streaming.Body.Close()

	ended := old.leave()
	reloaded := openEditor(t, old.DataDir, builtinOn)
	if got := post(address+"/quick", "{}"); got.status != http.StatusOK {
		t.Errorf("between the windows, got %+v", got)
	}
	rpctest.Eventually(t, "the takeover", func() bool { return reloaded.call("gateway/start", params).Get("hosting").Bool() })
	if got := post(address+"/quick", "{}"); got.status != http.StatusOK {
		t.Errorf("after the takeover, got %+v", got)
	}
	close(rest)
	if text := string(must(io.ReadAll(streaming.Body))); text != "first half, second half" {
		t.Errorf("the reply that was under way is %q", text)
	}
	<-ended
	reloaded.call("gateway/stop", object{})
}

func TestWithNoSuccessorTheSidecarEndsAfterItsGrace(t *testing.T) {
	t.Parallel()
	e := openEditor(t, t.TempDir(), builtinOn)
	address := e.call("gateway/start", object{"upstream": llmtest.New(t, llmtest.Config{}).URL, "lingerSeconds": 0.2}).Get("url").Str
	<-e.leave()
	reply, err := http.DefaultClient.Do(newPost(address+"/v1/messages", converse(llm.Anthropic, instruction).body()))
	if err == nil {
		reply.Body.Close()
	}
	if !strings.Contains(fmt.Sprint(err), "refused") {
		t.Errorf("got %v", err)
	}
}
