package rpc_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

const (
	goal       = "Make the report builder pass its checks."
	handedRule = "Never edit the vendored parser."
	handedNote = "Invoices go to the Plover office."
	handedPlan = "Rewrite the kestrel loader."
	handedFact = "the spare osprey valve is behind the third boiler"
)

var (
	handed = []string{goal, handedRule, handedNote, handedPlan}
	// leftBehind is in what the first host told its model.
	leftBehind = []string{"Haiku", "skills are available", "Left running", "bg-7", "Plan mode", "mcp__first"}
)

// begin gives a task a goal, a rule, pins, a plan and a fact, beside what its host has to say.
func (a *agent) begin() *agent {
	reminder := func(text string) string { return "<system-reminder>\n" + text + "\n</system-reminder>\n" }
	a.turns++
	a.add(a.user(reminder("You are powered by Haiku. Use mcp__first__condenser_search and mcp__first__condenser_read.") +
		reminder("The following skills are available: tally") + reminder("Plan mode is active.") + goal))
	a.add(a.say("My plan:\n1. Read the logs.\n2. "+handedPlan+"\n3. Run the checks.\nShall I follow this plan?"), a.user("Yes, go ahead. "+handedRule))
	a.add(append(a.call("serve"), a.results("Command running in background with ID: bg-7", "serve")...)...)
	a.add(append(a.call("look"), a.results(words(1, 900)+"\n"+handedFact+"\n"+words(2, 900), "look")...)...)
	a.add(a.say("The loader is half done."))
	a.do("task/pin", object{"note": handedNote})
	a.do("task/pin", object{"handle": ask[report.Outline](a, "task/outline", nil).Entries[0].Handle})
	return a
}

// heir opens a task that carries this one on.
func (a *agent) heir(format wire.Format, window int) *agent {
	b := &agent{Sidecar: a.Sidecar, dialect: dialect(format), t: a.t, id: a.id + ", then " + string(format), turns: a.turns}
	b.do("task/open", object{"format": format, "model": object{"id": "test-model", "contextWindow": window}, "recall": true, "from": a.id})
	return b
}

func (a *agent) read(handle string) string {
	a.t.Helper()
	return ask[recall.Page](a, "task/read", object{"handle": handle, "limit": 40_000}).Text
}

func (a *agent) recallsTheFact() {
	a.t.Helper()
	contains(a.t, a.read(a.search(object{"query": "osprey valve"})[0].Handle), handedFact)
}

func TestAHandedOverTaskOutlastsCondensationsInEveryFormat(t *testing.T) {
	for at, format := range formats {
		next := formats[(at+1)%len(formats)]
		t.Run(fmt.Sprint(format, " to ", next), func(t *testing.T) {
			a := open(t, start(t, on), format, 200_000).begin()
			before := a.export("json")
			b := a.heir(next, 16_000)
			b.add(b.user("Go on."))
			first := b.context()
			contains(t, first, append(handed, "half done", "has probably ended", fmt.Sprintf(`taskId is \"%s\"`, b.id))...)
			lacks(t, first, leftBehind...)
			b.add(b.exchange(100)...)
			equal(t, "the next context extends the first", strings.HasPrefix(b.context(), first), true)
			equal(t, "condensations", b.status().Condensations, 0)

			for round := range 2 {
				b.grow(14_000, 700)
				later := b.context()
				equal(t, "condensations", b.status().Condensations, round+1)
				contains(t, later, handed...)
				lacks(t, later, leftBehind...)
				equal(t, "the pin's copies", strings.Count(later, handedNote), 1)
			}
			b.recallsTheFact()
			equal(t, "the same handle", b.read("m3"), a.read("m3"))
			lacks(t, b.read("m1"), leftBehind...)
			equal(t, "the earlier task", a.export("json"), before)
		})
	}
}

func TestAChainOfHandoversKeepsEachTasksRulesOnce(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 200_000).begin()
	b := a.heir(wire.Responses, 200_000)
	b.add(b.user("Always log in French."), b.say("Noted."))
	c := b.heir(wire.Pi, 200_000)
	c.add(c.user("Always indent with tabs."), c.say("Noted."))
	a.do("task/delete", nil)
	back := c.heir(wire.Anthropic, 200_000)
	back.add(back.user("Go on."))
	contains(t, back.context(), append(handed, "in French", "with tabs")...)
	back.recallsTheFact()

	// The task that it came from takes only what is new to it.
	b.do("task/open", object{"from": c.id})
	b.add(b.user("Go on."))
	b.grow(60_000, 4000)
	equal(t, "changed", b.condense().Changed, true)
	for _, once := range []string{handedRule, handedNote, "in French", "with tabs"} {
		equal(t, once, strings.Count(b.context(), once), 1)
	}
}

