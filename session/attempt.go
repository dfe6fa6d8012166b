package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
	"condenser/session/summary"
)

// attempt carries out one order on a locked task. It decides who writes the narrative, and how long that is waited for.
type attempt struct {
	order
	task  *task
	began time.Time
	// isPreview announces nothing. isAnnounced says that listeners know that the attempt has begun.
	isPreview, isAnnounced bool
}

// result is how an attempt ended. It has a condensation if it gains.
type result struct {
	plan
	made *report.Condensation
}

// condense carries out an order on the task in a snapshot, and announces it. The lock may be let go meanwhile.
func (t *task) condense(ctx context.Context, s *archive.Snapshot, o order) (r result, err error) {
	a := &attempt{order: o, task: t, began: time.Now()}
	r.plan, err = a.bestPlan(ctx, s)
	if err == nil && r.outcome == gains {
		a.announce(t.file.Cached())
		r, err = a.store(r.plan)
	}
	a.announceEnd(r, err)
	return r, err
}

func (a *attempt) announce(s *archive.Snapshot) {
	if !a.isPreview {
		a.isAnnounced = true
		a.task.announcer.condensing(a.order, a.task.budget(s).Tokens()+a.pending)
	}
}

func (a *attempt) announceEnd(r result, err error) {
	announcer := &a.task.announcer
	// Of several callers who share a condensation, the first to finish announces its end.
	isEndDue := a.isAnnounced && announcer.isCondensing
	announcer.isCondensing = announcer.isCondensing && !a.isAnnounced
	if r.made != nil {
		a.task.m.noteSummary(r.made.Figures)
		announcer.condensed(*r.made, false)
		return
	}
	slog.Debug("not condensed", "task", a.task.id, "trigger", a.trigger, "why", r.reason, "error", err)
	switch isCancelled := errors.Is(err, context.Canceled); {
	case isEndDue && (isCancelled || r.outcome == overtaken):
		announcer.calledOff(isCancelled)
	case err != nil && (isEndDue || (!a.isAnnounced && a.pending == 0)):
		announcer.notCondensed(err)
	case isEndDue:
		announcer.notCondensed(r.reason)
	}
}

// bestPlan plans with the best narrative that can be had in the time that the order allows.
func (a *attempt) bestPlan(ctx context.Context, s *archive.Snapshot) (plan, error) {
	Slow(ctx)
	planner := a.task.m.planner(s, a.task.budget(s))
	switch draft := a.draftIn(s); {
	case a.edited != nil:
		return planner.around(a.order, *a.edited)
	case a.Truncate:
		return planner.builtin(a.order, "")
	case draft != nil && (draft.Failure == "" || !a.isManual()): // asking by hand tries a summary that failed again
		return planner.withDraft(a.order, draft)
	}
	builtin, err := planner.builtin(a.order, "")
	if err != nil || builtin.outcome != gains || !a.modelCanImprove(planner, builtin) {
		return builtin, err
	}
	switch timing := a.need.Timing; {
	case timing == budget.WithWhatThereIs:
		builtin.figures.Reason = "no model summary was ready when the prompt cache had expired"
	case a.isContested:
		builtin.figures.Reason = "another request is at work on the same task"
	case a.trigger != archive.TriggerAuto || timing == budget.ToFit:
		a.announce(s)
		return a.awaitSummary(ctx, s, builtin)
	case timing == budget.WithoutWaiting:
		builtin.figures.Reason = report.Why(a.need.Hurry) + ", and the model's summary follows"
		return builtin, a.startSummary(s, builtin)
	default:
		return plan{outcome: deferred, reason: "the summary is being written"}, a.startSummary(s, builtin)
	}
	return builtin, nil
}

// draftIn returns a finished job's outcome, if it has the order's focus.
func (a *attempt) draftIn(s *archive.Snapshot) *archive.Draft {
	if draft := summary.Draft(s); draft != nil && (a.focus == "" || draft.Basis.Focus == a.focus) {
		return draft
	}
	return nil
}

func (a *attempt) modelCanImprove(p planner, builtin plan) bool {
	s, b := p.snapshot, p.budget
	return a.task.summaries.Lease(s) != nil || (b.Summary.UsesModel && b.HasRoomForModel() && a.summaryOrder(s, b, builtin.layer.Cut).HasWork(s))
}

func (a *attempt) summaryOrder(s *archive.Snapshot, b *budget.Budget, length int) summary.Order {
	wanted := a.task.summaryOrder(s, b, length, a.Target)
	wanted.Focus, wanted.Manual = a.focus, a.isManual()
	return wanted
}

// startSummary has what a plan folds summarized, unless a job is under way.
func (a *attempt) startSummary(s *archive.Snapshot, builtin plan) error {
	t, b := a.task, a.task.budget(s)
	if t.summaries.State(s).UnderWay() || !b.Summary.UsesModel {
		return nil
	}
	// The cut may come to lie later than the builtin's: chapters take room, and the history grows while the model writes.
	return t.summaries.Start(s, a.summaryOrder(s, b, max(builtin.layer.Cut, summary.Settled(s))))
}

