package llmtest

import (
	"github.com/tidwall/gjson"

	"condenser/internal/llm"
)

const createdAt = 1_700_000_000

// openAIUsage takes the API's words for input and output.
func (a *answer) openAIUsage(input, output string) object {
	if a.server.config.NoUsage {
		return nil
	}
	return object{
		input: a.usage.Input, input + "_details": object{"cached_tokens": a.usage.CacheRead},
		output: a.usage.Output, output + "_details": object{"reasoning_tokens": 0},
		"total_tokens": a.usage.Input + a.usage.Output,
	}
}

func (a *answer) chatEnvelope(kind string, choices ...object) object {
	return object{
		"id": a.id("chatcmpl-"), "object": kind, "created": createdAt, "model": a.request.Model, "choices": append([]object{}, choices...),
	}
}

func (a *answer) chatTextField() string {
	if a.Refusal {
		return "refusal"
	}
	return "content"
}

func (a *answer) chatEnding() string { return a.ending("stop", "length", "stop", "tool_calls") }

func chatCall(call Call) object {
	return object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
}

func (a *answer) chatCompletion() object {
	message := object{"role": "assistant", "content": nil}
	if a.speaks() {
		message[a.chatTextField()] = a.Text
	}
	if a.Thinking != "" {
		message["reasoning_content"] = a.Thinking
	}
	var calls []object
	for _, call := range a.Calls {
		calls = append(calls, chatCall(call))
		message["tool_calls"] = calls
	}
	completion := a.chatEnvelope("chat.completion", object{"index": 0, "message": message, "finish_reason": a.chatEnding()})
	return with(completion, object{"usage": a.openAIUsage("prompt_tokens", "completion_tokens")})
}

func (a *answer) streamChat() {
	const kind = "chat.completion.chunk"
	data := func(text string) { a.send("data: " + text + "\n\n") }
	chunk := func(delta object, ending any) {
		data(encode(a.chatEnvelope(kind, object{"index": 0, "delta": delta, "finish_reason": ending})))
	}
	chunk(object{"role": "assistant", "content": ""}, nil)
	if a.Thinking != "" {
		chunk(object{"reasoning_content": a.Thinking}, nil)
	}
	fail := func() { data(errorBody(llm.OpenAIChat, 500, a.StreamError, "")) }
	if a.speaks() && !a.pieces(a.Text, func(text string) { chunk(object{a.chatTextField(): text}, nil) }, fail) {
		return
	}
	for i, call := range a.Calls {
		chunk(object{"tool_calls": []object{with(chatCall(Call{ID: call.ID, Name: call.Name}), object{"index": i})}}, nil)
		chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": call.Arguments}}}}, nil)
	}
	chunk(object{}, a.chatEnding())
	// A stream has usage only on request.
	if usage := a.openAIUsage("prompt_tokens", "completion_tokens"); usage != nil && gjson.GetBytes(a.request.Body, "stream_options.include_usage").Bool() {
		data(encode(with(a.chatEnvelope(kind), object{"usage": usage})))
	}
	data("[DONE]")
}

func (a *answer) responsePart(text string) object {
	if a.Refusal {
		return object{"type": "refusal", "refusal": text}
	}
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

func (a *answer) response() object {
	items := []object{}
	if a.Thinking != "" {
		items = append(items, object{
			"type": "reasoning", "id": a.id("rs_"), "encrypted_content": a.id("sealed-"),
			"summary": []object{{"type": "summary_text", "text": a.Thinking}},
		})
	}
	if a.request.Compacts {
		items = append(items, object{"type": "compaction", "id": a.id("cmp_"), "encrypted_content": a.id("sealed-")})
	} else if a.speaks() {
		items = append(items, object{
			"type": "message", "id": a.id("msg_"), "role": "assistant", "status": "completed", "content": []object{a.responsePart(a.Text)},
		})
	}
	for _, call := range a.Calls {
		id := "fc_" + call.ID
		if a.Thinking != "" {
			id += reasonedCall + a.id("rs_")
		}
		if call.Input != "" {
			items = append(items, object{
				"type": "custom_tool_call", "id": "ct" + id[1:], "call_id": call.ID, "name": call.Name, "input": call.Input, "status": "completed",
			})
			continue
		}
		items = append(items, object{
			"type": "function_call", "id": id, "call_id": call.ID, "name": call.Name, "arguments": call.Arguments, "status": "completed",
		})
		if call.Namespace != "" {
			items[len(items)-1]["namespace"] = call.Namespace
		}
	}
	response := object{
		"id": a.id("resp_"), "object": "response", "created_at": createdAt, "model": a.request.Model, "status": "completed",
		"output": items, "error": nil, "incomplete_details": nil, "usage": a.openAIUsage("input_tokens", "output_tokens"),
	}
	if a.CutOff {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}

func (a *answer) streamResponse() {
	response := a.response()
	begun := with(response, object{"status": "in_progress", "output": []object{}, "usage": nil, "incomplete_details": nil})
	a.event("response.created", object{"response": begun})
	a.event("response.in_progress", object{"response": begun})
	fail := func() {
		a.event("response.failed", object{"response": with(begun, object{
			"status": "failed", "error": object{"code": "server_error", "message": a.StreamError},
		})})
	}
	for i, item := range response["output"].([]object) {
		add := func(empty object) {
			a.event("response.output_item.added", object{"output_index": i, "item": with(item, empty)})
		}
		event := func(name string, data object) {
			a.event("response."+name, with(data, object{"output_index": i, "item_id": item["id"]}))
		}
		switch item["type"] {
		case "reasoning":
			add(object{"summary": []object{}})
			event("reasoning_summary_part.added", object{"summary_index": 0, "part": object{"type": "summary_text", "text": ""}})
			event("reasoning_summary_text.delta", object{"summary_index": 0, "delta": a.Thinking})
			event("reasoning_summary_text.done", object{"summary_index": 0, "text": a.Thinking})
			event("reasoning_summary_part.done", object{"summary_index": 0, "part": object{"type": "summary_text", "text": a.Thinking}})
		case "compaction":
			add(nil)
		case "custom_tool_call":
			add(object{"input": "", "status": "in_progress"})
			event("custom_tool_call_input.delta", object{"delta": item["input"]})
		case "function_call":
			add(object{"arguments": "", "status": "in_progress"})
			event("function_call_arguments.delta", object{"delta": item["arguments"]})
			event("function_call_arguments.done", object{"arguments": item["arguments"]})
		default:
			kind, field := "output_text", "text"
			if a.Refusal {
				kind, field = "refusal", "refusal"
			}
			add(object{"content": []object{}, "status": "in_progress"})
			event("content_part.added", object{"content_index": 0, "part": a.responsePart("")})
			if !a.pieces(a.Text, func(text string) { event(kind+".delta", object{"content_index": 0, "delta": text}) }, fail) {
				return
			}
			event(kind+".done", object{"content_index": 0, field: a.Text})
			event("content_part.done", object{"content_index": 0, "part": a.responsePart(a.Text)})
		}
		a.event("response.output_item.done", object{"output_index": i, "item": item})
	}
	a.event("response."+response["status"].(string), object{"response": response})
}
