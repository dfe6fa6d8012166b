package llmtest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// reasonedCall is in the id of a call that this package made after reasoning, and is followed by that reasoning's id.
const reasonedCall = "_after_"

// strictTemplate matches the models whose chat templates refuse two turns of one role.
var strictTemplate = regexp.MustCompile(`(?i)stral|gemma`)

// anthropicTies checks the blocks that are valid only after another, and where system messages stand.
func (r *report) anthropicTies(messages []gjson.Result) {
	var serverCalls []string
	documents := int64(0)
	for at, message := range messages {
		for _, block := range message.Get("content").Array() {
			kind := block.Get("type").Str
			switch {
			case kind == "server_tool_use" || kind == "mcp_tool_use":
				serverCalls = append(serverCalls, block.Get("id").Str)
			case strings.HasSuffix(kind, "_tool_result"):
				r.when(!slices.Contains(serverCalls, block.Get("tool_use_id").Str), "message %d: %s without its call", at, kind)
			case kind == "document":
				documents++
			}
			program := block.Get("caller.tool_id")
			r.when(program.Exists() && !slices.Contains(serverCalls, program.Str), "message %d: caller.tool_id names no server_tool_use", at)
			for _, place := range block.Get("citations.#.document_index").Array() {
				r.when(place.Int() >= documents, "message %d: a citation names no document", at)
			}
		}
		if message.Get("role").Str == "system" && !isEmpty(message.Get("content")) {
			before, after := turnBeside(messages, at, -1), turnBeside(messages, at, 1)
			followsServer := strings.HasSuffix(before.Get("content.@reverse.0.type").Str, "_tool_result")
			r.when(before.Get("role").Str != "user" && !followsServer, "message %d: a system message must follow a user turn", at)
			r.when(after.Get("role").Str == "user", "message %d: a system message must come before a reply, or last", at)
		}
	}
}

// turnBeside is the nearest message in one direction that is no system message.
func turnBeside(messages []gjson.Result, at, step int) gjson.Result {
	for ; at >= 0 && at < len(messages); at += step {
		if messages[at].Get("role").Str != "system" {
			return messages[at]
		}
	}
	return gjson.Result{}
}

// responsesTies checks the items that are valid only after another.
func (r *report) responsesTies(items []gjson.Result) {
	seen := map[string]bool{"": true}
	for at, item := range items {
		kind := item.Get("type").Str
		_, reasoning, _ := strings.Cut(item.Get("id").Str, reasonedCall)
		r.when(!seen[reasoning], "message %d: a call was provided without its required reasoning item", at)
		r.when(!seen[item.Get("caller.caller_id").Str], "message %d: caller names no program", at)
		isServerOutput := strings.HasSuffix(kind, "_output") && !slices.Contains(clientCalls, strings.TrimSuffix(kind, "_output"))
		r.when(isServerOutput && !seen[item.Get("call_id").Str], "message %d: %s without its call", at, kind)
		seen[item.Get("id").Str], seen[item.Get("call_id").Str] = true, true
	}
}

// Alternates reports whether a chat's turns suit the strictest templates, which pass over calls and their results.
func Alternates(body []byte) bool {
	due := "user"
	for _, message := range gjson.GetBytes(body, "messages").Array() {
		role := message.Get("role").Str
		if (role != "user" && role != "assistant") || message.Get("tool_calls.0").Exists() {
			continue
		}
		if role != due {
			return false
		}
		due = map[string]string{"user": "assistant", "assistant": "user"}[role]
	}
	return true
}
