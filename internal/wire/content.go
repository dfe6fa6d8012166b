package wire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// This file reads and writes what most formats share: a role, and content that is text or a list of typed blocks.

var (
	commonRoles = map[string]chat.Role{"user": chat.User, "assistant": chat.Assistant, "system": chat.System, "developer": chat.System}
	// roleAuthors is the first guess at who wrote a message. The agents' profiles refine it.
	roleAuthors = map[chat.Role]chat.Author{chat.System: chat.Host, chat.User: chat.Human, chat.Assistant: chat.Model, chat.ToolRole: chat.Tool}
)

func readRole(m *chat.Message, value gjson.Result) error {
	role := value.Get("role").Str
	m.Role = commonRoles[role]
	switch {
	case role == "":
		return errors.New("it has no role")
	case m.Role == "":
		return fmt.Errorf("its role %q is unknown", role)
	}
	return nil
}

// readMessage reads the role and the content, in a format where calls are never in a tool_calls field.
func readMessage(m *chat.Message, value gjson.Result, readOne func(*chat.Message, gjson.Result) error) error {
	if err := readRole(m, value); err != nil {
		return err
	}
	if err := readContent(m, value, readOne); err != nil {
		return err
	}
	if value.Get("tool_calls").IsArray() {
		return errors.New("it has tool_calls")
	}
	return nil
}

// readContent reads each block of a message's content with readOne.
func readContent(m *chat.Message, value gjson.Result, readOne func(*chat.Message, gjson.Result) error) error {
	content := value.Get("content")
	if content.Type == gjson.String || content.Type == gjson.Null {
		if strings.TrimSpace(content.Str) != "" {
			m.Blocks = append(m.Blocks, chat.Part{Author: roleAuthors[m.Role], Text: content.Str})
		}
		return nil
	}
	if !content.IsArray() {
		return errors.New("its content is neither text nor a list of blocks")
	}
	for _, block := range content.Array() {
		if err := readOne(m, block); err != nil {
			return err
		}
	}
	return nil
}

// readCommonBlock reads a block that is no call or result. One that is belongs to another format.
func readCommonBlock(m *chat.Message, block gjson.Result) error {
	switch kind := typeOf(block); {
	case kind == "tool_use" || kind == "tool_result" || kind == "toolCall":
		return fmt.Errorf("it has a %s block", kind)
	case isThinking(block):
		text := block.Get("thinking").Str
		omitted := sealedWeight(signatureOf(block), text)
		m.Blocks = append(m.Blocks, chat.Part{Kind: chat.Reasoning, Author: chat.Model, Text: text, Signed: isSigned(block), Weight: omitted})
	case !isBlank(block):
		m.Blocks = append(m.Blocks, readBlock(block, roleAuthors[m.Role]))
	}
	return nil
}

// readCallBlock reads a call whose arguments are an object in the named field.
func readCallBlock(m *chat.Message, block gjson.Result, field string) error {
	id := block.Get("id").Str
	if m.Role != chat.Assistant || id == "" {
		return errors.New("it has a tool call that lacks an id or is not the assistant's")
	}
	arguments := block.Get(field)
	m.Malformed = m.Malformed || !arguments.IsObject()
	m.Blocks = append(m.Blocks, callPart(id, block.Get("name").Str, arguments))
	return nil
}

func readBlock(block gjson.Result, author chat.Author) chat.Part {
	switch {
	case block.Type == gjson.String:
		return chat.Part{Author: author, Text: block.Str}
	case isText(block):
		return chat.Part{Author: author, Text: block.Get("text").Str}
	}
	part, isAttachment := readAttachment(block)
	if !isAttachment {
		part = readOther(block)
	}
	part.Author = author
	return part
}

func callPart(id, tool string, arguments gjson.Result) chat.Part {
	args := argumentObject(arguments)
	return chat.Part{Kind: chat.Call, Author: chat.Model, ID: id, Tool: tool, Args: args, Text: Flatten(args)}
}

// resultParts returns a result, and then its attachments.
func resultParts(id, tool string, content, isError gjson.Result) []chat.Part {
	var texts []string
	var attachments []chat.Part
	for _, block := range content.Array() {
		part := readBlock(block, chat.Tool)
		if part.Digest == "" {
			texts = append(texts, part.Text)
		} else {
			attachments = append(attachments, part)
		}
	}
	result := chat.Part{Kind: chat.Result, Author: chat.Tool, ID: id, Tool: tool, Text: strings.Join(texts, "\n"), Failed: isError.Bool(), Cleared: isError.Type == gjson.False}
	return append([]chat.Part{result}, attachments...)
}

func isText(block gjson.Result) bool {
	kind := typeOf(block)
	return kind == "text" || kind == "input_text" || kind == "output_text"
}

func isBlank(block gjson.Result) bool {
	return isText(block) && strings.TrimSpace(block.Get("text").Str) == ""
}

func textBlock(text string) string { return `{"type":"text","text":` + chat.Quote(text) + `}` }

func messageOf(role chat.Role, blocks ...string) string {
	return `{"role":"` + string(role) + `","content":` + list(blocks) + `}`
}

// messageIfAny is a list of that message, or an empty one if there are no blocks.
func messageIfAny(role chat.Role, blocks []string) []string {
	if len(blocks) == 0 {
		return nil
	}
	return []string{messageOf(role, blocks...)}
}

// blocksOf returns content that is a string or a list as a list.
func blocksOf(content gjson.Result, asBlock func(text string) string) []string {
	if content.Type == gjson.String {
		return []string{asBlock(content.Str)}
	}
	var blocks []string
	for _, block := range content.Array() {
		blocks = append(blocks, block.Raw)
	}
	return blocks
}

// appendText adds a block of words to a message's content.
func appendText(message, text string, asBlock func(text string) string) string {
	blocks := blocksOf(gjson.Get(message, "content"), asBlock)
	return set(message, "content", list(append(blocks, asBlock(text))))
}
