package chat

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

const (
	historyStart = "[The conversation starts with the assistant.]"
	abortedCall  = "This call was interrupted and has no result."
)

// Mend returns messages that a provider accepts. Sound ones pass as they are, and mending
// a longer history extends the result, unless the shorter one ended inside an exchange.
//
// A call that never got its result is closed, a result without its call becomes text, and what
// is empty goes. Calls at the very end may still be running, and stay open.
func (f Format) Mend(messages []*Message) []*Message {
	sound := make([]*Message, 0, len(messages))
	for _, message := range messages {
		if message.malformed {
			message = f.wellFormed(message)
		}
		if message != nil {
			sound = append(sound, message)
		}
	}
	mended := make([]*Message, 0, len(sound)+1)
	if at := LeadingSystem(sound); f == Anthropic && at < len(sound) && sound[at].Role != User {
		sound = slices.Insert(sound, at, f.UserText(historyStart))
	}
	if f == Responses {
		return f.mendItems(sound)
	}
	runs := exchanges(sound)
	for i, run := range runs {
		replies := 0
		for replies < len(run) && run[replies].Role == Assistant {
			replies++
		}
		mended = append(mended, f.mendExchange(run[:replies], run[replies:], i == len(runs)-1)...)
	}
	return mended
}

// wellFormed mends a message by itself, and returns nil if nothing is left of it.
func (f Format) wellFormed(m *Message) *Message {
	if len(m.Parts) == 0 {
		return nil
	}
	raw := string(ValidText(m.Raw))
	encode := func(path string) {
		if arguments := gjson.Get(raw, path); arguments.Type != gjson.String || !isJSON(arguments.Str) {
			raw = set(raw, path, Quote(argumentObject(arguments)))
		}
	}
	if gjson.Get(raw, "type").Str == "function_call" {
		encode("arguments")
	}
	if f == Pi && m.Has(Call) && wasCutShort(gjson.Parse(raw)) {
		raw = set(raw, "stopReason", `"toolUse"`)
	}
	if calls := gjson.Get(raw, "tool_calls"); calls.IsArray() && len(calls.Array()) == 0 {
		raw = remove(raw, "tool_calls")
	} else {
		for i, call := range calls.Array() {
			if call.Get("function").IsObject() {
				encode(fmt.Sprintf("tool_calls.%d.function.arguments", i))
			}
		}
	}
	if content := gjson.Get(raw, "content"); content.IsArray() {
		raw = set(raw, "content", mapList(content, func(block gjson.Result) string {
			field := map[string]string{"tool_use": "input", "toolCall": "arguments"}[block.Get("type").Str]
			switch {
			case f == Anthropic && isBlank(block):
				return ""
			case field != "" && !block.Get(field).IsObject():
				return set(block.Raw, field, argumentObject(block.Get(field)))
			}
			return block.Raw
		}))
	}
	return f.build(raw)
}

// mendExchange puts each result right after the message with its call.
func (f Format) mendExchange(replies, rest []*Message, last bool) []*Message {
	if count, sound := f.soundAnswers(replies, rest); sound {
		mended := slices.Concat(replies, rest[:count])
		for _, piece := range f.takeApart(rest[count:]) {
			mended = append(mended, f.unpaired(piece))
		}
		return mended
	}
	pieces := f.takeApart(rest)
	running := last && (len(rest) == 0 || f != Anthropic && rest[len(rest)-1].Role == ToolRole)
	var mended []*Message
	for i, reply := range replies {
		mended = append(mended, reply)
		due := reply.paired(Call)
		var results []*Message
		pieces = slices.DeleteFunc(pieces, func(piece *Message) bool {
			at := slices.IndexFunc(due, piece.answers)
			if at >= 0 {
				due, results = slices.Delete(due, at, at+1), append(results, piece)
			}
			return at >= 0
		})
		if !running || i < len(replies)-1 || len(pieces) > 0 {
			for _, call := range due {
				results = append(results, f.closing(reply, call))
			}
		}
		mended = append(mended, f.putTogether(results)...)
	}
	for _, piece := range pieces {
		mended = append(mended, f.unpaired(piece))
	}
	return mended
}

func (m *Message) answers(call Part) bool {
	results := m.paired(Result)
	return len(results) > 0 && results[0].ID == call.ID
}

// soundAnswers reports whether the last reply's calls, and no others, are answered at once and in full, and by how many messages.
func (f Format) soundAnswers(replies, rest []*Message) (count int, sound bool) {
	var due []Part
	for _, reply := range replies {
		if len(due) > 0 {
			return 0, false
		}
		due = reply.paired(Call)
	}
	for ; len(due) > 0 && count < len(rest); count++ {
		results := rest[count].paired(Result)
		for _, result := range results {
			at := slices.IndexFunc(due, func(call Part) bool { return call.ID == result.ID })
			if at < 0 {
				return 0, false
			}
			due = slices.Delete(due, at, at+1)
		}
		if len(results) == 0 || f == Anthropic && (len(due) > 0 || !rest[count].resultsLead(len(results))) {
			return 0, false
		}
	}
	return count, len(due) == 0
}

