package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// toAnthropic puts the results of a reply's calls in one message, and pi's own roles in user messages.
func (pi) toAnthropic(messages []json.RawMessage) []json.RawMessage {
	var converted []json.RawMessage
	var results []string
	add := func(role string, blocks ...string) {
		if len(blocks) > 0 {
			converted = append(converted, []byte(messageOf(chat.Role(role), blocks...)))
		}
	}
	for _, raw := range messages {
		source := gjson.ParseBytes(raw)
		role := source.Get("role").Str
		if role == "toolResult" {
			results = append(results, piResult(source))
			continue
		}
		add("user", results...)
		results = nil
		switch role {
		case "user", "assistant":
			add(role, piBlocks(source, nil)...)
		case "bashExecution":
			output := source.Get("output").Str
			if code := source.Get("exitCode").Int(); code != 0 {
				output += fmt.Sprintf("\nExit code %d", code)
			}
			add("user", textBlock(agent.AsShellReport(source.Get("command").Str, output)))
		default:
			add("user", piBlocks(source, agent.AsHost)...)
		}
	}
	add("user", results...)
	// Anthropic is stricter than pi about how a history starts and ends.
	if parsed, err := Anthropic.ParseAll(converted); err == nil {
		return chat.Raws(Anthropic.Mend(parsed))
	}
	return converted
}

func piResult(result gjson.Result) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%s,"content":%s,"is_error":%t}`,
		anthropicID(result.Get("toolCallId").Str), list(piBlocks(result, nil)), result.Get("isError").Bool())
}

func piBlocks(source gjson.Result, editText func(string) string) []string {
	var blocks []string
	fromClaude := source.Get("api").Str == "anthropic-messages"
	for _, raw := range blocksOf(chat.First(source, "content", "summary"), textBlock) {
		block := gjson.Parse(raw)
		signature := block.Get("thinkingSignature").Str
		switch kind, text := block.Get("type").Str, block.Get("text").Str; {
		case kind == "text" && !isBlank(block):
			if editText != nil {
				text = editText(text)
			}
			blocks = append(blocks, textBlock(text))
		case kind == "image":
			blocks = append(blocks, transcript.PictureBlock(block.Get("mimeType").Str, block.Get("data").Str))
		case kind == "toolCall" && source.Get("role").Str == "assistant":
			blocks = append(blocks, `{"type":"tool_use","id":`+anthropicID(block.Get("id").Str)+`,"name":`+chat.Quote(block.Get("name").Str)+`,"input":`+cmp.Or(block.Get("arguments").Raw, "{}")+`}`)
		case kind != "thinking" || !fromClaude || signature == "": // Anthropic takes only thinking that it signed
		case block.Get("redacted").Bool():
			blocks = append(blocks, `{"type":"redacted_thinking","data":`+chat.Quote(signature)+`}`)
		default:
			blocks = append(blocks, `{"type":"thinking","thinking":`+chat.Quote(block.Get("thinking").Str)+`,"signature":`+chat.Quote(signature)+`}`)
		}
	}
	return blocks
}

var anthropicIDPattern = regexp.MustCompile(`^[\w-]{1,64}$`)

// anthropicID returns a call's id as JSON. Another provider's may hold characters that Anthropic rejects.
func anthropicID(id string) string {
	if !anthropicIDPattern.MatchString(id) {
		id = fmt.Sprintf("call_%.12x", sha256.Sum256([]byte(id)))
	}
	return chat.Quote(id)
}
