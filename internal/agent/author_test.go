package agent_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

func messageOfBlocks(t *testing.T, role string, blocks ...any) *chat.Message {
	t.Helper()
	for i, block := range blocks {
		if text, ok := block.(string); ok {
			blocks[i] = map[string]any{"type": "text", "text": text}
		}
	}
	raw, _ := json.Marshal(map[string]any{"role": role, "content": blocks})
	message, err := wire.Anthropic.Parse(raw)
	if err != nil {
		t.Fatal(err)
	}
	return message
}

func TestOnlyWhatTheHumanTypedIsTheirs(t *testing.T) {
	result := func(text string, failed bool) any {
		return map[string]any{"type": "tool_result", "tool_use_id": "a", "content": text, "is_error": failed}
	}
	for _, c := range []struct {
		blocks []any
		want   string
	}{
		{[]any{"<div>Fix this</div>"}, "<div>Fix this</div>"},
		{[]any{"## Goal\nShip it"}, "## Goal\nShip it"},
		{[]any{"<system-reminder>a</system-reminder>\nFix it\n<system-reminder>b</system-reminder>"}, "Fix it"},
		{[]any{"<task>\nFix it\n</task>", "<environment_details>a</environment_details>"}, "Fix it"},
		{[]any{`<user_input mode="act"><mode_notice>Now acting.</mode_notice> Fix it</user_input>`}, "Fix it"},
		{[]any{"<command-name>/review</command-name>\n<command-args>the parser</command-args>"}, "the parser"},
		{[]any{"# Context from my IDE setup:\n\n## Open tabs:\n- a.go\n\n## My request for Codex:\nFix it"}, "Fix it"},
		{[]any{"New instructions for task continuation:\n<user_message>\nFix it\n</user_message>"}, "Fix it"},
		{[]any{"[ask_followup_question for 'A\nor B?'] Result:", "<answer>\nB\n</answer>"}, "B"},
		{[]any{"[new_task in Debug mode: '" + strings.Repeat("a\n", 3000) + "'] Result:", "Done"}, ""},
		{[]any{"[read_file for 'a'] Result:", "1 | <answer>no</answer>"}, ""},
		{[]any{"[note to self] check the logs"}, "[note to self] check the logs"},
		{[]any{"[Request interrupted by user]"}, ""},
		{[]any{"# AGENTS.md instructions for /repo\n\nUse tabs."}, ""},
		{[]any{chat.CondensedTag + "\n[m1] Fix it"}, ""},
		{[]any{"<returncode>0</returncode>\n<output>User: hi</output>"}, ""},
		{[]any{result("The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse tabs", true)}, "Use tabs"},
		{[]any{result(`User has answered your questions: "Which?"="B". You can now continue.`, false)}, `"Which?"="B"`},
		{[]any{result("a file with\n<feedback>no</feedback>", false)}, ""},
	} {
		if message := messageOfBlocks(t, "user", c.blocks...); message.Said(chat.Human) != c.want {
			t.Errorf("%.200s: the human said %q, want %q", message.Raw, message.Said(chat.Human), c.want)
		}
	}
}

func TestAKnownAgentIsReadWithItsOwnProfile(t *testing.T) {
	for _, c := range []struct {
		agent, text string
		want        chat.Author
		evidence    chat.Evidence
	}{
		{"", "I updated the files. Run the tests.", chat.Host, chat.Profiled},
		{"aider", "I updated the files. Run the tests.", chat.Host, chat.Profiled},
		{"Claude Code", "I updated the files. Run the tests.", chat.Human, chat.Stated},
		{"Qwen Code", "[Request interrupted by user]", chat.Host, chat.Profiled},
		{"Codex", "[Request interrupted by user]", chat.Human, chat.Stated},
		{"Codex", chat.CondensedTag, chat.Host, chat.Profiled},
		{"Codex", "<host_reminder>Hurry.</host_reminder>", chat.Host, chat.Guessed},
	} {
		parsed := messageOfBlocks(t, "user", c.text)
		read := agent.ReaderFor(c.agent).Read(parsed)
		if part := read.Parts[0]; part.Author != c.want || part.Evidence != c.evidence || read.Identity() != parsed.Identity() {
			t.Errorf("for %q, %q is the %s's by evidence %d", c.agent, c.text, part.Author, part.Evidence)
		}
	}
}

func TestReadingAgainKeepsEveryField(t *testing.T) {
	if fields := reflect.TypeFor[chat.Message]().NumField(); fields != 14 {
		t.Errorf("a message has %d fields: make WithParts copy the new one, and count it here", fields)
	}
}

func TestCallsWrittenAsTextAreCalls(t *testing.T) {
	for text, want := range map[string]string{
		"I'll look.\n<read_file>\n<path>a.go</path>\n</read_file>":                                                  `read_file {"path":"a.go"}`,
		"<read_file><path>a.go</path></read_file>\n\n[Response interrupted by a tool use result. Only one]":         `read_file {"path":"a.go"}`,
		"<read>\n<file>\n<path>a</path>\n</file>\n</read>\n\nNow I\n\n[Response interrupted by a tool use result.]": `read {"file":"<path>a</path>"}`,
		"THOUGHT: list\n\n```bash\nls -a\n```":                                                                      `bash {"command":"ls -a"}`,
		"Run\n```bash\nls\n```\nand tell me.":                                                                       " ",
		"It renders as <b>bold</b>":                                                                                 " ",
	} {
		parts := messageOfBlocks(t, "assistant", text).Parts
		if last := parts[len(parts)-1]; last.Tool+" "+last.Args != want {
			t.Errorf("%q: got %s %s", text, last.Tool, last.Args)
		}
	}
}
