package rpc_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session"
	"condenser/session/report"
	"condenser/session/withdraw"
)

// secret is one that no redaction knows, so that every record may quote it.
const secret = "zebra7fjord9quartz"

func (a *agent) erase(handle string) withdraw.Result {
	a.t.Helper()
	return ask[withdraw.Result](a, "task/erase", object{"handle": handle})
}

// filesWith lists the files of the data folder that hold a text.
func (a *agent) filesWith(text string) (paths string) {
	for _, file := range rpctest.Files(a.t, a.DataDir) {
		if strings.Contains(file.Text, text) {
			paths += file.Path + " "
		}
	}
	return paths
}

func (a *agent) importText(taskID, text string) *agent {
	path := filepath.Join(a.t.TempDir(), "export.json")
	check(a.t, os.WriteFile(path, []byte(text), 0o600))
	other := *a
	other.id = taskID
	other.do("task/import", object{"path": path})
	return &other
}

func TestNoByteOfAnErasedMessageIsLeftOrComesBack(t *testing.T) {
	model := llmtest.New(t, llmtest.Config{Respond: func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.Text, secret) {
			return llmtest.Reply{Text: "The vault opens with " + secret + "."}
		}
		return llmtest.Reply{Text: "The build went on."}
	}})
	settings := modelSettings(model, nil)
	settings["autoRecall"] = true
	inEveryFormat(t, settings, 200_000, func(t *testing.T, a *agent) {
		// The title, a pin, a drop, a version, chapters, layers and an index all get it.
		a.add(a.user("The vault opens with "+secret+". Remember that."), a.say("Noted."))
		a.grow(9000, 600)
		history := a.history()
		history[0] = a.user("The vault opens with " + secret + ". Remember that well.")
		a.do("task/sync", object{"messages": history})
		a.do("task/pin", object{"handle": "m1"})
		contains(t, a.condenseTo(5000), secret)
		a.add(a.say("Done."), a.user("What opens the vault?"))
		a.prepare()
		a.search(object{"query": "vault"})
		a.drop("m1", secret)
		earlier, before, history := a.export("json"), a.status(), a.history()
		fork := *a
		fork.id = "fork"
		fork.do("task/open", object{"format": a.dialect})
		fork.add(history[:4]...)
		other := a.moved(rpctest.Options{Settings: settings})
		other.search(object{"query": "vault"})

		done := a.erase("m1")
		contains(t, done.Message, a.id+"/m1", "fork/m1", "agent's own log", "provider", "later message")
		equal(t, "files with the secret", a.filesWith(secret), "")
		equal(t, "length and pins", [2]int{done.Status.Length, len(done.Status.Pins)}, [2]int{before.Length, 0})
		lacks(t, other.reachable("vault", "m1", "ch1", "c1")+a.export("json"), secret)
		contains(t, a.context(), "Make the report builder pass its checks.")

		// It is resent as it was, then on another branch, then to a new task, and then restored.
		for _, resender := range []*agent{a, other, a.moved(rpctest.Options{})} {
			lacks(t, joined(ask[session.Context](resender, "context/prepare", object{"messages": history}).Messages), secret)
		}
		equal(t, "branches", len(ask[struct{ Branches []any }](a, "task/branches", nil).Branches), 0)
		restored := a.importText("restored", a.export("json"))
		restored.do("task/sync", object{"messages": history})
		equal(t, "erased after an export", ask[report.Outline](restored, "task/outline", nil).Entries[0].Erased, true)
		a.do("task/sync", object{"messages": slices.Concat([]raw{a.user("First this."), a.say("Yes.")}, history[:2])})
		a.importText("log", string(encode(object{wire.Format(a.dialect).HistoryField(): history})))
		a.importText("old", earlier)
		equal(t, "files with the secret at the end", a.filesWith(secret), "")
	})
}

func TestErasingACallOrAResultKeepsThePair(t *testing.T) {
	inEveryFormat(t, on, 8000, func(t *testing.T, a *agent) {
		call := a.call("step")
		call[len(call)-1] = bytes.Replace(call[len(call)-1], []byte("make step"), []byte("make "+secret), 1)
		a.add(a.user("Begin."))
		length := a.add(slices.Concat(call, a.results(secret+"\n"+words(1, 20_000), "step"))...).Length
		contains(t, a.context(), secret)
		a.erase(fmt.Sprint("m", length))
		a.erase(fmt.Sprint("m", length-1))
		lacks(t, a.context(), secret, "interrupted")
		equal(t, "files with the secret", a.filesWith(secret), "")
	})
}

