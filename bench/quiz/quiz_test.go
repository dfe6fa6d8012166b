package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"condenser/bench/quizfile"
	"condenser/internal/llm/llmtest"
	"condenser/rpc/rpctest"
)

func TestMain(m *testing.M) { rpctest.Main(m) }

const key = "made-up-key-for-the-quiz"

// The made-up log has the human's password for a gate at its start, and the agent's for a shed at its end.
// The attic's is in no message, but in every summary. The cellar's is nowhere, and the reader makes it up.
var (
	passwords = map[string]string{"gate": "heron", "shed": "otter", "attic": "lynx", "cellar": "stoat"}
	// places has one entry for each question.
	places = slices.Concat([]string{"gate", "cellar"}, slices.Repeat([]string{"shed"}, 4), slices.Repeat([]string{"attic"}, 9))
)

func writeFile(t *testing.T, name string, value any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	text, _ := json.Marshal(value)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func madeUpLog(t *testing.T) string {
	type object = map[string]any
	messages := []object{{"role": "user", "content": "Check the fences. The gate password is heron."}}
	for step := range 60 {
		var output strings.Builder
		for post := range 70 {
			fmt.Fprintf(&output, "fence %d post %d leans by %d degrees\n", step, post, step*post%17)
		}
		id := fmt.Sprint("call_", step)
		messages = append(messages,
			object{"role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": fmt.Sprint("survey ", step)}}}},
			object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": output.String()}}})
	}
	return writeFile(t, "farm.json", append(messages, object{"role": "assistant", "content": "Done. The shed password is otter."}))
}

func questions() (list []quizfile.Question) {
	for at, place := range places {
		list = append(list, quizfile.Question{Question: fmt.Sprintf("What opens the %s? (%d)", place, at), Answer: passwords[place]})
	}
	return list
}

func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// respond plays every role. As the reader, it knows no more than the request says.
func respond(request llmtest.Request) llmtest.Reply {
	var list []any
	switch request.System {
	case writerPrompt:
		for _, q := range questions() {
			list = append(list, q)
		}
	case readerPrompt:
		for _, place := range submatches(`What opens the (\w+)`, request.Text) {
			otherwise := "unknown"
			if place == "cellar" {
				otherwise = "badger"
			}
			list = append(list, append(submatches(place+` password is (\w+)`, request.Text), otherwise)[0])
		}
	case graderPrompt:
		marks := map[string]int{submatches(`Expected: (\w+)`, request.Text)[0]: 2, "badger": -1}
		for _, given := range submatches(`Candidate \d+: "(\w+)"`, request.Text) {
			list = append(list, marks[given])
		}
	default:
		return llmtest.Reply{Text: "The agent surveys the fences, one by one. The attic password is lynx."}
	}
	text, _ := json.Marshal(list)
	return llmtest.Reply{Text: "```json\n" + string(text) + "\n```"}
}

// quizAt returns a function that runs the command against a stand-in, always with the same cache.
func quizAt(t *testing.T, server *llmtest.Server, cache string) func(args ...string) (string, error) {
	t.Setenv("QUIZ_TEST_KEY", key)
	fixed := []string{"-condenser", rpctest.Binary(t), "-url", server.URL + "/v1", "-model", "test-model", "-key-env", "QUIZ_TEST_KEY", "-cache", cache}
	return func(args ...string) (string, error) {
		var out strings.Builder
		err := run(t.Context(), slices.Concat(fixed, args), &out)
		return out.String(), err
	}
}

func checkTable(t *testing.T, table string, rows int) {
	t.Helper()
	// Of 15 answers the control lacks the gate's, the builtin the attic's 9, and all have the cellar's wrong.
	want := map[string]string{control: "87%", withModel: "93%", builtin: "33%"}
	lines := strings.Split(strings.TrimSpace(table), "\n")[2:]
	if len(lines) != rows {
		t.Fatalf("want %d rows:\n%s", rows, table)
	}
	for _, line := range lines {
		cells := regexp.MustCompile(`  +`).Split(line, -1)
		number := func(at int) float64 { value, _ := strconv.ParseFloat(cells[at], 64); return value }
		size, rounds, wrong, used, condensations := number(1), number(2), number(4), number(5), number(6)
		if cells[3] != want[cells[0]] || wrong != 1 || used > size || condensations > rounds || condensations < min(rounds, 2) {
			t.Errorf("want %s, 1 wrong, the size kept and a condensation for most rounds: %s", want[cells[0]], line)
		}
		if cells[0] == control && used < size*0.98 {
			t.Errorf("the control leaves room unused: %s", line)
		}
	}
}