// awaitSummary waits for a model for waitSeconds, or when asked by hand for as long as it may take.
// A summary that is not in time is still finished, and replaces the builtin's at the next request.
func (a *attempt) awaitSummary(ctx context.Context, s *archive.Snapshot, builtin plan) (plan, error) {
	t, summarizer := a.task, a.task.m.Summarizer()
	patience := summarizer.Patience()
	if a.isManual() {
		patience += summarizer.Timeout()
	}
	deadline := time.NewTimer(patience - time.Since(a.began))
	defer deadline.Stop()
	lateReason := fmt.Sprintf("the summary was not ready in time (%s), and will be swapped in", patience)
	t.waiters++
	defer func() { t.waiters-- }()
	for started := false; ; {
		if !t.summaries.State(s).UnderWay() {
			if b := t.budget(s); started || !b.Summary.UsesModel {
				return t.m.planner(s, b).builtin(a.order, "the summary job ended without a result")
			}
			if err := a.startSummary(s, builtin); err != nil {
				return plan{}, err
			}
			started = t.summaries.IsRunning()
		}
		isLate := t.summaries.Wait(ctx, deadline.C)
		if ctx.Err() != nil && a.isManual() && t.summaries.IsManual() {
			t.summaries.Cancel()
		}
		var err error
		if s, err = t.file.Read(); err != nil || ctx.Err() != nil {
			return plan{}, errors.Join(err, ctx.Err())
		}
		planner := t.m.planner(s, t.budget(s))
		switch draft := a.draftIn(s); {
		case !builtin.appliesTo(s), !a.isManual() && !planner.budget.Auto():
			return overtakenPlan, nil
		case draft != nil && a.isManual() && summary.WasCancelled(draft):
			return plan{}, context.Canceled
		case draft != nil:
			return planner.withDraft(a.order, draft)
		case isLate && s.Tip() == builtin.tip && slices.Equal(builtin.layer.Pins, s.PinHandles()):
			builtin.figures.Reason = lateReason
			return builtin, nil
		case isLate:
			return planner.builtin(a.order, lateReason)
		}
	}
}

// store puts a plan in force, unless another process has overtaken it.
func (a *attempt) store(p plan) (result, error) {
	t, durability := a.task, archive.MayHold
	if a.isManual() {
		durability = archive.MustStore
	}
	s, err := t.update(durability, func(c *archive.Change) error {
		// Returning and storing are one transaction, or two callers could take the task from each other for ever.
		if a.history != nil {
			if _, err := c.Sync(a.history, false); err != nil {
				return err
			}
		}
		if !p.appliesTo(c.Now()) {
			p = overtakenPlan
			return nil
		}
		before := t.budget(c.Now())
		saved := 0
		if s := c.Now(); s.NeedsRemaking() && p.figures.Cause == archive.CauseWithdrawn && (!s.IsHosted() || s.IsPending()) {
			// It takes the other's place, so that an undo goes back past both.
			saved = s.Active().Saved()
			c.PutInForce(s.Active().Previous)
		}
		made, done := c.AddCondensation(p.figures, p.layer, p.tip)
		defer done()
		after := t.budget(c.Now())
		made.TokensBefore, made.TokensAfter = before.Tokens()+a.pending, after.Tokens()+a.pending
		if saved > 0 {
			made.TokensBefore = made.TokensAfter + saved
		}
		made.CreatedAt, made.Cause, made.Waited = time.Now().UTC(), causeOf(*made, before), time.Since(a.began).Milliseconds()
		made.Duration, made.Cost = max(made.Duration, made.Waited), after.Cost(c.Job().Unbilled, made.TokensBefore, made.TokensAfter)
		c.Meter().Held, c.Meter().Warned, c.Job().Unbilled = false, made.TokensAfter >= after.WarnAt, archive.Calls{}
		// A model's summary stays, for a retry that branches off before what this condensation covers.
		if made.Method != archive.MethodModel {
			c.Job().Draft = nil
		}
		slog.Debug("condensed", "task", t.id, "trigger", made.Trigger, "method", made.Method, "late", made.Late, "cut", made.Cut,
			"before", made.TokensBefore, "after", made.TokensAfter, "condenseAt", after.CondenseAt, "limit", after.Limit, "waitedMs", made.Waited)
		return nil
	})
	if err != nil || p.outcome != gains {
		return result{plan: p}, err
	}
	return result{p, new(report.Describe(t.id, s.Active()))}, nil
}

// causeOf is the cause of a condensation of the context whose budget b is.
func causeOf(made archive.Figures, b *budget.Budget) archive.Cause {
	switch cause := b.Cause(made.TokensBefore); {
	case made.Cause != "":
		return made.Cause
	case made.Attachments > 0:
		return archive.CauseAttachments
	case made.Late:
		return archive.CauseLateSummary
	case made.Trigger == archive.TriggerAuto && cause != "":
		return cause
	}
	return made.UsualCause()
}
