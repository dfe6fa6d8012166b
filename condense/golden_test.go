package condense_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const logFixtures = "../internal/agent/*/testdata/*.*"

// Run with -update after a change that is meant, and read the difference.
func TestLogFixturesReadMendAndCondenseAsTheirGoldenFilesSay(t *testing.T) {
	paths, _ := filepath.Glob(logFixtures)
	if len(paths) == 0 {
		t.Fatal("no fixtures at", logFixtures)
	}
	for _, path := range paths {
		log, err := logs.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		messages, err := log.Format.ParseAll(log.Messages)
		if err != nil {
			t.Fatal(err)
		}
		got := describeParts(messages) + describeMended(log.Format.Mend(messages)) + describeCondensed(log, messages)
		golden := filepath.Join("testdata", filepath.Base(path)+".golden")
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", golden, diff)
		}
	}
}

func describeParts(messages []*chat.Message) string {
	kinds := []string{"text", "call", "result", "picture", "reasoning", "other"}
	var out strings.Builder
	out.WriteString("== parts and sizes\n")
	for at, message := range messages {
		fmt.Fprintf(&out, "m%d %s, %d tokens\n", at+1, message.Role, message.Tokens())
		for _, part := range message.Parts {
			fmt.Fprintf(&out, "  %s by %s, id %q, tool %q, failed %t: %q\n", kinds[part.Kind], part.Author, part.ID, part.Tool, part.Failed, part.Text)
		}
	}
	return out.String()
}

func describeMended(messages []*chat.Message) string {
	out := "\n== mended\n"
	for _, message := range messages {
		out += string(message.Raw) + "\n"
	}
	return out
}

// describeCondensed repeats the fixture, which alone is too short to be worth condensing.
func describeCondensed(log *logs.Log, messages []*chat.Message) string {
	leading := chat.LeadingSystem(messages)
	long := slices.Concat(messages[:leading], slices.Repeat(messages[leading:], 20))
	var history []condense.Entry
	for at, message := range long {
		history = append(history, condense.Entry{Message: message, Handle: fmt.Sprintf("m%d", at+1)})
	}
	var out strings.Builder
	for _, budget := range []int{200, 400, 800} {
		request := condense.Request{Format: log.Format, History: history, Current: chat.Tokens(long), Budget: budget, PreserveRecent: 2, CompressTools: true}
		layer, err := condense.Condense(request)
		fmt.Fprintf(&out, "\n== condensed to %d: cut %d, error %v\n%s\n", budget, layer.Cut, err, layer.Text)
	}
	return out.String()
}
