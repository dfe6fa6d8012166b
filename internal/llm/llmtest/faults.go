package llmtest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
)

const maxCacheMarks = 4

var (
	anthropicCallID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	// An escaped backslash, a whole pair, or a half: only the last is 6 bytes long.
	surrogateEscape = regexp.MustCompile(`\\(\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|u[dD][89a-fA-F]..)`)
	// The Responses calls that the client must answer.
	clientCalls = []string{"function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call", "computer_call"}
)

// Faults lists what a provider would reject in a request body's history. api is "anthropic", "openai-chat",
// "responses" (which reads "input"), "gemini" or "pi". The calls of the very last reply may still be running.
func Faults(api string, body []byte) []string { return check(api, body, true) }

func check(api string, body []byte, mayBeRunning bool) []string {
	if !json.Valid(body) {
		return []string{"the body is not JSON"}
	}
	var found report
	found.when(!utf8.Valid(body), "the body is not UTF-8")
	found.when(slices.ContainsFunc(surrogateEscape.FindAll(body, -1), func(escape []byte) bool { return len(escape) == 6 }),
		"half of a surrogate pair")

	root := gjson.ParseBytes(body)
	messages := history(api, root)
	found.when(len(messages) == 0, "there are no messages")
	var due []string
	switch api {
	case llm.Anthropic:
		due = found.anthropic(messages)
		found.anthropicTies(messages)
		marks := cacheMarks(root)
		found.when(marks > maxCacheMarks, "A maximum of %d blocks with cache_control may be provided. Found %d.", maxCacheMarks, marks)
	case llm.OpenAIChat:
		due = found.chat(messages)
	case llm.Responses:
		due = found.responses(messages)
		found.responsesTies(messages)
	case llm.Gemini:
		due = found.gemini(messages)
	case "pi":
		due = found.pi(messages)
	default:
		return []string{fmt.Sprintf("%q is not an API", api)}
	}
	found.when(len(due) > 0 && !mayBeRunning, "the last reply is unfinished: %v", due)
	return found
}

// report collects faults. Each API's method returns what the end of the history leaves open.
type report []string

func (r *report) when(wrong bool, format string, args ...any) {
	if wrong {
		*r = append(*r, fmt.Sprintf(format, args...))
	}
}

// answer takes a result's call off the list of those due.
func (r *report) answer(due []string, id string, at int) []string {
	i := slices.Index(due, id)
	r.when(i < 0, "message %d: the result for %q has no call before it", at, id)
	if i < 0 {
		return due
	}
	return slices.Delete(due, i, i+1)
}

func (r *report) call(due []string, id string, at int) []string {
	r.when(id == "", "message %d: a call has no id", at)
	r.when(slices.Contains(due, id), "message %d: the call id %q is used twice", at, id)
	return append(due, id)
}

func (r *report) settled(due []string, at int) {
	r.when(len(due) > 0, "message %d: the calls %v before it have no result", at, due)
}

func (r *report) anthropic(messages []gjson.Result) (due []string) {
	used, running := map[string]bool{}, map[string]bool{}
	for at, message := range messages {
		role, content := message.Get("role").Str, message.Get("content")
		r.when(at == 0 && role == "assistant" && content.Get("0.type").Str != "compaction", "the first message is not the user's")
		r.when(role != "user" && role != "assistant" && role != "system", "message %d: the role %q is unknown", at, role)
		r.when(isEmpty(content) && !message.Get("output_config").Exists(), "message %d: empty content", at)
		var calls []string
		pastResults := false
		for _, block := range content.Array() {
			kind := block.Get("type").Str
			switch kind {
			case "text":
				r.when(isEmpty(block.Get("text")), "message %d: an empty text block", at)
			case "thinking":
				r.when(block.Get("signature").Str == "", "message %d: thinking without a signature", at)
			case "tool_use":
				id := block.Get("id").Str
				r.when(role != "assistant", "message %d: only the assistant calls tools", at)
				r.when(!anthropicCallID.MatchString(id), "message %d: the call id %q has characters that are not allowed", at, id)
				r.when(used[id], "message %d: the call id %q is used twice", at, id)
				r.when(!block.Get("input").IsObject(), "message %d: a call's input is not an object", at)
				used[id], calls = true, append(calls, id)
			case "tool_result":
				r.when(role != "user", "message %d: only the user gives results", at)
				r.when(pastResults, "message %d: results must come first", at)
				r.when(block.Get("is_error").Bool() && isEmpty(block.Get("content")), "message %d: an error result is empty", at)
				id := block.Get("tool_use_id").Str
				if !running[id] {
					due = r.answer(due, id, at)
				}
				running[id] = block.Get("status").Str == "running"
			case "":
				r.when(content.IsArray(), "message %d: a block has no type", at)
			}
			r.when(isThinking(block) && block.Get("cache_control").IsObject(), "message %d: thinking can't carry a cache mark", at)
			pastResults = pastResults || kind != "tool_result"
		}
		r.settled(due, at)
		due = calls
	}
	return due
}

