package logs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustRead(t *testing.T, data []byte) *Log {
	t.Helper()
	log, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// outline gives each message's author, and the words of those that are the human's.
func outline(t *testing.T, log *Log) string {
	t.Helper()
	messages, err := log.Format.ParseAll(log.Messages)
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for _, message := range messages {
		if message.Author() == chat.Human {
			steps = append(steps, "“"+message.Said(chat.Human)+"”")
		} else {
			steps = append(steps, string(message.Author()))
		}
	}
	return strings.Join(steps, " ")
}

var fixtures = []struct {
	file, agent, model, outline string
	usage                       []int
	absent                      []string
}{
	{"claude-code.jsonl", "Claude Code", "claude-sonnet-4-5", "“Fix the parser” host model tool “and keep the API” model host “Now the docs” model",
		[]int{2, 5}, []string{"SUMMARY", "SUBAGENT", "API Error", "usage"}},
	{"codex.jsonl", "Codex", "gpt-5", "host “Fix the parser” model model tool model “Now the docs” model",
		[]int{3}, []string{"SUMMARY", "ROLLED BACK", "ghost"}},
	{"pi.jsonl", "pi", "gpt-5", "“Fix the parser” model tool tool tool host “Now the docs” model",
		[]int{1}, []string{"SUMMARY", "ABANDONED", "PRIVATE", "|", "thinking"}},
	{"roo.json", "Roo Code or Cline", "claude-sonnet-4-5", "“Fix the parser” model tool model “Now the docs”",
		nil, []string{"SUMMARY", "TRUNCATED", `"ts"`, "condenseParent", "reasoning"}},
	{"gemini.jsonl", "Gemini CLI", "gemini-3-flash", "“Fix the parser” model tool model “Now the docs”",
		[]int{1}, []string{"REWOUND", "NOTICE", "MASKED", "displayName"}},
	{"opencode.json", "opencode", "gpt-5", "“Fix the parser” model tool model “Now the docs”", []int{1}, []string{"SUMMARY", "step-start"}},
	{"copilot.jsonl", "Copilot CLI", "gpt-5", "“Fix the parser” model tool model “Now the docs”", nil, []string{"SUBAGENT", "CLOCK"}},
	{"cline.json", "message list", "", "“Fix the parser” model tool model “Now the docs”", nil, nil},
	{"swe-agent.traj", "SWE-agent", "gpt-4o", "host “Fix the parser” model tool model tool",
		nil, []string{"tool_call_ids", "message_type"}},
	{"mini.traj.json", "mini-swe-agent", "gpt-4o", "host “Fix the parser” model host model tool model tool",
		[]int{2}, []string{"extra"}},
}

func TestEachAgentsLogIsReadWithItsFullHistory(t *testing.T) {
	for _, want := range fixtures {
		t.Run(want.file, func(t *testing.T) {
			log := mustRead(t, fixture(t, want.file))
			got := []any{log.Agent, log.Model, log.Title, outline(t, log), slices.Sorted(maps.Keys(log.Usage)), log.Warnings}
			if diff := cmp.Diff([]any{want.agent, want.model, "Fix the parser", want.outline, want.usage, []string(nil)}, got); diff != "" {
				t.Error(diff)
			}
			body := log.Body(log.Messages)
			if faults := llmtest.Faults(string(log.ForProvider().Format), body); len(faults) > 0 {
				t.Errorf("a provider would reject the body: %v", faults)
			}
			for _, text := range want.absent {
				if strings.Contains(string(body), text) {
					t.Errorf("the body holds %q: %s", text, body)
				}
			}
			if again := outline(t, mustRead(t, body)); strings.Count(again, "“") != strings.Count(want.outline, "“") {
				t.Errorf("in the body, the human's turns are %s", again)
			}
		})
	}
}

func TestAClineSessionsOwnBlocksBecomeAnthropics(t *testing.T) {
	log := mustRead(t, fixture(t, "cline.messages.json"))
	body := log.Body(log.Messages)
	if log.Agent != "Cline" || strings.Count(outline(t, log), "“") != 2 || strings.Contains(outline(t, log), "Commas") {
		t.Fatalf("%s gave %s", log.Agent, outline(t, log))
	}
	for path, want := range map[string]string{
		"model":                               "claude-sonnet-4-5",
		"system":                              "You write code.",
		"messages.0.content.1.text":           "Commas break it.",
		"messages.2.content.0.content.0.text": "FAIL TestCommas",
		"messages.2.content.0.is_error":       "true",
		"messages.4.content.1.source":         `{"type":"base64","media_type":"image/png","data":"AAAA"}`,
	} {
		if got := gjson.GetBytes(body, path).String(); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q in it", path, got, want)
		}
	}
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	saves := map[string]func(string) []byte{
		"BOM":         func(text string) []byte { return []byte("\uFEFF" + text) },
		"CRLF":        func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) },
		"blank lines": func(text string) []byte { return []byte("\n" + strings.ReplaceAll(text, "\n", "\n\n")) },
		"one line":    func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "")) },
		"indented":    func(text string) []byte { return []byte(strings.ReplaceAll(text, `,"`, ",\n  \"")) },
		"UTF-16": func(text string) []byte {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text)))
			return data
		},
	}
	for name, save := range saves {
		for _, want := range fixtures {
			log := mustRead(t, save(string(fixture(t, want.file))))
			if got := outline(t, log); got != want.outline || len(log.Warnings) > 0 {
				t.Errorf("%s, %s: %s %v", want.file, name, got, log.Warnings)
			}
		}
	}
}

