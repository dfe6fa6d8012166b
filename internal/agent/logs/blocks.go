package logs

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

func textBlock(text string) string { return `{"type":"text","text":` + chat.Quote(text) + `}` }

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

func hostBlocks(content gjson.Result) []string {
	var blocks []string
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "text" {
			blocks = append(blocks, textBlock(agent.AsHost(block.Get("text").Str)))
		} else {
			blocks = append(blocks, block.Raw)
		}
	}
	return blocks
}
