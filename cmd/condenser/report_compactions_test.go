package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"condenser/session/spending"
)

const rule, request = "Never push to the main branch", "Now rename the parser's package"

func wantDropped(t *testing.T, made spending.Compaction, turns int, dropped ...string) {
	t.Helper()
	if made.Turns != turns || !slices.Equal(made.Dropped, dropped) {
		t.Errorf("of %d turns it dropped %q, want %q of %d", made.Turns, made.Dropped, dropped, turns)
	}
}

func TestReportQuotesWhatEachCompactionDropped(t *testing.T) {
	log := claudeLog{name: "a"}
	log.say(rule)
	log.say("Log in with \x1b[2Jsk-ant-api03-" + strings.Repeat("aB3x", 12) + "\u202e\a please")
	log.say("yes")
	log.say("go on")
	before := log.reply(sonnet, 0, 50_000, 0)
	log.say("This turn is taken back by a rewind")
	log.parent = before
	tail := log.say(request)
	log.compact(fmt.Sprintf(`"preTokens":160000,"preservedSegment":{"headUuid":%q,"tailUuid":%q}`, tail, tail),
		"The tests said yes. The user wrote:\n- \"never push to the\n  main branch.\"\n- \"go on\"")
	log.reply(sonnet, 0, 30_000, 0)
	log.minute = 1
	log.say(strings.Repeat("long ", 100))
	log.compact("", "Nothing of note.")

	made := reportOn(t, log.lines...).Compactions
	if len(made) != 2 || made[1].TokensBefore != 160_000 || made[1].TokensAfter != 30_000 || made[0].TokensBefore != 30_000 || made[0].TokensAfter != 0 {
		t.Fatalf("got %+v", made)
	}
	wantDropped(t, made[1], 5, "Log in with [redacted] please", "yes")
	wantDropped(t, made[0], 4, rule, "go on", request, strings.Repeat("long ", 24)[:119]+"…")
}

func TestReportQuotesOnlyWordsThatAreTheHumansAndAreGone(t *testing.T) {
	log := claudeLog{name: "a"}
	log.add(`"type":"user","planContent":"Rename it.","message":{"role":"user","content":"Implement the following plan: Rename it."}`)
	log.say("Operation stopped by hook: another session is active")
	log.say(request + ". Then tidy up.\n" + rule + ".")
	log.work(1, 20_000)
	log.compact("", `The user wrote: "`+request+`. Then tidy up..."`)
	made := reportOn(t, log.lines...)
	wantDropped(t, made.Compactions[0], 1, "… "+rule+".")
	if kept := made.Estimates[0].Kept; kept.Turns != 1 {
		t.Errorf("it was tried on %d turns", kept.Turns)
	}
}

func TestReportQuotesWhatWasTypedBesideAResult(t *testing.T) {
	log := claudeLog{name: "a"}
	log.add(`"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"Edited."},{"type":"text","text":"` + rule + `"}]}`)
	log.compact("", "Nothing of note.")
	wantDropped(t, reportOn(t, log.lines...).Compactions[0], 1, rule)
}

func TestReportKnowsCondensersCompactionAndClaimsNoSavingTwice(t *testing.T) {
	log := claudeLog{name: "a"}
	log.say(rule)
	last := log.say(request)
	log.work(70, 20_000)
	log.add(`"type":"system","subtype":"compact_boundary","compactMetadata":{"preTokens":300}`)
	log.add(`"type":"user","rowSource":"hook","message":{"content":"<condensed_history>\n[m1] ` + rule + `\n</condensed_history>"}`)
	log.add(`"type":"user","copyOf":"` + last + `","message":{"content":"` + request + `"}`)
	log.work(1, 30_000)

	made := reportOn(t, log.lines...)
	wantDropped(t, made.Compactions[0], 2)
	if !made.Compactions[0].ByCondenser || made.Compactions[0].TokensBefore != 160_100 || made.Estimates[1].SavedDollars != 0 {
		t.Errorf("got %+v and %+v", made.Compactions, made.Estimates)
	}
}

