package claudecode_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/internal/agent/logs"
	"condenser/internal/agent/transcript"
	"condenser/internal/agenttest"

	"github.com/google/go-cmp/cmp"
)

// claudeLine writes a record from "kind id parent fields". A message says its id, and the parent - is null.
func claudeLine(short string) string {
	words := strings.SplitN(short, " ", 4)
	kind, id, parent := words[0], words[1], fmt.Sprintf("%q", words[2])
	if words[2] == "-" {
		parent = "null"
	}
	fields := map[string]string{
		"user":     `"type":"user","message":{"content":"ID"}`,
		"reply":    `"type":"assistant","message":{"id":"ID","content":"ID"}`,
		"call":     `"type":"assistant","message":{"id":"calls","content":[{"type":"tool_use","id":"ID","name":"Read","input":{}}]}`,
		"result":   `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":` + parent + `,"content":"ID"}]}`,
		"boundary": `"type":"system","subtype":"compact_boundary"`,
		"summary":  `"type":"user","isCompactSummary":true,"message":{"content":"ID"}`,
		"system":   `"type":"system"`,
		"progress": `"type":"progress"`,
	}[kind]
	all := append([]string{strings.ReplaceAll(fields, "ID", id)}, words[3:]...)
	return fmt.Sprintf(`{"uuid":%q,"parentUuid":%s,%s}`, id, parent, strings.Join(all, ","))
}

// outlines has the history's outline, and then each abandoned one's.
func outlines(t *testing.T, log *logs.Log) []string {
	t.Helper()
	all := []string{agenttest.Outline(t, log)}
	for _, history := range log.Abandoned() {
		all = append(all, agenttest.Outline(t, &logs.Log{Format: log.Format, Transcript: transcript.Transcript{Messages: history}}))
	}
	return all
}

func TestOnlyARewindAbandonsTurnsOfClaudeCode(t *testing.T) {
	const (
		opening = "user A -; reply a A; system a2 a; user B a2; reply b B; "
		before  = "“A” model “B” model"
		kept    = before + " “C”"
		rewound = "“A” model “C”"
		partly  = `boundary x - "logicalParentUuid":"a2","compactMetadata":{"messagesSummarized":2,` +
			`"preservedSegment":{"headUuid":"A","anchorUuid":"x","tailUuid":"a2"}}; summary s x; `
	)
	for name, c := range map[string]struct {
		lines string
		want  []string
	}{
		"a rewind":                     {"user C a2", []string{rewound, before}},
		"behind a record of the host":  {"system y a; user C y", []string{rewound, before}},
		"to before the first message":  {"user C -", []string{"“C”", before}},
		"across a compaction":          {`boundary x - "logicalParentUuid":"b"; summary s x; user D s; user C a2`, []string{rewound, before + " “D”"}},
		"and then a compaction":        {`boundary x - "logicalParentUuid":"a2"; summary s x; user C s`, []string{rewound, before}},
		"to before what was preserved": {partly + "user C x", []string{"“C”", before}},
		"back to an abandoned branch":  {"user D a2; user C b", []string{kept, "“A” model “D”"}},

		"a summary of a part":       {partly + "user C s", []string{kept}},
		"a summary with no parent":  {"summary s -; user C s", []string{kept}},
		"a missing parent":          {"user C gone", []string{kept}},
		"a late report of progress": {"progress p a; user C p", []string{kept}},
		"a record written again":    {"reply a A; user C a", []string{kept}},
		"another session's start":   {`user C - "sessionId":"other"`, []string{kept}},
		"parallel calls":            {"call p b; call q p; result q2 q; result p2 p; user C q2", []string{before + " model tool “C”"}},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			for short := range strings.SplitSeq(opening+c.lines, "; ") {
				text.WriteString(claudeLine(short) + "\n")
			}
			if diff := cmp.Diff(c.want, outlines(t, agenttest.MustRead(t, []byte(text.String())))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
