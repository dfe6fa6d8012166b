package opencode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

var Logs = transcript.Logs{
	Name: Profile.Name, Described: "opencode (`opencode export`)",
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "anthropic", Matches: isExport, Document: readExport}},
}

// isExport matches what `opencode export` and `kilo export` print. Their own store is a database.
func isExport(document gjson.Result) bool {
	return document.Get("info.id").Exists() && document.Get("messages.0.info.role").Exists()
}

func readExport(t *transcript.Transcript, document gjson.Result) {
	t.Title = document.Get("info.title").Str
	ids := transcript.CallIDs{}
	for _, entry := range document.Get("messages").Array() {
		info, parts := entry.Get("info"), entry.Get("parts").Array()
		switch {
		case info.Get("role").Str == "user":
			t.AddBlocks("user", userBlocks(parts))
		case info.Get("summary").Type == gjson.True:
			t.Compacted = true
		default:
			addReply(t, info, parts, ids)
		}
	}
}

func userBlocks(parts []gjson.Result) []string {
	var blocks []string
	for _, part := range parts {
		text := part.Get("text").Str
		head, data, isInline := strings.Cut(part.Get("url").Str, ";base64,")
		switch kind := part.Get("type").Str; {
		case kind == "file" && isInline && strings.HasPrefix(head, "data:image/"):
			blocks = append(blocks, transcript.PictureBlock(strings.TrimPrefix(head, "data:"), data))
		case kind != "text" || transcript.IsBlank(text) || part.Get("ignored").Bool():
		case part.Get("synthetic").Bool():
			// It is an attached file's content, or says how that was read.
			blocks = append(blocks, transcript.TextBlock(profile.Enclose("file_content", text)))
		default:
			blocks = append(blocks, transcript.TextBlock(text))
		}
	}
	return blocks
}

func addReply(t *transcript.Transcript, info gjson.Result, parts []gjson.Result, ids transcript.CallIDs) {
	var blocks, results []string
	for _, part := range parts {
		switch part.Get("type").Str {
		case "text":
			blocks = transcript.AppendText(blocks, part.Get("text").Str)
		case "tool":
			id, state := ids.ForCall(part.Get("callID").Str), part.Get("state")
			blocks = append(blocks, transcript.CallBlock(id, part.Get("tool").Str, state.Get("input")))
			if output := chat.First(state, "output", "error"); output.Exists() {
				failed := state.Get("status").Str == "error" || state.Get("metadata.exit").Int() != 0
				results = append(results, transcript.ResultBlock(id, output.String(), failed))
			}
		}
	}
	t.Model = cmp.Or(info.Get("modelID").Str, t.Model)
	if used := info.Get("tokens"); t.AddBlocks("assistant", blocks) && used.IsObject() {
		t.NoteUsage(len(t.Messages)-1, fmt.Sprintf(`{"input":%d,"output":%d,"cacheRead":%d,"cacheWrite":%d}`,
			used.Get("input").Int(), used.Get("output").Int(), used.Get("cache.read").Int(), used.Get("cache.write").Int()))
	}
	t.AddBlocks("user", results)
}
