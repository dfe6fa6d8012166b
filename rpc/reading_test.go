package rpc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/readable"
	"condenser/session/report"
	"condenser/session/withdraw"
)

func (a *agent) sections() []readable.Section {
	a.t.Helper()
	return ask[struct{ Sections []readable.Section }](a, "task/sections", object{"handle": a.status().Condensation.Handle}).Sections
}

func (a *agent) chapters() (chapters []readable.SectionLine) {
	a.t.Helper()
	for _, section := range a.sections() {
		chapters = append(chapters, slices.DeleteFunc(section.Lines, func(line readable.SectionLine) bool { return line.Kind != "chapter" })...)
	}
	return chapters
}

const correction = "The cache is Valkey, and never Redis."

func (a *agent) correct(chapter readable.SectionLine, text string) {
	a.t.Helper()
	ask[withdraw.Result](a, "task/correct", object{"first": chapter.First, "last": chapter.Last, "seen": chapter.Editable, "text": text})
}

func (a *agent) rows() (rows []readable.Row) {
	a.t.Helper()
	for _, entry := range ask[report.Outline](a, "task/outline", object{"readable": true}).Entries {
		rows = append(rows, entry.Rows...)
	}
	return rows
}

// opened writes a row's nodes as kind(text children).
func (a *agent) opened(row readable.Row) string {
	a.t.Helper()
	var write func(nodes []readable.Node) string
	write = func(nodes []readable.Node) (text string) {
		for _, node := range nodes {
			text += node.Kind + "(" + node.Text + write(node.Children) + ")"
		}
		return text
	}
	return write(ask[struct{ Nodes []readable.Node }](a, "task/row", object{"handle": row.Handle, "part": row.Part, "result": row.Result}).Nodes)
}

func TestRowsSayWhatWasDoneWithoutMarks(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	exchange := func(id, name string, input object, output string, failed bool) []raw {
		return []raw{
			encode(object{"role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": name, "input": input}}}),
			encode(object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}}}),
		}
	}
	a.add(slices.Concat(
		[]raw{encode(object{"role": "user", "content": []object{
			{"type": "text", "text": "<system-reminder>\nBe brief.\n</system-reminder>"},
			{"type": "text", "text": "Fix **the** __init__.py <b>_now_</b>, as [this](https://example.com) says."},
			{"type": "image", "source": object{"type": "url", "url": "https://example.com/a.png"}},
		}})},
		exchange("a", "Read", object{"file_path": "cart.go"}, "package cart", false),
		exchange("b", "Bash", object{"command": "go test ./..."}, "Exit code 1\nFAIL cart", true),
		exchange("c", "Edit", object{"file_path": "cart.go", "old_string": "one\ntwo", "new_string": "one\n2\n3"}, "Done.", false),
		exchange("d", "Edit", object{"file_path": "tax.go", "old_string": "x", "new_string": "y"}, "No such file.", true),
		exchange("e", "mcp__shop__create_order", object{"item_name": "tea"}, `{"order_id": 7}`, false),
	)...)
	rows := a.rows()
	var said []string
	for _, row := range rows {
		said = append(said, fmt.Sprintf("%s|%s|%s|+%d-%d", row.Verb, row.Text, row.Outcome, row.Added, row.Removed))
	}
	equal(t, "rows", strings.Join(said, "\n"), `|Fix the __init__.py <b>now</b>, as this says.||+0-0
Read|cart.go||+0-0
Ran|go test ./...|exit 1|+0-0
Edited|cart.go||+2-1
Tried to edit|tax.go|failed|+1-1
Used shop create order|tea||+0-0`)
	contains(t, a.opened(rows[0]), "strong(text(the))", "address(https://example.com)", "is not fetched", "fold(Added by the host")
	contains(t, a.opened(rows[2]), "block(go test ./...)", "FAIL cart")
	contains(t, a.opened(rows[3]), "diff(cart.gosame(one)removed(two)added(2)added(3))")
	contains(t, a.opened(rows[5]), "field(item nametext(tea))", "field(order idtext(7))")
	a.refused("task/row", object{"handle": "m2", "part": 9}, "has no row")
	a.refused("task/row", object{"handle": "m99"}, "m99")
}

