package budget

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/archive"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

type tweak func(*Facts)

// task has a window of 200,000 with the flag on, 12,000 of system prompt and tools, and a warm cache.
func task(tokens int, tweaks ...tweak) *Budget {
	f := Facts{Settings: experiments.Default(), Now: noon, Local: Local{Fixed: 12_000, Total: tokens}, Pace: Pace{Requests: 30, RequestsSince: 30}}
	f.Settings.AutoCondenseContext, f.Summary.UsesModel = true, true
	f.Model, f.Cache.UsedAt = archive.Model{ID: "claude-opus-5", ContextWindow: 200_000}, noon.Add(-time.Minute)
	for _, change := range tweaks {
		change(&f)
	}
	return New(f)
}

func flagOff(f *Facts)      { f.Settings.AutoCondenseContext = false }
func paused(f *Facts)       { f.Paused = true }
func undone(f *Facts)       { f.Held = true }
func writing(f *Facts)      { f.Summary.Exists, f.Summary.Writing = true, true }
func lateSummary(f *Facts)  { f.Summary.Exists, f.Summary.Late = true, true }
func builtin(f *Facts)      { f.Summary.UsesModel = false }
func outdated(f *Facts)     { f.Outdated = true }
func economy(f *Facts)      { f.Settings.Economy = true }
func coldCache(f *Facts)    { f.Cache.UsedAt = noon.Add(-time.Hour) }
func humanSpoke(f *Facts)   { f.Pace.HumanTurn = true }
func unknownModel(f *Facts) { f.Model = archive.Model{ID: "nobody-knows"} }
func agentAt100k(f *Facts)  { f.KnownLimit.Tokens = 100_000 }
func capAt50k(f *Facts)     { f.Settings.ThresholdTokens = 50_000 }
func largeTurns(f *Facts)   { f.Pace.Growth = 40_000 }
func largePrompt(f *Facts)  { f.Local.Fixed = 50_000 }
func longWindow(f *Facts)   { f.Model.ContextWindow = 1_000_000 }

func TestWhetherACondensationIsDueAndWhy(t *testing.T) {
	for _, c := range []struct {
		name    string
		task    *Budget
		pending int
		timing  Timing
		cause   archive.Cause
	}{
		{"just under the threshold", task(159_999), 0, NotYet, ""},
		{"at the threshold", task(160_000), 0, WhenReady, archive.CauseThreshold},
		{"with what the caller adds", task(150_000), 10_000, WhenReady, archive.CauseThreshold},
		{"a request that fits waits for no summary", task(195_904, writing), 0, NotYet, archive.CauseThreshold},
		{"one that doesn't fit can't go up", task(195_905, writing), 0, ToFit, archive.CauseThreshold},
		{"with the flag off", task(195_904, flagOff), 0, NotYet, ""},
		{"with the flag off and no room", task(195_905, flagOff), 0, ToFit, ""},
		{"paused", task(190_000, paused), 0, NotYet, ""},
		{"nothing is cut to fit a guess", task(900_000, flagOff, unknownModel), 0, NotYet, ""},
		{"after an undo", task(190_000, undone), 0, NotYet, ""},
		{"a late summary is swapped in", task(40_000, lateSummary), 0, WhenReady, ""},
		{"but not after an undo", task(40_000, lateSummary, undone), 0, NotYet, ""},
		{"an outdated record, even with the flag off", task(30_000, outdated, flagOff), 0, WithoutWaiting, archive.CauseOutdated},
		{"well under the agent's limit", task(74_999, agentAt100k), 0, NotYet, ""},
		{"near the agent's limit", task(75_000, agentAt100k, writing), 0, WithoutWaiting, archive.CauseAgent},
		{"a large system prompt puts that off", task(84_999, agentAt100k, largePrompt), 0, NotYet, ""},
		{"but not for long", task(85_000, agentAt100k, largePrompt, writing), 0, WithoutWaiting, archive.CauseAgent},
		{"an undo holds near the agent's limit", task(94_999, agentAt100k, undone), 0, NotYet, ""},
		{"and gives way at it", task(95_000, agentAt100k, undone), 0, WithoutWaiting, archive.CauseAgent},
		{"thresholdTokens is hard", task(50_000, capAt50k, writing), 0, WithoutWaiting, archive.CauseThresholdTokens},
		{"a cold cache without economy", task(100_000, coldCache), 0, NotYet, ""},
		{"economy and a cold cache", task(100_000, economy, coldCache, writing), 0, WithWhatThereIs, archive.CauseColdCache},
		{"economy leaves a small context", task(33_999, economy, coldCache), 0, NotYet, ""},
		{"however large its system prompt", task(71_999, economy, coldCache, largePrompt), 0, NotYet, ""},
		{"economy at the human's turn", task(51_999, economy, builtin, humanSpoke), 0, WhenReady, archive.CauseSaving},
		{"economy in mid-turn", task(51_999, economy, builtin), 0, NotYet, ""},
		{"economy in a turn that goes on", task(52_000, economy, builtin), 0, WhenReady, archive.CauseSaving},
	} {
		if got := c.task.Need(c.pending); got.Timing != c.timing || got.Cause != c.cause {
			t.Errorf("%s: timing %d because of %q, want %d because of %q", c.name, got.Timing, got.Cause, c.timing, c.cause)
		}
	}
}

