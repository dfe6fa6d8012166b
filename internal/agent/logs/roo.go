package logs

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

var rooModel = regexp.MustCompile(`(?s)^\s*<environment_details>.*<model>([^<\n]+)</model>`)

// isRooMessage knows the messages of Roo Code, of Zoo Code which continues it, and of Cline from which both come.
func isRooMessage(record gjson.Result) bool {
	return record.Get("role").Exists() && chat.First(record, "ts", "modelInfo").Exists()
}

func (l *Log) readRoo(records []gjson.Result) {
	l.Agent, l.Format = "Roo Code or Cline", wire.Anthropic
	stillHere := map[string]bool{}
	for _, record := range records {
		if summary := record.Get("condenseParent").Str; summary != "" {
			stillHere[summary] = true
		}
	}
	for _, record := range records {
		role, isSummary := record.Get("role").Str, record.Get("isSummary").Bool()
		switch {
		case record.Get("isTruncationMarker").Bool(), isSummary && stillHere[record.Get("condenseId").Str]:
		case record.Get("type").Str == "reasoning":
		case role != "user" && role != "assistant":
			l.warn("a message with the unknown role %.40q was left out", role)
		case isSummary && role == "user":
			l.add(message(role, hostBlocks(record.Get("content"))))
		default:
			l.Model = cmp.Or(chat.First(record, "modelInfo.modelId", "modelInfo.id").Str, l.Model)
			l.add(message(role, l.rooBlocks(record.Get("content"))))
		}
	}
}

// rooBlocks gives only blocks that Anthropic knows. It leaves out the reasoning of other providers.
func (l *Log) rooBlocks(content gjson.Result) []string {
	var blocks []string
	for _, block := range blocksOf(content) {
		switch block.Get("type").Str {
		case "reasoning", "thoughtSignature":
		case "thinking":
			if block.Get("signature").Str != "" {
				blocks = append(blocks, only(block, "type", "thinking", "signature"))
			}
		case "text":
			if match := rooModel.FindStringSubmatch(block.Get("text").Str); match != nil {
				l.Model = strings.TrimSpace(match[1])
			}
			blocks = append(blocks, only(block, "type", "text"))
		case "tool_use":
			blocks = append(blocks, only(block, "type", "id", "name", "input"))
		case "tool_result":
			result := only(block, "type", "tool_use_id", "content", "is_error")
			if entries := block.Get("content"); entries.IsArray() {
				var inside []string
				for _, entry := range entries.Array() {
					inside = append(inside, fromCline(entry))
				}
				result, _ = sjson.SetRaw(result, "content", list(inside)) // the path is well formed
				if entries.Get("#(success==false)").Exists() {
					result, _ = sjson.Set(result, "is_error", true)
				}
			}
			blocks = append(blocks, result)
		default:
			blocks = append(blocks, fromCline(block))
		}
	}
	return blocks
}

// fromCline rewrites what Cline's sessions spell in their own way. There a result is a list of records with no type.
func fromCline(block gjson.Result) string {
	switch kind := block.Get("type").Str; {
	case kind == "":
		return textBlock(chat.Flatten(block.Raw))
	case kind == "file":
		return textBlock(agent.Enclose("file_content", block.Get("path").Str+"\n"+block.Get("content").Str))
	case kind == "image" && block.Get("data").Exists():
		return wire.AnthropicPicture(chat.First(block, "mimeType", "mediaType").Str, block.Get("data").Str)
	}
	return block.Raw
}
