package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Responses is OpenAI's Responses API. One reply is several items.
const Responses Format = "responses"

type responses struct{}

var (
	responsesSigns = map[string]likeness{"input_text": probably, "output_text": probably, "input_image": probably}
	// resultItems maps each call that the client must answer to the item that answers it.
	resultItems = map[string]string{
		"function_call":    "function_call_output",
		"custom_tool_call": "custom_tool_call_output",
		"local_shell_call": "function_call_output",
		"shell_call":       "shell_call_output",
		"apply_patch_call": "apply_patch_call_output",
		"computer_call":    "computer_call_output",
	}
)

func (responses) traits() traits {
	return traits{historyField: "input", systemField: "instructions", splitsReplies: true}
}

func (responses) resembles(item gjson.Result) likeness {
	kind := typeOf(item)
	if kind == "reasoning" || strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_call_output") {
		return surely
	}
	return bySigns(item, responsesSigns)
}

func (r responses) read(m *chat.Message, item gjson.Result) error {
	if kind := typeOf(item); kind != "" && kind != "message" {
		r.readItem(m, kind, item)
		r.readDependencies(m, item)
		return nil
	}
	return readMessage(m, item, readCommonBlock)
}

func (responses) readItem(m *chat.Message, kind string, item gjson.Result) {
	m.Role = chat.Assistant
	switch {
	case resultItems[kind] != "":
		id, arguments := item.Get("call_id").Str, chat.First(item, "arguments", "input", "action", "operation")
		if kind == "function_call" && (id == "" || !isEncodedJSON(arguments)) {
			m.Malformed = true
		}
		m.Blocks = []chat.Part{callPart(id, cmp.Or(item.Get("name").Str, strings.TrimSuffix(kind, "_call")), arguments)}
	case isClientOutput(kind):
		m.Role = chat.ToolRole
		m.Blocks = resultParts(chat.First(item, "call_id", "id").Str, "", item.Get("output"), gjson.Result{})
	case kind == "reasoning":
		var texts []string
		for _, text := range append(item.Get("summary.#.text").Array(), item.Get("content.#.text").Array()...) {
			texts = append(texts, text.Str)
		}
		text := strings.Join(texts, "\n")
		m.Blocks = []chat.Part{{Kind: chat.Reasoning, Author: chat.Model, Text: text, Weight: sealedWeight(item.Get("encrypted_content").Str, text)}}
	case kind == "image_generation_call":
		m.Blocks = []chat.Part{picture(item.Get("result").Str, "")}
		m.Blocks[0].Author = chat.Model
	default:
		m.Role = roleOfOther(kind, item)
		m.Blocks = []chat.Part{readOther(gjson.Parse(remove(item.Raw, "status")))}
		m.Blocks[0].Author = roleAuthors[m.Role]
	}
}

func isClientOutput(kind string) bool {
	return kind == "local_shell_call_output" || resultItems[strings.TrimSuffix(kind, "_output")] == kind
}

// roleOfOther places an item that the neutral view has no kind for. Most come from the model.
func roleOfOther(kind string, item gjson.Result) chat.Role {
	switch {
	case commonRoles[item.Get("role").Str] == chat.System || kind == "configuration_update":
		return chat.System
	case strings.HasSuffix(kind, "_output") || strings.HasSuffix(kind, "_response"):
		return chat.ToolRole
	}
	return chat.Assistant
}

func inputText(text string) string { return `{"type":"input_text","text":` + chat.Quote(text) + `}` }

func (responses) userText(text string) string {
	return `{"type":"message","role":"user","content":[` + inputText(text) + `]}`
}

func (responses) withText(item, text string) string { return appendText(item, text, inputText) }

func (responses) rewrite(item string, e editor) string {
	editBlock := func(e editor, block gjson.Result, inResult bool) string {
		return e.commonBlock(block, inResult, inputText)
	}
	item = e.contentOf(item, editBlock)
	item = editField(item, "output", func(output gjson.Result) string { return e.content(output, true, editBlock) })
	item = editField(item, "arguments", e.encodedArguments)
	item = editField(item, "result", e.output)
	return editField(item, "input", e.arguments)
}

func (responses) repair(_ *chat.Message, item string) string {
	if gjson.Get(item, "type").Str != "function_call" {
		return item
	}
	return encodeArguments(item, "arguments")
}

// arrange leaves items in place, since an output may come anywhere after its call.
func (r responses) arrange(items []*chat.Message) []*chat.Message {
	paired := pairItems(items)
	mended := make([]*chat.Message, 0, len(items))
	var reasoning, closings []*chat.Message
	for i, item := range items {
		if item.OnlyReasoning() {
			reasoning = append(reasoning, item)
			continue
		}
		calls := item.Paired(chat.Call)
		if len(calls) == 0 || len(reasoning) > 0 {
			mended = append(mended, closings...)
			closings = nil
		}
		// Reasoning is valid only before what it led to.
		if item.Role == chat.Assistant {
			mended = append(mended, reasoning...)
		}
		reasoning = nil
		switch {
		case paired[i]:
		case len(calls) > 0:
			closings = append(closings, Responses.build(r.closing(item, calls[0])))
		default:
			item = Responses.resultAsText(item)
		}
		mended = append(mended, item)
	}
	return mended
}

// pairItems marks the calls and outputs that belong together. A call is given up once the model has answered a later user message.
func pairItems(items []*chat.Message) []bool {
	paired, open := make([]bool, len(items)), map[string]int{}
	interrupted, referenced := false, false
	for i, item := range items {
		if interrupted && item.Role == chat.Assistant {
			clear(open)
			interrupted, referenced = false, false
		}
		interrupted = interrupted || item.Role == chat.User
		// A reference may stand for a call that the server keeps.
		if item.Has(chat.Other) && typeOf(inPlace(item.Raw)) == "item_reference" {
			referenced = true
		}
		for _, call := range item.Paired(chat.Call) {
			open[call.ID] = i
		}
		for _, result := range item.Paired(chat.Result) {
			at, found := open[result.ID]
			paired[i] = found || referenced
			if found {
				paired[at] = true
				delete(open, result.ID)
			}
		}
	}
	return paired
}

// closing makes the output of a call that got none.
func (responses) closing(item *chat.Message, call chat.Part) string {
	text := chat.Quote(abortedCall)
	kind, output := resultItems[typeOf(inPlace(item.Raw))], `"output":`+text
	switch kind {
	case "shell_call_output":
		output = `"output":[{"stdout":"","stderr":` + text + `,"outcome":{"type":"timeout"}}]`
	case "apply_patch_call_output":
		output += `,"status":"failed"`
	}
	return `{"type":"` + kind + `","call_id":` + chat.Quote(call.ID) + `,` + output + `}`
}