func TestADamagedLineCostsOnlyItself(t *testing.T) {
	whole := string(fixture(t, "claude-code.jsonl"))
	head, tail, _ := strings.Cut(whole, "\n")
	for warning, text := range map[string]string{
		"is cut off":          whole + `{"type":"user","message":{"content":"and th`,
		"the last line":       whole + `{"type":"user","message":{"content":"and th` + "\r\n",
		"line 2 was left out": head + "\n" + `{"type":"user","message":` + "\n" + tail,
		`unknown type "peer"`: whole + `{"type":"peer","message":{"content":"hi"}}`,
		"line 1 was left out": `end of a line"}` + "\n" + whole,
	} {
		log := mustRead(t, []byte(text))
		if len(log.Warnings) != 1 || !strings.Contains(log.Warnings[0], warning) || outline(t, log) != fixtures[0].outline {
			t.Errorf("want the warning %q, got %q and %s", warning, log.Warnings, outline(t, log))
		}
	}
}

func TestASummaryStaysWhenItsOriginalsAreGone(t *testing.T) {
	for _, text := range []string{
		`{"type":"user","isCompactSummary":true,"message":{"content":"SUMMARY"}}`,
		`{"type":"compaction","summary":"SUMMARY"} {"type":"message","message":{"role":"assistant","content":"ok"}}`,
		`[{"role":"user","ts":1,"isSummary":true,"condenseId":"c","content":"SUMMARY"}]`,
	} {
		log := mustRead(t, []byte(text))
		if !strings.Contains(string(log.Messages[0]), "SUMMARY") || !strings.HasPrefix(outline(t, log), "host") {
			t.Errorf("%s gave %s", text, log.Messages)
		}
	}
}

