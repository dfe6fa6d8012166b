package rpc_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
	"condenser/session/withdraw"
)

const wrongRule = "Always deploy the quokka service on port 8080."

func (a *agent) drop(handle, line string) withdraw.Result {
	a.t.Helper()
	return ask[withdraw.Result](a, "task/drop", object{"handle": handle, "line": line})
}

func (a *agent) context() string { a.t.Helper(); return joined(a.prepare().Messages) }

// reachable is all that the model can get of a task, given a query and some handles.
func (a *agent) reachable(query string, handles ...string) string {
	a.t.Helper()
	call := func(name string, arguments object) string {
		return ask[struct{ Text string }](a, "task/callTool", object{"name": name, "arguments": arguments}).Text
	}
	texts := []string{a.context(), ask[struct{ Text string }](a, "context/handoff", nil).Text, call(recall.SearchTool, object{"query": query})}
	for _, handle := range handles {
		texts = append(texts, call(recall.ReadTool, object{"handle": handle}))
	}
	return strings.Join(texts, "\n")
}

func TestADroppedMessageStaysOutUntilItIsTakenBack(t *testing.T) {
	inEveryFormat(t, object{"autoCondenseContext": true, "autoRecall": true}, 40_000, func(t *testing.T, a *agent) {
		a.add(a.user("Begin."), a.say("Ready."), a.user(wrongRule), a.say("Noted."))
		a.grow(12_000, 600)
		a.condense()
		a.add(a.say("Done."), a.user("Which port does the service deploy on?"))
		a.grow(a.status().Tokens+8000, 600)
		contains(t, a.reachable("deploy port"), "quokka")
		before := a.status()

		after := a.drop("m3", "").Status
		equal(t, "messages folded", after.Condensation.Cut, before.Condensation.Cut)
		equal(t, "announced", len(rpctest.Events[any](a.Sidecar, "context/didWithdraw")), 1)
		lacks(t, a.reachable("deploy port", "m3", "m1-m5", "c1", "c2"), "quokka")
		page := ask[recall.Page](a, "task/read", object{"handle": "m3", "dropped": true})
		equal(t, "what the user reads", page.Text+" "+strings.Join(page.Words(), " "), wrongRule+" folded dropped")

		resent := append(a.history(), a.say("Done."), a.user("Which port does the service deploy on, again?"))
		a = a.moved(rpctest.Options{Settings: object{"autoCondenseContext": true, "autoRecall": true}})
		a.do("task/sync", object{"messages": resent})
		equal(t, "branches", len(ask[struct{ Branches []any }](a, "task/branches", nil).Branches), 0)
		lacks(t, a.context(), "quokka")
		a.do("context/undo", nil)
		contains(t, a.context(), "[The user dropped this message.]", "output of step1.")
		a.condense()
		lacks(t, a.reachable("deploy port"), "quokka", "dropped this message")

		ask[any](a, "task/undrop", object{"handle": "d1"})
		contains(t, a.context(), wrongRule)
		equal(t, "hits", handlesOf(a.search(object{"query": "quokka"})), "m3")
	})
}

func TestDroppingAnyMessageOfAnExchangeLeavesAValidRequest(t *testing.T) {
	inEveryFormat(t, nil, 40_000, func(t *testing.T, a *agent) {
		a.add(a.user("Begin."))
		a.add(a.call("first", "second")...)
		last := a.add(append(a.results("It printed quokka.", "first", "second"), a.say("Seen."), a.user("Go on."))...).Length - 2
		for number := 2; number <= last; number++ {
			a.drop("m"+string(rune('0'+number)), "")
			a.prepare()
		}
		lacks(t, a.context(), "quokka", "make first", "sealed", "interrupted")
	})
}

func TestADropMakesSignedThinkingStale(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.do("task/open", object{"model": object{"id": "claude-opus-5-5"}})
	thinks := func(thought string) raw {
		return encode(object{"role": "assistant", "content": []object{{"type": "thinking", "thinking": thought, "signature": "signed"}, {"type": "text", "text": "Noted."}}})
	}
	a.add(a.user(wrongRule))
	a.prepare()
	a.add(thinks("An early thought."), a.user("Go on."))
	contains(t, a.context(), "An early thought.")
	a.drop("m1", "")
	lacks(t, a.context(), "An early thought.")
	equal(t, "title", a.status().Title, "Go on.")
	a.add(thinks("A later thought."), a.user("And on."))
	contains(t, a.context(), "A later thought.")
}

func TestADropFollowsItsMessageOntoAnotherBranch(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(a.user("Begin."), a.say("Ready."), a.user(wrongRule))
	a.drop("m3", "")
	joinedTurn := encode(object{"role": "user", "content": []object{{"type": "text", "text": wrongRule}, {"type": "text", "text": "Carry on."}}})
	for _, history := range [][]raw{{a.user("Begin."), a.say("Ready."), joinedTurn}, {a.user("Begin anew."), a.say("Set."), a.user(wrongRule), a.say("Noted."), a.user("Carry on.")}} {
		a.do("task/sync", object{"messages": history})
		contains(t, a.context(), "Carry on.")
		lacks(t, a.reachable("deploy"), "quokka")
	}
	a.add(a.say("On what port?"), a.user(wrongRule))
	equal(t, "times that it is sent once it has been typed anew", strings.Count(a.context(), wrongRule), 1)
}

