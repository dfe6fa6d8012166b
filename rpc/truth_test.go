package rpc_test

import (
	"net/http"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/report"
	"condenser/session/summary"
)

// This file checks that users are told what happened, and nothing else.

func TestAnEditToAnExportIsAppliedOrNamed(t *testing.T) {
	a := busyTask(t)
	whole := a.export("json")
	edited := func(old, edit string) string {
		contains(t, whole, old)
		return saved(t, strings.Replace(whole, old, edit, 1))
	}
	for field, path := range map[string]string{
		"pins":          edited("Ship on Fridays.", "Ship on Mondays."),
		"checkpoints":   edited(`"green"`, `"red"`),
		"condensations": edited("<condensed_history>", "<condensed_history>Corrected."),
		"system":        edited("You tend the report builder.", "You tend the garden."),
	} {
		contains(t, strings.Join(a.importAs("", path).Warnings, " "), `"`+field+`"`, "not applied")
	}

	imported := a.importAs("", edited(`"content":"Spaced <as> it came`, `"content":"Spaced as I like`))
	lacks(t, strings.Join(imported.Warnings, " "), "not applied")
	a.id = imported.TaskID
	contains(t, joined(a.prepare().Messages), "Spaced as I like")
}

func TestAnEditToWhatAnExportStoresMakesATaskOfItsOwn(t *testing.T) {
	a := busyTask(t)
	shown, stored, _ := strings.Cut(a.export("json"), `"stored":`)
	equal(t, "the task of an export as it was", a.importAs("", saved(t, shown+`"stored":`+stored)).TaskID, a.id)
	for _, old := range []string{"<condensed_history>", `"green`} {
		contains(t, stored, old)
		copied := *a
		copied.id = a.importAs("", saved(t, shown+`"stored":`+strings.ReplaceAll(stored, old, old+"Corrected."))).TaskID
		contains(t, copied.export("json"), old+"Corrected.")
	}
}

func TestAnExportNamesNoProcessSocketOrSettingsFile(t *testing.T) {
	h := newHosted(t, on)
	h.runs(500)
	h.follow()
	whole := h.export("json")
	lacks(t, whole, `"serving"`, `"origin"`)

	config := saved(t, `{"threshold": 0.33}`)
	foreign := `"head":{"serving":{"owner":"another","summarizer":"another's model"},"origin":{"config":` + string(encode(config)) + `},`
	contains(t, whole, `"head":{`)
	imported := h.importAs("copy", saved(t, strings.Replace(whole, `"head":{`, foreign, 1)))
	lacks(t, string(encode(imported)), "another's model")
	lacks(t, string(ask[raw](h.agent, "settings/get", object{"taskId": "copy"})), "0.33")
}

func TestAnEditToAnExportedMessageOutdatesItsLastSpelling(t *testing.T) {
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(a.user("Use port 80."))
	marked := object{"role": "user", "content": []object{{"type": "text", "text": "Use port 80.", "cache_control": object{"type": "ephemeral"}}}}
	a.do("task/sync", object{"messages": []object{marked}})
	a.id = a.importAs("", saved(t, strings.Replace(a.export("json"), `"content":"Use port 80."`, `"content":"Use port 90."`, 1))).TaskID
	contains(t, joined(a.prepare().Messages), "port 90")
}

func TestAnImportAnnouncesNoOldCondensation(t *testing.T) {
	importer := open(t, start(t, nil), wire.Anthropic, 40_000)
	onlooker := rpctest.Start(t, rpctest.Options{DataDir: importer.DataDir})
	importer.id = importer.importAs("copy", saved(t, busyTask(t).export("json"))).TaskID
	rpctest.Eventually(t, "the import to be seen", func() bool {
		return strings.Contains(string(encode(rpctest.Events[raw](onlooker, "context/didChange"))), `"copy"`)
	})
	made := importer.condense()
	for _, s := range []*rpctest.Sidecar{importer.Sidecar, onlooker} {
		heard := func() []report.Condensation { return rpctest.Events[report.Condensation](s, "context/didCondense") }
		rpctest.Eventually(t, "a condensation", func() bool { return len(heard()) > 0 })
		equal(t, "the first that is announced", heard()[0].Handle, made.Handle)
	}
}

func TestAPinnedCutResultIsSentOnceAndWhole(t *testing.T) {
	inEveryFormat(t, on, 40_000, func(t *testing.T, a *agent) {
		cuts := func() []report.Cut { return ask[struct{ Cuts []report.Cut }](a, "context/cuts", nil).Cuts }
		a.grow(20_000, 600)
		a.add(append(a.call("long"), a.results("Opening line.\n"+words(3, 3500)+"\nClosing line.", "long")...)...)
		a.add(a.exchange(50)...)
		a.add(a.exchange(50)...)
		ask[report.Condensation](a, "context/condense", object{"target": 3000})
		cut := cuts()[len(cuts())-1]

		a.do("task/pin", object{"handle": cut.Handle})
		equal(t, "times that it is sent", strings.Count(joined(a.prepare().Messages), "Opening line."), 1)
		equal(t, "its size", len([]rune(ask[report.Sent](a, "context/sent", object{"handle": cut.Handle}).Text)), cut.Characters)
		lacks(t, string(encode(cuts())), `"`+cut.Handle+`"`)

		a.do("task/unpin", object{"handle": cut.Handle})
		equal(t, "without the pin", cuts()[len(cuts())-1], cut)
	})
}

