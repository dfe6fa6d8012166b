package chat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

func (f Format) read(m *Message, value gjson.Result) error {
	role, kind := value.Get("role").Str, value.Get("type").Str
	switch {
	case f == Responses && kind != "" && kind != "message":
		m.readItem(kind, value)
		return nil
	case role == "":
		return errors.New("it has no role")
	case role == "user":
		m.Role = User
	case role == "assistant":
		m.Role = Assistant
	case role == "system" || role == "developer":
		m.Role = System
	case f == OpenAIChat && role == "tool", f == Pi && role == "toolResult":
		m.Role = ToolRole
		m.addResult(First(value, "tool_call_id", "toolCallId").Str, value.Get("toolName").Str, value.Get("content"), value.Get("isError").Bool())
		return nil
	case f == OpenAIChat && role == "function":
		m.Role = User
		m.Parts = []Part{{Kind: Result, Author: Tool, Inline: true, Tool: value.Get("name").Str, Text: value.Get("content").String()}}
		return nil
	case f == Pi && role != "tool":
		m.readPiExtra(role, value)
		return nil
	default:
		return fmt.Errorf("its role %q is unknown", role)
	}
	if f == OpenAIChat {
		m.readChatReasoning(value)
	}
	if err := f.readContent(m, value.Get("content")); err != nil {
		return err
	}
	if calls := value.Get("tool_calls"); calls.IsArray() {
		if f != OpenAIChat {
			return errors.New("it has tool_calls")
		}
		m.malformed = m.malformed || len(calls.Array()) == 0
		for _, call := range calls.Array() {
			m.addCall(call.Get("id").Str, First(call, "function.name", "custom.name").Str, First(call, "function.arguments", "custom.input"), call.Get("function").Exists())
		}
	}
	if call := value.Get("function_call"); call.IsObject() {
		m.addCall("", call.Get("name").Str, call.Get("arguments"), false)
		m.Parts[len(m.Parts)-1].Inline = true
	}
	for _, field := range []string{"refusal", "audio"} {
		if extra := value.Get(field); extra.String() != "" {
			m.Parts = append(m.Parts, readBlock(extra, Model))
		}
	}
	m.malformed = m.malformed || len(m.Parts) == 0 && f != Responses || f == Pi && m.Has(Call) && wasCutShort(value)
	return nil
}

// wasCutShort spots a reply that pi would drop while keeping its results, which would then have no call.
func wasCutShort(reply gjson.Result) bool {
	reason := reply.Get("stopReason").Str
	return reason == "aborted" || reason == "error"
}

// defaultAuthor is the first guess, by role; attribute refines it for user messages.
func (m *Message) defaultAuthor() Author {
	return map[Role]Author{System: Host, User: Human, Assistant: Model, ToolRole: Tool}[m.Role]
}

func (f Format) readContent(m *Message, content gjson.Result) error {
	if !content.IsArray() {
		if content.Type != gjson.String && content.Type != gjson.Null {
			return errors.New("its content is neither text nor a list of blocks")
		}
		if strings.TrimSpace(content.Str) != "" {
			m.Parts = append(m.Parts, Part{Author: m.defaultAuthor(), Text: content.Str})
		}
		return nil
	}
	for _, block := range content.Array() {
		switch kind := block.Get("type").Str; {
		case f == Anthropic && kind == "tool_use", f == Pi && kind == "toolCall":
			if m.Role != Assistant || block.Get("id").Str == "" {
				return errors.New("it has a tool call that lacks an id or is not the assistant's")
			}
			arguments := First(block, "input", "arguments")
			m.malformed = m.malformed || !arguments.IsObject()
			m.addCall(block.Get("id").Str, block.Get("name").Str, arguments, false)
		case f == Anthropic && kind == "tool_result":
			if m.Role != User {
				return errors.New("it has a tool result that is not the user's")
			}
			m.addResult(block.Get("tool_use_id").Str, "", block.Get("content"), block.Get("is_error").Bool())
		case kind == "tool_use" || kind == "tool_result" || kind == "toolCall":
			return fmt.Errorf("it has a %s block", kind)
		case isThinking(block):
			m.Parts = append(m.Parts, Part{Kind: Reasoning, Author: Model, Text: block.Get("thinking").Str, Signed: isSigned(block)})
		case isBlank(block):
			m.malformed = m.malformed || f == Anthropic
		default:
			m.Parts = append(m.Parts, readBlock(block, m.defaultAuthor()))
		}
	}
	return nil
}

func isText(block gjson.Result) bool {
	kind := block.Get("type").Str
	return kind == "text" || kind == "input_text" || kind == "output_text"
}

func isBlank(block gjson.Result) bool {
	return isText(block) && strings.TrimSpace(block.Get("text").Str) == ""
}

func isThinking(block gjson.Result) bool {
	kind := block.Get("type").Str
	return kind == "thinking" || kind == "redacted_thinking"
}

// isSigned knows Anthropic's signature as each format carries it. pi keeps OpenAI's reasoning
// items and the names of reasoning fields in the same place, and those are not bound to a prefix.
func isSigned(block gjson.Result) bool {
	if format := block.Get("format").Str; format != "" && !strings.HasPrefix(format, "anthropic") {
		return false
	}
	signature := First(block, "signature", "thinkingSignature", "data").Str
	return signature != "" && !strings.HasPrefix(signature, "{") && !strings.HasPrefix(signature, "reasoning")
}

