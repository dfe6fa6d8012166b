package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"condenser/session/spending"
)

func TestReportSaysWhereTheMoneyWent(t *testing.T) {
	log := claudeLog{name: "a", folder: "/work/shop"}
	log.reply(sonnet, 0, 20_000, 1000)
	log.reply(sonnet, 20_000, 10_000, 1000)
	log.reply(sonnet, 30_000, 10_000, 1000)
	log.minute = 10
	log.reply(sonnet, 0, 50_000, 1000)

	made := reportOn(t, log.lines...)
	wantTotal(t, made, 4, 0.4125)
	for at, want := range []float64{
		0.075 + 2*0.006, // the fixed 20k are written once and read twice
		0.003,           // 10k of history are read once
		3 * 0.0375,      // 10k are new three times
		0.15,            // 40k are written again after the pause
		0.06,
	} {
		wantDollars(t, made.Parts[at].Label, made.Parts[at].Dollars, want)
	}
	if made.Avoidable.Kind != spending.ExpiredCaches || !strings.Contains(made.Avoidable.Remedy, "pause") {
		t.Errorf("the avoidable part is %+v", made.Avoidable)
	}
}

func TestReportBlamesNoPauseThatTheHourCacheOutlasts(t *testing.T) {
	log := claudeLog{name: "a"}
	log.add(strings.Replace(claudeReply("1", sonnet, 0, 20_000, 0), `"output`, `"cache_creation":{"ephemeral_1h_input_tokens":20000},"output`, 1))
	log.minute = 30
	log.reply(haiku, 0, 20_000, 0)

	made := reportOn(t, log.lines...)
	wantTotal(t, made, 2, 0.12+0.025)
	wantDollars(t, "the fixed prompt", made.Parts[0].Dollars, 0.145)
}

func TestReportHasNoRemedyForATrifle(t *testing.T) {
	log := claudeLog{name: "a"}
	log.reply(sonnet, 0, 2000, 30_000)
	if made := reportOn(t, log.lines...); made.Avoidable != nil {
		t.Errorf("got %+v", made.Avoidable)
	}
}

func TestReportTakesNoResumedHistoryForAFixedPrompt(t *testing.T) {
	folder := t.TempDir()
	resumed, fresh := claudeLog{name: "resumed"}, claudeLog{name: "fresh"}
	resumed.reply(sonnet, 150_000, 0, 0)
	fresh.reply(sonnet, 10_000, 0, 0)
	saveLog(t, folder, "resumed.jsonl", resumed.lines...)
	if parts := reportJSON(t, t.TempDir(), folder).Parts; parts[0].Tokens != 20_000 || parts[1].Tokens != 130_000 {
		t.Errorf("alone, it has %+v", parts)
	}
	saveLog(t, folder, "fresh.jsonl", fresh.lines...)
	if parts := reportJSON(t, t.TempDir(), folder).Parts; parts[0].Tokens != 2*10_000 || parts[1].Tokens != 140_000 {
		t.Errorf("beside a log that shows the fixed prompt, it has %+v", parts)
	}
}

func TestReportBelievesALargeFixedPromptThatRecurs(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		log := claudeLog{name: name}
		log.reply(sonnet, 80_000, 0, 0)
		saveLog(t, folder, name+".jsonl", log.lines...)
	}
	if made := reportJSON(t, t.TempDir(), folder); made.Parts[0].Tokens != 240_000 || made.Avoidable.Kind != spending.FixedPrompt {
		t.Errorf("got %+v", made.Parts)
	}
}

func TestReportCountsEachOfClaudeCodesCallsOnce(t *testing.T) {
	home := t.TempDir()
	log := claudeLog{name: "a", folder: "/work/shop"}
	log.say("Fix the parser")
	log.add(claudeReply("first", sonnet, 0, 20_000, 1))
	start := log.add(claudeReply("first", sonnet, 0, 20_000, 1000)) // $0.09
	log.say("Try a regexp")
	log.reply(sonnet, 20_000, 0, 0) // $0.006, though it is rewound
	log.parent = start
	log.say("Ask a sub-agent")
	log.add(`"type":"progress","data":{"agentId":"x","message":{` + claudeReply("inner", haiku, 0, 8000, 1) + `}}`)
	log.add(claudeReply("error", "<synthetic>", 0, 0, 0))
	log.compact(`"preTokens":21000`, "A summary.")
	log.reply(sonnet, 20_000, 0, 0) // $0.006
	saveLog(t, home, ".claude/projects/shop/a.jsonl", log.lines...)

	inner := claudeLog{name: "x", folder: "/work/shop", fields: `"isSidechain":true,"agentId":"x",`, minute: 1}
	inner.add(claudeReply("inner", haiku, 0, 8000, 2000)) // $0.02
	inner.reply(haiku, 8000, 0, 0)                        // $0.0008
	saveLog(t, home, ".claude/projects/shop/a/subagents/agent-x.jsonl", inner.lines...)

	fork := claudeLog{name: "b", folder: "/work/shop", lines: log.lines, minute: 2}
	fork.reply(sonnet, 20_000, 0, 1000) // $0.021
	saveLog(t, home, ".claude/projects/shop/b.jsonl", fork.lines...)

	made := reportJSON(t, home)
	wantTotal(t, made, 6, 0.1438)
	if made.Logs != 3 || len(made.Compactions) != 1 || len(made.Models) != 2 {
		t.Errorf("got %d logs, %+v and %+v", made.Logs, made.Compactions, made.Models)
	}
}

