package gateway_test

import (
	"testing"

	"go.uber.org/goleak"

	"condenser/experiments"
	"condenser/gateway"
	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/session"
)

// It is not parallel, so that no other test runs beside it.
func TestClosingLeavesNoGoroutines(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	dir, provider := t.TempDir(), llmtest.New(t, llmtest.Config{Window: 8000})
	settings := experiments.Default()
	settings.AutoCondenseContext = true
	tasks := session.New(session.Options{DataDir: dir, Settings: settings})
	defer tasks.Close()
	options := gateway.Options{Upstream: provider.URL + "/v1", DataDir: dir, Notice: func(message string) { t.Error(message) }}
	host, standby := must(gateway.Start(tasks, options)), must(gateway.Start(tasks, options))
	defer host.Close()
	defer standby.Close()

	c := converse(llm.Responses, instruction).play(t, host.URL(), "a", 20)
	c.headers = []string{"Content-Encoding", "zstd"}
	post(host.URL()+"/responses", pack("zstd", c.body()), c.headers...)

	// This reply is still open at the close.
	provider.Script(llmtest.Reply{Text: "Never finished.", Pause: make(chan struct{})})
	begin(t, newPost(host.URL()+"/responses", converse(llm.Responses, "Wait.").body()))
}
