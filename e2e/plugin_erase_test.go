package e2e

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

// showsAPictureAgainAndLetsGoOfASecret has the model read a picture and a secret, and recall the picture. Then the user erases the secret.
func (h pluginHost) showsAPictureAgainAndLetsGoOfASecret(t *testing.T) {
	const secret, recallsAt, erasesAt, endsAt = "zebra7fjord9quartz", 3, 4, 8
	m := h.newMachine(t, true)
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64)))
	files := []string{"shot.png", "vault.txt"}
	m.write(m.project, files[0], picture.String())
	m.write(m.project, files[1], secret+"\n")
	m.writeReports(endsAt)
	var guard sync.Mutex
	var turns []llmtest.Request
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		if wantsSummary(request) {
			return llmtest.Reply{Text: ownSummary}
		}
		guard.Lock()
		defer guard.Unlock()
		step := len(turns)
		turns = append(turns, request)
		next := h.tools.read(filepath.Join(m.project, reportName(step)))
		switch step {
		case 0, 1:
			next = h.tools.read(filepath.Join(m.project, files[step]))
		case recallsAt:
			next = call(strings.Replace(recallByTool(request).Name, "_search", "_read", 1), object{"handle": m.handleOf("[picture]")})
		case erasesAt:
			m.condenser("erase", m.onlyTask(), m.handleOf(secret))
		case endsAt:
			return finish(request)
		}
		reply := llmtest.Reply{Calls: []llmtest.Call{next}}
		if step >= erasesAt {
			// The plugin hears of the erasure in the background, and instant replies would outrun that.
			reply.Delay = 300 * time.Millisecond
		}
		return reply
	})
	h.enable(m)
	m.converse(h.command, firstRequest)
	if len(turns) <= endsAt {
		t.Fatalf("it stopped after %d turns", len(turns))
	}
	if before, after := turns[recallsAt].Pictures, turns[recallsAt+1].Pictures; before != 1 || after != 2 {
		t.Errorf("the model had %d pictures before it recalled one, and %d after", before, after)
	}
	if !strings.Contains(turns[erasesAt].Text, secret) || strings.Contains(turns[endsAt].Text, secret) {
		t.Errorf("the secret should have left the context, which is:\n%s", tail(turns[endsAt].Text))
	}
	for _, file := range rpctest.Files(t, m.dataDir()) {
		if strings.Contains(file.Text, secret) {
			t.Errorf("%s has the secret", file.Path)
		}
	}
}

// handleOf waits until a tool's result with a text is archived.
func (m *machine) handleOf(text string) string {
	return m.archived("a result with "+text, func() string {
		for _, entry := range gjson.Get(m.condenser("show", "--json", m.onlyTask()), "entries").Array() {
			if entry.Get("author").Str == "tool" && strings.Contains(entry.Get("preview").Str, text) {
				return entry.Get("handle").Str
			}
		}
		return ""
	})
}
