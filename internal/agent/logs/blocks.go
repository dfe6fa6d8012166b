package logs

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func textBlock(text string) string { return `{"type":"text","text":` + chat.Quote(text) + `}` }

// imageBlock takes a picture as pi or Cline keeps it.
func imageBlock(picture gjson.Result) string {
	return `{"type":"image","source":{"type":"base64","media_type":` + chat.Quote(chat.First(picture, "mimeType", "mediaType").Str) +
		`,"data":` + chat.Quote(picture.Get("data").Str) + `}}`
}

func message(role string, blocks []string) string {
	return `{"role":"` + role + `","content":` + list(blocks) + `}`
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// blocksOf reads content that is a string or a list.
func blocksOf(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

func readsAsHuman(text string) bool {
	return wire.Anthropic.UserText(text).Author() == chat.Human
}

// enclose puts text in an element that the text can't close.
func enclose(tag, text string) string {
	return "<" + tag + ">\n" + strings.ReplaceAll(text, "</"+tag+">", `<\/`+tag+">") + "\n</" + tag + ">"
}

// asHost returns text that reads as the host's.
func asHost(text string) string {
	if readsAsHuman(text) {
		return enclose("system-reminder", text)
	}
	return text
}

func hostBlocks(content gjson.Result) []string {
	var blocks []string
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "text" {
			blocks = append(blocks, textBlock(asHost(block.Get("text").Str)))
		} else {
			blocks = append(blocks, block.Raw)
		}
	}
	return blocks
}
