package session

import (
	"cmp"
	"fmt"

	"condenser/experiments"
	"condenser/internal/llm"
)

const (
	defaultWindow = 128_000
	// defaultReply is kept free when the client doesn't say how long a reply may be.
	defaultReply = 4096
	// leastRoom is the smallest space in which a conversation can go on.
	leastRoom     = 100
	leastForModel = 200
)

// policy is the one place where settings and a window become sizes, as the provider counts them.
type policy struct {
	settings     experiments.Settings
	auto         bool
	window       int
	windowSource string
	// fixed is the part of each request that can't be condensed.
	fixed                             int
	warnAt, condenseAt, target, limit int
}

func (t *task) policy() policy {
	p := policy{settings: t.m.Settings(), fixed: t.estimate(t.view.fixed)}
	p.auto = p.settings.AutoCondenseContext && !t.head.Summary.Paused
	model, maxInput := t.head.Model, 0
	p.window, p.windowSource = defaultWindow, "default"
	if model.ContextWindow > 0 {
		p.window, p.windowSource = model.ContextWindow, "user"
	} else if learned := t.head.Counting.Window; learned > 0 {
		if p.window, p.windowSource = learned, "learned"; t.head.Counting.Guessed {
			model.MaxOutputTokens = 0
		}
	} else if known, ok := llm.Lookup(model.ID); ok {
		p.window, p.windowSource, maxInput = known.Window, "catalogue", known.MaxInput
	}

	reply := min(defaultReply, p.window/20)
	// A maximum about as large as the window only says that the reply may take whatever is left.
	if model.MaxOutputTokens > 0 && model.MaxOutputTokens < p.window*9/10 {
		reply = min(model.MaxOutputTokens, p.window*3/4)
	}
	p.limit = min(p.window-reply, cmp.Or(maxInput, p.window))

	threshold := p.settings.ThresholdFor(model.ID)
	p.condenseAt = min(share(p.window, threshold), p.limit)
	p.condenseAt = t.beforeAgent(p.condenseAt)
	if p.fixed > p.condenseAt*3/4 {
		p.condenseAt = max(p.condenseAt, (p.fixed+p.limit)/2)
	}
	lead := p.settings.WarningThreshold / threshold
	if lead >= 1 {
		lead = 7.0 / 8
	}
	if p.warnAt = share(p.condenseAt, lead); p.fixed > p.condenseAt/2 {
		p.warnAt = p.fixed + share(p.condenseAt-p.fixed, lead)
	}

	// Where the fixed part takes most of the target, the history still gets half a target.
	p.target = min(share(p.window, p.settings.Target), p.condenseAt*3/4)
	p.target = max(p.target, p.fixed+min(p.target, p.condenseAt-p.fixed)/2)
	return p
}

// roomForModel reports whether a condensed context has room for a narrative worth paying for.
func (p policy) roomForModel() bool { return p.target-p.fixed >= leastForModel }

func share(tokens int, fraction float64) int { return int(float64(tokens)*fraction + 0.5) }

// checkRoom fails when no condensation could make a request fit.
func (t *task) checkRoom(p policy) error {
	if p.fixed+leastRoom <= p.limit || t.tokens() <= p.limit {
		return nil
	}
	tools := t.scale(t.head.Frame.Tools)
	return fmt.Errorf("the system prompt (%d tokens) and the tools (%d) fill the window of %d, of which %d are for the reply: shorten them, or use a model with a larger window",
		p.fixed-tools, tools, p.window, p.window-p.limit)
}
