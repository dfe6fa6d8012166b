package session

import (
	"cmp"
	"fmt"
	"slices"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/economy"
)

const (
	// defaultReply is kept free when the client doesn't say how long a reply may be.
	defaultReply = 4096
	// leastRoom is the smallest space in which a conversation can go on.
	leastRoom     = 100
	leastForModel = 200
	// noLimit is larger than any request.
	noLimit = 1 << 28
)

// policy is the one place where settings and a window become sizes, as the provider counts them.
type policy struct {
	settings      experiments.Settings
	auto          bool
	window        int
	windowSource  WindowSource
	windowGuessed bool
	// fixed is the part of each request that can't be condensed. It includes the host's instructions.
	fixed, instructions        int
	warnAt, condenseAt, target int
	// targetAsked is set when the target had to be lowered from it.
	targetAsked   int
	condenseCause Cause
	// expectedLimit is the largest request that is expected to fit, and limit the largest that is sent.
	// Where a size is a guess they differ, so that the provider's answer decides.
	expectedLimit, limit int
	agent                agentLevels
}

func (t *task) policy() policy {
	p := policy{settings: t.settings(), fixed: t.estimate(t.view.fixed)}
	p.auto = p.settings.AutoCondenseContext && !t.head.Summary.Paused
	w := t.window(p.settings)
	if w.guessed && p.fixed > w.size*3/4 {
		w.size, w.input = windowAbove(p.fixed*4/3), 0
	}
	p.window, p.windowSource, p.windowGuessed = w.size, w.source, w.guessed
	p.expectedLimit = min(w.size-t.replyRoom(w), cmp.Or(w.input, w.size))
	p.limit = p.expectedLimit + t.doubtfulTokens()
	if w.guessed || (t.providerTrims && t.head.Retries == 0) {
		p.limit = noLimit
	}
	// Instructions that would take more than half of the room are cut, where a system prompt can't be.
	p.instructions = max(0, min(t.scale(t.view.instructions), (p.expectedLimit-p.fixed)/2))
	p.fixed += p.instructions
	p.agent = t.agentLevels()
	p.setLevels(p.settings.ThresholdFor(t.head.Model.ID))
	return p
}

// replyRoom is the part of the window that a request leaves free.
func (t *task) replyRoom(w window) int {
	asked := t.head.Model.MaxOutputTokens
	mayOverrun := w.input > 0 || (llm.ReplyMayOverrun(t.head.Model.ID) && !t.head.Counting.ReplyCounts)
	// A maximum about as large as the window only says that the reply may take whatever is left.
	if asked == 0 || asked >= w.size*9/10 {
		return min(defaultReply, w.size/20)
	}
	if mayOverrun {
		return min(defaultReply, w.size/20, asked)
	}
	return min(asked, w.size*3/4)
}

// doubtfulTokens is how far we may have overestimated documents that the provider has yet to count.
// Only the gateway gives them the benefit of the doubt, as it mends a refusal itself.
func (t *task) doubtfulTokens() (doubtful int) {
	if !t.throughGateway() || t.head.Retries > 0 {
		return 0
	}
	uncounted := t.view.total
	if a := t.anchor(); a != nil {
		uncounted -= a.Local
	}
	for _, message := range slices.Backward(t.view.messages) {
		if uncounted <= 0 {
			break
		}
		uncounted -= message.Tokens()
		for _, part := range message.Parts {
			if part.Kind == chat.Other {
				doubtful += part.Weight * 3 / 4
			}
		}
	}
	return t.scale(doubtful)
}

func (p *policy) setLevels(threshold float64) {
	p.condenseAt, p.condenseCause = share(p.window, threshold), CauseThreshold
	p.target = share(p.window, p.settings.Target)
	p.lowerTo(p.settings.ThresholdTokens, CauseThresholdTokens)
	p.lowerTo(p.agent.condenseAt, CauseAgent)
	if p.expectedLimit < p.condenseAt {
		p.condenseAt, p.condenseCause = p.expectedLimit, CauseLimit
	}
	// A limit on the chat alone has made room for all else already.
	limitsChat := p.condenseCause == CauseAgent && p.agent.target != noLimit
	if p.fixed > p.condenseAt*3/4 && !limitsChat {
		p.condenseAt = max(p.condenseAt, min((p.fixed+p.expectedLimit)/2, 2*p.fixed))
	}

	lead := p.settings.WarningThreshold / threshold
	if lead >= 1 {
		lead = 7.0 / 8
	}
	p.warnAt = share(p.condenseAt, lead)
	if p.fixed > p.condenseAt/2 {
		p.warnAt = p.fixed + share(p.condenseAt-p.fixed, lead)
	}

	if limitsChat {
		p.target, p.warnAt = p.agent.target, p.agent.target+share(p.condenseAt-p.agent.target, lead)
		return
	}
	// Where the fixed part takes most of the target, the history still gets half a target.
	if highest := p.condenseAt * 3 / 4; p.target > highest {
		p.targetAsked, p.target = p.target, highest
	}
	p.target = max(p.target, p.fixed+min(p.target, p.condenseAt-p.fixed)/2)
	if p.auto && p.settings.Economy {
		p.target = min(p.target, economy.Target(p.fixed))
	}
}

// lowerTo brings the threshold down to a size, unless that is zero, and the target in proportion.
func (p *policy) lowerTo(size int, cause Cause) {
	if size > 0 && size < p.condenseAt {
		p.target = share(p.target, float64(size)/float64(p.condenseAt))
		p.condenseAt, p.condenseCause = size, cause
	}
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
		p.fixed-p.instructions-tools, tools, p.window, p.window-p.expectedLimit)
}
