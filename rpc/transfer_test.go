package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/session/importer"
	"condenser/session/recall"
	"condenser/session/report"
)

func (a *agent) export(as string) string {
	return ask[struct{ Text string }](a, "task/export", object{"as": as}).Text
}

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "saved.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (a *agent) importAs(taskID, path string) importer.Imported {
	a.t.Helper()
	return ask[importer.Imported](a, "task/import", object{"taskId": taskID, "path": path})
}

// busyTask has one of everything that a task can hold.
func busyTask(t *testing.T) *agent {
	a := open(t, start(t, recalling), wire.Anthropic, 40_000)
	a.do("task/open", object{"system": "You tend the report builder."})
	a.foldAway(foldedFact)
	a.do("task/checkpoint", object{"checkpoint": "green"})
	a.add(a.user("Try the zeppelin design."))
	a.do("task/rewind", object{"checkpoint": "green"})
	a.do("task/pin", object{"handle": "m1"})
	a.do("task/pin", object{"note": "Ship on Fridays."})
	a.add(raw(`{"role": "user",  "content": "Spaced <as> it came, 12345678901234567890."}`))
	a.grow(20_000, 600)
	a.condense()
	a.do("context/undo", nil)
	a.turn(question)
	return a
}

func TestAnExportGivesTheSameTaskBack(t *testing.T) {
	a := busyTask(t)
	contains(t, a.export("markdown"), "You tend the report builder.", "m1 · human · pinned", "Ship on Fridays.", "` green `, after m",
		"k · undone", "· human · abandoned\n\n```text\nTry the zeppelin design.")

	b := *a
	b.Sidecar = start(t, recalling)
	path := saved(t, a.export("json"))
	equal(t, "id", b.importAs("", path).TaskID, a.id)
	equal(t, "warnings when it is imported again", len(b.importAs("", path).Warnings), 0)
	equal(t, "markdown", b.export("markdown"), a.export("markdown"))
	for _, method := range []string{"task/history", "task/outline", "task/branches", "context/prepare"} {
		equal(t, method, string(ask[raw](&b, method, nil)), string(ask[raw](a, method, nil)))
	}
	contains(t, joined(b.prepare().Messages), "47 seconds")
	equal(t, "length at the checkpoint", b.do("task/rewind", object{"checkpoint": "green"}).Length, a.status().Checkpoints[0].Length)

	for old, broken := range map[string]string{`"parent":3,`: `"parent":9,`, `"active":1,`: `"active":7,`, `"m1","m2",`: `"m2",`} {
		a.refused("task/import", object{"taskId": "broken", "path": saved(t, strings.Replace(a.export("json"), old, broken, 1))}, "can't be restored")
	}
}

func TestAnOlderExportLosesNoTask(t *testing.T) {
	a := open(t, start(t, nil), wire.OpenAIChat, 40_000)
	a.add(a.user("One."))
	older := saved(t, a.export("json"))
	a.add(a.say("Two."))
	equal(t, "unasked, it goes beside the task", a.importAs("", older).TaskID, a.id+"-2")
	equal(t, "length", a.status().Length, 2)

	replaced := a.importAs(a.id, older)
	equal(t, "length when asked", replaced.Length, 1)
	contains(t, replaced.Warnings[0], a.id+"-replaced")
	equal(t, "what it replaced", a.do("context/status", object{"taskId": a.id + "-replaced"}).Length, 2)
}

func TestAnOlderOrForkedLogReplacesNoTaskUnlessItIsNamed(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	var log []raw
	for turn := range 10 {
		log = append(log, a.user(fmt.Sprint("Request ", turn)), a.say(fmt.Sprint("Reply ", turn)))
	}
	file := func(messages []raw, more ...raw) string {
		return saved(t, string(encode(slices.Concat(messages, more))))
	}
	midReply := file(log[:11], a.say("Reply"))
	a.id = a.importAs("", midReply).TaskID
	equal(t, "the grown log's task", a.importAs("", file(log)).TaskID, a.id)

	for _, older := range []string{file(log[:10]), midReply} {
		imported := a.importAs("", older)
		equal(t, "the older log's task", imported.TaskID, a.id)
		contains(t, imported.Warnings[0], "left as it is")
	}
	fork := file(log[:10], a.user("Another way."), a.say("Taken."))
	for range 2 {
		equal(t, "the fork's task", a.importAs("", fork).TaskID, a.id+"-2")
	}
	equal(t, "length", a.status().Length, 20)
	equal(t, "length when it is named", a.importAs(a.id, fork).Length, 12)
}

func TestALogsRewoundTurnsAreAnAbandonedBranchWheneverItIsImported(t *testing.T) {
	turn := func(id, parent, words string) string {
		return fmt.Sprintf(`{"type":"user","uuid":"ask %s","parentUuid":%s,"message":{"content":%q}}`+"\n"+
			`{"type":"assistant","uuid":%[1]q,"parentUuid":"ask %[1]s","message":{"id":%[1]q,"content":"Done."}}`+"\n", id, parent, words)
	}
	before := turn("0", "null", "Tidy the schema.")
	for n := 1; n < 6; n++ {
		before += turn(strconv.Itoa(n), fmt.Sprintf(`"%d"`, n-1), fmt.Sprint("Drop table ", n))
	}
	// The new turn ends as the old ones did, which in a request would be a sign of the agent's own compaction.
	rewound := before + turn("6", `"0"`, "Add an index.")
	restarted := rewound + turn("7", "null", "Start again.")
	for name, logs := range map[string][]string{"at once": {restarted}, "as it grows": {before, rewound, restarted}, "older copies last": {restarted, before, rewound}} {
		t.Run(name, func(t *testing.T) {
			a := open(t, start(t, nil), wire.Anthropic, 40_000)
			a.id = a.importAs("", saved(t, logs[0])).TaskID
			for _, log := range logs {
				equal(t, "task", a.importAs("", saved(t, log)).TaskID, a.id)
				if log == rewound {
					equal(t, "hits for the agent", len(ask[recall.Found](a, "task/search", object{"query": "drop"}).Hits), 0)
				}
			}
			equal(t, "length", a.status().Length, 2)
			stored := 0
			for _, branch := range ask[struct{ Branches []report.Branch }](a, "task/branches", nil).Branches {
				stored += branch.Messages
			}
			equal(t, "abandoned messages", stored, 14)
			equal(t, "hits for the user", len(ask[recall.Found](a, "task/search", object{"query": "drop", "abandoned": true}).Hits), 5)
		})
	}
}
