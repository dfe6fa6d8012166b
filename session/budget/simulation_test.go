package budget

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"condenser/internal/llm"
)

// roundPrices make a token cost 1 millionth of a dollar from the cache, 10 to write there, and 50 as output.
var roundPrices = &llm.Prices{Input: 8, Output: 50, CacheRead: 1, CacheWrite: 10}

func grows(tokens int) Step { return Step{Grown: tokens, Fixed: 10_000, Prices: roundPrices} }

func cold(step Step) Step {
	step.Cold, step.HumanTurn = true, true
	return step
}

// simulate returns the requests at which the context was compacted, too.
func simulate(policy Policy, agentLimit int, steps ...Step) (s *Simulation, at []int) {
	s = NewSimulation(policy, "test-model", 200_000, agentLimit)
	for i, step := range steps {
		if s.Add(step) {
			at = append(at, i)
		}
	}
	return s, at
}

func TestTheAgentAlonePaysForItsOwnCompaction(t *testing.T) {
	for name, c := range map[string]struct {
		steps             []Step
		millionths, after int
	}{
		"under its limit":   {[]Step{grows(50_000), grows(10_000)}, 500_000 + 50_000 + 100_000, 60_000},
		"on a cold cache":   {[]Step{grows(50_000), cold(grows(10_000))}, 500_000 + 600_000, 60_000},
		"after a rewind":    {[]Step{grows(50_000), grows(-20_000)}, 500_000 + 30_000, 30_000},
		"at its limit":      {[]Step{grows(90_000), grows(10_000)}, 900_000 + (90_000 + 100_000 + 150_000) + (10_000 + 150_000), 25_000},
		"at its limit cold": {[]Step{grows(90_000), cold(grows(10_000))}, 900_000 + (1_000_000 + 150_000) + (10_000 + 150_000), 25_000},
	} {
		s, _ := simulate(AgentAlone, 100_000, c.steps...)
		if math.Abs(s.Dollars*1e6-float64(c.millionths)) > 0.01 || s.Tokens != c.after {
			t.Errorf("%s: $%v and %d tokens, want %d millionths and %d", name, s.Dollars, s.Tokens, c.millionths, c.after)
		}
	}
}

func TestEachPolicyCompactsAtItsOwnLevel(t *testing.T) {
	steps := slices.Repeat([]Step{grows(10_000)}, 20)
	if _, at := simulate(AgentAlone, 0, steps...); !slices.Equal(at, []int{19}) {
		t.Errorf("an agent of unknown limit compacts at the requests %v, want only once the window is full", at)
	}
	if s, at := simulate(ByDefault, 0, steps...); at[0] != (s.levels.CondenseAt-1)/10_000 {
		t.Errorf("the default condenses at the requests %v, with a threshold of %d", at, s.levels.CondenseAt)
	}
	if _, at := simulate(WithEconomy, 0, append(slices.Repeat([]Step{grows(1000)}, 38), cold(grows(1000)))...); !slices.Equal(at, []int{38}) {
		t.Errorf("economy condenses at the requests %v, want the one that meets a cold cache", at)
	}
}

func TestCondensersSummaryIsPaidFor(t *testing.T) {
	s, _ := simulate(ByDefault, 0, grows(100_000), grows(2000), grows(90_000))
	paid := moment{Tokens: 192_000, After: s.Tokens, SummaryPrices: *roundPrices}
	summary, requests := paid.Summary(), float64(1_000_000+120_000+10_000+10*(s.Tokens-10_000))/1e6
	if summary <= 0 || s.Compactions != 1 || math.Abs(s.Dollars-summary-requests) > 1e-9 {
		t.Errorf("%+v, want $%v for requests and $%v for a summary", s.Course, requests, summary)
	}
}

func TestReadingAgainFollowsTheSimulatedCompactionsAndNotTheRealOnes(t *testing.T) {
	later := slices.Repeat([]Step{grows(1000)}, 40)
	if s, _ := simulate(AgentAlone, 100_000, append([]Step{grows(100_000)}, later...)...); s.Tokens != 25_000+40_000+Reread {
		t.Errorf("after its own compaction the context has %d tokens", s.Tokens)
	}
	first := grows(50_000)
	first.Compacted = true
	if s, _ := simulate(AgentAlone, 100_000, append([]Step{first}, later...)...); s.Tokens != 50_000+40_000-Reread {
		t.Errorf("after a real compaction the context has %d tokens", s.Tokens)
	}
}

func TestAStoredSimulationGoesOnAsItWould(t *testing.T) {
	steps := slices.Repeat([]Step{grows(9000), grows(4000), cold(grows(500))}, 30)
	for _, policy := range []Policy{AgentAlone, ByDefault, WithEconomy} {
		whole, _ := simulate(policy, 150_000, steps...)
		stored := []byte("{}")
		var resumed *Simulation
		for _, step := range steps {
			resumed, _ = simulate(policy, 150_000)
			if err := json.Unmarshal(stored, &resumed.Course); err != nil {
				t.Fatal(err)
			}
			resumed.Add(step)
			stored, _ = json.Marshal(resumed.Course)
		}
		if resumed.Course != whole.Course || whole.Compactions < 2 {
			t.Errorf("policy %d: %+v, want %+v", policy, resumed.Course, whole.Course)
		}
	}
}

func TestWithoutPricesASimulationCountsTokensAndNoDollars(t *testing.T) {
	s := NewSimulation(WithEconomy, "claude-opus-9", 0, 0)
	s.Add(Step{Grown: 100_000})
	s.Requests = horizon
	s.Add(cold(Step{}))
	if !s.Unpriced || s.Dollars != 0 || s.Compactions != 1 || s.InputTokens != 100_000+s.Tokens {
		t.Errorf("%+v", s.Course)
	}
}