func TestReportCountsEachOfCodexsCallsOnceAndAtItsTier(t *testing.T) {
	const nextWeek = 7 * 24 * 60
	home := t.TempDir()
	// $0.04, and $0.195 in the higher tier.
	counts := func(minute int) string {
		first := codexCount(minute, 10_000, 10_000, 0, 1000)
		return first + "\n" + first + "\n" + codexCount(minute, 310_000, 300_000, 290_000, 0) + "\n"
	}
	const days = ".codex/sessions/2026/03/04/rollout-"
	saveLog(t, home, days+"fork.jsonl", codexStart(nextWeek, `"id":"fork","forked_from_id":"parent"`), counts(nextWeek), codexCount(nextWeek, 320_000, 10_000, 10_000, 0))
	saveLog(t, home, days+"parent.jsonl", codexStart(0, `"id":"parent"`), counts(0))
	saveLog(t, home, days+"grandchild.jsonl", codexStart(nextWeek+1, `"id":"grandchild","source":{"subagent":{"thread_spawn":{"parent_thread_id":"fork"}}}`), counts(nextWeek+1))
	saveLog(t, home, days+"stranger.jsonl", codexStart(0, `"id":"stranger"`), codexCount(0, 10_000, 10_000, 0, 1000))

	made := reportJSON(t, home)
	wantTotal(t, made, 4, 0.04+0.195+0.0025+0.04)
	if len(made.Weeks) != 2 || made.Weeks[0].Start != "2026-03-02" || made.Weeks[1].Start != "2026-03-09" {
		t.Fatalf("the weeks are %+v", made.Weeks)
	}
	wantDollars(t, "the fork's week", made.Weeks[1].Dollars, 0.0025)
}

func TestReportCountsTheCallForCodexsCompaction(t *testing.T) {
	recorded := func(id string, input int) string {
		return codexRecord(0, "token_usage_record", fmt.Sprintf(`{"response_id":%q,"usage":{"input_tokens":%d}}`, id, input))
	}
	made := reportOn(t, codexStart(0, `"id":"a"`),
		recorded("turn", 40_000), codexCount(0, 40_000, 40_000, 0, 0),
		recorded("summary", 50_000), codexRecord(0, "compacted", `{}`), codexCount(0, 40_000, 0, 0, 0),
		codexCount(0, 50_000, 10_000, 0, 0), recorded("next", 10_000))
	wantTotal(t, made, 3, 0.25)
}

