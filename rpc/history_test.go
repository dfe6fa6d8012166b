package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/report"
)

func TestARestartKeepsTheCondensedViewAndARewindGivesExactlyTheOriginals(t *testing.T) {
	a := open(t, start(t, object{"preserveRecent": 2}), wire.Anthropic, 20_000)
	var sent []raw
	for i := 1; i <= 20; i++ {
		sent = append(sent, []func(string) raw{a.say, a.user}[i%2](fmt.Sprintf("event%d. %s", i, words(i, 700))))
		if a.add(sent[i-1]); i%10 == 0 {
			a.do("task/checkpoint", object{"checkpoint": fmt.Sprint("before ", i)})
			equal(t, "changed", a.condense().Changed, true)
		}
	}
	a.do("task/checkpoint", object{"checkpoint": "end"})
	condensed := joined(a.prepare().Messages)
	a.Stop()
	a = a.moved(rpctest.Options{})
	equal(t, "after a restart", joined(a.prepare().Messages), condensed)
	a.do("task/rewind", object{"length": 7})
	equal(t, "at 7", joined(a.prepare().Messages), joined(sent[:7]))
	equal(t, "hits for a later event", len(ask[struct{ Hits []any }](a, "task/search", object{"query": "event9"}).Hits), 0)
	a.refused("task/read", object{"handle": "m9"}, "current branch")
	a.do("task/rewind", object{"checkpoint": "before 10"})
	equal(t, "just before the first condensation", joined(a.prepare().Messages), joined(sent[:10]))
	a.do("task/rewind", object{"checkpoint": "end"})
	equal(t, "forward again", joined(a.prepare().Messages), condensed)
	a.refused("task/rewind", object{"checkpoint": "nowhere"}, "nowhere")
	a.refused("task/rewind", object{"length": 21}, "0 to 20")
}

func TestUndoKeepsLaterWorkHoldsCondensingAndIsRefusedWhenItCannotFit(t *testing.T) {
	a := open(t, start(t, on), wire.OpenAIChat, 20_000)
	a.refused("context/undo", nil, "nothing to undo")
	a.grow(16_000, 400)
	a.prepare()
	a.add(a.user("Later work."))
	equal(t, "held", a.do("context/undo", nil).Held, true)
	equal(t, "context", joined(a.prepare().Messages), joined(a.history()))
	a.grow(19_100, 400)
	equal(t, "condensed once it would not fit", a.prepare().Condensation.Method, archive.MethodBuiltin)
	a.refused("context/undo", nil, "refused", "19000 fit")
	equal(t, "still condensed", a.status().Condensations, 1)
}

func TestARetriedAppendStoresOnceAndABadBatchStoresNothing(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	params := object{"messages": []raw{a.user("One."), a.say("Two.")}, "expectLength": 0}
	a.do("task/append", params)
	equal(t, "length", a.do("task/append", params).Length, 2)
	a.refused("task/append", object{"messages": []raw{a.user("Other.")}, "expectLength": 0}, "expectLength", "task/sync")
	a.refused("task/append", object{"messages": []any{a.user("Three."), object{"content": "x"}}}, "message 2", "role")
	a.refused("task/append", object{"messages": dialect(wire.OpenAIChat).call("c")}, "anthropic format")
	a.refused("task/open", object{"format": "pi"}, "holds anthropic")
	equal(t, "length", a.status().Length, 2)
}

func marked(message raw) raw {
	parsed, _ := wire.Anthropic.Parse(message)
	return encode(object{"role": parsed.Role, "content": []object{{"type": "text", "text": parsed.Plain(), "cache_control": object{"type": "ephemeral"}}}})
}

func TestMovedCacheMarksStartNoBranchAndAreTheClientsNewest(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	var history, request []raw
	for i := range 10 {
		history = append(history, a.user(fmt.Sprint("Question ", i)))
		request = append(slices.Clone(history[:len(history)-1]), marked(history[len(history)-1]))
		a.do("task/sync", object{"messages": request})
		equal(t, "context", joined(a.prepare().Messages), joined(request))
		history = append(history, a.say(fmt.Sprint("Answer ", i)))
	}
	equal(t, "last handle", ask[report.Outline](a, "task/outline", nil).Entries[18].Handle, "m19")
	equal(t, "in another process", joined(a.moved(rpctest.Options{}).prepare().Messages), joined(request))
	equal(t, "the original", string(a.history()[0]), string(marked(history[0])))
}

