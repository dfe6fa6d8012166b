package rpc_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/tools"
	"condenser/session/recall"
	"condenser/session/report"
)

func TestSearchRanksWordsPathsIdentifiersAndCJK(t *testing.T) {
	a := open(t, start(t, nil), wire.OpenAIChat, 20_000)
	a.add(
		a.user("The retry budget is per host."),
		a.say(words(1, 400)+" edited src/net/Backoff.go so that nextDelayFor is pure "+words(2, 400)),
		a.user("データベースの接続がタイムアウトします"),
		a.say("A budget is a number. I will retry."),
	)
	a.grow(12_000, 500)
	a.condense()
	for query, want := range map[string]string{
		"retry budget": "m1", "net/backoff.go": "m2", "/abs/src/net/Backoff.go": "m2", "DelayFor": "m2", "接続タイムアウト": "m3",
	} {
		hits := ask[struct{ Hits []recall.Hit }](a, "task/search", object{"query": query}).Hits
		equal(t, query, hits[0].Handle, want)
		if want == "m2" {
			contains(t, hits[0].Excerpt, "Backoff.go")
		}
	}
	a.refused("task/search", object{"query": " "}, "empty")
}

func TestReadPagesAnOriginalAndStaysInItsTask(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	text := strings.Repeat("naïve 🎉 ", 3000) + "end"
	a.add(a.user(text), a.say("Read."))
	var whole string
	for offset := 0; ; {
		page := ask[recall.Page](a, "task/read", object{"taskId": "", "handle": a.id + "/m1", "offset": offset})
		if whole, offset = whole+page.Text, page.NextOffset; offset == 0 {
			break
		}
	}
	equal(t, "text", whole, text)
	contains(t, ask[recall.Page](a, "task/read", object{"handle": "m1-m2", "limit": 99_000}).Text, text, "Read.")
	a.refused("task/read", object{"handle": "other/m1"}, "belongs to task")
}

func TestPinsSurviveWordForWordAndThoseThatCannotFitAreRefused(t *testing.T) {
	for _, settings := range []object{on, nil} {
		a := open(t, start(t, settings), wire.Anthropic, 20_000)
		a.grow(19_500, 150)
		lacks(t, joined(a.prepare().Messages), strings.Trim(string(encode(words(2, 150))), `"`))
		a.do("task/pin", object{"handle": "m5"})
		a.do("task/pin", object{"note": "Ship on the green branch only."})
		for range 3 {
			condensed, _ := wire.Anthropic.Parse(a.prepare().Messages[0])
			contains(t, condensed.Plain(), "Ship on the green branch only.", strings.TrimSpace(words(2, 150)))
			a.grow(19_500, 1500)
		}
		a.refused("task/pin", object{"note": words(1, 5000)}, "room for", "unpin")
		equal(t, "pins", len(a.do("task/unpin", object{"handle": "p1"}).Pins), 1)
		lacks(t, joined(a.prepare().Messages), "green branch")
	}
}

func TestTheCondensedMessageNamesTheToolsAsTheAgentSeesThem(t *testing.T) {
	const listing = "<system-reminder>\nThese can be loaded: mcp__condenser__condenser_read, mcp__condenser__condenser_search\n</system-reminder>"
	a := open(t, start(t, nil), wire.Anthropic, 20_000)
	a.add(a.user(listing), a.say("Noted."))
	for _, c := range []struct {
		tools []object
		want  string
	}{
		{[]object{{"name": "Read"}}, ""},
		{[]object{{"function": object{"name": "archive_condenser_read"}}}, "call archive_condenser_search(query)"},
		{[]object{{"name": "mcp__archive", "tools": []object{{"name": "condenser_read", "defer_loading": true}}}}, "namespace mcp__archive. Load them first"},
		{[]object{{"name": "ToolSearch"}}, `mcp__condenser__condenser_read(handle). The taskId is "task anthropic". Load them first, with ToolSearch.`},
	} {
		a.do("task/open", object{"tools": c.tools})
		a.grow(8000, 500)
		a.condense()
		if text := a.condensedText(); c.want == "" {
			lacks(t, text, "To find an original")
		} else {
			contains(t, text, c.want)
		}
	}
}

