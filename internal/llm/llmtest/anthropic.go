package llmtest

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

func (a *answer) anthropicMessage() object {
	blocks := []object{}
	if a.Thinking != "" {
		at := len(history(a.request.API, gjson.ParseBytes(a.request.Body)))
		signature := a.request.sign(a.Thinking, at, a.server.config.BindThinking)
		blocks = append(blocks, object{"type": "thinking", "thinking": a.Thinking, "signature": signature})
	}
	if a.speaks() {
		blocks = append(blocks, object{"type": "text", "text": a.Text})
	}
	for _, call := range a.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)})
	}
	usage := object{"input_tokens": 0, "output_tokens": 0}
	if u := a.usage; !a.server.config.NoUsage {
		usage = object{
			"input_tokens": u.Input - u.CacheRead - u.CacheWrite, "output_tokens": u.Output,
			"cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite,
		}
	}
	return object{
		"id": a.id("msg_"), "type": "message", "role": "assistant", "model": a.request.Model, "content": blocks,
		"stop_reason": a.ending("end_turn", "max_tokens", "refusal", "tool_use"), "stop_sequence": nil, "usage": usage,
	}
}

func (a *answer) streamAnthropic() {
	message := a.anthropicMessage()
	usage := message["usage"].(object)
	a.event("message_start", object{"message": with(message, object{
		"content": []object{}, "stop_reason": nil, "usage": with(usage, object{"output_tokens": 1}),
	})})
	a.event("ping", object{})
	for i, block := range message["content"].([]object) {
		start := func(empty object) {
			a.event("content_block_start", object{"index": i, "content_block": with(block, empty)})
		}
		delta := func(kind, field string, value any) {
			a.event("content_block_delta", object{"index": i, "delta": object{"type": kind, field: value}})
		}
		switch block["type"] {
		case "thinking":
			start(object{"thinking": "", "signature": ""})
			delta("thinking_delta", "thinking", a.Thinking)
			delta("signature_delta", "signature", block["signature"])
		case "tool_use":
			start(object{"input": object{}})
			delta("input_json_delta", "partial_json", encode(block["input"]))
		default:
			start(object{"text": ""})
			fail := func() {
				a.event("error", object{"error": object{"type": "overloaded_error", "message": a.StreamError}})
			}
			if !a.pieces(a.Text, func(text string) { delta("text_delta", "text", text) }, fail) {
				return
			}
		}
		a.event("content_block_stop", object{"index": i})
	}
	a.event("message_delta", object{
		"delta": object{"stop_reason": message["stop_reason"], "stop_sequence": nil},
		"usage": object{"output_tokens": usage["output_tokens"]},
	})
	a.event("message_stop", object{})
}