func (r *report) chat(messages []gjson.Result) (due []string) {
	for at, message := range messages {
		role, content, calls := message.Get("role").Str, message.Get("content"), message.Get("tool_calls")
		r.when(!slices.Contains([]string{"system", "developer", "user", "assistant", "tool", "function"}, role),
			"message %d: the role %q is unknown", at, role)
		// OpenAI takes an empty string, though not an empty list.
		speaksOtherwise := calls.Get("0").Exists() || message.Get("function_call").IsObject() || message.Get("refusal").Str != ""
		r.when(content.Type != gjson.String && isEmpty(content) && !speaksOtherwise, "message %d: empty content", at)
		if role == "tool" {
			due = r.answer(due, message.Get("tool_call_id").Str, at)
			continue
		}
		r.settled(due, at)
		r.when(calls.IsArray() && isEmpty(calls), "message %d: an empty list of calls", at)
		due = nil
		for _, call := range calls.Array() {
			due = r.call(due, call.Get("id").Str, at)
			r.when(call.Get("type").Str != "custom" && !gjson.Valid(call.Get("function.arguments").Str), "message %d: arguments are not JSON", at)
		}
	}
	return due
}

func (r *report) responses(items []gjson.Result) (due []string) {
	last := ""
	for at, item := range items {
		kind, role := item.Get("type").Str, item.Get("role").Str
		isOutput := strings.HasSuffix(kind, "_output")
		r.when(last == "reasoning" && (isOutput || role != "" && role != "assistant"),
			"message %d: a reasoning item was provided without its required following item", at-1)
		switch {
		case slices.Contains(clientCalls, kind):
			due = r.call(due, item.Get("call_id").Str, at)
			r.when(kind == "function_call" && !gjson.Valid(item.Get("arguments").Str), "message %d: arguments are not JSON", at)
		case slices.Contains(clientCalls, strings.TrimSuffix(kind, "_output")):
			due = r.answer(due, item.Get("call_id").Str, at)
		case role != "" && (kind == "" || kind == "message"):
			r.when(item.Get("content").Type == gjson.Null, "message %d: empty content", at)
			for _, part := range item.Get("content.#.type").Array() {
				r.when(part.Str == "input_text" && role == "assistant" || part.Str == "output_text" && role != "assistant",
					"message %d: %s is not for the role %s", at, part.Str, role)
			}
		}
		last = kind
	}
	if !slices.Contains(clientCalls, last) {
		r.when(len(due) > 0, "the calls %v have no output", due)
		due = nil
	}
	if last == "reasoning" {
		return []string{"a reasoning item was provided without its required following item"}
	}
	return due
}

func (r *report) pi(messages []gjson.Result) (due []string) {
	for at, message := range messages {
		role, content := message.Get("role").Str, message.Get("content")
		if role == "toolResult" {
			due = r.answer(due, message.Get("toolCallId").Str, at)
			continue
		}
		r.when(role == "", "message %d has no role", at)
		r.when(at == 0 && role == "assistant", "the first message is not the user's")
		// pi itself drops an assistant's empty message.
		r.when(role == "user" && isEmpty(content), "message %d: empty content", at)
		r.settled(due, at)
		due = nil
		for _, block := range content.Array() {
			if block.Get("type").Str == "toolCall" {
				due = r.call(due, block.Get("id").Str, at)
				r.when(!block.Get("arguments").IsObject(), "message %d: a call's input is not an object", at)
			}
		}
	}
	return due
}

func isEmpty(content gjson.Result) bool {
	if content.IsArray() {
		return !content.Get("0").Exists()
	}
	return strings.TrimSpace(content.Str) == ""
}

func isThinking(block gjson.Result) bool {
	return strings.HasSuffix(block.Get("type").Str, "thinking")
}

func cacheMarks(value gjson.Result) (marks int) {
	if value.Get("cache_control").IsObject() {
		marks++
	}
	for _, field := range []string{"system", "tools", "messages", "content"} {
		for _, child := range value.Get(field).Array() {
			if child.IsObject() {
				marks += cacheMarks(child)
			}
		}
	}
	return marks
}
