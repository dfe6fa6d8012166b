package session

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/report"
	"condenser/session/summary"
)

const economyTask = "t"

// spender is an agent with a 1M window, on a clock that only the test moves.
type spender struct {
	t         *testing.T
	m         *Manager
	calls     int
	summaries atomic.Int32
}

func spending(t *testing.T, settings string, play func(*spender)) {
	tokens.Count("The vocabulary loads outside the test's clock.")
	synctest.Test(t, func(t *testing.T) {
		parsed, err := experiments.Default().With([]byte(`{"autoCondenseContext": true, ` + settings + `}`))
		s := &spender{t: t, m: New(Options{DataDir: t.TempDir(), Settings: parsed})}
		defer s.m.Close()
		s.check(err)
		_, err = s.m.Open(OpenParams{TaskID: economyTask, Format: wire.Anthropic, Model: archive.Model{ID: "claude-opus-5"}})
		s.check(err)
		s.add(nil, `{"role":"user","content":"Read the reports."}`)
		play(s)
	})
}

func (s *spender) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *spender) Generate(context.Context, llm.Request) (llm.Reply, error) {
	s.summaries.Add(1)
	time.Sleep(20 * time.Second)
	return llm.Reply{Text: "The early reports are read."}, nil
}

func (s *spender) offerModel() {
	s.m.SetAccess(summary.Access{HostModel: &archive.Model{ID: "claude-opus-5"}, Host: func(string) llm.Client { return s }})
}

func (s *spender) add(usage json.RawMessage, messages ...string) {
	params := AppendParams{TaskID: economyTask, Usage: usage}
	for _, message := range messages {
		params.Messages = append(params.Messages, []byte(message))
	}
	_, err := s.m.Append(params)
	s.check(err)
}

// ask returns the condensation that the request made, if any.
func (s *spender) ask() *report.Condensation {
	began := time.Now()
	sent, err := s.m.Prepare(context.Background(), PrepareParams{TaskID: economyTask})
	s.check(err)
	if time.Since(began) > 0 {
		s.t.Errorf("a request that fits waited %s", time.Since(began))
	}
	return sent.Condensation
}

// work adds about that many thousand tokens in tool calls, and then asks.
func (s *spender) work(thousands int) *report.Condensation {
	var messages []string
	for range thousands / 2 {
		s.calls++
		messages = append(messages,
			fmt.Sprintf(`{"role":"assistant","content":[{"type":"tool_use","id":"c%d","name":"read","input":{}}]}`, s.calls),
			fmt.Sprintf(`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%d","content":"%d%s"}]}`, s.calls, s.calls, strings.Repeat(" word", 1970)))
	}
	s.add(nil, messages...)
	return s.ask()
}

func (s *spender) speakAfter(pause time.Duration) *report.Condensation {
	time.Sleep(pause)
	s.add(nil, `{"role":"assistant","content":"Done."}`, `{"role":"user","content":"Go on."}`)
	return s.ask()
}

func (s *spender) status() report.Status {
	status, err := s.m.Status(economyTask)
	s.check(err)
	return status
}

func (s *spender) want(when string, made *report.Condensation, cause archive.Cause) {
	s.t.Helper()
	var got archive.Cause
	if made != nil {
		got = made.Cause
	}
	if got != cause {
		s.t.Fatalf("%s, at %d tokens: the cause is %q, want %q", when, s.status().Tokens, got, cause)
	}
}

func TestEconomyCondensesALargeContextWhoseCacheHasExpired(t *testing.T) {
	spending(t, `"economy": true`, func(s *spender) {
		s.work(20)
		s.want("small and cold", s.speakAfter(time.Hour), "")
		s.work(10)
		s.want("large and warm", s.speakAfter(4*time.Minute), "")
		made := s.speakAfter(6 * time.Minute)
		s.want("large and cold", made, archive.CauseColdCache)
		if made.TokensAfter > 10_000 || *made.Cost.CacheRebuildDollars != 0 || !strings.Contains(made.Sentence(), "cache had expired") {
			s.t.Errorf("got %+v", made)
		}
	})
}