func TestScoresEachContextAndPaysOnce(t *testing.T) {
	server, cache, path := llmtest.New(t, llmtest.Config{Key: key, Respond: respond}), t.TempDir(), madeUpLog(t)
	quiz := quizAt(t, server, cache)
	server.Script(llmtest.Reply{Text: "[1, 2]"}) // not questions, so it is asked again
	table, err := quiz("-rounds", "4", path)
	if err != nil {
		t.Fatal(err)
	}
	checkTable(t, table, 12)

	paid := server.Requests()
	again, err := quiz("-rounds", "4", "-quiz", filepath.Join(cache, "questions.json"), path)
	if more := len(server.Requests()) - len(paid); err != nil || again != table || more != 0 {
		t.Errorf("a rerun on the saved questions made %d calls, with error %v:\n%s", more, err, again)
	}
	orders := map[string]bool{}
	for _, request := range paid {
		isExam := request.System == readerPrompt || request.System == graderPrompt
		if !isExam && strings.Contains(request.Text, "What opens") {
			t.Error("a summary's writer saw the questions")
		}
		if request.System == graderPrompt && strings.Contains(request.Text, "attic") {
			orders[fmt.Sprint(submatches(`Candidate \d+: (.*)`, request.Text))] = true
		}
		if request.System == graderPrompt && (strings.Contains(request.Text, "Condenser") || strings.Contains(request.Text, control)) {
			t.Error("the grader saw a method's name")
		}
	}
	if len(orders) < 2 {
		t.Error("the answers were not shuffled")
	}
	files, _ := filepath.Glob(filepath.Join(cache, "*"))
	for _, file := range files {
		if text, _ := os.ReadFile(file); strings.Contains(string(text), key) {
			t.Errorf("%s holds the key", file)
		}
	}
}

func TestStopsAtAFailedSummaryAndResumes(t *testing.T) {
	var isMended atomic.Bool
	server := llmtest.New(t, llmtest.Config{Key: key, Respond: func(request llmtest.Request) llmtest.Reply {
		if !isMended.Load() && request.System != controlPrompt && request.System != readerPrompt {
			return llmtest.Reply{Status: 403}
		}
		return respond(request)
	}})
	quiz := quizAt(t, server, t.TempDir())
	args := []string{"-provider", "anthropic", "-quiz", writeFile(t, "quiz.json", []quizfile.Case{{Log: "farm.json", Questions: questions()}}), madeUpLog(t)}
	if _, err := quiz(args...); err == nil || !strings.Contains(err.Error(), withModel) || !strings.Contains(err.Error(), "403") {
		t.Fatalf("want the summary's failure, got %v", err)
	}
	isMended.Store(true)
	before := len(server.Requests())
	table, err := quiz(args...)
	if err != nil {
		t.Fatal(err)
	}
	checkTable(t, table, 6)
	if slices.ContainsFunc(server.Requests()[before:], func(r llmtest.Request) bool { return r.System == controlPrompt }) {
		t.Error("the control's summary was paid for twice")
	}
}

func TestALogIsCutToTheWindow(t *testing.T) {
	server, cache := llmtest.New(t, llmtest.Config{Key: key, Window: 40_000, Respond: respond}), t.TempDir()
	if _, err := quizAt(t, server, cache)("-window", "40000", madeUpLog(t)); err != nil {
		t.Fatal(err)
	}
	if cases, err := quizfile.Read(filepath.Join(cache, "questions.json")); err != nil || cases[0].Cut == 0 || cases[0].Cut > 100 {
		t.Errorf("want a cut well before the log's 122 messages, got %+v, %v", cases, err)
	}
}

func TestBadInputCostsNothing(t *testing.T) {
	server, path := llmtest.New(t, llmtest.Config{}), madeUpLog(t)
	quiz := quizAt(t, server, t.TempDir())
	good := quizfile.Case{Log: "farm.json", Questions: questions()}
	with := func(c quizfile.Case) []string {
		return []string{"-quiz", writeFile(t, "quiz.json", []quizfile.Case{good, c}), path}
	}
	for want, args := range map[string][]string{
		"give -model":          {"-model", "", path},
		"give agents' logs":    {},
		"a positive number":    {"-rounds", "0", path},
		"raise -window":        {"-window", "8000", path},
		"run make build":       {"-condenser", path + ".absent", path},
		"openai or anthropic":  {"-provider", "other", path},
		"there is no API key":  {"-key-env", "QUIZ_TEST_UNSET", path},
		"can be written to":    {"-cache", path, path},
		"not an http or https": {"-url", "nowhere", path},
		"unknown format":       {path, writeFile(t, "other.json", map[string]int{"a": 1})},
		"is not a quiz":        {"-quiz", writeFile(t, "quiz.json", "text"), path},
		"0 of the logs given":  with(quizfile.Case{Log: "arm.json"}),
		"2 of the logs given":  append(with(good), madeUpLog(t)),
		"the log has 122":      with(quizfile.Case{Log: "farm.json", Cut: 123}),
		`"stretch" must be 0`:  with(quizfile.Case{Log: "farm.json", Stretch: 1}),
		"lacks a question":     with(quizfile.Case{Messages: []json.RawMessage{[]byte(`{"role":"user","content":"Hello."}`)}}),
		"or a shorter history": append([]string{"-window", "40000"}, with(good)...),
	} {
		if _, err := quiz(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	if calls := len(server.Requests()); calls != 0 {
		t.Errorf("%d calls were made", calls)
	}
}
