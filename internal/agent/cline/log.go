package cline

import (
	"github.com/tidwall/gjson"

	"condenser/internal/agent/roo"
	"condenser/internal/agent/transcript"
)

var Logs = transcript.Logs{
	Name: Profile.Name, Described: "Cline (api_conversation_history.json)",
	Folders: []transcript.Folder{
		{Variable: "CLINE_DATA_DIR", Patterns: []string{roo.TaskHistories, "sessions/*/*.messages.json"}},
		{Variable: "CLINE_DIR", Usual: ".cline", Patterns: []string{"data/" + roo.TaskHistories, "data/sessions/*/*.messages.json"}, Overridden: "CLINE_DATA_DIR"},
	},
	Extensions:  map[string]string{"saoudrizwan.claude-dev": "Cline"},
	InExtension: roo.TaskHistories,
	// Its task histories are read as Roo Code's.
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "anthropic", Matches: isSession, Document: readSession, Bill: readBill, NeedsHistory: true}},
}

func isSession(document gjson.Result) bool {
	return document.Get("sessionId").Exists() && document.Get("updated_at").Exists()
}

func readSession(t *transcript.Transcript, document gjson.Result) {
	roo.ReadMessages(t, document.Get("messages").Array())
	t.System = transcript.RawOf(document.Get("system_prompt"))
}