func TestAnAgentThatKeepsACutCopyGetsOnlyTheRestOfAPinnedResult(t *testing.T) {
	h := newHosted(t, object{"autoCondenseContext": true, "target": 0.5})
	h.extra = object{"compactsAt": 30_000, "model": object{"id": "claude-haiku-4-5", "contextWindow": 40_000}}
	h.runs(5000)
	h.runs(50_000)
	summary := h.compacts("user").Summary
	// Only a larger window, at that target, has room for such a pin.
	h.extra = object{"compactsAt": 950_000, "model": object{"id": "claude-haiku-4-5", "contextWindow": 1_000_000}}
	h.follow()
	cuts := ask[struct{ Cuts []report.Cut }](h.agent, "context/cuts", nil).Cuts
	equal(t, "whether a result was cut", len(cuts) > 0, true)
	lacks(t, h.command("pin m1"), "cut copy")
	contains(t, h.command("pin "+cuts[len(cuts)-1].Handle), "keeps its cut copy")

	sent, output := summary+h.prompt("Go on.").Text, words(2, 50_000)
	equal(t, "times that its start is sent", strings.Count(sent, "output of step2."), 1)
	equal(t, "times that its end is sent", strings.Count(sent, output[len(output)-200:]), 1)
	contains(t, sent, output[len(output)/2:][:200])
}

func TestAPinThatWasRedactedSaysSo(t *testing.T) {
	const secret = "Deploy with API_KEY=sk-ant-api03-Zq81LmNw0pXv7TgHj5KdR2sYb9CeUf4A."
	a := open(t, start(t, nil), wire.Anthropic, 40_000)
	a.add(a.user(secret))
	a.do("task/open", object{"project": t.TempDir()})
	slash := func(line string) string {
		return ask[struct{ Text string }](a, "plugin/command", object{"line": line}).Text
	}
	lacks(t, slash("pin Ship on Fridays.")+slash("project pin Ship on Fridays."), "redacted")
	for _, line := range []string{"pin m1", "pin " + secret, "project pin " + secret} {
		contains(t, slash(line), "looks like a secret")
	}
	printed, err := rpctest.Command(t, "--data-dir", a.DataDir, "pin", a.id, "--note", secret).CombinedOutput()
	equal(t, "error", err, nil)
	contains(t, string(printed), "looks like a secret")
}

func TestABuiltinSummaryWithACostSaysWhatWasPaidFor(t *testing.T) {
	a, _ := withModel(t, 40_000, nil)
	a.grow(20_000, 400)
	ask[raw](a, "context/preview", nil)
	a.grow(26_000, 400)
	a.configure(object{"summarizer": object{"provider": "builtin"}})
	ask[raw](a, "context/condense", object{"focus": "the tests"})
	rpctest.Eventually(t, "the notice", func() bool { return len(a.condensations()) > 0 })
	contains(t, a.condensations()[0].Message, "builtin summary, cost ", "to a model before the builtin took over")
}

func TestASummarizerIsMarkedFromAFailedTestUntilItWorks(t *testing.T) {
	a, model := withModel(t, 40_000, nil)
	other := rpctest.Start(t, rpctest.Options{DataDir: a.DataDir, Settings: modelSettings(model, nil)})
	failure := func() string { return rpctest.Call[summary.Writers](other, "summary/writers", object{}).Failure }
	model.Script(llmtest.Reply{Status: http.StatusUnauthorized})
	a.refused("summary/test", nil)
	contains(t, failure(), "401")
	contains(t, string(rpctest.Call[raw](other, "doctor/run", object{})), "failed its last test")
	a.grow(20_000, 400)
	a.condense()
	equal(t, "the mark after a summary", failure(), "")
}

func TestAnEditToWhatAnExportStoresIsAppliedOrNamed(t *testing.T) {
	a := busyTask(t)
	shown, stored, _ := strings.Cut(a.export("json"), `"stored":`)
	elsewhere := *a
	elsewhere.Sidecar = start(t, recalling)
	for field, edit := range map[string]struct {
		old, now string
		into     *agent
	}{
		"head.summary.title":     {`"title":"`, `"title":"Another `, &elsewhere},
		"head.summary.paused":    {`"paused":false`, `"paused":true`, a},
		"head.active":            {`"active":1,`, ``, a},
		"head.misspelled":        {`"head":{`, `"head":{"misspelled":1,`, a},
		"nodes.0.role":           {`"role":"user"`, `"role":"assistant"`, a},
		"records.0.tokensBefore": {`"tokensBefore":`, `"tokensBefore":1`, a},
	} {
		contains(t, stored, edit.old)
		imported := edit.into.importAs("", saved(t, shown+`"stored":`+strings.Replace(stored, edit.old, edit.now, 1)))
		contains(t, strings.Join(imported.Warnings, " "), `"stored.`+field+`"`, "not applied")
	}
}