func TestAFailureWithNoOutputStaysAFailure(t *testing.T) {
	text, err := os.ReadFile(filepath.Join("testdata", "copilot.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	log := mustRead(t, []byte(strings.Replace(string(text), "It timed out.", "", 1)))
	if all := fmt.Sprintf("%s", log.Messages); !strings.Contains(all, `no output.]","is_error":true`) {
		t.Errorf("the messages are %s", all)
	}
}

func TestARequestsFormatIsDetected(t *testing.T) {
	const hello = `{"role":"user","content":"hi"}`
	for text, want := range map[string]wire.Format{
		`{"messages":[` + hello + `]}`:                                    wire.Anthropic,
		`{"model":"gpt-4o","messages":[` + hello + `]}`:                   wire.OpenAIChat,
		`{"model":"glm","system":"s","messages":[` + hello + `]}`:         wire.Anthropic,
		`{"format":"json","messages":[{"role":"system","content":"s"}]}`:  wire.OpenAIChat,
		`{"messages":[{"role":"tool","tool_call_id":"a","content":"x"}]}`: wire.OpenAIChat,
		`{"input":"hi"}`: wire.Responses,
		`{"format":"pi","messages":[` + hello + `]}`:                              wire.Pi,
		`[{"role":"toolResult","toolCallId":"a","content":[]}]`:                   wire.Pi,
		hello + "\n" + `{"type":"function_call","call_id":"a","arguments":"{}"}`:  wire.Responses,
		`[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]`:  wire.Anthropic,
		`{"id":"a","timestamp":"t"} {"record_type":"state"} {"type":"reasoning"}`: wire.Responses,
	} {
		if got := mustRead(t, []byte(text)).Format; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestARequestKeepsAllButItsHistory(t *testing.T) {
	const body = `{"model":"m","x":{"b":1.0,"a":"<"},"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"b","y":1}],"z":null}`
	log := mustRead(t, []byte(body))
	got := log.Body(log.Messages[1:])
	if want := strings.Replace(body, `{"role":"user","content":"a"},`, "", 1); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAnErrorNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "no messages",
		"[]":                              "no messages",
		`{"messages":[]}`:                 "no messages",
		"Dear diary":                      "Claude Code, Codex",
		`{"name":"app"}`:                  "Claude Code, Codex",
		strings.Repeat("a,b\n", 1000):     "Claude Code, Codex",
		`[{"role":"user","content":"a"},`: "cut off",
		"{\n\"messages\": [\n}":           "line 3",
		`{"messages":[{"content":"hi"},{"role":"user","content":"a"},{"role":"assistant","content":"b"}]}`: "message 1: it has no role",
		strings.Repeat("[", 300) + strings.Repeat("]", 300):                                                "nests deeper",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.jsonl")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzWhatIsReadMakesABody(f *testing.F) {
	for _, seed := range fixtures {
		f.Add(fixture(f, seed.file))
	}
	f.Add([]byte(`{"model":"m","system":"s","tools":[],"messages":[{"role":"user","content":"hi"}]}`))
	f.Add([]byte(`{"format":"responses","system":"s","messages":[{"type":"reasoning"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := Read(data)
		if err != nil {
			return
		}
		for _, log := range []*Log{log, log.ForProvider()} {
			if _, err := log.Format.ParseAll(log.Messages); err != nil {
				t.Fatal(err)
			}
			if body := log.Body(log.Messages); !gjson.ValidBytes(body) {
				t.Fatalf("not JSON: %s", body)
			}
		}
		for at := range log.Usage {
			if at >= len(log.Messages) {
				t.Fatalf("usage for message %d of %d", at, len(log.Messages))
			}
		}
	})
}

func TestATurnEndsWhereTheAgentSentARequest(t *testing.T) {
	var got []string
	for _, turn := range mustRead(t, fixture(t, "codex.jsonl")).Turns() {
		got = append(got, strings.Repeat("m", len(turn.Messages))+string(turn.Usage))
	}
	if diff := cmp.Diff([]string{"mm", `mmm{"input_tokens":10}`, "mm", "m"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnknownAgentsFileBlamesNoFormat(t *testing.T) {
	for _, file := range []string{`{"messages":[{"from":"me","says":"hi"}]}`, `[{"role":"human","text":"hi"},{"role":"bot","text":"yes"}]`} {
		if _, err := Read([]byte(file)); !errors.Is(err, ErrUnknown) {
			t.Errorf("%s gives %v", file, err)
		}
	}
}