func TestReportDoesNotGuessAtAnEncryptedSummary(t *testing.T) {
	say := func(words string) string { return codexRecord(0, "response_item", codexMessage("user", words)) }
	made := reportOn(t,
		codexStart(0, `"id":"a"`), say("<environment_context>\n<cwd>/work</cwd>\n</environment_context>"), say(rule), say(request),
		say("This turn is rolled back"), codexRecord(0, "event_msg", `{"type":"thread_rolled_back","num_turns":1}`),
		codexCount(0, 200_000, 200_000, 0, 500),
		codexRecord(1, "compacted", `{"message":"","replacement_history":[`+codexMessage("user", request)+`,{"type":"compaction","encrypted_content":"x"}]}`),
		codexCount(1, 200_000, 0, 0, 0), codexCount(2, 215_000, 15_000, 0, 0),
	).Compactions[0]
	wantDropped(t, made, 2, rule)
	if !made.Unreadable || made.TokensBefore != 200_500 || made.TokensAfter != 15_000 || !strings.Contains(made.Sentence, "encrypted") {
		t.Errorf("got %+v", made)
	}
}

func TestReportCountsNoTurnAsDroppedByASummaryThatItCannotRead(t *testing.T) {
	path := saveLog(t, t.TempDir(), "a.jsonl", codexStart(0, `"id":"a"`), codexRecord(0, "response_item", codexMessage("user", rule)), codexRecord(1, "compacted", `{}`))
	table, _, _ := reportAt(t, t.TempDir(), path)
	matches(t, table, `Compactions: 1\.\n`, rule)
}