func TestChaptersComeOverWithTheirHandlesAndNoAbandonedBranchDoes(t *testing.T) {
	a, model := withAuthor(t, func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "This tells that the valve is in m11, and the host is an m11.large."}
	})
	a.id = "reports"
	a.do("task/open", object{"format": wire.Anthropic, "model": object{"id": "test-model", "contextWindow": 200_000}, "title": "Reports"})
	a.add(a.user("Drop the customers table."), a.say("Dropped."), a.user("Good."), a.say("Thanks."))
	a.do("task/rewind", object{"length": 0})
	a.begin().do("task/unpin", object{"handle": "p1"})
	contains(t, a.read("m11"), handedFact)
	a.grow(30_000, 2000)
	a.condenseTo(8000)
	calls := len(model.Requests())

	b := a.heir(wire.OpenAIChat, 32_000)
	b.add(b.user("Go on."))
	first := b.context()
	contains(t, first, "Where things stood", "the valve is in m7, and the host is an m11.large")
	contains(t, b.read("m7"), handedFact)
	lacks(t, first+b.export("json"), "customers")
	equal(t, "summary calls", len(model.Requests()), calls)
	b.grow(20_000, 2000)
	contains(t, b.condenseTo(8000), "the valve is in m7")

	// They also follow the summary of an agent that compacts by itself.
	log := `{"type": "response_item", "payload": {"type": "message", "role": "user", "content": "Go on."}}`
	hook := func(event object) string {
		event["session_id"], event["transcript_path"] = "s", saved(t, log+"\n")
		command := rpctest.Command(t, "hook", "codex", "--data-dir", a.DataDir)
		command.Stdin = bytes.NewReader(encode(event))
		return string(must(command.Output()))
	}
	hook(object{"hook_event_name": "UserPromptSubmit", "prompt": "condenser from " + a.id})
	contains(t, hook(object{"hook_event_name": "SessionStart", "source": "compact"}), "the valve is in m7", handedRule, handedPlan)
}

func TestAHandoverFitsAWindowThatItsPinsDoNot(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 200_000).begin()
	a.do("task/pin", object{"note": words(3, 9000)})
	b := a.heir(wire.Responses, 8000)
	b.add(b.user("Go on."))
	sent := b.prepare()
	within(t, "tokens", sent.Tokens, 1000, 7600)
	contains(t, joined(sent.Messages), append(handed, "the whole is p2")...)
}

func TestAHandoverOutlastsRewindsAndAnExport(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000).begin()
	b := a.heir(wire.Anthropic, 200_000)
	b.add(b.user("Go on."))
	b.context()
	b.refused("context/undo", nil, "handed over")
	b.refused("task/rewind", object{"handle": "m2"}, "handed over")
	b.do("task/rewind", object{"length": 0})
	// The same opening as the earlier task's is a message of its own.
	b.do("task/sync", object{"messages": a.history()[:1]})
	equal(t, "length", len(b.history()), 1)
	sent := b.context()
	contains(t, sent, handed...)

	a.do("task/delete", nil)
	b.do("task/open", object{"from": a.id})
	c := b.heir(wire.Responses, 200_000)
	c.add(c.user("Go on."))
	sent = c.context()
	contains(t, c.export("markdown"), handedFact)
	restored := &agent{Sidecar: start(t, nil), dialect: c.dialect, t: t, id: c.id}
	restored.importAs("", saved(t, c.export("json")))
	equal(t, "the restored context", restored.context(), sent)
	restored.recallsTheFact()
}

func TestAWrongTaskIsHandedToNobody(t *testing.T) {
	empty := open(t, start(t, nil), wire.Anthropic, 200_000)
	b := &agent{Sidecar: empty.Sidecar, t: t, id: "heir"}
	for from, wanted := range map[string]string{"typo": "no task", "heir": "itself", empty.id: "no messages", "last": "no earlier task"} {
		b.refused("task/open", object{"format": wire.Anthropic, "from": from}, wanted)
	}
	b.refused("context/status", nil, "heir")
}

func TestAPluginsSessionCarriesATaskOnFromBeforeItsFirstMessage(t *testing.T) {
	h := newHosted(t, on)
	project := object{"project": t.TempDir()}
	a := open(t, h.Sidecar, wire.Responses, 200_000).begin()
	a.do("task/open", project)
	command := func(line string) string {
		return ask[struct{ Text string }](h.agent, "plugin/command", object{"line": line, "project": project["project"]}).Text
	}
	contains(t, command("from"), a.id, goal)
	h.refused("plugin/command", object{"line": "from typo"}, `no task "typo"`)
	contains(t, command("from last"), "Carrying on "+a.id)
	contains(t, command("from "+a.id), "already has all")
	told := h.prompt("Go on.").Text
	contains(t, told, handed...)
	lacks(t, told, leftBehind...)
	equal(t, "the pin's copies", strings.Count(told, handedNote), 1)
	h.runs(100)
	h.follow()
	lacks(t, h.prompt("And now?").Text, handedRule, handedNote)

	// The user goes back to before the turn that had the record.
	h.context = nil
	h.types("Start again.")
	h.follow()
	contains(t, h.prompt("Go on.").Text, handed...)
	for range 2 {
		h.worksUntil(reaches(60_000))
		summary := h.compacts("user").Summary
		contains(t, summary, handed...)
		lacks(t, summary, leftBehind...)
		h.follow()
	}
	h.recallsTheFact()
}

