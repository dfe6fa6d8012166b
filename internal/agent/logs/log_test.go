package logs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"condenser/internal/agent/logs"
	"condenser/internal/agenttest"
	"condenser/internal/wire"
)

// fixtures returns the sample logs of all agents.
func fixtures(t testing.TB) (all [][]byte) {
	paths, _ := filepath.Glob("../*/testdata/*.*")
	for _, path := range paths {
		all = append(all, agenttest.Fixture(t, filepath.Base(path)))
	}
	return all
}

func TestADamagedLineCostsOnlyItself(t *testing.T) {
	whole := string(agenttest.Fixture(t, "claude-code.jsonl"))
	head, tail, _ := strings.Cut(whole, "\n")
	for warning, text := range map[string]string{
		"is cut off":          whole + `{"type":"user","message":{"content":"and th`,
		"the last line":       whole + `{"type":"user","message":{"content":"and th` + "\r\n",
		"line 2 was left out": head + "\n" + `{"type":"user","message":` + "\n" + tail,
		`unknown type "peer"`: whole + `{"type":"peer","message":{"content":"hi"}}`,
		"line 1 was left out": `end of a line"}` + "\n" + whole,
	} {
		log := agenttest.MustRead(t, []byte(text))
		if len(log.Warnings) != 1 || !strings.Contains(log.Warnings[0], warning) || agenttest.Outline(t, log) != agenttest.Outline(t, agenttest.MustRead(t, []byte(whole))) {
			t.Errorf("want the warning %q, got %q and %s", warning, log.Warnings, agenttest.Outline(t, log))
		}
	}
}

func TestASummaryStaysWhenItsOriginalsAreGone(t *testing.T) {
	for _, text := range []string{
		`{"type":"user","isCompactSummary":true,"message":{"content":"SUMMARY"}}`,
		`{"type":"compaction","summary":"SUMMARY"} {"type":"message","message":{"role":"assistant","content":"ok"}}`,
		`[{"role":"user","ts":1,"isSummary":true,"condenseId":"c","content":"SUMMARY"}]`,
	} {
		log := agenttest.MustRead(t, []byte(text))
		if !strings.Contains(string(log.Messages[0]), "SUMMARY") || !strings.HasPrefix(agenttest.Outline(t, log), "host") {
			t.Errorf("%s gave %s", text, log.Messages)
		}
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
		if got := agenttest.MustRead(t, []byte(text)).Format; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestARequestKeepsAllButItsHistory(t *testing.T) {
	const body = `{"model":"m","x":{"b":1.0,"a":"<"},"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"b","y":1}],"z":null}`
	log := agenttest.MustRead(t, []byte(body))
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
		if _, err := logs.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.jsonl")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, logs.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := logs.ReadFile(path); !strings.Contains(fmt.Sprint(err), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzWhatIsReadMakesABody(f *testing.F) {
	for _, seed := range fixtures(f) {
		f.Add(seed)
	}
	f.Add([]byte(`{"model":"m","system":"s","tools":[],"messages":[{"role":"user","content":"hi"}]}`))
	f.Add([]byte(`{"format":"responses","system":"s","messages":[{"type":"reasoning"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := logs.Read(data)
		if err != nil {
			return
		}
		for _, log := range []*logs.Log{log, log.ForProvider()} {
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
	for _, turn := range agenttest.MustRead(t, agenttest.Fixture(t, "codex.jsonl")).Turns() {
		got = append(got, strings.Repeat("m", len(turn.Messages))+string(turn.Usage))
	}
	if diff := cmp.Diff([]string{"mm", `mmm{"input_tokens":10}`, "mm", "m"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnknownAgentsFileBlamesNoFormat(t *testing.T) {
	for _, file := range []string{`{"messages":[{"from":"me","says":"hi"}]}`, `[{"role":"human","text":"hi"},{"role":"bot","text":"yes"}]`} {
		if _, err := logs.Read([]byte(file)); !errors.Is(err, logs.ErrUnknown) {
			t.Errorf("%s gives %v", file, err)
		}
	}
}
