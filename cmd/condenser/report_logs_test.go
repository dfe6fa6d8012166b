package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"condenser/internal/chat"
	"condenser/rpc/rpctest"
	"condenser/session/spending"
)

// Dollars for a million tokens:
//
//	        input  cache read  write  hour's write  output
//	sonnet  3      0.30        3.75   6             15
//	haiku   1      0.10        1.25   2             5
//	gpt     2.50   0.25        -      -             15, and above 272k twice the input and 1.5 times the output
const sonnet, haiku, gpt = "claude-sonnet-4-5", "claude-haiku-4-5", "gpt-5.4"

// stamp is so many minutes after noon on Wednesday, 4 March 2026.
func stamp(minute int) string {
	return time.Date(2026, 3, 4, 12, minute, 0, 0, time.UTC).Format(time.RFC3339)
}

// claudeLog writes Claude Code's records. Each follows the one before, unless parent is changed.
type claudeLog struct {
	name, folder, parent string
	// fields go into every record, with a comma at their end.
	fields string
	minute int
	lines  []string
}

func (l *claudeLog) add(fields string) (id string) {
	id = fmt.Sprint(l.name, "-", len(l.lines))
	l.lines = append(l.lines, fmt.Sprintf(`{"uuid":%q,"parentUuid":%q,"cwd":%q,"timestamp":%q,%s%s}`, id, l.parent, l.folder, stamp(l.minute), l.fields, fields))
	l.parent = id
	return id
}

func (l *claudeLog) say(words string) (id string) {
	return l.add(`"type":"user","message":{"role":"user","content":` + chat.Quote(words) + `}`)
}

func claudeReply(id, model string, read, written, output int) string {
	return fmt.Sprintf(`"type":"assistant","message":{"id":%q,"role":"assistant","model":%q,"content":[{"type":"text","text":"Done."}],`+
		`"usage":{"input_tokens":0,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d}}`, id, model, read, written, output)
}

func (l *claudeLog) reply(model string, read, written, output int) (id string) {
	return l.add(claudeReply(fmt.Sprint("msg-", l.name, len(l.lines)), model, read, written, output))
}

func (l *claudeLog) compact(details, summary string) {
	l.add(`"type":"system","subtype":"compact_boundary","compactMetadata":{` + details + `}`)
	l.add(`"type":"user","isCompactSummary":true,"message":{"role":"user","content":` + chat.Quote(summary) + `}`)
}

// work adds calls that each bring 2,000 tokens to a context of some size, and returns its new size.
func (l *claudeLog) work(calls, size int) int {
	for range calls {
		l.reply(sonnet, size, 2000, 100)
		size += 2000
	}
	return size
}

func codexRecord(minute int, kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`, stamp(minute), kind, payload)
}

func codexStart(minute int, fields string) string {
	return codexRecord(minute, "session_meta", `{"cwd":"/work/api",`+fields+`}`) + "\n" + codexRecord(minute, "turn_context", `{"model":"`+gpt+`"}`)
}

func codexMessage(role, words string) string {
	return fmt.Sprintf(`{"type":"message","role":%q,"content":[{"type":"input_text","text":%q}]}`, role, words)
}

func codexCount(minute, total, input, cached, output int) string {
	return codexRecord(minute, "event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},`+
		`"last_token_usage":{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}}}`, total, input, cached, output))
}

// saveLog makes the folders that the path needs.
func saveLog(t testing.TB, folder, name string, lines ...string) (path string) {
	t.Helper()
	path = filepath.Join(folder, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// reportAt runs the built binary for a user who has that home folder.
func reportAt(t testing.TB, home string, arguments ...string) (stdout, stderr string, err error) {
	var out, notices strings.Builder
	command := rpctest.Command(t, append([]string{"report"}, arguments...)...)
	command.Env = append(command.Env, "HOME="+home, "USERPROFILE="+home, "TMPDIR="+home, "TZ=UTC")
	command.Stdout, command.Stderr = &out, &notices
	err = command.Run()
	return out.String(), notices.String(), err
}

// reportJSON also checks that the parts, the projects and the weeks each add up to the total.
func reportJSON(t *testing.T, home string, arguments ...string) (made spending.Report) {
	t.Helper()
	stdout, stderr, err := reportAt(t, home, append([]string{"--json"}, arguments...)...)
	if err == nil {
		err = json.Unmarshal([]byte(stdout), &made)
	}
	if err != nil || strings.Contains(stdout, ": null") {
		t.Fatalf("%v\n%s%s", err, stderr, stdout)
	}
	sums, tokens := map[string]float64{}, 0
	for _, part := range made.Parts {
		sums["parts"], tokens = sums["parts"]+part.Dollars, tokens+part.Tokens
	}
	for _, project := range made.Projects {
		sums["projects"] += project.Dollars
	}
	for _, week := range made.Weeks {
		sums["weeks"] += week.Dollars
	}
	for name, sum := range sums {
		wantDollars(t, "the sum of the "+name, sum, made.Total.Dollars)
	}
	if all := made.Total.InputTokens + made.Total.OutputTokens; tokens != all {
		t.Errorf("the parts have %d tokens of %d", tokens, all)
	}
	return made
}

func reportOn(t *testing.T, lines ...string) spending.Report {
	t.Helper()
	return reportJSON(t, t.TempDir(), saveLog(t, t.TempDir(), "log.jsonl", lines...))
}

func wantDollars(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is $%.6f, want $%.6f", what, got, want)
	}
}

func wantTotal(t *testing.T, made spending.Report, calls int, dollars float64) {
	t.Helper()
	if made.Total.Calls != calls {
		t.Errorf("%d calls, want %d", made.Total.Calls, calls)
	}
	wantDollars(t, "the total", made.Total.Dollars, dollars)
}