func TestWhenASummaryIsStartedAhead(t *testing.T) {
	for _, c := range []struct {
		name string
		task *Budget
		want bool
	}{
		{"under the warning level", task(139_999), false},
		{"at it", task(140_000), true},
		{"not long before it is needed", task(779_999, longWindow), false},
		{"but soon enough", task(780_000, longWindow), true},
		{"sooner when turns are large", task(120_000, largeTurns), true},
		{"not twice", task(150_000, writing), false},
		{"not for the builtin", task(150_000, builtin), false},
		{"not with the flag off", task(150_000, flagOff), false},
		{"not after an undo", task(150_000, undone), false},
		{"at the threshold the condensation starts it", task(160_000), false},
	} {
		if got := c.task.WantsSummary(0); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestTheLevels(t *testing.T) {
	for _, c := range []struct {
		name string
		task *Budget
		// want is the target, the warning level, the threshold and the limit.
		want string
	}{
		{"by default", task(0), "40000 140000 160000 195904"},
		{"under thresholdTokens", task(0, capAt50k), "18250 43750 50000 195904"},
		{"under an agent's limit", task(0, agentAt100k), "21375 65625 75000 195904"},
		{"under an agent's limit in a long window", task(0, longWindow, func(f *Facts) { f.KnownLimit.Tokens = 367_000 }), "40000 175000 200000 995904"},
		{"under a limit that is nearly that window", task(0, longWindow, func(f *Facts) { f.KnownLimit.Tokens = 960_000 }), "40000 420000 480000 995904"},
		{"with economy", task(0, economy), "22000 140000 160000 195904"},
		{"with economy, where we only add to the agent's summary", task(0, economy, func(f *Facts) { f.Hosting.AddsOnly = true }), "40000 140000 160000 195904"},
		{"with room for a long reply", task(0, func(f *Facts) { f.Model.ID, f.Model.MaxOutputTokens = "local", 64_000 }), "40000 119000 136000 136000"},
		{"beside a large system prompt", task(0, func(f *Facts) { f.Local.Fixed = 130_000 }), "146476 158833 162952 195904"},
	} {
		if got := fmt.Sprint(c.task.Target, c.task.WarnAt, c.task.CondenseAt, c.task.Limit); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestARefusedPinNamesTheSettingThatLeftNoRoom(t *testing.T) {
	for want, b := range map[string]*Budget{"raise `target`": task(0), "turn `economy` off": task(0, economy)} {
		if err := b.CheckPins(25_000); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want the remedy to %s", err, want)
		}
	}
}

func TestWhatAProviderTeaches(t *testing.T) {
	counted := archive.Anchor{Local: 100_000}
	answered := func(input int) tweak {
		return func(f *Facts) { f.Meter = f.AfterUsage(counted, wire.Usage{Input: input}) }
	}
	refused := func(overflow llm.Overflow) tweak {
		return func(f *Facts) { f.Meter, _ = f.AfterOverflow(overflow, counted) }
	}
	for _, c := range []struct {
		name           string
		lesson         tweak
		tokens, window int
	}{
		{"its own count", answered(120_000), 120_000, 128_000},
		{"nothing by a running total", answered(900_000), 100_000, 128_000},
		{"nothing by the count of a request that was cut", answered(30_000), 100_000, 128_000},
		{"that the window is larger than a guess", answered(140_000), 140_000, 200_000},
		{"the window that its refusal states", refused(llm.Overflow{Tokens: 110_000, Limit: 64_000}), 110_000, 64_000},
		{"a window just under what it refused with no figure", refused(llm.Overflow{}), 100_000, 90_000},
	} {
		if b := task(counted.Local, unknownModel, c.lesson); b.Tokens() != c.tokens || b.Window.Size != c.window {
			t.Errorf("%s: %d of %d, want %d of %d", c.name, b.Tokens(), b.Window.Size, c.tokens, c.window)
		}
	}
}
