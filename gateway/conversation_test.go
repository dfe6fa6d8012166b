package gateway_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm"
)

var paths = map[string]string{llm.Anthropic: "/messages", llm.OpenAIChat: "/chat/completions", llm.Responses: "/responses"}

func inEveryAPI(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for api := range paths {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

// conversation is an agent's side of a task.
type conversation struct {
	api, system string
	stream      bool
	tools       bool
	headers     []string
	messages    []string
}

func converse(api, instruction string) *conversation {
	c := &conversation{api: api, system: "You are a coding agent.", stream: true, tools: true}
	return c.say("user", instruction)
}

func (c *conversation) add(messages ...object) *conversation {
	for _, message := range messages {
		c.messages = append(c.messages, encode(message))
	}
	return c
}

func (c *conversation) say(role, text string) *conversation {
	return c.add(object{"role": role, "content": text})
}

// work adds one tool exchange of about 500 tokens.
func (c *conversation) work(name string) *conversation {
	var output strings.Builder
	for line := range 40 {
		fmt.Fprintf(&output, "%d: the check of %s found nothing wrong here\n", line, name)
	}
	id, input := "call_"+name, object{"path": name + ".go"}
	switch c.api {
	case llm.Anthropic:
		return c.add(object{"role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": "read", "input": input}}},
			object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": output.String()}}})
	case llm.OpenAIChat:
		call := object{"id": id, "type": "function", "function": object{"name": "read", "arguments": encode(input)}}
		return c.add(object{"role": "assistant", "tool_calls": []object{call}}, object{"role": "tool", "tool_call_id": id, "content": output.String()})
	}
	return c.add(object{"type": "function_call", "call_id": id, "name": "read", "arguments": encode(input)},
		object{"type": "function_call_output", "call_id": id, "output": output.String()})
}

func (c *conversation) workMany(name string, exchanges int) *conversation {
	for i := range exchanges {
		c.work(fmt.Sprint(name, i))
	}
	return c
}

// upTo is a copy with the first messages alone.
func (c *conversation) upTo(length int) *conversation {
	fork := *c
	fork.messages = slices.Clone(c.messages[:length])
	return &fork
}

// body is spelt as no encoder would, so that encoding it again shows.
func (c *conversation) body() string {
	messages, fields := c.messages, `"messages"`
	switch c.api {
	case llm.Anthropic:
		fields = `"max_tokens": 500, "system": ` + encode(c.system) + `, "messages"`
	case llm.OpenAIChat:
		messages = append([]string{encode(object{"role": "system", "content": c.system})}, messages...)
		if c.stream {
			fields = `"stream_options": {"include_usage": true}, "messages"`
		}
	case llm.Responses:
		fields = `"instructions": ` + encode(c.system) + `, "input"`
	}
	tools := `[]`
	if c.tools {
		tools = `[{"name": "read"}]`
	}
	return fmt.Sprintf(` {"model" : "test-model", "stream": %t, %s: [ %s ], "tools": %s,"unknown":[1.50, "\u00e9<"]}`+"\n",
		c.stream, fields, strings.Join(messages, " ,\n"), tools)
}

func (c *conversation) send(t testing.TB, url string) answer {
	t.Helper()
	got := post(url+paths[c.api], c.body(), c.headers...)
	if got.status != http.StatusOK {
		t.Errorf("status %d: %s", got.status, got.body)
	}
	return got
}

// play sends a request after each of several exchanges.
func (c *conversation) play(t testing.TB, url, name string, turns int) *conversation {
	t.Helper()
	for i := range turns {
		c.work(fmt.Sprint(name, i)).send(t, url)
	}
	return c
}