func TestAShellThatWasNeverUsedIsEnoughToRecall(t *testing.T) {
	command := object{"properties": object{"command": object{"type": "string"}}}
	for _, c := range []struct {
		frame object
		told  bool
	}{
		{object{"tools": []object{{"name": "Bash"}}}, true},
		{object{"tools": []object{{"type": "local_shell"}}}, true},
		{object{"tools": []object{{"function": object{"name": "run_in_terminal", "parameters": command}}}}, true},
		{object{"system": "Call it so:\n<execute_command>\n<command>ls</command>\n</execute_command>"}, true},
		{object{"tools": []object{{"name": "SlashCommand", "input_schema": command}, {"name": "KillShell"}}}, false},
	} {
		a := open(t, start(t, nil), wire.Anthropic, 20_000)
		a.do("task/open", c.frame)
		for turn := range 16 {
			a.add(a.user("Go on."), a.say(words(turn, 500)))
		}
		a.condense()
		equal(t, string(encode(c.frame)), strings.Contains(a.condensedText(), "search --as-agent"), c.told)
	}
}

func (a *agent) condensedText() string {
	return ask[recall.Page](a, "task/read", object{"handle": a.status().Condensation.Handle, "limit": 99_000}).Text
}

func TestAnAgentWithOnlyAShellIsGivenACommandThatWorks(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("it needs a POSIX shell")
	}
	a := open(t, start(t, nil), wire.OpenAIChat, 20_000)
	a.id = "-it's a $task"
	a.do("task/open", object{"format": wire.OpenAIChat, "model": object{"id": "test-model", "contextWindow": 20_000}})
	a.add(a.user("Your question is about the osprey."))
	a.grow(8000, 500)
	a.condense()
	command := regexp.MustCompile("run `(.* search .*)`").FindStringSubmatch(a.condensedText())[1]
	for _, command := range []string{command, strings.NewReplacer(" search ", " show ", "'your question'", "m1").Replace(command)} {
		output, _ := exec.Command("sh", "-c", command).CombinedOutput()
		contains(t, string(output), "about the osprey")
	}
}

func TestALatePinCondensesNothingAndOutlastsAnUndo(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	for range 2 {
		a.grow(15_000, 500)
		a.condense()
	}
	a.do("task/pin", object{"note": "Ship on Fridays."})
	contains(t, string(a.prepare().Messages[0]), "Ship on Fridays.")
	a.do("context/undo", nil)
	contains(t, string(a.prepare().Messages[0]), "Ship on Fridays.")
	equal(t, "condensations", len(a.condensations()), 2)
}

func (a *agent) search(params object) []recall.Hit {
	a.t.Helper()
	return ask[recall.Found](a, "task/search", params).Hits
}

func handlesOf(hits []recall.Hit) string {
	var handles []string
	for _, hit := range hits {
		handles = append(handles, hit.Handle)
	}
	slices.Sort(handles)
	return strings.Join(handles, " ")
}

func TestSearchFiltersAndKeepsUpWithTheHistory(t *testing.T) {
	a := open(t, start(t, nil), wire.Responses, 200_000)
	a.add(a.user("Watch the heron counter."), a.say("The heron counter is stuck."))
	equal(t, "at first", handlesOf(a.search(object{"query": "heron"})), "m1 m2")
	a.add(append(a.call("one"), a.results(words(1, 900)+"\nheron counter: 41\n"+words(2, 900), "one")...)...)
	for want, filter := range map[string]object{"m1": {"author": "human"}, "m5": {"tool": "BASH"}, "m2 m5": {"range": "m2-m900"}} {
		filter["query"] = "heron"
		equal(t, fmt.Sprint(filter), handlesOf(a.search(filter)), want)
	}
	a.refused("task/search", object{"query": "heron", "author": "user"}, "choose human")
	a.refused("task/search", object{"query": "heron", "range": "2-5"}, "m10-m80")

	hit := a.search(object{"query": "heron", "author": "tool"})[0]
	equal(t, "from the hit's offset", ask[recall.Page](a, "task/read", object{"handle": "m5", "offset": hit.Offset, "limit": hit.End - hit.Offset}).Text, hit.Excerpt)
	contains(t, ask[recall.Page](a, "task/read", object{"handle": "m5", "query": "heron", "limit": 100}).Text, "heron counter: 41")
}

