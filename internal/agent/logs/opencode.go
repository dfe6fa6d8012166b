package logs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// isOpencodeExport knows what `opencode export` and `kilo export` print. Their own store is a database.
func isOpencodeExport(document gjson.Result) bool {
	return document.Get("info.id").Exists() && document.Get("messages.0.info.role").Exists()
}

func (l *Log) readOpencode(document gjson.Result) {
	l.Agent, l.Format, l.Title = "opencode", wire.Anthropic, document.Get("info.title").Str
	ids := callIDs{}
	for _, entry := range document.Get("messages").Array() {
		info, parts := entry.Get("info"), entry.Get("parts").Array()
		switch {
		case info.Get("role").Str == "user":
			l.addBlocks("user", opencodeUserBlocks(parts))
		case info.Get("summary").Type == gjson.True:
			l.compacted = true
		default:
			l.addOpencodeReply(info, parts, ids)
		}
	}
}

func opencodeUserBlocks(parts []gjson.Result) []string {
	var blocks []string
	for _, part := range parts {
		text := part.Get("text").Str
		head, data, isInline := strings.Cut(part.Get("url").Str, ";base64,")
		switch kind := part.Get("type").Str; {
		case kind == "file" && isInline && strings.HasPrefix(head, "data:image/"):
			blocks = append(blocks, wire.AnthropicPicture(strings.TrimPrefix(head, "data:"), data))
		case kind != "text" || isBlank(text) || part.Get("ignored").Bool():
		case part.Get("synthetic").Bool():
			// It is an attached file's content, or says how that was read.
			blocks = append(blocks, textBlock(agent.Enclose("file_content", text)))
		default:
			blocks = append(blocks, textBlock(text))
		}
	}
	return blocks
}

func (l *Log) addOpencodeReply(info gjson.Result, parts []gjson.Result, ids callIDs) {
	var blocks, results []string
	for _, part := range parts {
		switch part.Get("type").Str {
		case "text":
			blocks = appendText(blocks, part.Get("text").Str)
		case "tool":
			id, state := ids.unique(part.Get("callID").Str), part.Get("state")
			blocks = append(blocks, callBlock(id, part.Get("tool").Str, state.Get("input")))
			if output := chat.First(state, "output", "error"); output.Exists() {
				failed := state.Get("status").Str == "error" || state.Get("metadata.exit").Int() != 0
				results = append(results, resultBlock(id, output.String(), failed))
			}
		}
	}
	l.Model = cmp.Or(info.Get("modelID").Str, l.Model)
	if used := info.Get("tokens"); l.addBlocks("assistant", blocks) && used.IsObject() {
		l.noteUsage(len(l.Messages)-1, fmt.Sprintf(`{"input":%d,"output":%d,"cacheRead":%d,"cacheWrite":%d}`,
			used.Get("input").Int(), used.Get("output").Int(), used.Get("cache.read").Int(), used.Get("cache.write").Int()))
	}
	l.addBlocks("user", results)
}