func TestAClientThatOnlyAddsMarksSendsTheNewestFour(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	for i := range 7 {
		a.add(marked(a.user(fmt.Sprint("Question ", i))), a.say("Answer."))
	}
	messages := a.prepare().Messages
	equal(t, "marks", strings.Count(joined(messages[6:]), "cache_control"), 4)
}

func TestSyncKeepsACondensationOnlyWhereTheBranchHoldsWhatItCovers(t *testing.T) {
	inEveryFormat(t, object{"preserveRecent": 6}, 20_000, func(t *testing.T, a *agent) {
		a.grow(10_000, 300)
		whole := a.history()
		a.condense()
		sync := func(messages ...raw) int { return a.do("task/sync", object{"messages": messages}).Condensations }
		equal(t, "with the end edited", sync(append(slices.Clone(whole[:len(whole)-1]), a.user("Stop."))...), 1)
		equal(t, "with another start", sync(a.user("Something else."), a.say("As you wish.")), 0)
		equal(t, "back again", sync(whole...), 1)
		equal(t, "history", joined(a.history()), joined(whole))
	})
}

func TestReasoningThatAClientLeavesOutStartsNoBranch(t *testing.T) {
	a := open(t, start(t, nil), wire.Responses, 20_000)
	whole := a.exchange(10)
	a.add(whole...)
	without := slices.Delete(slices.Clone(whole), 1, 2)
	a.do("task/sync", object{"messages": without})
	equal(t, "history", joined(a.history()), joined(whole))
	equal(t, "context", joined(a.prepare().Messages), joined(without))
}

func TestAPictureIsStoredOnceThrough100CondensationsAndDeletingFreesIt(t *testing.T) {
	rpctest.Bulky(t)
	a := open(t, start(t, object{"preserveRecent": 2}), wire.Anthropic, 10_000)
	message := encode(object{"role": "user", "content": []object{picture(600, 1<<20), {"type": "text", "text": "Match this."}}})
	first := a.add(message).Bytes
	within(t, "bytes", int(first), len(message), 2*len(message))
	for range 100 {
		a.add(a.exchange(2500)...)
		equal(t, "changed", a.condense().Changed, true)
	}
	files, _ := filepath.Glob(filepath.Join(a.DataDir, "tasks", "*"))
	stored, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	// Pages that bbolt has freed may hold an earlier copy.
	within(t, "copies", strings.Count(string(stored), string(message[5000:5100])), 1, 3)
	equal(t, "listed size", ask[archive.Listing](a, "task/list", nil).Tasks[0].Bytes, int64(len(stored)))
	ask[any](a, "task/delete", nil)
	files, _ = filepath.Glob(filepath.Join(a.DataDir, "tasks", "*"))
	equal(t, "files left", len(files), 0)
	a.refused("context/status", nil, "no such task")
}

func TestPruneDeletesOnlyOldTasks(t *testing.T) {
	a := open(t, start(t, nil), wire.Pi, 10_000)
	prune := func(params object) int { return len(ask[archive.Listing](a, "store/prune", params).Tasks) }
	equal(t, "older than a day", prune(object{"olderThanDays": 1}), 0)
	equal(t, "dry run", prune(object{"olderThanDays": 1e-12, "dryRun": true}), 1)
	equal(t, "pruned", prune(object{"olderThanDays": 1e-12}), 1)
	a.refused("context/status", nil, "no such task")
	a.refused("store/prune", nil, "above zero")
}

func TestAnExportIsImportedWholeAndMarkdownKeepsTextAsText(t *testing.T) {
	a := open(t, start(t, nil), wire.Responses, 20_000)
	a.grow(8000, 500)
	a.add(a.user("```\n# not a heading <b>\n```"))
	a.condense()
	export := func(as string) string { return ask[struct{ Text string }](a, "task/export", object{"as": as}).Text }
	contains(t, export("markdown"), "````text\n```\n# not a heading", "## c1 · builtin")
	path := filepath.Join(t.TempDir(), "task.json")
	if err := os.WriteFile(path, []byte(export("json")), 0o600); err != nil {
		t.Fatal(err)
	}
	history := a.history()
	a.id = a.do("task/import", object{"taskId": "", "path": path}).TaskID
	equal(t, "history", string(encode(a.history())), string(encode(history)))
}
