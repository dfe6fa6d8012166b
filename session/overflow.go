package session

import (
	"context"
	"errors"
	"fmt"

	"condenser/internal/llm"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
	"condenser/session/report"
)

// Overflow learns from a provider's refusal of the last context, and returns one that it should take.
func (m *Manager) Overflow(ctx context.Context, taskID, failure string) (Context, error) {
	if _, isOverflow := llm.ParseOverflow(failure); !isOverflow && !llm.RejectsThinking(failure) {
		return Context{}, errors.New("that error is not a context overflow, so nothing was changed: report only errors that say the request was too long")
	}
	return With(m, taskID, func(t *Task) (Context, error) { return preparation{intake: intake{task: t}}.mend(ctx, failure) })
}

// mend takes a failure that is an overflow, or else a refusal of signed thinking.
func (p preparation) mend(ctx context.Context, failure string) (Context, error) {
	t := p.task
	overflow, isOverflow := llm.ParseOverflow(failure)
	s, err := t.Store(archive.MayHold, func(c *archive.Change) (err error) {
		if !isOverflow {
			return c.StripThinking()
		}
		*c.Meter(), err = t.Budget(c.Now()).AfterOverflow(overflow, c.Now().Context().Count())
		t.shareWindow(c)
		return err
	})
	if err == nil && isOverflow {
		p.made, err = p.shrink(ctx, s, overflow)
	}
	if err != nil {
		return Context{}, err
	}
	return p.run(ctx)
}

// shrink leaves out attachments where those are the cause, and otherwise halves the history.
func (p preparation) shrink(ctx context.Context, s *archive.Snapshot, overflow llm.Overflow) (*report.Condensation, error) {
	t, b := p.task, p.task.Budget(s)
	if lighter, figures := budget.FewerAttachments(s, overflow); figures.Attachments > 0 {
		t.Events.Condensing("Leaving out attachments that the provider has no room for…", archive.TriggerOverflow, b.Tokens(), b.Tokens())
		r, err := t.newAttempt(plan.Order{Trigger: archive.TriggerOverflow}).finish(plan.Plan{Layer: lighter, Figures: figures, Over: s}, nil)
		return r.made, err
	}
	if err := b.CheckRoom(); err != nil {
		return nil, err
	}
	if overflow.Pictures {
		return nil, errors.New("the pictures that the provider refuses are pinned or in the system prompt: unpin or remove some")
	}
	r, err := t.Condense(ctx, s, plan.Order{Goal: b.OverflowGoal(overflow), Trigger: archive.TriggerOverflow})
	if r.Outcome == plan.NoGain {
		err = errors.New(r.Reason)
	}
	if err != nil {
		return nil, fmt.Errorf("the request could not be made smaller: %w", err)
	}
	return r.made, nil
}

// giveUp ends a run of refusals that no smaller request has mended, so that the client's next request may go on from there.
// If size was not the cause, what was cut for it comes back.
func (m *Manager) giveUp(taskID string, last llm.Overflow) error {
	_, err := With(m, taskID, func(t *Task) (report.Status, error) {
		return t.statusAfter(t.Store(archive.MayHold, func(c *archive.Change) error {
			meter, wasAboutSize := t.Budget(c.Now()).AfterGivingUp(last)
			if *c.Meter() = meter; !wasAboutSize {
				c.UndoOverflows()
			}
			t.shareWindow(c)
			return nil
		}))
	})
	return err
}
