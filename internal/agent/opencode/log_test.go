package opencode_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"condenser/internal/agent/logs"
	"condenser/internal/agent/transcript"
	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "opencode.json", Agent: "opencode", Model: "gpt-5",
		Outline: "“Fix the parser” model tool model “Now the docs”",
		Usage:   []int{1}, Absent: []string{"SUMMARY", "step-start"},
	})
}

const finished = `"finish":"stop","time":{"created":1,"completed":2}`

func export(info string, messages ...string) []byte {
	return fmt.Appendf(nil, `{"info":{"id":"ses_1"%s},"messages":[%s]}`, info, strings.Join(messages, ","))
}

func user(id string, parts ...string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"role":"user"},"parts":[%s]}`, id, strings.Join(parts, ","))
}

func reply(id, info string, parts ...string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"role":"assistant",%s},"parts":[%s]}`, id, info, strings.Join(parts, ","))
}

func text(words string) string {
	return fmt.Sprintf(`{"id":"prt_text","type":"text","text":%q}`, words)
}

// step reads a file, whose output opencode has since pruned. Every step has the same id from the provider.
func step(id string) string {
	return reply(id, finished, `{"id":"prt_`+id+`","type":"tool","callID":"call_0","tool":"read",
		"state":{"status":"completed","input":{},"output":"the original","time":{"compacted":3}}}`)
}

func compaction(id, marker, outcome string) string {
	return user(id, `{"type":"compaction"`+marker+`}`) + "," + reply(id+"s", `"summary":true,"parentID":"`+id+`",`+outcome, text("summary "+id))
}

func TestHistoryAndCompactionInForce(t *testing.T) {
	const (
		writing  = `"time":{"created":1}`
		failed   = finished + `,"error":{"name":"APIError"}`
		running  = `{"id":"prt_r","type":"tool","tool":"bash","state":{"status":"running","input":{}}}`
		nudge    = `{"type":"text","synthetic":true,"metadata":{"compaction_continue":true},"text":"Go on"}`
		recalled = `{"type":"text","synthetic":true,"metadata":{"condenser":{}},"text":"A pin"}`
		start    = "“Fix it” model tool model tool"
	)
	for name, c := range map[string]struct {
		info, outline string
		then          []string
		inForce       *transcript.Compaction
	}{
		"one that keeps the last step": {then: []string{compaction("c", `,"tail_start_id":"b"`, finished), user("n", nudge), step("d")},
			outline: start + " model tool", inForce: &transcript.Compaction{Summary: "summary c", Cut: 3, Length: 5}},
		"a second that keeps nothing": {then: []string{compaction("c", `,"tail_start_id":"b"`, finished), step("d"), compaction("e", "", finished)},
			outline: start + " model tool", inForce: &transcript.Compaction{Summary: "summary e", Cut: 7, Length: 7}},
		"one that failed":          {then: []string{compaction("c", "", failed)}, outline: start},
		"one that is still going":  {then: []string{compaction("c", "", writing)}, outline: start},
		"one that was undone":      {then: []string{compaction("c", "", finished)}, info: `,"revert":{"messageID":"c"}`, outline: start},
		"an undone prompt":         {then: []string{user("c", text("No")), step("d")}, info: `,"revert":{"messageID":"c"}`, outline: start},
		"an undone part":           {then: []string{reply("c", finished, text("Kept"), running)}, info: `,"revert":{"messageID":"c","partID":"prt_r"}`, outline: start + " model"},
		"a reply being written":    {then: []string{reply("c", writing, text("Hal")), user("d", text("Queued"))}, outline: start},
		"a reply that a crash cut": {then: []string{reply("c", writing, running), user("d", text("Again")), reply("e", writing)}, outline: start + " model tool “Again”"},
		"what the plugin adds":     {then: []string{user("c", text("More"), recalled)}, outline: start + " “More”"},
		"a prompt that is replayed after an overflow": {then: []string{compaction("c", `,"overflow":true`, finished), user("d", text("Fix it"))},
			outline: start, inForce: &transcript.Compaction{Summary: "summary c", Cut: 5, Length: 5}},
		"a prompt that the human repeats": {then: []string{compaction("c", "", finished), user("d", text("Fix it"))},
			outline: start + " “Fix it”", inForce: &transcript.Compaction{Summary: "summary c", Cut: 5, Length: 5}},
	} {
		t.Run(name, func(t *testing.T) {
			log := agenttest.MustRead(t, export(c.info, append([]string{user("u", text("Fix it")), step("a"), step("b")}, c.then...)...))
			if diff := cmp.Diff([]any{c.outline, c.inForce}, []any{agenttest.Outline(t, log), log.Compaction}); diff != "" {
				t.Error(diff)
			}
			if history := fmt.Sprintf("%s", log.Messages); !strings.Contains(history, "the original") || strings.Contains(history, "A pin") {
				t.Errorf("the history is %s", history)
			}
			if got := len(log.Abandoned()); (got == 1) != (c.info != "") || log.IndexOf("b") != 3 {
				t.Errorf("%d histories were abandoned, and the ids are %v", got, log.IDs)
			}
		})
	}
}

func TestTailGivesWhatTheWholeWould(t *testing.T) {
	var follower logs.Follower
	read := func(isTail bool, messages ...string) (*logs.Log, error) {
		return follower.Read(t.Context(), logs.Source{Document: export("", messages...), IsTail: isTail})
	}
	if _, err := read(false); !errors.Is(err, logs.ErrEmpty) {
		t.Errorf("a new session gives %v", err)
	}
	if _, err := read(true, step("a")); !errors.Is(err, logs.ErrNotATail) {
		t.Errorf("a tail with nothing before it gives %v", err)
	}
	prompt := user("u", text("Fix it"))
	if _, err := read(false, prompt, step("a"), step("b")); err != nil {
		t.Fatal(err)
	}
	joined, err := read(true, step("b"), step("c"))
	if err != nil {
		t.Fatal(err)
	}
	whole := agenttest.MustRead(t, export("", prompt, step("a"), step("b"), step("c")))
	if diff := cmp.Diff([]any{whole.Messages, whole.IDs}, []any{joined.Messages, joined.IDs}); diff != "" {
		t.Error(diff)
	}
}
