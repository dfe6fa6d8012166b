package budget

import (
	"math"
	"testing"

	"condenser/experiments"
	"condenser/session/archive"
)

func TestTheNetResultIsWorkedOutAgainstTheAgentsOwnCompaction(t *testing.T) {
	// Haiku 4.5 costs $0.10 a million tokens from the cache, $1.25 to write there, and $5 as output.
	// Each case follows one uncondensed request of 80k, of which 10k are fixed. The agent compacts at 100k.
	condensed := Request{sent: archive.Sent{Tokens: 30_000, Removed: 60_000, InForce: 1}}
	with := func(r Request, change func(*Request)) Request {
		change(&r)
		return r
	}
	// Alone, 80k are then read and 10k written. Condensed, 10k are read and 20k written.
	const alone, rebuilt = 8000 + 12_500, 1000 + 25_000
	for name, c := range map[string]struct {
		requests           []Request
		spent              float64
		millionths, tokens float64
	}{
		"nothing condensed, even past the limit": {[]Request{{sent: archive.Sent{Tokens: 120_000}}}, 0, 0, 0},
		"a summary that was never used":          {nil, 0.02, -20_000, 0},
		"the rebuild and the summary":            {[]Request{condensed}, 0.02, alone - rebuilt - 20_000, 60_000},
		"a later request":                        {[]Request{condensed, condensed}, 0, alone - rebuilt + 6000, 120_000},
		"a cold cache":                           {[]Request{with(condensed, func(r *Request) { r.isCold = true })}, 0, 75_000, 60_000},
		"an undo":                                {[]Request{condensed, {sent: archive.Sent{Tokens: 90_000}}}, 0, alone - rebuilt + 9000 - (1000 + 100_000), 60_000},
		"the agent would have compacted too": {
			[]Request{with(condensed, func(r *Request) { r.sent.Removed = 70_000 })}, 0, (8000 + 25_000 + 15_000) + (1000 + 18_750) - rebuilt, 95_000,
		},
		"its user asked it to": {
			[]Request{with(condensed, func(r *Request) { r.byCommand = true })}, 0, (alone + 15_000) + (1000 + 18_750) - rebuilt, 85_000,
		},
		"the agent compacted by itself": {[]Request{{sent: archive.Sent{Tokens: 25_000, AgentCompactions: 1}}}, 0, 0, 0},
	} {
		f := Facts{Settings: experiments.Default()}
		f.Model.ID, f.KnownLimit.Tokens = "claude-haiku-4-5", 100_000
		for _, r := range append([]Request{{sent: archive.Sent{Tokens: 80_000}}}, c.requests...) {
			r.fixed = 10_000
			f.tally(r, archive.Calls{Dollars: new(0.0)})
		}
		if tokens, dollars := f.Net(archive.Calls{Dollars: &c.spent}); math.Abs(*dollars*1e6-c.millionths) > 0.01 || float64(tokens) != c.tokens {
			t.Errorf("%s: %.0f millionths of a dollar and %d tokens, want %.0f and %.0f", name, *dollars*1e6, tokens, c.millionths, c.tokens)
		}
	}
}
