package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"condenser/rpc/rpctest"
)

// contentsOf has each file and folder, with its time.
func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(path) // a folder has none
			contents[path] = fmt.Sprint(info.ModTime(), string(data))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestReportWithNoLogsSaysWhereItLooked(t *testing.T) {
	home := t.TempDir()
	_, stderr, err := reportAt(t, home)
	matches(t, stderr, "found no logs in the usual folders of Claude Code, Codex", "condenser report PATH")
	if err == nil || len(contentsOf(t, home)) != 1 {
		t.Errorf("got %v, and left %v", err, contentsOf(t, home))
	}
}

func TestReportNamesWhatItCannotReadAndGoesOn(t *testing.T) {
	folder := t.TempDir()
	log := claudeLog{name: "a"}
	log.reply(haiku, 10_000, 0, 0)
	log.lines = append(log.lines, "\x00garbage")
	log.reply(haiku, 10_000, 0, 0)
	damaged := saveLog(t, folder, "damaged.jsonl", append(log.lines, `{"type":"assis`)...)
	saveLog(t, folder, "cut.json", `{"messages":[`)
	saveLog(t, folder, "text.jsonl", "Dear diary")
	saveLog(t, folder, "settings.json", `{"theme":"dark"}`)
	silent := saveLog(t, folder, "silent.jsonl", `{"type":"user","message":{"content":"Hello"}}`)
	arguments := []string{folder, damaged, filepath.Join(folder, "missing.jsonl")}

	made := reportJSON(t, t.TempDir(), arguments...)
	wantTotal(t, made, 2, 0.002)
	if made.Logs != 2 || len(made.Problems) != 4 || len(made.NoUsage) != 1 || made.NoUsage[0] != silent {
		t.Errorf("got %d logs, %+v and %q", made.Logs, made.Problems, made.NoUsage)
	}
	table, stderr, _ := reportAt(t, t.TempDir(), arguments...)
	matches(t, stderr, `damaged.jsonl: 2 lines are not JSON.*line 2`, `cut.json: .*JSON`, `text.jsonl: it holds no JSON`, `missing.jsonl: \w`)
	matches(t, table, `No usage is recorded in 1 log:\s.*silent.jsonl`)
	if strings.Contains(stderr, "Reading") {
		t.Errorf("progress went to a pipe: %q", stderr)
	}
	if _, stderr, err := reportAt(t, t.TempDir(), filepath.Join(folder, "settings.json")); err == nil || !strings.Contains(stderr, "settings.json: unknown format") {
		t.Errorf("with nothing to read: %v, %q", err, stderr)
	}
}

func TestReportReadsALogHoweverItWasSaved(t *testing.T) {
	log := claudeLog{name: "a"}
	log.say(strings.Repeat("A long first line. ", 20_000))
	log.reply(haiku, 10_000, 0, 0)
	log.reply(haiku, 10_000, 0, 0)
	plain := strings.Join(log.lines, "\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"Windows":     "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n\r\n"),
		"UTF-16":      wide,
		"on one line": strings.Join(log.lines, ""),
		"laid out":    strings.ReplaceAll(plain, `{"`, "{\n  \""),
		"as a list":   "[" + strings.Join(log.lines, ",\n") + "]",
	} {
		t.Run(name, func(t *testing.T) { wantTotal(t, reportOn(t, text), 2, 0.002) })
	}
}

