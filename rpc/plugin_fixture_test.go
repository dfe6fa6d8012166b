package rpc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/internal/tokens"
	"condenser/rpc/rpctest"
	"condenser/session/hosting"
	"condenser/session/report"
)

// hiddenTokens is the system prompt and tools, which no log shows.
const hiddenTokens = 20_000

// hosted is an agent with a plugin. It keeps its own context, and writes a log as Claude Code does.
type hosted struct {
	*agent
	log string
	// context holds the records that the agent would send.
	context []object
	written int
	// extra is laid over what the plugin says of the conversation.
	extra object

	mu    sync.Mutex
	asked []gjson.Result
}

func newHosted(t testing.TB, settings object) *hosted {
	h := &hosted{log: filepath.Join(t.TempDir(), "session.jsonl")}
	sidecar := rpctest.Start(t, rpctest.Options{Settings: settings, Generate: func(_ context.Context, params json.RawMessage) (any, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.asked = append(h.asked, gjson.ParseBytes(slices.Clone(params)))
		return object{"text": llmtest.DefaultText}, nil
	}})
	h.agent = &agent{Sidecar: sidecar, t: t, id: "claude-session"}
	h.types("Make the report builder pass its checks.")
	return h
}

func (h *hosted) summaryCalls() []gjson.Result {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.asked)
}

func (h *hosted) newest() any {
	if len(h.context) == 0 {
		return nil
	}
	return h.context[len(h.context)-1]["uuid"]
}

func (h *hosted) write(record object) {
	h.written++
	record["uuid"], record["parentUuid"] = fmt.Sprintf("id-%05d", h.written), h.newest()
	file := must(os.OpenFile(h.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	must(file.Write(append(encode(record), '\n')))
	h.context = append(h.context, record)
}

func (h *hosted) types(text string) {
	h.write(object{"type": "user", "message": object{"content": text}})
}

func (h *hosted) size() int {
	size := hiddenTokens
	for _, record := range h.context {
		known, _ := record["size"].(int)
		size += known
	}
	return size
}

func (h *hosted) replies(blocks ...object) {
	id := fmt.Sprint("reply", h.written)
	h.write(object{"type": "assistant", "size": 20, "message": object{"id": id, "content": blocks, "usage": object{"input_tokens": h.size(), "output_tokens": 20}}})
}

// runs is one call with an output of about that many tokens.
func (h *hosted) runs(size int) {
	h.turns++
	id := fmt.Sprint("step", h.turns)
	output := fmt.Sprintf("output of %s.\n%s", id, words(h.turns, size))
	h.replies(object{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": "make " + id}})
	h.write(object{"type": "user", "size": tokens.Count(output), "message": object{"content": []object{{"type": "tool_result", "tool_use_id": id, "content": output}}}})
}

func (h *hosted) conversation(more object) object {
	params := object{"agent": "Claude Code", "log": h.log, "newest": h.newest(), "compactsAt": 167_000, "model": object{"id": "claude-haiku-4-5"}}
	for _, layer := range []object{h.extra, more} {
		for name, value := range layer {
			params[name] = value
		}
	}
	return params
}

func (h *hosted) follow() report.Status {
	h.t.Helper()
	return h.do("plugin/follow", h.conversation(object{"isAsking": true}))
}

// worksUntil takes steps of 5k tokens, and lets each summary finish.
func (h *hosted) worksUntil(isSo func(report.Status) bool) report.Status {
	h.t.Helper()
	for range 100 {
		h.runs(5000)
		h.follow()
		if h.awaitSummary(); isSo(h.status()) {
			return h.status()
		}
	}
	h.t.Fatal("it never came to that")
	return report.Status{}
}

func isDue(status report.Status) bool { return status.Hosted.Due != "" }

func reaches(tokens int) func(report.Status) bool {
	return func(status report.Status) bool { return status.Tokens >= tokens }
}

func (h *hosted) askToCompact(more object) hosting.Compaction {
	h.t.Helper()
	return ask[hosting.Compaction](h.agent, "plugin/compact", h.conversation(more))
}

// compacts takes our compaction, and writes the kept records again.
func (h *hosted) compacts(by string) hosting.Compaction {
	h.t.Helper()
	made, before := h.askToCompact(object{"by": by}), h.context
	contains(h.t, made.Summary, "<condensed_history>")
	h.context = nil
	h.write(object{"type": "system", "subtype": "compact_boundary"})
	h.write(object{"type": "user", "rowSource": "hook", "size": tokens.Count(made.Summary), "message": object{"content": made.Summary}})
	for _, record := range before {
		if slices.Contains(made.Keep, record["uuid"].(string)) {
			h.write(object{"type": record["type"], "copyOf": record["uuid"], "size": record["size"], "message": record["message"]})
		}
	}
	return made
}

func (h *hosted) compactsByItself() {
	h.context = nil
	h.write(object{"type": "system", "subtype": "compact_boundary"})
	h.write(object{"type": "user", "isCompactSummary": true, "size": 10, "message": object{"content": "Some steps were run."}})
}

func (h *hosted) command(line string) string {
	h.t.Helper()
	return ask[struct{ Text string }](h.agent, "plugin/command", object{"line": line}).Text
}

func (h *hosted) prompt(text string) hosting.Prompted {
	h.t.Helper()
	return ask[hosting.Prompted](h.agent, "plugin/prompt", object{"prompt": text})
}
