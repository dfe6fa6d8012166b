package spending

import (
	"cmp"
	"slices"
	"time"

	"condenser/internal/agent/logs"
	"condenser/internal/llm"
)

const (
	// A first request that implies a fixed prompt above believedFixed is taken to hold a history that the log lacks.
	// Up to mostFixed it is believed all the same, if the agent's logs often begin at that size.
	believedFixed, mostFixed = 60_000, 100_000
	often                    = 3
	// usualFixed stands in where none of an agent's logs shows its fixed prompt.
	usualFixed = 20_000
	// shortestCache is how long any provider keeps a prompt.
	shortestCache = 5 * time.Minute
)

// conversation is a thread, with what follows from all the logs together.
type conversation struct {
	*logs.Thread
	bill *logs.Bill
	// fixed is the size of the system prompt, the tools and the host's instructions.
	fixed     int
	isResumed bool
}

func conversationsOf(bills []*logs.Bill) (all []*conversation) {
	byAgent := map[string][]*conversation{}
	for _, bill := range bills {
		for _, thread := range bill.Threads {
			c := &conversation{Thread: thread, bill: bill}
			if all = append(all, c); len(c.Calls) > 0 {
				c.fixed, byAgent[bill.Agent] = c.impliedFixed(), append(byAgent[bill.Agent], c)
			}
		}
	}
	for _, own := range byAgent {
		mendResumed(own)
	}
	return all
}

func (c *conversation) impliedFixed() int {
	fixed := max(c.Calls[0].Context-c.Opening, 0)
	for _, call := range c.Calls {
		fixed = min(fixed, call.Context)
	}
	return fixed
}

// mendResumed gives an agent's usual fixed prompt to those of its conversations that imply a huge one.
func mendResumed(own []*conversation) {
	var sizes, believed []int
	for _, c := range own {
		if !c.Calls[0].IsCopy {
			sizes = append(sizes, c.fixed)
		}
	}
	slices.Sort(sizes)
	for _, c := range own {
		from, _ := slices.BinarySearch(sizes, c.fixed*9/10)
		to, _ := slices.BinarySearch(sizes, c.fixed*11/10)
		if c.isResumed = c.fixed > mostFixed || (c.fixed > believedFixed && to-from < often); !c.isResumed {
			believed = append(believed, c.fixed)
		}
	}
	usual := usualFixed
	if slices.Sort(believed); len(believed) > 0 {
		usual = believed[len(believed)/2]
	}
	for _, c := range own {
		if c.isResumed {
			c.fixed = min(c.fixed, usual)
		}
	}
}

// step is a call, and what the calls before it show of its prompt.
type step struct {
	*logs.Call
	// The prompt's first tokens are fixed. Up to old, they were sent before.
	fixed, old int
	// grown is what the history has gained since the call before, whatever was compacted.
	grown int
	// before is the size of the call before.
	before int
	// hasExpired says that a pause has lost the cache, and usesHour that the client has it kept for an hour.
	hasExpired, usesHour bool
}

// steps goes through the calls, copies too.
func (c *conversation) steps(yield func(step) bool) {
	usesCache := slices.ContainsFunc(c.Calls, func(call *logs.Call) bool { return call.CacheRead+call.CacheWrite > 0 })
	var last step
	for _, call := range c.Calls {
		s := step{Call: call, fixed: c.fixed, usesHour: last.usesHour}
		switch {
		case last.Call == nil && c.isResumed:
			s.old, s.grown = call.Context, call.Context
		case last.Call == nil:
			s.old, s.grown = c.fixed, call.Context
		case call.AfterCompaction:
			s.old, s.grown = c.fixed, last.Output
		default:
			s.old, s.grown = min(last.Context, call.Context), call.Context-last.Context
		}
		if last.Call != nil {
			s.before = last.Context
		}
		if call.CacheWrite > 0 {
			s.usesHour = call.HourWrite > call.CacheWrite/2
		}
		s.hasExpired = usesCache && last.Call != nil && s.missesAfterPause(last)
		if last = s; !yield(s) {
			return
		}
	}
}

// missesAfterPause takes a small miss for the rounding of a cache that keeps whole blocks.
func (s step) missesAfterPause(last step) bool {
	lifetime := shortestCache
	if last.usesHour {
		lifetime = time.Hour
	}
	return !last.At.IsZero() && s.At.Sub(last.At) > lifetime && s.CacheRead < s.old*9/10
}

// priceList looks each model up once.
type priceList map[string]*llm.Prices

// of is nil for a model whose price is unknown.
func (p priceList) of(model string) *llm.Prices {
	if _, isKnown := p[model]; !isKnown {
		entry, _ := llm.Lookup(model)
		p[model] = entry.Prices
	}
	return p[model]
}

func modelName(id string) string { return cmp.Or(id, "(unnamed)") }