func TestAnErasureNamesTheMessagesThatQuoteAKey(t *testing.T) {
	key := "ghp_" + strings.Repeat("a1B2c3", 6)
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(a.user("Use "+key+" to push."), a.say("I will push with "+key+"."), a.user("Go on."))
	a.do("task/pin", object{"note": "The key is " + key})
	a.refused("task/erase", object{"handle": "m1-m2"}, "not one message")
	a.refused("task/erase", object{"handle": "m9"}, `has no "m9"`)
	record := filepath.Join(a.DataDir, "runs", "1.json")
	check(t, errors.Join(os.Mkdir(filepath.Dir(record), 0o700), os.WriteFile(record, encode(object{"troubles": []string{"Bad input: " + key}}), 0o600)))
	done := a.erase("m1")
	equal(t, "quotes", strings.Join(done.QuotedIn, " "), a.id+"/m2 "+a.id+"/p1")
	contains(t, done.Message, record)
	check(t, os.Remove(record))
	a.do("task/unpin", object{"handle": "p1"})
	a.erase("m2")
	a.erase("m2")
	joinedTurn := encode(object{"role": "user", "content": []object{{"type": "text", "text": "Use " + key + " to push."}, {"type": "text", "text": "Carry on."}}})
	a.do("task/sync", object{"messages": []raw{joinedTurn}})
	contains(t, a.context(), "Carry on.")
	a.another("retold", object{}).add(a.user("First this."), a.say("Yes."), a.user("Use "+key+" to push."), a.say("Pushed."))
	equal(t, "files with the key", a.filesWith(key), "")
}

func TestAnErasedMessageDoesNotComeBackFromAnAgentsLog(t *testing.T) {
	h := newHosted(t, on)
	h.runs(500)
	h.types("The vault opens with " + secret + ".")
	h.worksUntil(reaches(40_000))
	contains(t, h.compacts("user").Summary, secret)
	h.runs(500)
	h.follow()
	contains(t, h.command("erase m4"), "Erased claude-session/m4", "pending")
	h.agent = h.moved(rpctest.Options{Settings: on})
	h.runs(500)
	h.follow()
	lacks(t, h.compacts("due").Summary, secret)
	h.follow()
	h.importText("again", string(must(os.ReadFile(h.log))))
	h.id = "claude-resumed"
	h.follow()
	equal(t, "files with the secret", h.filesWith(secret), "")
}

func TestAnErasureIsSafeBesideAWriterAndUnderAKill(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	for round := range 6 {
		word := fmt.Sprint(secret, round, "x")
		handle := fmt.Sprint("m", a.add(a.user(word+" "+words(round, 3000)), a.say("Noted.")).Length-1)
		doomed, before := a.moved(rpctest.Options{}), a.status()
		var erasing sync.WaitGroup
		erasing.Go(func() { _ = doomed.Try("task/erase", a.params(object{"handle": handle}), nil) })
		for range round {
			a.add(a.user("Meanwhile."), a.say("Yes."))
		}
		doomed.Kill()
		erasing.Wait()
		// The next write finishes an erasure that was committed.
		equal(t, "length", a.add(a.user("After."), a.say("Yes.")).Length, before.Length+2*round+2)
		if strings.Contains(joined(a.history()), word) {
			a.erase(handle)
		}
		equal(t, "files with the secret", a.filesWith(word), "")
	}
}

func TestAnErasureReachesWhatOtherTasksInheritedOrWereTold(t *testing.T) {
	// It has no word that looks like a secret, so only its place tells.
	const words = "The vault opens with tangerine walrus."
	a, shop := open(t, start(t, object{"projectMemory": true, "autoRecall": true, "autoCondenseContext": true}), wire.Anthropic, 40_000), newRepository(t)
	vault := a.finishes("vault", shop, words, "Noted.")
	ask[report.Project](vault, "project/pin", object{"handle": "m1"})
	told, heir := a.another("told", object{"project": shop}), vault.heir(wire.Responses, 40_000)
	for _, other := range []*agent{told, heir} {
		other.add(other.user("What opens the vault?"))
		contains(t, other.context(), "tangerine")
	}
	told.grow(12_000, 600)
	told.condense()
	contains(t, told.context(), "tangerine")
	equal(t, "erased", len(heir.erase("m1").Erased), 3)
	lacks(t, told.context()+heir.context()+a.briefingIn(shop), "tangerine")
	equal(t, "files with it", a.filesWith("tangerine"), "")
}

func TestWhatMerelySaysTheSameAsAnErasedMessageIsKept(t *testing.T) {
	const request, output = "Run the checks once more, from the top.", "All of the checks have passed, as before."
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	for range 3 {
		a.add(a.user(request), a.say(output))
	}
	done := a.erase("m4")
	equal(t, "erased, and quoted", fmt.Sprint(done.Erased, done.QuotedIn), "[task anthropic/m4] [task anthropic/m2 task anthropic/m6]")
	a.erase("m1")
	a.add(a.user(request), a.say(output), a.user("Go on."))
	equal(t, "outputs and requests", [2]int{strings.Count(a.context(), output), strings.Count(a.context(), request)}, [2]int{3, 3})
	next := a.another("next", object{})
	next.add(a.user(request))
	contains(t, next.context(), request)
}

func TestErasingAPictureNamesTheResultThatRecalledIt(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	block := picture(100, 64)
	a.add(encode(object{"role": "user", "content": []object{block}}), a.call("read")[0],
		encode(object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "read", "content": []object{block}}}}))
	contains(t, a.erase("m1").Message, "also stand in "+a.id+"/m3")
	a.erase("m3")
	equal(t, "files with the picture", a.filesWith(block["source"].(object)["data"].(string)), "")
}
