package condense_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

var formats = []wire.Format{wire.Anthropic, wire.OpenAIChat, wire.Responses, wire.Pi}

type object = map[string]any

// failer is what testing.T, testing.B and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A script writes a history in any format.
type script struct {
	format  wire.Format
	history []condense.Entry
	calls   int
}

func newScript() *script { return &script{format: wire.Anthropic} }

// A call is a tool call with its result.
type call struct {
	tool            string
	args            object
	output          string
	failed, picture bool
	// unanswered leaves the call without a result.
	unanswered bool
	// unflagged leaves the error flag out, where it would say false.
	unflagged bool
}

func unflagged(c call) call {
	c.unflagged = true
	return c
}

func bash(command, output string) call {
	return call{tool: "Bash", args: object{"command": command}, output: output}
}

func failing(command, output string) call {
	return call{tool: "Bash", args: object{"command": command}, output: "Exit code 1\n" + output, failed: true}
}

func readFile(path, content string) call {
	return call{tool: "Read", args: object{"file_path": path}, output: content}
}

func editFile(path, text string) call {
	return call{tool: "Edit", args: object{"file_path": path, "old_string": "// todo", "new_string": text}, output: "Updated."}
}

func (s *script) add(message object) string {
	raw, _ := json.Marshal(message)
	parsed, err := s.format.Parse(raw)
	if err != nil {
		panic(err)
	}
	handle := fmt.Sprint("m", len(s.history)+1)
	s.history = append(s.history, condense.Entry{Message: parsed, Handle: handle})
	return handle
}

func (s *script) human(text string) string { return s.add(object{"role": "user", "content": text}) }
func (s *script) system(text string)       { s.add(object{"role": "system", "content": text}) }

