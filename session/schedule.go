package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"condenser/internal/chat"
)

// This file decides when a model is asked for a summary, and who waits for it.

// leadTurns is how many turns like the latest ones a summary is given before it is due.
const leadTurns = 3

// errDeferred is returned for a request that fits, and so goes up as it is while the summary is written.
var errDeferred = errors.New("the summary is being written")

// isDue reports whether a context of that size should be condensed although it may fit.
func (t *task) isDue(p policy, tokens int) bool {
	if t.isOutdated() {
		return true
	}
	if !p.auto || t.isHeld(p, tokens) {
		return false
	}
	switch t.summaryState() {
	case summaryLate:
		return true
	case summaryWriting, summaryElsewhere:
		if t.urgency(p, tokens) == "" && !t.coldStart(p) {
			return false
		}
	}
	return t.due(p, tokens) != ""
}

// urgency is why a request that fits can't go up whole while its summary is written, or empty.
func (t *task) urgency(p policy, tokens int) Cause {
	switch most := p.settings.ThresholdTokens; {
	case t.isOutdated():
		return CauseOutdated
	case t.nearAgentLimit(p, tokens):
		return CauseAgent
	case most > 0 && tokens >= max(most, p.condenseAt):
		return CauseThresholdTokens
	}
	return ""
}

// summarizeAhead starts the background summary at the warning level, or sooner if turns are large.
// A failure to start is not the caller's: the condensation will try again, and report it.
func (t *task) summarizeAhead(pending int) bool {
	p, tokens := t.policy(), t.tokens()+pending
	if !p.auto || t.head.Held || tokens >= p.condenseAt || tokens <= p.target || !p.roomForModel() {
		return false
	}
	isNear := tokens >= p.warnAt || tokens+t.recentGrowth() >= p.condenseAt || t.summaryPays(p)
	if !isNear || t.servedElsewhere() || t.summaryState() != summaryNone || t.summarizer().connect == nil {
		return false
	}
	length, replied := t.settled()
	if !replied || length <= t.narrated() {
		return false
	}
	if err := t.startJob(length, t.unscale(p.target-p.fixed), "", false); err != nil {
		slog.Debug("summary not started", "task", t.id, "error", err)
		_ = t.refresh() // a failed write has emptied the cache, and the next call meets the same error
	}
	return t.job != nil
}

// settled is how many of the first messages a summary may cover. Clients retry and reword their last exchange, which would void it.
func (t *task) settled() (length int, replied bool) {
	length, replied = t.beforeLastReply()
	return min(length, len(t.branch)-t.unsettled()), replied
}

// narrated is how many of the first messages need no further narrative.
func (t *task) narrated() int { return max(t.layer.LastNarrative.Length, t.leading()) }

// recentGrowth is what the last leadTurns turns added to the history, as far as they came after the last condensation.
func (t *task) recentGrowth() int {
	size, turns, inReply := 0, 0, false
	since := 0
	if active := t.active(); active != nil {
		since = min(active.Length, len(t.branch))
	}
	for _, number := range slices.Backward(t.branch[since:]) {
		isReply := t.node(number).Role == chat.Assistant
		if inReply && !isReply {
			turns++
		}
		if turns == leadTurns {
			break
		}
		size, inReply = size+t.node(number).Size.Total(), isReply
	}
	return t.scale(size)
}