func TestOneLineIsDroppedFromAMessageOrFromTheCondensedMessage(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 40_000)
	a.add(a.user("Keep the tests green. "+wrongRule+"\nNever touch the wombat tables."), a.say("Noted."))
	a.refused("task/drop", object{"handle": "m1", "line": "the"}, "several lines", "give more")
	a.refused("task/drop", object{"handle": "m1", "line": "koala"}, "no line has")
	a.refused("task/drop", object{"line": "quokka"}, "nothing is named")
	equal(t, "line", a.drop("m1", "port 8080").Drops[0].Line, wrongRule)
	contains(t, a.context(), "Keep the tests green.", "wombat")
	a.grow(12_000, 600)
	a.condense()
	lacks(t, a.reachable("deploy port", "m1"), "quokka")

	a.refused("task/drop", object{"handle": "c1"}, "only a line")
	a.drop("", "wombat")
	a.grow(a.status().Tokens+12_000, 600)
	a.condense()
	all := a.reachable("tables", "m1", "c1")
	contains(t, all, "Keep the tests green.")
	lacks(t, all, "wombat", "quokka")
	outline := ask[report.Outline](a, "task/outline", nil)
	equal(t, "drops, and lines of m1", [2]int{len(outline.Drops), len(outline.Entries[0].DroppedLines)}, [2]int{2, 2})
}

func TestChaptersDoNotBringBackWhatIsDropped(t *testing.T) {
	a, model := withAuthor(t, func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.Text, "quokka") {
			return llmtest.Reply{Text: "The marsupial runs on a port. The wombat tables were rebuilt."}
		}
		return llmtest.Reply{Text: "The build went on. The wombat tables were rebuilt."}
	})
	a.add(a.user(wrongRule), a.say("Noted."))
	a.grow(12_000, 600)
	contains(t, a.condenseTo(5000), "marsupial", "wombat")

	a.drop("ch1", "wombat")
	contains(t, a.context(), "marsupial")
	lacks(t, a.reachable("tables rebuilt", "ch1", "c1"), "wombat")

	a.drop("m1", "")
	lacks(t, a.reachable("port", "ch1", "ch2", "c1"), "marsupial")
	asked := len(model.Requests())
	a.grow(a.status().Tokens+12_000, 600)
	context := a.condenseTo(5000)
	contains(t, context, "The build went on.")
	lacks(t, context, "marsupial", "wombat")
	for _, request := range model.Requests()[asked:] {
		lacks(t, request.Text, "quokka", "marsupial")
	}
}

func TestAChapterThatWasUnderWayIsNotKeptAfterADrop(t *testing.T) {
	release := make(chan struct{})
	model := llmtest.New(t, llmtest.Config{Respond: func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.Text, "quokka") {
			return llmtest.Reply{Text: "The marsupial runs on a port.", Stall: release}
		}
		return llmtest.Reply{Text: "The build went on."}
	}})
	a := open(t, start(t, modelSettings(model, nil)), wire.Anthropic, 40_000)
	a.add(a.user(wrongRule), a.say("Noted."))
	a.grow(28_500, 600)
	contains(t, model.Wait(1).Text, "quokka")
	a.moved(rpctest.Options{}).drop("m1", "")
	close(release)
	a.condense()
	contains(t, a.context(), "The build went on.")
	lacks(t, a.reachable("port"), "marsupial")
}

func TestInAnAgentWithAPluginADropMakesACompactionPending(t *testing.T) {
	h := newHosted(t, on)
	h.runs(500)
	h.types(wrongRule)
	h.runs(500)
	h.follow()
	contains(t, h.command("drop m4"), "Dropped m4", "until the next compaction", "pending")
	equal(t, "due", h.follow().Hosted.Due, "now")
	made := h.compacts("due")
	lacks(t, made.Summary+string(encode(h.context)), "quokka")
	h.runs(500)
	equal(t, "due afterwards", h.follow().Hosted.Due, "")
	lacks(t, h.command("search deploy port"), "quokka")

	h.extra = object{"addsOnly": true}
	h.follow()
	contains(t, h.command("drop m1 pass its checks"), "Condenser can't edit here")
}

func TestACompactionThatAnotherProcessMakesPendingOutlastsThePluginsFollowing(t *testing.T) {
	h := newHosted(t, on)
	other := h.moved(rpctest.Options{})
	for round := range 40 {
		h.types(fmt.Sprintf("Deploy on port %d.", 8000+round))
		handle := archive.Handle(h.follow().Length)
		h.runs(500)
		h.follow()

		var isDropped atomic.Bool
		var dropping sync.WaitGroup
		dropping.Go(func() {
			defer isDropped.Store(true)
			other.drop(handle, "")
		})
		for !isDropped.Load() {
			h.follow()
		}
		dropping.Wait()
		if due := h.follow().Hosted.Due; due != "now" {
			t.Fatalf("round %d: a compaction should be due now, and is due %q", round, due)
		}
		h.compacts("due")
	}
}

func TestATitleIsMadeOfWhatIsLeftAfterADrop(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(a.user("The port is 8080."), a.say("Noted."), a.user("Start the server."))
	a.drop("m1", "port is 8080")
	equal(t, "title", a.status().Title, "Start the server.")
}
