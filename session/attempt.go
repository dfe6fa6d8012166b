package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"condenser/internal/slow"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
	"condenser/session/report"
	"condenser/session/summary"
)

// attempt carries out one order on a locked task. It decides who writes the narrative, and how long that is waited for.
type attempt struct {
	plan.Order
	task  *Task
	began time.Time
	// isPreview announces nothing. isAnnounced says that listeners know that the attempt has begun.
	isPreview, isAnnounced bool
}

// Result is how an attempt ended. It has a condensation if it gains.
type Result struct {
	plan.Plan
	made *report.Condensation
}

// Condense carries out an order on the task in a snapshot, and announces it. The lock may be let go meanwhile.
func (t *Task) Condense(ctx context.Context, s *archive.Snapshot, o plan.Order) (Result, error) {
	a := t.newAttempt(o)
	return a.finish(a.bestPlan(ctx, s))
}

// remake writes the condensation in force again, with no model.
func (t *Task) remake(ctx context.Context, s *archive.Snapshot) (*report.Condensation, error) {
	slow.Begin(ctx)
	o, p, err := t.Planner(s, t.Budget(s)).Remake()
	if err != nil {
		return nil, err
	}
	r, err := t.newAttempt(o).finish(p, nil)
	return r.made, err
}

func (t *Task) newAttempt(o plan.Order) *attempt {
	return &attempt{Order: o, task: t, began: time.Now()}
}

// finish stores a plan that gains, and announces the outcome.
func (a *attempt) finish(p plan.Plan, err error) (Result, error) {
	r := Result{Plan: p}
	if err == nil && p.Outcome == plan.Gains {
		a.announce(a.task.File.Cached())
		r, err = a.store(p)
	}
	a.announceEnd(r, err)
	return r, err
}

func (a *attempt) announce(s *archive.Snapshot) {
	if a.isPreview {
		return
	}
	verb, before := "Condensing", a.task.Budget(s).Tokens()+a.Pending
	if a.Truncate {
		verb = "Truncating"
	}
	target := min(a.Target+a.Pending, before)
	a.isAnnounced = true
	a.task.Events.Condensing(fmt.Sprintf("%s the context: %s → %s tokens…", verb, report.Short(before), report.Short(target)), a.Trigger, before, target)
}

func (a *attempt) announceEnd(r Result, err error) {
	announcer := &a.task.Events
	isEndDue := a.isAnnounced && announcer.EndCondensing()
	if r.made != nil {
		a.task.m.NoteSummary(r.made.Figures)
		announcer.Condensed(*r.made, false)
		return
	}
	slog.Debug("not condensed", "task", a.task.id, "trigger", a.Trigger, "why", r.Reason, "error", err)
	switch isCancelled := errors.Is(err, context.Canceled); {
	case isEndDue && (isCancelled || r.Outcome == plan.Overtaken):
		announcer.CalledOff(isCancelled)
	case err != nil && (isEndDue || (!a.isAnnounced && a.Pending == 0)):
		announcer.NotCondensed(err)
	case isEndDue:
		announcer.NotCondensed(r.Reason)
	}
}

// bestPlan plans with the best narrative that can be had in the time that the order allows.
func (a *attempt) bestPlan(ctx context.Context, s *archive.Snapshot) (plan.Plan, error) {
	slow.Begin(ctx)
	planner := a.task.Planner(s, a.task.Budget(s))
	switch draft := a.draftIn(s); {
	case a.Edited != nil:
		return planner.Around(a.Order, *a.Edited)
	case a.Truncate:
		return planner.Builtin(a.Order, "")
	case draft != nil && (draft.Failure == "" || !a.IsManual()): // asking by hand tries a summary that failed again
		return planner.WithDraft(a.Order, draft)
	}
	builtin, err := planner.Builtin(a.Order, "")
	if err != nil || builtin.Outcome != plan.Gains || !a.modelCanImprove(planner, builtin) {
		return builtin, err
	}
	switch timing := a.Need.Timing; {
	case timing == budget.WithWhatThereIs:
		builtin.Figures.Reason = "no model summary was ready when the prompt cache had expired"
	case a.IsContested:
		builtin.Figures.Reason = "another request is at work on the same task"
	case a.Trigger != archive.TriggerAuto || timing == budget.ToFit:
		a.announce(s)
		return a.awaitSummary(ctx, s, builtin)
	case timing == budget.WithoutWaiting:
		builtin.Figures.Reason = report.Why(a.Need.Hurry) + ", and the model's summary follows"
		return builtin, a.startSummary(s, builtin)
	default:
		return plan.Plan{Outcome: plan.Deferred, Reason: "the summary is being written"}, a.startSummary(s, builtin)
	}
	return builtin, nil
}

// draftIn returns a finished job's outcome, if it has the order's focus.
func (a *attempt) draftIn(s *archive.Snapshot) *archive.Draft {
	if draft := summary.Draft(s); draft != nil && (a.Focus == "" || draft.Basis.Focus == a.Focus) {
		return draft
	}
	return nil
}