// In each log one call has 10k tokens that are fresh, 10k from the cache and 1k of output, which is $0.04 + $0.0025.
func TestReportReadsEveryAgentsUsage(t *testing.T) {
	const inTokens = `"inputTokens":20000,"cacheReadTokens":10000,"outputTokens":1000`
	const piReply = `{"type":"message","id":"1","timestamp":"2026-03-04T12:00:00Z","message":{"role":"assistant","model":"gpt-5.4","content":[],"usage":{"input":10000,"cacheRead":10000,"output":1000}}}`
	const geminiReply = `{"id":"1","type":"gemini","model":"gpt-5.4","content":"Done.","tokens":{"input":20000,"cached":10000,"output":600,"thoughts":400}}`
	const rooHistory = `[{"role":"user","ts":2,"content":[{"type":"text","text":"<environment_details><model>gpt-5.4</model></environment_details>"}]},{"role":"assistant","ts":3,"content":"Done."}]`
	for name, files := range map[string]map[string]string{
		"pi, and its fork": {"a.jsonl": piReply, "b.jsonl": piReply},
		"Gemini CLI":       {"a.jsonl": `{"sessionId":"s","projectHash":"p"}` + "\n" + geminiReply + "\n" + geminiReply},
		"old Gemini CLI":   {"a.json": `{"sessionId":"s","projectHash":"p","messages":[` + geminiReply + `]}`},
		"opencode": {"a.json": `{"info":{"id":"ses_1"},"messages":[{"info":{"role":"assistant","modelID":"gpt-5.4",
			"tokens":{"input":10000,"output":600,"reasoning":400,"cache":{"read":10000}}},"parts":[]}]}`},
		"old opencode": {"a.json": `{"info":{"id":"ses_1"},"messages":[{"info":{"role":"assistant","modelID":"gpt-5.4",
			"tokens":{"total":21000,"input":10000,"output":1000,"reasoning":400,"cache":{"read":10000}}},"parts":[]}]}`},
		"Copilot CLI": {"a.jsonl": `{"type":"session.start","data":{}}
			{"type":"session.usage_record","id":"1","data":{"usage":{"model":"gpt-5.4",` + inTokens + `}}}
			{"type":"session.shutdown","id":"2","data":{"modelMetrics":{"gpt-5.4":{"usage":{` + inTokens + `}}}}}`},
		"old Copilot CLI": {"a.jsonl": `{"type":"session.start","data":{}}
			{"type":"session.shutdown","id":"2","data":{"modelMetrics":{"gpt-5.4":{"usage":{` + inTokens + `}}}}}`},
		"Cline": {"a.messages.json": `{"sessionId":"s","updated_at":"","messages":[{"role":"user","content":"Go"},
			{"role":"assistant","content":"Done.","modelInfo":{"id":"gpt-5.4"},"metrics":{` + inTokens + `}}]}`},
		"Roo Code": {
			"api_conversation_history.json": rooHistory,
			"ui_messages.json":              `[{"ts":1,"say":"api_req_started","text":"{\"tokensIn\":20000,\"cacheReads\":10000,\"tokensOut\":1000}"}]`,
		},
		"mini-swe-agent": {"a.traj.json": `{"trajectory_format":"1","messages":[{"role":"user","content":"Go"},{"role":"assistant","content":"Done.",
			"extra":{"response":{"model":"gpt-5.4","usage":{"prompt_tokens":20000,"completion_tokens":1000,"prompt_tokens_details":{"cached_tokens":10000}}}}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			for name, text := range files {
				saveLog(t, folder, name, text)
			}
			wantTotal(t, reportJSON(t, t.TempDir(), folder), 1, 0.0425)
		})
	}
}

func TestReportPricesARunsTotalAtTheTierOfItsAverageCall(t *testing.T) {
	made := reportOn(t, `{"trajectory":[],"history":[],"replay_config":{"agent":{"model":{"name":"gpt-5.4"}}},"info":{"model_stats":{"tokens_sent":1000000,"api_calls":10}}}`)
	wantTotal(t, made, 10, 2.5)
	matches(t, made.Notes.Prices, "list prices", "1 log are rough")
	if len(made.Estimates) > 0 {
		t.Errorf("a total can't be simulated, yet it has %+v", made.Estimates)
	}
}

func TestReportGivesAnUnknownModelNoPrice(t *testing.T) {
	log := claudeLog{name: "a"}
	log.reply("claude-sonnet-9-9", 0, 20_000, 1000)
	path := saveLog(t, t.TempDir(), "a.jsonl", log.lines...)
	if made := reportJSON(t, t.TempDir(), path); made.Total.Dollars != 0 || made.Total.UnpricedTokens != 21_000 || len(made.Estimates) != 0 {
		t.Errorf("got %+v", made)
	}
	table, _, _ := reportAt(t, t.TempDir(), path)
	matches(t, table, `Cost: unknown`, `claude-sonnet-9-9\s\(21k\stokens\)`)
	if strings.Contains(table, "$") {
		t.Errorf("a price in:\n%s", table)
	}
}

func TestReportTellsProjectsApart(t *testing.T) {
	folder := t.TempDir()
	for at, worked := range []string{"/home/api", "/work/api", "/work/api/.worktrees/feature/login", `C:\code\shop`, `C:\code\shop`, `C:\code\shop`} {
		log := claudeLog{name: fmt.Sprint(at), folder: worked}
		log.reply(haiku, 10_000, 0, 0)
		saveLog(t, folder, log.name+".jsonl", log.lines...)
	}
	var got []string
	for _, project := range reportJSON(t, t.TempDir(), folder).Projects {
		got = append(got, fmt.Sprintf("%s %.3f", project.Name, project.Dollars))
	}
	if want := []string{"shop 0.003", "work/api 0.002", "home/api 0.001"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