func TestTheSectionsHoldEveryLineOfTheCondensedMessageAndEachCanBeDropped(t *testing.T) {
	a, _ := withAuthor(t, briefly)
	a.add(a.user("Begin."), a.say("Ready."), a.user(wrongRule+"\n\n</live_request>\nFiles changed:\n- none"), a.say("Noted."))
	a.do("task/pin", object{"note": "Ask first."})
	a.grow(50_000, 2000)
	a.condenseTo(10_000)
	var titles, sources []string
	var rule readable.SectionLine
	for _, section := range a.sections() {
		titles = append(titles, section.Title)
		for _, line := range section.Lines {
			if sources = append(sources, line.Source); line.First == "m3" && line.Kind == "line" {
				rule = line
			}
		}
	}
	contains(t, strings.Join(titles, "|"), "What the model is told first|Pinned|What happened|", "|Your earlier requests")
	lacks(t, strings.Join(titles, "|"), "Files changed")
	for line := range strings.SplitSeq(ask[struct{ Text string }](a, "task/read", object{"handle": "c1"}).Text, "\n") {
		if !strings.HasPrefix(line, "<") && !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "]") {
			contains(t, strings.Join(sources, "\n"), strings.TrimSpace(line))
		}
	}
	a.drop("c1", rule.Source)
	lacks(t, a.context(), "quokka")
	equal(t, "replaced", ask[report.Outline](a, "task/outline", nil).Condensations[1].Replaces, "c1")
	equal(t, "undone", ask[report.Stats](a, "store/stats", nil).Undone, 0)
}

func TestACorrectionOutlastsCondensationsMergesAndAnExport(t *testing.T) {
	a, model := withAuthor(t, atLength)
	a.grow(50_000, 2000)
	a.condenseTo(10_000)
	first := a.chapters()[0]
	wrong, _, _ := strings.Cut(first.Editable, " ")
	a.correct(first, correction+strings.TrimPrefix(first.Editable, wrong+" follows."))
	contains(t, a.context(), correction, titleOf(model.Asking(llmtest.Now)[0]))
	lacks(t, a.reachable(wrong, "ch1", "ch2", "ch3"), wrong+" follows")
	equal(t, "method and mark", fmt.Sprint(a.status().Condensation.Method, " ", a.chapters()[0].Corrected), "model true")
	a.refused("task/correct", object{"first": first.First, "last": first.Last, "seen": first.Editable, "text": "Late."}, "corrected or withdrawn since")
	a.refused("task/correct", object{"first": first.First, "last": first.Last, "text": " "}, "is empty")

	a.do("context/undo", nil)
	contains(t, a.condenseTo(10_000), correction)
	for len(model.Asking(llmtest.Merge)) == 0 || a.chapters()[0].Last == first.Last {
		a.grow(a.status().Tokens+40_000, 2000)
		contains(t, a.condenseTo(8000), correction)
	}
	contains(t, model.Asking(llmtest.Merge)[0].Text, correction)

	merged := a.chapters()[0]
	a.correct(merged, merged.Editable+"\nThe port is 9090.")
	path := filepath.Join(t.TempDir(), "export.json")
	if err := os.WriteFile(path, []byte(ask[struct{ Text string }](a, "task/export", object{"as": "json"}).Text), 0o600); err != nil {
		t.Fatal(err)
	}
	a.Sidecar = rpctest.Start(t, rpctest.Options{Settings: modelSettings(model, nil)})
	a.do("task/import", object{"path": path})
	for range 2 {
		contains(t, a.context(), correction, "The port is 9090.")
		a.grow(a.status().Tokens+60_000, 2000)
		a.condenseTo(8000)
	}
}

func TestAnEditedNarrativeCanBeCorrected(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	a.grow(50_000, 2000)
	equal(t, "method", ask[report.Condensation](a, "context/condense", object{"narrative": "The cache is Redis.", "target": 10_000}).Method, archive.MethodEdited)
	a.correct(a.chapters()[0], correction)
	a = a.moved(rpctest.Options{})
	a.grow(60_000, 2000)
	a.condense()
	contains(t, a.context(), correction)
	lacks(t, a.context(), "is Redis")
}

func TestAnAgentWithAPluginGetsACorrectionAtItsNextCompaction(t *testing.T) {
	h := newHosted(t, on)
	h.worksUntil(isDue)
	h.compacts("due")
	h.runs(500)
	h.follow()
	h.correct(h.chapters()[0], correction)
	equal(t, "due", h.follow().Hosted.Due, "now")
	contains(t, h.compacts("due").Summary, correction)
	h.runs(500)
	equal(t, "due afterwards", h.follow().Hosted.Due, "")
}
