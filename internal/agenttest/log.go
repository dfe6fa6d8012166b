package agenttest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/llm/llmtest"
)

// Fixture returns a file from any agent's testdata, to a test in a package just below internal/agent.
func Fixture(t testing.TB, name string) []byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "*", "testdata", name))
	if len(paths) != 1 {
		t.Fatalf("%d fixtures are called %s", len(paths), name)
	}
	data, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// MustRead reads a log, or ends the test.
func MustRead(t *testing.T, data []byte) *logs.Log {
	t.Helper()
	log, err := logs.Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// Outline gives each message's author, and the words of those that are the human's.
func Outline(t *testing.T, log *logs.Log) string {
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

// Log is a fixture in which the human first says "Fix the parser", and what is to be read from it.
type Log struct {
	File, Agent, Model, Outline string
	// Usage has the indexes of the replies with usage. Absent must not be in a request that is made from the log.
	Usage  []int
	Absent []string
	// Rewound is in the one history that the user abandoned, if there is one to check.
	Rewound string
}

// saves are ways in which people really save a log.
var saves = map[string]func(string) []byte{
	"BOM":         func(text string) []byte { return []byte("\uFEFF" + text) },
	"CRLF":        func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) },
	"blank lines": func(text string) []byte { return []byte("\n" + strings.ReplaceAll(text, "\n", "\n\n")) },
	"one line":    func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "")) },
	"indented":    func(text string) []byte { return []byte(strings.ReplaceAll(text, `,"`, ",\n  \"")) },
	"UTF-16":      inUTF16,
}

func inUTF16(text string) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text)))
	return data
}

// CheckLog checks that a fixture is read with its full history, however it was saved, and makes a valid request.
func CheckLog(t *testing.T, want Log) {
	data := Fixture(t, want.File)
	log := MustRead(t, data)
	got := []any{log.Agent, log.Model, log.Title, Outline(t, log), slices.Sorted(maps.Keys(log.Usage)), log.Warnings}
	if diff := cmp.Diff([]any{want.Agent, want.Model, "Fix the parser", want.Outline, want.Usage, []string(nil)}, got); diff != "" {
		t.Error(diff)
	}
	body := log.Body(log.Messages)
	if faults := llmtest.Faults(string(log.ForProvider().Format), body); len(faults) > 0 {
		t.Errorf("a provider would reject the body: %v", faults)
	}
	for _, text := range want.Absent {
		if strings.Contains(string(body), text) {
			t.Errorf("the body holds %q: %s", text, body)
		}
	}
	if again := Outline(t, MustRead(t, body)); strings.Count(again, "“") != strings.Count(want.Outline, "“") {
		t.Errorf("in the body, the human's turns are %s", again)
	}
	if want.Rewound != "" {
		abandoned := log.Abandoned()
		if text := fmt.Sprintf("%s", abandoned); len(abandoned) != 1 || !strings.Contains(text, want.Rewound) || !strings.Contains(text, "Fix the parser") {
			t.Errorf("the abandoned histories are %s", text)
		}
	}
	for name, save := range saves {
		log := MustRead(t, save(string(data)))
		if got := Outline(t, log); got != want.Outline || len(log.Warnings) > 0 {
			t.Errorf("saved with %s: %s %v", name, got, log.Warnings)
		}
	}
}
