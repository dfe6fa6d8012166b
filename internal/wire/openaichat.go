package wire

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// OpenAIChat is OpenAI's Chat Completions API, which most other servers speak too.
const OpenAIChat Format = "openai-chat"

type openAIChat struct{ usual }

var (
	chatSigns = map[string]likeness{
		"tool": surely, "function": surely, "system": possibly, "developer": possibly, "image_url": possibly,
	}
	// chatReasoningLists are where routers put Claude's thinking.
	chatReasoningLists = []string{"reasoning_details", "thinking_blocks"}
)

func (openAIChat) traits() traits {
	return traits{historyField: "messages", systemField: "system", reasoningLists: chatReasoningLists}
}

func (openAIChat) resembles(message gjson.Result) likeness {
	if message.Get("tool_calls").IsArray() {
		return surely
	}
	return bySigns(message, chatSigns)
}

func (c openAIChat) read(m *chat.Message, value gjson.Result) error {
	switch value.Get("role").Str {
	case "tool":
		m.Role = chat.ToolRole
		m.Blocks = resultParts(value.Get("tool_call_id").Str, "", value.Get("content"), gjson.Result{})
		return nil
	case "function":
		m.Role = chat.User
		m.Blocks = []chat.Part{{Kind: chat.Result, Author: chat.Tool, Inline: true, Tool: value.Get("name").Str, Text: value.Get("content").String()}}
		return nil
	}
	if err := readRole(m, value); err != nil {
		return err
	}
	c.readReasoning(m, value)
	if err := readContent(m, value, readCommonBlock); err != nil {
		return err
	}
	c.readCalls(m, value)
	readSettings(m, value)
	m.Expires = m.Role == chat.System && expires(value)
	for _, field := range []string{"refusal", "audio"} {
		if extra := value.Get(field); extra.String() != "" {
			m.Blocks = append(m.Blocks, readBlock(extra, chat.Model))
		}
	}
	m.Malformed = m.Malformed || len(m.Blocks) == 0
	return nil
}

func (openAIChat) readReasoning(m *chat.Message, value gjson.Result) {
	part := chat.Part{Kind: chat.Reasoning, Author: chat.Model, Text: chat.First(value, "reasoning_content", "reasoning").Str}
	for _, field := range chatReasoningLists {
		for _, block := range value.Get(field).Array() {
			part.Signed = part.Signed || isSigned(block)
			part.Text = cmp.Or(part.Text, chat.First(block, "text", "thinking").Str)
		}
	}
	if part.Text != "" || part.Signed {
		m.Blocks = append(m.Blocks, part)
	}
}

func (openAIChat) readCalls(m *chat.Message, value gjson.Result) {
	if calls := value.Get("tool_calls"); calls.IsArray() {
		m.Malformed = m.Malformed || len(calls.Array()) == 0
		for _, call := range calls.Array() {
			id, arguments := call.Get("id").Str, chat.First(call, "function.arguments", "custom.input")
			if call.Get("function").Exists() && (id == "" || !isEncodedJSON(arguments)) {
				m.Malformed = true
			}
			m.Blocks = append(m.Blocks, callPart(id, chat.First(call, "function.name", "custom.name").Str, arguments))
		}
	}
	if call := value.Get("function_call"); call.IsObject() {
		part := callPart("", call.Get("name").Str, call.Get("arguments"))
		part.Inline = true
		m.Blocks = append(m.Blocks, part)
	}
}

func (openAIChat) userText(text string) string {
	return `{"role":"user","content":` + chat.Quote(text) + `}`
}

// withText keeps a string a string, as some servers take nothing else.
func (openAIChat) withText(message, text string) string {
	if content := gjson.Get(message, "content"); content.Type == gjson.String {
		return set(message, "content", chat.Quote(content.Str+"\n\n"+text))
	}
	return appendText(message, text, textBlock)
}

func (openAIChat) rewrite(message string, e editor) string {
	message = e.contentOf(message, func(e editor, block gjson.Result, inResult bool) string {
		return e.commonBlock(block, inResult, textBlock)
	})
	return editItems(message, "tool_calls", func(call gjson.Result) string {
		return editField(call.Raw, "function.arguments", e.encodedArguments)
	})
}

func (openAIChat) repair(_ *chat.Message, message string) string {
	if calls := gjson.Get(message, "tool_calls"); calls.IsArray() && len(calls.Array()) == 0 {
		return remove(message, "tool_calls")
	}
	return editItems(message, "tool_calls", func(call gjson.Result) string {
		if !call.Get("function").IsObject() {
			return call.Raw
		}
		return encodeArguments(call.Raw, "function.arguments")
	})
}

func (c openAIChat) arrange(messages []*chat.Message) []*chat.Message {
	return c.alternate(pairing{format: OpenAIChat, closing: c.closing}.mend(messages))
}

// alternate puts a short reply between the user messages around a condensed one, as some chat templates refuse two in a row.
func (openAIChat) alternate(messages []*chat.Message) []*chat.Message {
	condensed := slices.IndexFunc(messages, (*chat.Message).IsCondensed)
	for at := min(condensed+1, len(messages)-1); at > 0; at-- {
		if messages[at].Role == chat.User && messages[at-1].Role == chat.User {
			messages = slices.Insert(messages, at, OpenAIChat.build(`{"role":"assistant","content":"Noted."}`))
		}
	}
	return messages
}

func (openAIChat) closing(call chat.Part) string {
	return `{"role":"tool","tool_call_id":` + chat.Quote(call.ID) + `,"content":` + chat.Quote(abortedCall) + `}`
}

func (openAIChat) state(folded []*chat.Message) []string {
	others := worthCarrying(otherBlocks(folded))
	return slices.Concat(
		settingMessages(folded, `""`),
		messageOfRole(chat.System, others), messageOfRole(chat.User, others), messageOfRole(chat.Assistant, others),
	)
}

func (openAIChat) route(path string) (Route, bool) {
	return routeByEnding(path, "/chat/completions", "")
}

func (openAIChat) readRequest(r *Request) error {
	r.readCommonFields()
	return r.readHistory()
}

func (openAIChat) readReply(r *Reply, completion gjson.Result) {
	r.addUsage(completion.Get("usage"))
	choice := completion.Get("choices.0")
	r.Begun = r.Begun || slices.ContainsFunc(completion.Get("choices.#.delta").Array(), holdsAnything)
	if !r.Begun && choice.Get("delta.role").Exists() {
		r.Greetings++
	}
	message := chat.First(choice, "delta", "message")
	content := message.Get("content")
	r.say(content.Str)
	if content.IsArray() {
		for _, block := range content.Array() {
			r.addBlock(block)
		}
	}
	if message.Get("reasoning_content").Str != "" || message.Get("reasoning").Str != "" {
		r.Reasoned = true
	}
	if refusal := message.Get("refusal").Str; refusal != "" {
		r.say(refusal)
		r.Stop = Refused
	}
	if message.Get("tool_calls.0").Exists() {
		r.Stop = CalledTool
	}
	r.stop(choice.Get("finish_reason").Str)
	r.Ended = r.Ended || choice.Get("message").Exists()
}
