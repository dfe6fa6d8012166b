package rpc_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/events"
	"condenser/session/report"
)

func TestMain(m *testing.M) { rpctest.Main(m) }

type (
	object = rpctest.Object
	raw    = json.RawMessage
)

var formats = []wire.Format{wire.Anthropic, wire.OpenAIChat, wire.Responses, wire.Pi}

func encode(value any) raw {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

var vocabulary = strings.Fields("the build step reads each file and then writes one line of its report while a worker checks that every value fits in range")

// words is about that many tokens of text that differs with the seed.
func words(seed, tokens int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var out strings.Builder
	for count := 0; count < tokens; count++ {
		out.WriteString(vocabulary[random.IntN(len(vocabulary))])
		if count%14 == 12 {
			out.WriteString("\n")
			count++
		} else {
			out.WriteString(" ")
		}
	}
	return out.String()
}

// dialect writes messages in one format.
type dialect wire.Format

func (d dialect) user(text string) raw { return encode(object{"role": "user", "content": text}) }

func (d dialect) say(text string) raw {
	if wire.Format(d) == wire.Pi {
		return encode(object{"role": "assistant", "content": []object{{"type": "text", "text": text}}})
	}
	return encode(object{"role": "assistant", "content": text})
}

func (d dialect) call(ids ...string) []raw {
	var blocks []object
	var items []raw
	for _, id := range ids {
		arguments := object{"command": "make " + id}
		switch wire.Format(d) {
		case wire.Anthropic:
			blocks = append(blocks, object{"type": "tool_use", "id": id, "name": "bash", "input": arguments})
		case wire.Pi:
			blocks = append(blocks, object{"type": "toolCall", "id": id, "name": "bash", "arguments": arguments})
		case wire.OpenAIChat:
			blocks = append(blocks, object{"type": "function", "id": id, "function": object{"name": "bash", "arguments": string(encode(arguments))}})
		case wire.Responses:
			items = append(items, encode(object{"type": "function_call", "call_id": id, "name": "bash", "arguments": string(encode(arguments))}))
		}
	}
	switch wire.Format(d) {
	case wire.Responses:
		return append([]raw{encode(object{"type": "reasoning", "id": "rs_" + ids[0], "summary": []object{}, "encrypted_content": "sealed"})}, items...)
	case wire.OpenAIChat:
		return []raw{encode(object{"role": "assistant", "content": nil, "tool_calls": blocks})}
	}
	return []raw{encode(object{"role": "assistant", "content": blocks})}
}

func (d dialect) results(output string, ids ...string) []raw {
	var blocks []object
	var messages []raw
	for _, id := range ids {
		blocks = append(blocks, object{"type": "tool_result", "tool_use_id": id, "content": output})
		messages = append(messages, encode(map[wire.Format]object{
			wire.OpenAIChat: {"role": "tool", "tool_call_id": id, "content": output},
			wire.Responses:  {"type": "function_call_output", "call_id": id, "output": output},
			wire.Pi:         {"role": "toolResult", "toolCallId": id, "toolName": "bash", "content": []object{{"type": "text", "text": output}}},
		}[wire.Format(d)]))
	}
	if wire.Format(d) == wire.Anthropic {
		return []raw{encode(object{"role": "user", "content": blocks})}
	}
	return messages
}

// agent is a client with one task.
type agent struct {
	*rpctest.Sidecar
	dialect
	t     testing.TB
	id    string
	turns int
}

var on = object{"autoCondenseContext": true}

func start(t testing.TB, settings object) *rpctest.Sidecar {
	return rpctest.Start(t, rpctest.Options{Settings: settings})
}

func open(t testing.TB, s *rpctest.Sidecar, format wire.Format, window int) *agent {
	a := &agent{Sidecar: s, dialect: dialect(format), t: t, id: "task " + string(format)}
	a.do("task/open", object{"format": format, "model": object{"id": "test-model", "contextWindow": window}})
	return a
}

// moved is the same agent speaking to another sidecar.
func (a *agent) moved(options rpctest.Options) *agent {
	options.DataDir = a.DataDir
	other := *a
	other.Sidecar = rpctest.Start(a.t, options)
	return &other
}

func (a *agent) params(extra object) object {
	params := object{"taskId": a.id}
	for name, value := range extra {
		params[name] = value
	}
	return params
}

func ask[R any](a *agent, method string, params object) R {
	a.t.Helper()
	return rpctest.Call[R](a.Sidecar, method, a.params(params))
}

func (a *agent) do(method string, params object) report.Status {
	a.t.Helper()
	return ask[report.Status](a, method, params)
}

func (a *agent) refused(method string, params object, wanted ...string) {
	a.t.Helper()
	err := a.Try(method, a.params(params), nil)
	if err == nil {
		a.t.Fatalf("%s succeeded", method)
	}
	contains(a.t, err.Error(), wanted...)
}

func (a *agent) status() report.Status { a.t.Helper(); return a.do("context/status", nil) }

func (a *agent) add(messages ...raw) report.Status {
	a.t.Helper()
	return a.do("task/append", object{"messages": messages})
}

func (a *agent) history() []raw {
	return ask[struct{ Messages []raw }](a, "task/history", nil).Messages
}

func (a *agent) condense() report.Condensation {
	a.t.Helper()
	return ask[report.Condensation](a, "context/condense", nil)
}

func (a *agent) configure(settings object) {
	if err := a.Notify(a.t.Context(), "workspace/didChangeConfiguration", object{"settings": settings, "replace": true}); err != nil {
		a.t.Fatal(err)
	}
}

// prepare returns the context, after checking that a provider would take it.
func (a *agent) prepare() session.Context {
	a.t.Helper()
	context := ask[session.Context](a, "context/prepare", nil)
	if faults := faultsOf(wire.Format(a.dialect), context.Messages); len(faults) > 0 {
		a.t.Fatalf("invalid context: %v", faults)
	}
	return context
}

func faultsOf(format wire.Format, messages []raw) []string {
	return llmtest.Faults(string(format), encode(object{format.HistoryField(): messages}))
}

// exchange is one call and its result of about that many tokens, after the first request.
func (a *agent) exchange(tokens int) []raw {
	var messages []raw
	if a.turns++; a.turns == 1 {
		messages = []raw{a.user("Make the report builder pass its checks.")}
	}
	id := fmt.Sprint("step", a.turns)
	return append(append(messages, a.call(id)...), a.results(fmt.Sprintf("output of %s.\n%s", id, words(a.turns, tokens)), id)...)
}

// grow appends exchanges, without asking for a context, until the task has that many tokens.
func (a *agent) grow(tokens, each int) report.Status {
	a.t.Helper()
	for {
		if status := a.add(a.exchange(each)...); status.Tokens >= tokens {
			return status
		}
	}
}

func (a *agent) condensations() []events.Condensed {
	return rpctest.Events[events.Condensed](a.Sidecar, "context/didCondense")
}

func joined(messages []raw) string {
	var out strings.Builder
	for _, message := range messages {
		out.Write(message)
		out.WriteByte('\n')
	}
	return out.String()
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from %.1500s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in %.1500s", part, text)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %.1500s, want %.1500s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func within(t testing.TB, what string, got, least, most int) {
	t.Helper()
	if got < least || got > most {
		t.Fatalf("%s: got %d, want %d to %d", what, got, least, most)
	}
}

func inEveryFormat(t *testing.T, settings object, window int, test func(*testing.T, *agent)) {
	for _, format := range formats {
		t.Run(string(format), func(t *testing.T) { test(t, open(t, start(t, settings), format, window)) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