func TestARangeGivesEachMessageAShare(t *testing.T) {
	a := open(t, start(t, nil), wire.OpenAIChat, 200_000)
	a.add(a.user(words(1, 9000)), a.say("A short answer."), a.user("Second paste. "+words(2, 9000)), a.say("The last word."))
	page := ask[recall.Page](a, "task/read", object{"handle": "m1-m4"})
	contains(t, page.Text, "read m1 from offset 3", "A short answer.", "Second paste.", "The last word.")
	equal(t, "next offset", page.NextOffset, 0)
}

func TestTheUserSearchesAllTasksAndAnAgentOnlyItsOwn(t *testing.T) {
	sidecar := start(t, nil)
	a, b := open(t, sidecar, wire.Anthropic, 200_000), open(t, sidecar, wire.Pi, 200_000)
	a.add(a.user("The invoice numbers restart each year."))
	b.add(b.user("Send the invoice."))
	hits := a.search(object{"query": "invoice numbers", "allTasks": true})
	equal(t, "tasks", hits[0].TaskID+", "+hits[1].TaskID, a.id+", "+b.id)

	call := func(arguments object) object { return object{"name": "condenser_search", "arguments": arguments} }
	text := ask[tools.Result](b, "task/callTool", call(object{"query": "invoice numbers", "allTasks": true})).Text
	equal(t, "the agent's answer", text, b.id+"/m1 (human): Send the invoice.")
	b.refused("task/callTool", call(object{"query": "invoice", "taskId": a.id}), "only task")
}

func TestAnAbandonedBranchIsTheUsersAloneAndCanBeReturnedTo(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.grow(15_000, 500)
	a.add(a.say("Shall I try the zeppelin design?"), a.user("Yes."))
	a.condense()
	before, length := joined(a.prepare().Messages), a.status().Length
	tip, zeppelin := fmt.Sprint("m", length), fmt.Sprint("m", length-1)
	a.do("task/rewind", object{"length": length - 2})
	a.add(a.say("Shall I try a balloon?"))

	equal(t, "an agent's hits", len(a.search(object{"query": "zeppelin"})), 0)
	a.refused("task/callTool", object{"name": "condenser_read", "arguments": object{"handle": zeppelin, "abandoned": true}}, "current branch")
	equal(t, "marked", a.search(object{"query": "zeppelin", "abandoned": true})[0].Abandoned, true)
	page := ask[recall.Page](a, "task/read", object{"handle": zeppelin + "-" + tip, "abandoned": true})
	contains(t, fmt.Sprint(page.Abandoned, page.Text), "true", "zeppelin", "Yes.")
	entries := ask[report.Outline](a, "task/outline", object{"branch": tip}).Entries
	equal(t, "the outline's marks", fmt.Sprint(entries[length-3].Abandoned, entries[length-1].Abandoned), "false true")

	branches := ask[struct{ Branches []report.Branch }](a, "task/branches", nil).Branches
	equal(t, "branches", fmt.Sprint(branches), fmt.Sprint([]report.Branch{{
		Handle: tip, First: zeppelin, Messages: 2, After: fmt.Sprint("m", length-2), Length: length, Preview: "Shall I try the zeppelin design?",
	}}))
	a.do("task/rewind", object{"handle": tip})
	equal(t, "the context after the return", joined(a.prepare().Messages), before)
	equal(t, "an agent's hits for the other branch", len(a.search(object{"query": "balloon"})), 0)
	a.refused("task/rewind", object{"handle": "m900"}, `no "m900"`)
}