func (m *Message) resultsLead(count int) bool {
	if len(m.Parts) == count {
		return true
	}
	blocks := gjson.GetBytes(m.Raw, "content").Array()[:count]
	return !slices.ContainsFunc(blocks, func(block gjson.Result) bool { return block.Get("type").Str != "tool_result" })
}

// takeApart gives each Anthropic result a message of its own, as it has in the other formats.
func (f Format) takeApart(messages []*Message) []*Message {
	var pieces []*Message
	for _, message := range messages {
		if f != Anthropic || len(message.paired(Result)) == 0 {
			pieces = append(pieces, message)
			continue
		}
		raw := string(message.Raw)
		others := mapList(gjson.Get(raw, "content"), func(block gjson.Result) string {
			if block.Get("type").Str != "tool_result" {
				return block.Raw
			}
			pieces = append(pieces, f.build(`{"role":"user","content":[`+block.Raw+`]}`))
			return ""
		})
		if others != "[]" {
			pieces = append(pieces, f.build(set(raw, "content", others)))
		}
	}
	return pieces
}

func (f Format) putTogether(results []*Message) []*Message {
	if f != Anthropic || len(results) < 2 {
		return results
	}
	var blocks []string
	for _, result := range results {
		blocks = append(blocks, gjson.GetBytes(result.Raw, "content.0").Raw)
	}
	return []*Message{f.build(`{"role":"user","content":` + list(blocks) + `}`)}
}

// mendItems leaves Responses items in place, since an output may come anywhere after its call.
func (f Format) mendItems(items []*Message) []*Message {
	paired := pairItems(items)
	mended := make([]*Message, 0, len(items))
	var reasoning, closings []*Message
	for i, item := range items {
		if item.OnlyReasoning() {
			reasoning = append(reasoning, item)
			continue
		}
		calls := item.paired(Call)
		if len(calls) == 0 || len(reasoning) > 0 {
			mended, closings = append(mended, closings...), nil
		}
		// Reasoning is valid only before what it led to.
		if item.Role == Assistant {
			mended = append(mended, reasoning...)
		}
		reasoning = nil
		if !paired[i] && len(calls) > 0 {
			closings = append(closings, f.closing(item, calls[0]))
		} else if !paired[i] {
			item = f.unpaired(item)
		}
		mended = append(mended, item)
	}
	return mended
}

// pairItems marks the calls and outputs that belong together. A call is given up once the model has answered a later user message.
func pairItems(items []*Message) []bool {
	paired, open := make([]bool, len(items)), map[string]int{}
	interrupted, referenced := false, false
	for i, item := range items {
		if interrupted && item.Role == Assistant {
			clear(open)
			interrupted, referenced = false, false
		}
		interrupted = interrupted || item.Role == User
		// A reference may stand for a call that the server keeps.
		referenced = referenced || item.Has(Other) && gjson.GetBytes(item.Raw, "type").Str == "item_reference"
		for _, call := range item.paired(Call) {
			open[call.ID] = i
		}
		for _, result := range item.paired(Result) {
			at, found := open[result.ID]
			if paired[i] = found || referenced; found {
				paired[at] = true
				delete(open, result.ID)
			}
		}
	}
	return paired
}

// closing makes the result of a call that got none.
func (f Format) closing(reply *Message, call Part) *Message {
	id, text := Quote(call.ID), Quote(abortedCall)
	switch f {
	case Anthropic:
		return f.build(`{"role":"user","content":[{"type":"tool_result","tool_use_id":` + id + `,"content":` + text + `,"is_error":true}]}`)
	case OpenAIChat:
		return f.build(`{"role":"tool","tool_call_id":` + id + `,"content":` + text + `}`)
	case Pi:
		return f.build(`{"role":"toolResult","toolCallId":` + id + `,"toolName":` + Quote(call.Tool) + `,"content":[` + f.textBlock(abortedCall) + `],"isError":true,"timestamp":0}`)
	}
	kind, output := resultItems[gjson.GetBytes(reply.Raw, "type").Str], `"output":`+text
	switch kind {
	case "shell_call_output":
		output = `"output":[{"stdout":"","stderr":` + text + `,"outcome":{"type":"timeout"}}]`
	case "apply_patch_call_output":
		output += `,"status":"failed"`
	}
	return f.build(`{"type":"` + kind + `","call_id":` + id + `,` + output + `}`)
}

// unpaired turns a result whose call is gone, or was closed long ago, into text.
func (f Format) unpaired(m *Message) *Message {
	results := m.paired(Result)
	if len(results) == 0 {
		return m
	}
	return f.UserText(fmt.Sprintf("[Result of the earlier call %s]\n%s", results[0].ID, m.Plain()))
}
