package session

import (
	"encoding/json"
	"testing"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

func TestATaskIsReadWithItsAgentsProfile(t *testing.T) {
	// aider reports on its edits in these words. To any other agent, a human wrote them.
	turn := json.RawMessage(`{"role":"user","content":"I updated the files. Run the tests."}`)
	for name, c := range map[string]struct {
		opens []OpenParams
		want  chat.Author
	}{
		"unknown":          {[]OpenParams{{}}, chat.Host},
		"named":            {[]OpenParams{{Agent: "Claude Code"}, {}}, chat.Human},
		"by its log":       {[]OpenParams{{Source: "Codex"}}, chat.Human},
		"by its prompt":    {[]OpenParams{{System: []byte(`"You are Qwen Code, an agent."`)}}, chat.Human},
		"several in a row": {[]OpenParams{{Agent: "Codex"}, {Agent: "aider"}, {Agent: "Codex"}}, chat.Host},
	} {
		options := Options{DataDir: t.TempDir(), Settings: experiments.Default()}
		m := New(options)
		for _, open := range c.opens {
			open.TaskID, open.Format = "t", wire.Anthropic
			if _, err := m.Open(open); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := m.Append(AppendParams{TaskID: "t", Messages: []json.RawMessage{turn}}); err != nil {
			t.Fatal(err)
		}
		m.Close()

		m = New(options)
		s, err := m.Snapshot("t")
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Kept(1).Author(); got != c.want || (s.Node(1).Size.Human > 0) != (c.want == chat.Human) {
			t.Errorf("%s: the author is the %s, and the size %+v", name, got, s.Node(1).Size)
		}
		m.Close()
	}
}
