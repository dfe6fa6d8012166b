package wire

import (
	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Pi is the format in which pi and OpenClaw hold messages. They convert it for a provider themselves.
const Pi Format = "pi"

type pi struct{ usual }

var piSigns = map[string]likeness{"toolCall": surely, "toolResult": surely, "bashExecution": surely, "compactionSummary": surely}

func (pi) resembles(message gjson.Result) likeness {
	if message.Get("stopReason").Exists() {
		return surely
	}
	return bySigns(message, piSigns)
}

func (p pi) read(m *chat.Message, value gjson.Result) error {
	role := value.Get("role").Str
	if role == "toolResult" {
		m.Role = chat.ToolRole
		m.Blocks = resultParts(value.Get("toolCallId").Str, value.Get("toolName").Str, value.Get("content"), value.Get("isError"))
		return nil
	}
	if role != "" && role != "tool" && commonRoles[role] == "" {
		p.readOwnRole(m, value)
		return nil
	}
	if err := readMessage(m, value, p.readBlock); err != nil {
		return err
	}
	m.Malformed = m.Malformed || len(m.Blocks) == 0 || p.wouldDrop(m, value)
	return nil
}

func (pi) readBlock(m *chat.Message, block gjson.Result) error {
	if typeOf(block) == "toolCall" {
		return readCallBlock(m, block, "arguments")
	}
	return readCommonBlock(m, block)
}

// wouldDrop spots a reply that pi would drop while keeping its results, which would then have no call.
func (pi) wouldDrop(m *chat.Message, reply gjson.Result) bool {
	reason := reply.Get("stopReason").Str
	return len(m.Paired(chat.Call)) > 0 && (reason == "aborted" || reason == "error")
}

// readOwnRole reads the roles that pi and its extensions add, which reach the model as user messages.
func (pi) readOwnRole(m *chat.Message, value gjson.Result) {
	m.Role = chat.User
	if value.Get("role").Str == "bashExecution" {
		command := value.Get("command").Str
		m.Blocks = []chat.Part{
			{Kind: chat.Call, Author: chat.Host, Inline: true, Tool: "bash", Args: `{"command":` + chat.Quote(command) + `}`, Text: "$ " + command},
			{Kind: chat.Result, Author: chat.Tool, Inline: true, Tool: "bash", Text: value.Get("output").Str, Failed: value.Get("exitCode").Int() != 0},
		}
		return
	}
	for _, block := range chat.First(value, "content", "summary").Array() {
		m.Blocks = append(m.Blocks, readBlock(block, chat.Host))
	}
}

func (pi) userText(text string) string {
	return `{"role":"user","content":[` + textBlock(text) + `],"timestamp":0}`
}

func (pi) rewrite(message string, e editor) string {
	message = e.contentOf(message, rewritePiBlock)
	message = editField(message, "output", func(output gjson.Result) string { return e.content(output, true, rewritePiBlock) })
	return editField(message, "summary", func(summary gjson.Result) string { return e.words(summary, chat.Text, chat.Host) })
}

func rewritePiBlock(e editor, block gjson.Result, inResult bool) string {
	if typeOf(block) == "toolCall" {
		return editField(block.Raw, "arguments", e.arguments)
	}
	return e.commonBlock(block, inResult, textBlock)
}

func (p pi) repair(m *chat.Message, message string) string {
	if p.wouldDrop(m, gjson.Parse(message)) {
		message = set(message, "stopReason", `"toolUse"`)
	}
	return editItems(message, "content", func(block gjson.Result) string {
		if typeOf(block) != "toolCall" {
			return block.Raw
		}
		return objectArguments(block.Raw, "arguments")
	})
}

func (p pi) arrange(messages []*chat.Message) []*chat.Message {
	return pairing{format: Pi, closing: p.closing}.mend(messages)
}

func (pi) closing(call chat.Part) string {
	return `{"role":"toolResult","toolCallId":` + chat.Quote(call.ID) + `,"toolName":` + chat.Quote(call.Tool) +
		`,"content":[` + textBlock(abortedCall) + `],"isError":true,"timestamp":0}`
}

func (pi) state(folded []*chat.Message) []string {
	var messages []string
	for _, message := range messageOfRole(chat.User, worthCarrying(otherBlocks(folded))) {
		messages = append(messages, set(message, "timestamp", "0"))
	}
	return messages
}