func (a *attempt) modelCanImprove(p plan.Planner, builtin plan.Plan) bool {
	s, b := p.Snapshot, p.Budget
	return a.task.summaries.Lease(s) != nil || (b.Summary.UsesModel && b.HasRoomForModel() && a.summaryOrder(s, b, builtin.Layer.Cut).HasWork(s))
}

func (a *attempt) summaryOrder(s *archive.Snapshot, b *budget.Budget, length int) summary.Order {
	wanted := a.task.summaryOrder(s, b, length, a.Target)
	wanted.Focus, wanted.Manual = a.Focus, a.IsManual()
	return wanted
}

// startSummary has what a plan folds summarized, unless a job is under way.
func (a *attempt) startSummary(s *archive.Snapshot, builtin plan.Plan) error {
	t, b := a.task, a.task.Budget(s)
	if t.summaries.State(s).UnderWay() || !b.Summary.UsesModel {
		return nil
	}
	// The cut may come to lie later than the builtin's: chapters take room, and the history grows while the model writes.
	return t.summaries.Start(s, a.summaryOrder(s, b, max(builtin.Layer.Cut, summary.Settled(s))))
}

// awaitSummary waits for a model for waitSeconds, or when asked by hand for as long as it may take.
// A summary that is not in time is still finished, and replaces the builtin's at the next request.
func (a *attempt) awaitSummary(ctx context.Context, s *archive.Snapshot, builtin plan.Plan) (plan.Plan, error) {
	t, summarizer := a.task, a.task.m.Summarizer()
	patience := summarizer.Patience()
	if a.IsManual() {
		patience += summarizer.Timeout()
	}
	deadline := time.NewTimer(patience - time.Since(a.began))
	defer deadline.Stop()
	lateReason := fmt.Sprintf("the summary was not ready in time (%s), and will be swapped in", patience)
	t.waiters++
	defer func() { t.waiters-- }()
	for started := false; ; {
		if !t.summaries.State(s).UnderWay() {
			if b := t.Budget(s); started || !b.Summary.UsesModel {
				return t.Planner(s, b).Builtin(a.Order, "the summary job ended without a result")
			}
			if err := a.startSummary(s, builtin); err != nil {
				return plan.Plan{}, err
			}
			started = t.summaries.IsRunning()
		}
		isLate := t.summaries.Wait(ctx, deadline.C)
		if ctx.Err() != nil && a.IsManual() && t.summaries.IsManual() {
			t.summaries.Cancel()
		}
		var err error
		if s, err = t.File.Read(); err != nil || ctx.Err() != nil {
			return plan.Plan{}, errors.Join(err, ctx.Err())
		}
		planner := t.Planner(s, t.Budget(s))
		switch draft := a.draftIn(s); {
		case !builtin.AppliesTo(s), !a.IsManual() && !planner.Budget.Auto():
			return plan.TooLate, nil
		case draft != nil && a.IsManual() && summary.WasCancelled(draft):
			return plan.Plan{}, context.Canceled
		case draft != nil:
			return planner.WithDraft(a.Order, draft)
		case isLate && s.Tip() == builtin.Over.Tip() && slices.Equal(builtin.Layer.Pins, s.PinHandles()):
			builtin.Figures.Reason = lateReason
			return builtin, nil
		case isLate:
			return planner.Builtin(a.Order, lateReason)
		}
	}
}

// store puts a plan in force, unless another process has overtaken it.
func (a *attempt) store(p plan.Plan) (Result, error) {
	t, durability := a.task, archive.MayHold
	if a.IsManual() {
		durability = archive.MustStore
	}
	s, err := t.Store(durability, func(c *archive.Change) error {
		// Returning and storing are one transaction, or two callers could take the task from each other for ever.
		if a.History != nil {
			if _, err := c.Sync(a.History, false); err != nil {
				return err
			}
		}
		if !p.AppliesTo(c.Now()) {
			p = plan.TooLate
			return nil
		}
		before := t.Budget(c.Now())
		saved := 0
		if s := c.Now(); s.NeedsRemaking() && p.Figures.Cause == archive.CauseWithdrawn && (!s.IsHosted() || s.IsPending()) {
			// It takes the other's place, so that an undo goes back past both.
			saved = s.Active().Saved()
			c.PutInForce(s.Active().Previous)
		}
		made := c.AddCondensation(p.Figures, p.Layer, p.Over.Tip())
		after := t.Budget(c.Now())
		made.TokensBefore, made.TokensAfter = before.Tokens()+a.Pending, after.Tokens()+a.Pending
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
	if err != nil || p.Outcome != plan.Gains {
		return Result{Plan: p}, err
	}
	return Result{p, new(report.Describe(t.id, s.Active()))}, nil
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