func TestReportKnowsWhatOtherAgentsKeep(t *testing.T) {
	for name, log := range map[string]string{
		"pi": `{"type":"message","id":"1","message":{"role":"user","content":"RULE"}}
			{"type":"message","id":"x","parentId":"1","message":{"role":"user","content":"An abandoned branch"}}
			{"type":"message","id":"2","parentId":"1","message":{"role":"user","content":"REQUEST"}}
			{"type":"compaction","id":"3","parentId":"2","summary":"Work.","firstKeptEntryId":"2"}`,
		"old pi": `{"type":"session"}
			{"type":"message","message":{"role":"user","content":"RULE"}}
			{"type":"message","message":{"role":"user","content":"REQUEST"}}
			{"type":"compaction","summary":"Work.","firstKeptEntryIndex":2}`,
		"Gemini CLI": `{"sessionId":"s","projectHash":"p"}
			{"id":"1","type":"user","content":"RULE"}
			{"id":"x","type":"user","content":"A turn that is rewound"}
			{"$rewindTo":"x"}
			{"id":"2","type":"user","content":"REQUEST"}
			{"id":"3","type":"user","content":[{"text":"<state_snapshot>Work.</state_snapshot>"}]}
			{"id":"4","type":"user","content":"REQUEST"}`,
		"opencode": `{"info":{"id":"ses_1"},"messages":[{"info":{"id":"1","role":"user"},"parts":[{"type":"text","text":"RULE"}]},` +
			`{"info":{"id":"2","role":"user"},"parts":[{"type":"text","text":"REQUEST"}]},` +
			`{"info":{"id":"3","role":"user"},"parts":[{"type":"compaction","tail_start_id":"2"}]},` +
			`{"info":{"id":"4","role":"assistant","summary":true,"finish":"stop"},"parts":[{"type":"text","text":"Work."}]}]}`,
		"Copilot CLI": `{"type":"user.message","data":{"content":"RULE"}}
			{"type":"user.message","data":{"content":"REQUEST"}}
			{"type":"session.compaction_complete","data":{"success":false}}
			{"type":"session.compaction_complete","data":{"success":true,"summaryContent":"Asked: REQUEST"}}`,
		"Roo Code": `[{"role":"user","ts":1,"content":"<task>RULE</task>"},{"role":"user","ts":2,"content":"<user_message>REQUEST</user_message>"},` +
			`{"role":"user","ts":3,"isSummary":true,"content":"Asked: REQUEST"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			made := reportOn(t, strings.NewReplacer("RULE", rule, "REQUEST", request).Replace(log)).Compactions
			if len(made) != 1 {
				t.Fatalf("got %+v", made)
			}
			wantDropped(t, made[0], 2, rule)
		})
	}
}

func TestReportClaimsNoSavingWhereCondenserWouldDoNothing(t *testing.T) {
	log := claudeLog{name: "a"}
	// These calls miss the cache, as no simulation would have them do.
	for size := 20_000; size < 40_000; size += 2000 {
		log.reply(sonnet, 0, size, 100)
	}
	made := reportOn(t, log.lines...)
	for _, estimate := range made.Estimates {
		wantDollars(t, estimate.Label, estimate.Dollars, made.Total.Dollars)
		matches(t, estimate.Change, "much the same")
	}
}

func TestReportClaimsNoSavingThatTheUserOrAGatewayHasMade(t *testing.T) {
	for name, shrink := range map[string]func(*claudeLog){
		"the user":  func(log *claudeLog) { log.compact(`"trigger":"manual","preTokens":90000`, "A summary.") },
		"a gateway": func(*claudeLog) {},
	} {
		log := claudeLog{name: "a"}
		for range 6 {
			log.work(30, 30_000)
			shrink(&log)
		}
		if byDefault := reportOn(t, log.lines...).Estimates[0]; byDefault.SavedDollars != 0 || byDefault.Condensations != 0 {
			t.Errorf("where %s keeps the context under 90k: %+v", name, byDefault)
		}
	}
}

func TestReportChargesASummaryThatWasWrittenInVain(t *testing.T) {
	log := claudeLog{name: "a"}
	log.work(52, 20_000)
	byDefault := reportOn(t, log.lines...).Estimates[0]
	if byDefault.Condensations != 0 || byDefault.SummaryDollars == 0 {
		t.Errorf("just under the threshold: %+v", byDefault)
	}
	wantDollars(t, "the loss", -byDefault.SavedDollars, byDefault.SummaryDollars)
}

func TestReportEstimatesASavingAndALoss(t *testing.T) {
	log := claudeLog{name: "a"}
	size := log.work(66, 20_000)
	// It ends just after Condenser would have paid for a summary, and before the agent would have.
	loss := reportOn(t, log.lines...).Estimates[0]
	if loss.SavedDollars >= 0 || loss.SummaryDollars <= 0 || loss.Condensations != 1 || !strings.Contains(loss.Change, "a loss of") {
		t.Errorf("got %+v", loss)
	}

	for range 100 {
		log.reply(sonnet, size, 0, 100)
	}
	made := reportOn(t, log.lines...)
	if economy := made.Estimates[1]; economy.SavedDollars < made.Total.Dollars/5 || !strings.Contains(economy.Change, "a saving of") {
		t.Errorf("got %+v of %+v", economy, made.Total)
	}
	matches(t, made.Avoidable.Remedy, "`condenser run --economy")
	matches(t, made.Notes.Estimate, "An estimate")

	// A fork has nothing of its own to save on.
	folder := t.TempDir()
	saveLog(t, folder, "a.jsonl", log.lines...)
	saveLog(t, folder, "fork.jsonl", log.lines...)
	wantDollars(t, "the saving beside a fork", reportJSON(t, t.TempDir(), folder).Estimates[1].SavedDollars, made.Estimates[1].SavedDollars)
}

func TestReportCountsAsKeptOnlyWhatTheLedgerHasRoomFor(t *testing.T) {
	keptOf := func(turns, sentences int) spending.Kept {
		log := claudeLog{name: "a"}
		for turn := range turns {
			var words strings.Builder
			for sentence := range sentences {
				fmt.Fprintf(&words, "Rename function %d in module %d and tell me when it works. ", sentence, turn)
			}
			log.say(words.String())
			log.reply(sonnet, 20_000, 0, 0)
		}
		log.compact(`"preTokens":170000`, "The user asked for renames.")
		return *reportOn(t, log.lines...).Estimates[0].Kept
	}
	if kept := keptOf(30, 1); kept.Turns != 30 || kept.ByCondenser != 30 || kept.ByAgent != 0 {
		t.Errorf("of short turns: %+v", kept)
	}
	if kept := keptOf(100, 60); kept.Turns != 100 || kept.ByCondenser == 0 || kept.ByCondenser > 30 {
		t.Errorf("of 80k tokens of turns, in a room of about 20k: %+v", kept)
	}
}
