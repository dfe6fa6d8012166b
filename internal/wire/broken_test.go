package wire_test

import (
	"encoding/json"
	"strings"
	"testing"

	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

func lines(t testing.TB, format wire.Format, text string) []*chat.Message {
	var raws []json.RawMessage
	for line := range strings.Lines(strings.TrimSpace(text)) {
		raws = append(raws, json.RawMessage(strings.TrimSpace(line)))
	}
	messages, err := format.ParseAll(raws)
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

func requestBody(format wire.Format, messages []*chat.Message) []byte {
	return format.SetHistory([]byte("{}"), chat.Raws(messages))
}

var brokenHistories = []struct {
	name    string
	format  wire.Format
	history string
	keeps   string
}{
	{"a reply and its results in several messages", wire.Anthropic, `
		{"role":"user","content":"go"}
		{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"x","input":{}}]}
		{"role":"assistant","content":[{"type":"tool_use","id":"b","name":"x","input":{}},{"type":"tool_use","id":"c","name":"x","input":{}}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"C"}]}
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"B"},{"type":"tool_result","tool_use_id":"a","content":"A"}]}`,
		`"tool_use_id":"a","content":"A"`},
	{"text before a result", wire.Anthropic, `
		{"role":"assistant","content":[{"type":"text","text":" "},{"type":"tool_use","id":"a","name":"x","input":"ls"}]}
		{"role":"user","content":[{"type":"text","text":"wait"},{"type":"tool_result","tool_use_id":"a","content":"A"}]}
		{"role":"assistant","content":[]}`,
		`"input":{"input":"ls"}`},
	{"cut-off arguments and a result after the human's words", wire.OpenAIChat, `
		{"role":"user","content":"go"}
		{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"x","arguments":"{\"pa"}}],"mine":1}
		{"role":"user","content":"wait"}
		{"role":"tool","tool_call_id":"a","content":"A"}`,
		`"mine":1},{"role":"tool"`},
	{"reasoning that led nowhere, and an output without its call", wire.Responses, `
		{"role":"user","content":"go"}
		{"type":"reasoning","id":"rs_1","summary":[]}
		{"role":"user","content":"again"}
		{"type":"custom_tool_call","call_id":"a","name":"apply_patch","input":"patch"}
		{"type":"function_call_output","call_id":"z","output":"stray"}`,
		`stray`},
	{"an aborted reply", wire.Pi, `
		{"role":"user","content":"go"}
		{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"x","arguments":{}}],"stopReason":"aborted"}
		{"role":"bashExecution","command":"ls","output":"a.go","exitCode":0}`,
		`"stopReason":"toolUse"},{"role":"toolResult"`},
	{"a slow parallel call, and one that never ended", wire.Responses, `
		{"role":"user","content":"go"}
		{"type":"function_call","call_id":"a","name":"x","arguments":"{}"}
		{"type":"function_call","call_id":"b","name":"x","arguments":"{}"}
		{"type":"function_call_output","call_id":"a","output":"A"}
		{"type":"function_call","call_id":"c","name":"x","arguments":"{}"}
		{"type":"function_call_output","call_id":"b","output":"B"}`,
		`"call_id":"b","output":"B"`},
}

func TestMendGivesWhatAProviderAccepts(t *testing.T) {
	for _, c := range brokenHistories {
		messages := lines(t, c.format, c.history)
		if llmtest.Faults(string(c.format), requestBody(c.format, messages)) == nil {
			t.Errorf("%s: it is not broken", c.name)
		}
		mended := requestBody(c.format, c.format.Mend(messages))
		if faults := llmtest.Faults(string(c.format), mended); faults != nil || !strings.Contains(string(mended), c.keeps) {
			t.Errorf("%s: %v in %s", c.name, faults, mended)
		}
	}
}

func TestIdentityIgnoresSpellingAndNothingElse(t *testing.T) {
	messages := lines(t, wire.Anthropic, `
		{"role":"assistant","content":[{"type":"text","text":"é"},{"type":"tool_use","id":"a","name":"x","input":{"p":1,"q":"r"}}]}
		{"content":[{"type":"thinking","thinking":"hm","signature":"s"},{"text":"\u00e9","type":"text"},{"type":"tool_use","id":"a","name":"x","input":{"q":"r", "p":1},"cache_control":{"type":"ephemeral"}}],"role":"assistant"}
		{"role":"assistant","content":[{"type":"text","text":"é"},{"type":"tool_use","id":"a","name":"x","input":{"p":2,"q":"r"}}]}`)
	if messages[0].Identity() != messages[1].Identity() || messages[0].Identity() == messages[2].Identity() {
		t.Error("only the first two are the same message")
	}
}

func FuzzAnyMessagesAreMendedAndRewrittenToValidJSON(f *testing.F) {
	for _, c := range brokenHistories {
		f.Add(c.history)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range wire.Formats() {
			var messages []*chat.Message
			for line := range strings.Lines(text) {
				if message, err := format.Parse([]byte(line)); err == nil {
					short := format.Rewrite(message, chat.Rewrite{Attachment: "gone", Text: func(chat.Kind, chat.Author, string) string { return "short" }})
					messages = append(messages, message, format.WithoutSignedThinking(short))
				}
			}
			for _, message := range format.KeepNewestMarks(format.Mend(messages), 0) {
				if !json.Valid(message.Raw) {
					t.Fatalf("%s: %s", format, message.Raw)
				}
			}
		}
	})
}