func (s *script) agent(text string) {
	var content any = text
	if s.format == wire.Pi {
		content = []any{textBlock(text)}
	}
	s.add(object{"role": "assistant", "content": content})
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// run adds an exchange, and returns the handle of its last message.
func (s *script) run(calls ...call) string { return s.thinkAndRun("", calls...) }

func (s *script) thinkAndRun(thought string, calls ...call) string {
	var uses []any
	var results []object
	for _, c := range calls {
		s.calls++
		use, result := s.encode(fmt.Sprint("call_", s.calls), c)
		if c.unflagged {
			delete(result, "is_error")
			delete(result, "isError")
		}
		if uses = append(uses, use); !c.unanswered {
			results = append(results, result)
		}
	}
	switch s.format {
	case wire.OpenAIChat:
		s.add(object{"role": "assistant", "reasoning_content": thought, "tool_calls": uses})
	case wire.Responses:
		if thought != "" {
			s.add(object{"type": "reasoning", "id": fmt.Sprint("rs_", s.calls), "summary": []any{object{"type": "summary_text", "text": thought}}})
		}
		for _, use := range uses {
			s.add(use.(object))
		}
	default:
		if signature := map[wire.Format]string{wire.Anthropic: "signature", wire.Pi: "thinkingSignature"}[s.format]; thought != "" {
			uses = append([]any{object{"type": "thinking", "thinking": thought, signature: "c2lnbmVk"}}, uses...)
		}
		s.add(object{"role": "assistant", "content": uses})
	}
	if s.format == wire.Anthropic && len(results) > 0 {
		results = []object{{"role": "user", "content": results}}
	}
	for _, result := range results {
		s.add(result)
	}
	return s.history[len(s.history)-1].Handle
}

func (s *script) encode(id string, c call) (use, result object) {
	args, _ := json.Marshal(c.args)
	content := []any{textBlock(c.output)}
	switch s.format {
	case wire.Anthropic:
		if c.picture {
			content = append(content, object{"type": "image", "source": object{"type": "url", "url": "https://example.com/screen.png"}})
		}
		return object{"type": "tool_use", "id": id, "name": c.tool, "input": c.args},
			object{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": c.failed}
	case wire.Pi:
		if c.picture {
			content = append(content, object{"type": "image", "data": onePixel, "mimeType": "image/png"})
		}
		return object{"type": "toolCall", "id": id, "name": c.tool, "arguments": c.args},
			object{"role": "toolResult", "toolCallId": id, "toolName": c.tool, "content": content, "isError": c.failed}
	case wire.OpenAIChat:
		return object{"id": id, "type": "function", "function": object{"name": c.tool, "arguments": string(args)}},
			object{"role": "tool", "tool_call_id": id, "content": c.output}
	}
	return object{"type": "function_call", "call_id": id, "name": c.tool, "arguments": string(args)},
		object{"type": "function_call_output", "call_id": id, "output": c.output}
}

// source is about size tokens of code, with names that depend on the seed.
func source(seed, size int) string {
	var out strings.Builder
	for line := 0; line <= size/16; line++ {
		fmt.Fprintf(&out, "if err := loadPart%d(ctx, %d); err != nil { return }\n", seed*7+line%7, line)
	}
	return out.String()
}

// work adds exchanges that read, edit and test, about size tokens each.
func (s *script) work(exchanges, size int) {
	for range exchanges {
		file := fmt.Sprintf("src/part%d.go", s.calls/3%40)
		s.run([]call{readFile(file, source(s.calls, size)), editFile(file, source(s.calls, size/4)), bash("go vet ./src", source(s.calls, size))}[s.calls%3])
	}
}

// request asks to condense the history under a layer.
func (s *script) request(previous condense.Layer, budget int) condense.Request {
	request := condense.Request{
		Format: s.format, History: s.history, Previous: previous, Budget: budget, Ceiling: 4 * budget, PreserveRecent: 20, CompressTools: true,
	}
	request.Current = chat.Tokens(contextOf(request, previous))
	return request
}

func leadingSystem(history []condense.Entry) int { return chat.LeadingSystem(messagesOf(history)) }

func messagesOf(history []condense.Entry) []*chat.Message {
	var messages []*chat.Message
	for _, entry := range history {
		messages = append(messages, entry.Message)
	}
	return messages
}

func contextOf(request condense.Request, layer condense.Layer) []*chat.Message {
	kept := request.History[max(layer.Cut, leadingSystem(request.History)):]
	return layer.Context(request.Format, kept, func(int) bool { return request.DropThinking })
}

// plainContext is all that the model reads.
func plainContext(request condense.Request, layer condense.Layer) string {
	var texts []string
	for _, message := range contextOf(request, layer) {
		texts = append(texts, message.Plain())
	}
	return strings.Join(texts, "\n")
}

// checkContext fails unless a provider would accept the context, and it is within limit.
func checkContext(t failer, request condense.Request, layer condense.Layer, limit int) {
	t.Helper()
	context := contextOf(request, layer)
	if size := chat.Tokens(context); size > limit {
		t.Fatalf("the context has %d tokens where %d fit:\n%s", size, limit, layer.Text)
	}
	body, _ := json.Marshal(object{request.Format.(wire.Format).HistoryField(): chat.Raws(context)})
	if faults := llmtest.Faults(string(request.Format.(wire.Format)), body); len(faults) > 0 {
		t.Fatalf("a provider would reject the context: %v", faults)
	}
}

func mustCondense(t failer, request condense.Request) condense.Layer {
	t.Helper()
	layer, err := condense.Condense(request)
	if err != nil {
		t.Fatalf("Condense: %v", err)
	}
	checkContext(t, request, layer, request.Budget)
	return layer
}

// wantTimes fails unless each phrase stands in text exactly so often.
func wantTimes(t failer, text string, times int, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if got := strings.Count(text, phrase); got != times {
			t.Fatalf("%q stands %d times, want %d, in:\n%s", phrase, got, times, text[:min(len(text), 6000)])
		}
	}
}

// between returns the content of a section.
func between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag)
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}

// listUnder returns the rest of the block that a heading opens.
func listUnder(text, heading string) string {
	_, rest, _ := strings.Cut(text, heading)
	list, _, _ := strings.Cut(rest, "\n\n")
	return list
}