func TestReportListsToolsNeverUsedAndChangesNothing(t *testing.T) {
	home := t.TempDir()
	tool := func(name, more string) string {
		return fmt.Sprintf(`{"name":%q,"description":%q,"input_schema":{"type":"object"}%s}`, name, strings.Repeat("word ", 100), more)
	}
	body := saveLog(t, t.TempDir(), "request.json", `{"model":"claude-haiku-4-5","max_tokens":10,"system":"Be brief.",
		"tools":[`+tool("Read", "")+","+tool("Grep", "")+","+tool("mcp__tracker__file", "")+","+tool("Later", `,"defer_loading":true`)+`],
		"messages":[{"role":"user","content":"Go"},{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"Read","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}]}`)
	if unused := reportJSON(t, home, body).UnusedTools; len(unused) != 1 || unused[0].Offered != 3 || len(unused[0].Tools) != 2 || len(contentsOf(t, home)) != 1 {
		t.Errorf("of a request body: %+v", unused)
	}

	data := filepath.Join(home, "data")
	if out, err := rpctest.Command(t, "--data-dir", data, "import", body).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	saveLog(t, data, "tasks/damaged.db", strings.Repeat("no database ", 2000))
	log := claudeLog{name: "a"}
	log.add(strings.Replace(claudeReply("1", haiku, 10_000, 0, 0), `"type":"text"`, `"type":"tool_use","name":"Grep"`, 1))
	saveLog(t, home, ".claude/projects/a/a.jsonl", log.lines...)
	before := contentsOf(t, home)

	unused := reportJSON(t, home, "--data-dir", data).UnusedTools
	if len(unused) != 1 || len(unused[0].Tools) != 1 || unused[0].Tools[0].Name != "mcp__tracker__file" || unused[0].Tokens < 100 || unused[0].Tokens > 130 {
		t.Errorf("of a stored task and a log: %+v", unused)
	}
	table, _, _ := reportAt(t, home, "--data-dir", data)
	matches(t, table, `Never used in 1 task of an unknown agent: 1 of 3 tools.*mcp__tracker__file`, `The logs of Claude Code don't hold the tools`)
	if !maps.Equal(before, contentsOf(t, home)) {
		t.Error("the home folder has changed")
	}
}

// saveManyLogs spreads compacted logs over projects and weeks. Each call follows a tool's output of so many bytes.
func saveManyLogs(t testing.TB, count, calls, outputBytes int) (folder string, bytes int64) {
	folder = t.TempDir()
	output := strings.Repeat(`\tif err := parse(\"line\"); err != nil {\n`, outputBytes/42)
	for at := range count {
		log := claudeLog{name: fmt.Sprint("log", at, "-"), folder: fmt.Sprint("/work/\u202eproject", at%40), minute: at * 1000}
		for call := range calls {
			if call%10 == 0 {
				log.say(fmt.Sprint("Now mend the parser's fault number ", call))
			}
			log.add(`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"` + output + `"}]}`)
			if log.work(1, 20_000+call%70*2000); call%70 == 69 {
				log.compact("", "The parser is being mended.")
			}
		}
		info, _ := os.Stat(saveLog(t, folder, log.name+".jsonl", log.lines...))
		bytes += info.Size()
	}
	return folder, bytes
}

func TestReportOfHundredsOfLogsFitsAScreen(t *testing.T) {
	folder, _ := saveManyLogs(t, 200, 70, 0)
	table, stderr, err := reportAt(t, t.TempDir(), folder)
	matches(t, table, `for 14,000 calls in 200 logs`, `\n35 others +\$`, `earlier\n`, `Compactions: 200, which dropped or reworded 1,400 of your turns`, `“Now mend`, `economy +about \$.* 1400 of 1400`)
	if lines := strings.Count(table, "\n"); err != nil || lines > 40 || strings.Contains(table, "\u202e") {
		t.Errorf("%v, %s, %d lines:\n%s", err, stderr, lines, table)
	}
}

func BenchmarkReport(b *testing.B) {
	for name, count := range map[string]int{"ManyLogs": 100, "OneLog": 1} {
		b.Run(name, func(b *testing.B) {
			folder, bytes := saveManyLogs(b, count, 40_000/count, 5000)
			rpctest.Binary(b)
			b.SetBytes(bytes)
			for b.Loop() {
				if _, stderr, err := reportAt(b, b.TempDir(), folder); err != nil {
					b.Fatal(err, stderr)
				}
			}
		})
	}
}
