package logs

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func isPiRecord(record gjson.Result) bool {
	return record.Get("type").Str == "message" && record.Get("message.role").Exists()
}

func (l *Log) readPi(records []gjson.Result) {
	l.Agent, l.Format = "pi", wire.Pi
	for _, record := range piBranch(records) {
		switch message := record.Get("message"); record.Get("type").Str {
		case "message":
			if !message.Get("excludeFromContext").Bool() && l.add(message.Raw) && message.Get("role").Str == "assistant" {
				l.Model = cmp.Or(message.Get("model").Str, l.Model)
				l.noteUsage(len(l.Messages)-1, message.Get("usage").Raw)
			}
		case "compaction":
			if l.compacted = true; len(l.Messages) == 0 {
				l.add(`{"role":"compactionSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
			}
		case "branch_summary":
			l.add(`{"role":"branchSummary","summary":` + chat.Quote(record.Get("summary").Str) + `,"timestamp":0}`)
		case "custom_message":
			l.add(`{"role":"custom","timestamp":0,"content":` + cmp.Or(record.Get("content").Raw, `""`) + `}`)
		case "session_info":
			l.Title = record.Get("name").Str
		}
	}
}

// piBranch returns the entries that lead to the last one. Where a parent is unknown, the line before stands in,
// which also reads the older files that have no ids.
func piBranch(records []gjson.Result) []gjson.Result {
	lines := map[string]int{}
	parents := make([]int, len(records))
	for i, record := range records {
		parents[i] = i - 1
		if parent := record.Get("parentId"); parent.Raw == "null" {
			parents[i] = -1
		} else if line, known := lines[parent.Str]; known && parent.Str != "" {
			parents[i] = line
		}
		lines[record.Get("id").Str] = i
	}
	var branch []gjson.Result
	for at := len(records) - 1; at >= 0; at = parents[at] {
		branch = append(branch, records[at])
	}
	slices.Reverse(branch)
	return branch
}

// piToAnthropic puts the results of a reply's calls in one message, and pi's own roles in user messages.
func piToAnthropic(messages []json.RawMessage) []json.RawMessage {
	var converted []json.RawMessage
	var results []string
	add := func(role string, blocks ...string) {
		if len(blocks) > 0 {
			converted = append(converted, []byte(message(role, blocks)))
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
			add("user", textBlock(enclose("bash-input", source.Get("command").Str)+enclose("bash-stdout", output)))
		default:
			add("user", piBlocks(source, asHost)...)
		}
	}
	add("user", results...)
	// Anthropic is stricter than pi about how a history starts and ends.
	if parsed, err := wire.Anthropic.ParseAll(converted); err == nil {
		return chat.Raws(wire.Anthropic.Mend(parsed))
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
	for _, block := range blocksOf(chat.First(source, "content", "summary")) {
		signature := block.Get("thinkingSignature").Str
		switch kind, text := block.Get("type").Str, block.Get("text").Str; {
		case kind == "text" && !isBlank(text):
			if editText != nil {
				text = editText(text)
			}
			blocks = append(blocks, textBlock(text))
		case kind == "image":
			blocks = append(blocks, imageBlock(block))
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