func TestWithAWarmCacheEconomyPrefersTheHumansTurnAndNeverThrashes(t *testing.T) {
	spending(t, `"economy": true`, func(s *spender) {
		s.want("in mid-turn", s.work(38), "")
		s.want("at the human's turn", s.speakAfter(time.Minute), archive.CauseSaving)
		s.add(nil, `{"role":"assistant","content":"Show me."}`, `{"role":"user","content":"`+strings.Repeat(" word", 70_000)+`"}`)
		s.ask()
		s.want("two requests later", s.speakAfter(time.Minute), "")
		s.want("in a turn that goes on and on", s.work(16), archive.CauseSaving)
	})
}

func TestEconomyCutsNoRequestPlanOrSkillThatTheAgentIsFollowing(t *testing.T) {
	const lines = 250 // of about 20 tokens
	text := func(opening, kind string) (text string) {
		for n := range lines {
			text += fmt.Sprintf("%d. Drain the %s pump number %d before the valve is turned, and then log it.\n", n, kind, n)
		}
		return chat.Quote(opening + text)
	}
	spending(t, `"economy": true`, func(s *spender) {
		s.add(nil, `{"role":"assistant","content":"Which?"}`, `{"role":"user","content":`+text("", "asked")+`}`,
			`{"role":"assistant","content":[{"type":"tool_use","id":"p","name":"ExitPlanMode","input":{"plan":`+text("", "planned")+`}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"p","content":"User has approved your plan."}]}`,
			`{"role":"assistant","content":[{"type":"tool_use","id":"s","name":"Skill","input":{"skill":"pumps"}}]}`,
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"s","content":"Launching skill: pumps"},`+
				`{"type":"text","text":`+text("Base directory for this skill: /srv/skills/pumps\n\n", "taught")+`}]}`)
		s.want("in a long turn", s.work(100), archive.CauseSaving)
		sent, err := s.m.Prepare(s.t.Context(), PrepareParams{TaskID: economyTask})
		s.check(err)
		for _, kind := range []string{"asked", "planned", "taught"} {
			if kept := strings.Count(fmt.Sprintf("%s", sent.Messages), kind+" pump"); kept != lines || sent.Tokens > 25_000 {
				s.t.Errorf("%d tokens hold %d of the %d lines that were %s", sent.Tokens, kept, lines, kind)
			}
		}
	})
}

func TestTheSummaryIsWrittenDuringAPauseAndOnlyIfItWouldBeUsed(t *testing.T) {
	spending(t, `"economy": true`, func(s *spender) {
		s.offerModel()
		s.work(20)
		s.speakAfter(time.Hour)
		s.work(22)
		s.speakAfter(time.Minute)
		if calls := s.summaries.Load(); calls != 0 {
			s.t.Fatalf("%d summaries that nothing was to use", calls)
		}
		made := s.speakAfter(5*time.Minute + time.Second)
		s.want("after the pause", made, archive.CauseColdCache)
		if made.Method != archive.MethodModel || s.summaries.Load() != 2 {
			s.t.Errorf("%d summaries for %+v", s.summaries.Load(), made)
		}
	})
}

func TestTheCachesLifetimeComesFromTheUserTheMarksTheUsageOrTheProvider(t *testing.T) {
	lifetime := func(s *spender, want string) {
		s.t.Helper()
		if e := s.status().Economy; fmt.Sprint(e.CacheSeconds, " ", e.CacheSource) != want {
			s.t.Errorf("got %+v, want %s", e, want)
		}
	}
	spending(t, `"cacheSeconds": 20`, func(s *spender) { lifetime(s, "20 user") })
	spending(t, `"economy": true`, func(s *spender) {
		s.work(10)
		lifetime(s, "300 provider")
		s.speakAfter(20 * time.Minute)
		s.add([]byte(`{"input_tokens": 20, "cache_read_input_tokens": 10000}`), `{"role":"assistant","content":"Yes."}`)
		lifetime(s, "1200 usage")
		s.add(nil, `{"role":"user","content":[{"type":"text","text":"More.","cache_control":{"type":"ephemeral","ttl":"1h"}}]}`)
		lifetime(s, "3600 marks")
		made, err := s.m.Condense(context.Background(), CondenseParams{TaskID: economyTask, Target: 4000})
		s.check(err)
		if want := float64(made.TokensAfter) * (10 - 0.5) / 1e6; math.Abs(*made.Cost.CacheRebuildDollars-want) > 1e-9 {
			s.t.Errorf("the rebuild cost $%v, want $%v at the 1-hour price", *made.Cost.CacheRebuildDollars, want)
		}
	})
}

func TestWithEconomyOffStatusAndStatsSayWhatItWouldHaveSaved(t *testing.T) {
	spending(t, `"economy": false`, func(s *spender) {
		s.work(140)
		s.want("off", s.speakAfter(time.Hour), "")
		s.speakAfter(time.Hour)
		s.speakAfter(time.Second)
		stats, err := s.m.Stats("")
		s.check(err)
		// Two cold requests would each have written about 130k fewer tokens, at $6.25 a million.
		e := s.status().Economy
		if saved := *e.WouldHaveSavedDollars; e.WouldHaveCondensed != 1 || saved < 1.4 || saved > 1.8 || *stats.WouldHaveSavedDollars != saved {
			s.t.Errorf("%d condensations would have saved $%v, and by the stats $%v", e.WouldHaveCondensed, saved, *stats.WouldHaveSavedDollars)
		}
	})
}

func TestThresholdTokensScalesTheWarningAndTheTarget(t *testing.T) {
	spending(t, `"thresholdTokens": 20000`, func(s *spender) {
		if status := s.status(); fmt.Sprint(status.WarnAt, status.CondenseAt, status.Target) != "17500 20000 5000" {
			s.t.Errorf("got %+v", status)
		}
		s.want("below it", s.work(18), "")
		s.want("above it", s.work(4), archive.CauseThresholdTokens)
	})
}

func TestThresholdTokensHoldsWhileASummaryIsWritten(t *testing.T) {
	spending(t, `"thresholdTokens": 50000`, func(s *spender) {
		s.offerModel()
		s.want("at the warning level", s.work(46), "")
		s.want("past the threshold", s.work(6), archive.CauseThresholdTokens)
		s.want("once the summary has come", s.speakAfter(time.Minute), archive.CauseLateSummary)
	})
}

func TestWhatAColdRequestNeedNotWriteCountsAsSaved(t *testing.T) {
	spending(t, `"economy": true`, func(s *spender) {
		s.work(40)
		made := s.speakAfter(time.Hour)
		s.want("after an hour", made, archive.CauseColdCache)
		s.add(nil, `{"role":"assistant","content":"Done."}`)
		stats, err := s.m.Stats(economyTask)
		s.check(err)
		const writePrice = 6.25e-6
		if want := float64(made.TokensBefore-made.TokensAfter) * writePrice; math.Abs(*stats.SavedDollars-want) > 0.001 {
			t.Errorf("it saved $%.3f, and stats say $%.3f", want, *stats.SavedDollars)
		}
	})
}

func TestAPausedTaskWithEconomyOnIsNotToldToTurnItOn(t *testing.T) {
	spending(t, `"economy": true`, func(s *spender) {
		_, err := s.m.SetPaused(economyTask, true)
		s.check(err)
		s.work(70)
		s.want("while paused", s.speakAfter(time.Hour), "")
		s.work(2)
		if got := s.status().Economy; !got.Enabled || got.WouldHaveCondensed > 0 {
			t.Errorf("the status is %+v", got)
		}
	})
}