// chatReasoningLists are where routers put Claude's thinking in an OpenAI chat message.
var chatReasoningLists = []string{"reasoning_details", "thinking_blocks"}

func (m *Message) readChatReasoning(value gjson.Result) {
	part := Part{Kind: Reasoning, Author: Model, Text: First(value, "reasoning_content", "reasoning").Str}
	for _, field := range chatReasoningLists {
		for _, block := range value.Get(field).Array() {
			part.Signed = part.Signed || isSigned(block)
			if part.Text == "" {
				part.Text = First(block, "text", "thinking").Str
			}
		}
	}
	if part.Text != "" || part.Signed {
		m.Parts = append(m.Parts, part)
	}
}

func readBlock(block gjson.Result, author Author) Part {
	switch {
	case block.Type == gjson.String:
		return Part{Author: author, Text: block.Str}
	case isText(block):
		return Part{Author: author, Text: block.Get("text").Str}
	}
	if part, ok := readAttachment(block); ok {
		part.Author = author
		return part
	}
	return Part{Kind: Other, Author: author, Text: Flatten(block.Raw)}
}

func (m *Message) addCall(id, tool string, arguments gjson.Result, mustBeJSON bool) {
	if mustBeJSON && (id == "" || arguments.Type != gjson.String || !isJSON(arguments.Str)) {
		m.malformed = true
	}
	args := argumentObject(arguments)
	m.Parts = append(m.Parts, Part{Kind: Call, Author: Model, ID: id, Tool: tool, Args: args, Text: Flatten(args)})
}

func isJSON(text string) bool { return CheckNesting([]byte(text)) == nil && gjson.Valid(text) }

// argumentObject reads arguments given as an object, as JSON in a string, or as free text.
func argumentObject(arguments gjson.Result) string {
	text := strings.TrimSpace(arguments.String())
	switch {
	case text == "":
		return "{}"
	case strings.HasPrefix(text, "{") && isJSON(text):
		return string(ValidText([]byte(text)))
	}
	return `{"input":` + Quote(arguments.String()) + `}`
}

func (m *Message) addResult(id, tool string, content gjson.Result, failed bool) {
	var texts []string
	var attachments []Part
	for _, block := range content.Array() {
		if part := readBlock(block, Tool); part.Digest == "" {
			texts = append(texts, part.Text)
		} else {
			attachments = append(attachments, part)
		}
	}
	m.Parts = append(m.Parts, Part{Kind: Result, Author: Tool, ID: id, Tool: tool, Text: strings.Join(texts, "\n"), Failed: failed})
	m.Parts = append(m.Parts, attachments...)
}

// resultItems maps each Responses call that the client must answer to the item that answers it.
var resultItems = map[string]string{
	"function_call":    "function_call_output",
	"custom_tool_call": "custom_tool_call_output",
	"local_shell_call": "function_call_output",
	"shell_call":       "shell_call_output",
	"apply_patch_call": "apply_patch_call_output",
	"computer_call":    "computer_call_output",
}

func (m *Message) readItem(kind string, item gjson.Result) {
	m.Role = Assistant
	switch {
	case resultItems[kind] != "":
		tool := item.Get("name").Str
		if tool == "" {
			tool = strings.TrimSuffix(kind, "_call")
		}
		m.addCall(item.Get("call_id").Str, tool, First(item, "arguments", "input", "action", "operation"), kind == "function_call")
	case strings.HasSuffix(kind, "_call_output"):
		m.Role = ToolRole
		m.addResult(First(item, "call_id", "id").Str, "", item.Get("output"), false)
	case kind == "reasoning":
		var texts []string
		for _, text := range append(item.Get("summary.#.text").Array(), item.Get("content.#.text").Array()...) {
			texts = append(texts, text.Str)
		}
		m.Parts = []Part{{Kind: Reasoning, Author: Model, Text: strings.Join(texts, "\n")}}
	default:
		part := Part{Kind: Other, Author: Model, Text: Flatten(remove(remove(item.Raw, "encrypted_content"), "status"))}
		if sealed := item.Get("encrypted_content").Str; sealed != "" {
			part.Digest, part.Weight = digest(sealed), len(sealed)/sealedBytesPerToken
		}
		if kind == "image_generation_call" {
			part = picture(item.Get("result").Str)
			part.Author = Model
		}
		m.Parts = []Part{part}
	}
}

// sealedBytesPerToken is four characters a token, in base64.
const sealedBytesPerToken = 5

// readPiExtra reads the roles that pi and its extensions add, which reach the model as user messages.
func (m *Message) readPiExtra(role string, value gjson.Result) {
	m.Role = User
	if role == "bashExecution" {
		command := value.Get("command").Str
		m.Parts = []Part{
			{Kind: Call, Author: Host, Inline: true, Tool: "bash", Args: `{"command":` + Quote(command) + `}`, Text: "$ " + command},
			{Kind: Result, Author: Tool, Inline: true, Tool: "bash", Text: value.Get("output").Str, Failed: value.Get("exitCode").Int() != 0},
		}
		return
	}
	for _, block := range First(value, "content", "summary").Array() {
		m.Parts = append(m.Parts, readBlock(block, Host))
	}
}