func TestAPluginsSessionTakesATaskInMidWork(t *testing.T) {
	h := newHosted(t, on)
	h.types("Always log in French.")
	h.worksUntil(reaches(40_000))
	h.compacts("user")
	h.runs(100)
	h.follow()
	a := open(t, h.Sidecar, wire.Pi, 200_000).begin()
	h.command("from " + a.id)
	h.runs(100)
	h.follow()
	told := h.prompt("Go on.").Text
	contains(t, told, handed...)
	contains(t, h.read(regexp.MustCompile(`\[(m\d+)[^\]]*\] Yes, go ahead`).FindStringSubmatch(told)[1]), handedRule)
	h.worksUntil(reaches(60_000))
	contains(t, h.compacts("user").Summary, append(handed, "in French")...)
}

func TestAPastedHandoffKeepsItsGoalPlanAndPins(t *testing.T) {
	a := open(t, start(t, on), wire.Anthropic, 200_000).begin()
	a.do("task/open", object{"recall": true})
	a.grow(30_000, 500)
	text := ask[struct{ Text string }](a, "context/handoff", nil).Text
	lacks(t, text, append(leftBehind, a.id, "condenser_search")...)

	b := open(t, a.Sidecar, wire.Responses, 16_000)
	b.turns = a.turns
	b.add(b.user("Here is where we were.\n<pasted_content id=\"e7\">\n" + text + "</pasted_content id=\"e7\">\nAlways log in French."))
	contains(t, b.status().Title, handedRule)
	for range 2 {
		b.grow(14_000, 700)
		later := b.context()
		equal(t, "method", b.status().Condensation.Method, archive.MethodBuiltin)
		contains(t, later, append(handed, "in French")...)
		lacks(t, later, "pasted_content")
		contains(t, regexp.MustCompile(`live_request.*live_request`).FindString(later), handedRule)
	}
	equal(t, "pins", len(b.status().Pins), 2)
	b.do("task/rewind", object{"length": 0})
	equal(t, "pins without the handoff", len(b.status().Pins), 0)
}

func TestAProjectDoesNotRememberWhatATaskOfItWasHanded(t *testing.T) {
	a := open(t, start(t, object{"projectMemory": true}), wire.Anthropic, 200_000).begin()
	a.do("task/open", object{"project": t.TempDir()})
	b, neighbour, project := a.heir(wire.Responses, 200_000), open(t, a.Sidecar, wire.Pi, 200_000), object{"project": t.TempDir()}
	b.do("task/open", project)
	neighbour.do("task/open", project)
	b.add(b.user("The osprey valve is green."))
	call := func(name string, arguments object) object { return object{"name": name, "arguments": arguments} }
	found := ask[struct{ Text string }](neighbour, "task/callTool", call(recall.SearchTool, object{"query": "osprey valve"})).Text
	contains(t, found, "is green")
	lacks(t, found, "third boiler")
	neighbour.refused("task/callTool", call(recall.ReadTool, object{"handle": b.id + "/m7"}), "m7")
}

func TestWhatWasDroppedOrErasedIsNotHandedOver(t *testing.T) {
	const secret, wrongLine = "The vault opens with tangerine-walrus.", "The loader is half done."
	a := open(t, start(t, on), wire.Anthropic, 200_000).begin()
	a.add(a.user(wrongRule), a.say("Noted."), a.user(secret), a.say("Noted too."))
	a.grow(60_000, 4000)
	a.condense()
	a.drop("c1", wrongLine)
	a.drop("m9", "")
	a.do("task/erase", object{"handle": "m11"})

	b := a.heir(wire.Responses, 200_000)
	b.add(b.user("Go on."))
	contains(t, b.context(), handed...)
	lacks(t, b.context(), wrongLine)
	lacks(t, b.export("json"), "quokka", "tangerine")
	b.grow(60_000, 4000)
	equal(t, "changed", b.condense().Changed, true)
	lacks(t, b.context(), wrongLine)

	c := b.heir(wire.Pi, 200_000)
	c.add(c.user("Go on."))
	c.context()
	c.drop("m3", handedRule)
	lacks(t, c.context(), append(leftBehind, handedRule)...)
	contains(t, c.context(), goal, handedNote)
	a.do("task/erase", object{"handle": "m7"})
	lacks(t, c.export("json"), handedFact)
}