// bestPlan plans with the best narrative that can be had in the time that the order allows.
// It calls begin before it waits for a model.
func (t *task) bestPlan(ctx context.Context, o order, begin func()) (*plan, error) {
	Slow(ctx)
	began := time.Now()
	if o.edited != nil {
		p, err := t.plan(o, *o.edited)
		if err == nil {
			p.about.Method, p.about.Summarizer = MethodEdited, string(MethodEdited)
		}
		return p, err
	}
	if o.truncate {
		return t.plan(o, t.layer.LastNarrative)
	}
	// Asking by hand tries a summary that failed again.
	if d := t.draftFor(o); d != nil && (d.Failure == "" || o.trigger != TriggerManual) {
		return t.planWith(o, d)
	}
	builtin, err := t.plan(o, t.layer.LastNarrative)
	if err != nil || !t.modelCanImprove(o, builtin) {
		return builtin, err
	}
	tokens := t.tokens() + o.pending
	if p := t.policy(); o.trigger == TriggerAuto && tokens <= p.limit && t.coldStart(p) {
		builtin.about.Reason = "no model summary was ready when the prompt cache had expired"
		return builtin, nil
	}
	if o.rivalled {
		builtin.about.Reason = "another process is at work on the same task"
		return builtin, nil
	}
	if o.trigger != TriggerAuto || tokens > t.policy().limit {
		begin()
		return t.awaitSummary(ctx, o, builtin, began)
	}
	if err := t.startJobFor(o, builtin); err != nil {
		return nil, err
	}
	urgency := t.urgency(t.policy(), tokens)
	if urgency == "" {
		return nil, errDeferred
	}
	builtin.about.Reason = urgency.Phrase() + ", and the model's summary follows"
	return builtin, nil
}

// draftFor returns a finished job's outcome, if it has the order's focus.
func (t *task) draftFor(o order) *draft {
	if d := t.draft(); d != nil && (o.focus == "" || d.Basis.Focus == o.focus) {
		return d
	}
	return nil
}

func (t *task) modelCanImprove(o order, builtin *plan) bool {
	if t.lease() != nil {
		return true
	}
	hasWork := builtin.layer.Cut > t.narrated() || (o.focus != "" && builtin.layer.Cut > t.leading())
	return t.summarizer().connect != nil && t.policy().roomForModel() && hasWork
}

// startJobFor has what a plan folds summarized, unless a job is under way.
func (t *task) startJobFor(o order, builtin *plan) error {
	if t.summaryState().underWay() || t.summarizer().connect == nil {
		return nil
	}
	length, manual := max(builtin.layer.Cut, t.narrated()), o.trigger == TriggerManual
	if settled, replied := t.settled(); replied && !manual {
		// The history grows while the model writes, and the cut with it.
		length = max(length, settled)
	}
	budget := t.unscale(o.target - t.estimate(t.view.fixed))
	return t.startJob(length, budget-builtin.layer.Instructions, o.focus, manual)
}

// awaitSummary waits for a model for waitSeconds, or when asked by hand for as long as it may take.
// A summary that is not in time is still finished, and replaces the builtin's at the next request.
func (t *task) awaitSummary(ctx context.Context, o order, builtin *plan, began time.Time) (*plan, error) {
	settings, manual := t.m.Settings().Summarizer, o.trigger == TriggerManual
	patience := seconds(settings.WaitSeconds)
	if manual {
		patience += seconds(settings.TimeoutSeconds)
	}
	deadline := time.NewTimer(patience - time.Since(began))
	defer deadline.Stop()
	for started := false; ; {
		if !t.summaryState().underWay() {
			if started || t.summarizer().connect == nil {
				return t.planWith(o, &draft{Failure: "the summary job ended without a result"})
			}
			if err := t.startJobFor(o, builtin); err != nil {
				return nil, err
			}
			started = t.job != nil
		}
		err := t.await(ctx, deadline.C)
		late := errors.Is(err, errLate)
		if ctx.Err() != nil && manual && t.job != nil && t.job.manual {
			return nil, errors.Join(ctx.Err(), t.endJob(errCancelled))
		}
		if err != nil && !late {
			return nil, err
		}
		turnedOff := !manual && !t.policy().auto
		if t.head.Active != builtin.over || !t.holds(builtin.tip) || turnedOff {
			return nil, errOvertaken
		}
		switch d := t.draftFor(o); {
		case d != nil && manual && d.Failure == errCancelled.Error():
			return nil, context.Canceled
		case d != nil:
			return t.planWith(o, d)
		case late && t.head.Tip == builtin.tip && slices.Equal(builtin.layer.Pins, pinHandles(t.pins())):
			builtin.about.Reason = lateReason(patience)
			return builtin, nil
		case late:
			return t.planWith(o, &draft{Failure: lateReason(patience)})
		}
	}
}

func lateReason(patience time.Duration) string {
	return fmt.Sprintf("%v (%s), and will be swapped in", errLate, patience)
}
