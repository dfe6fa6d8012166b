package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
	"condenser/session/report"
)

// CondenseParams asks for a condensation now, whatever the flag says.
type CondenseParams struct {
	TaskID string `json:"taskId"`
	Focus  string `json:"focus,omitempty"`
	// Target is the most tokens that the whole request may have afterwards. Zero leaves it to the settings.
	Target int `json:"target,omitempty"`
	// Narrative replaces the summarizer's. Covers is the handle of the last message that it tells of.
	Narrative *string `json:"narrative,omitempty"`
	Covers    string  `json:"covers,omitempty"`
}

func manualOrder(s *archive.Snapshot, b *budget.Budget, params CondenseParams) (plan.Order, error) {
	o := plan.Order{Goal: b.ManualGoal(), Trigger: archive.TriggerManual, Focus: condense.Redact(strings.TrimSpace(params.Focus))}
	if s.Setup().Hosting.AddsOnly {
		return o, fmt.Errorf("%s lets no plugin replace its compaction here: type /compact there, and Condenser adds to that", s.Summary().Agent)
	}
	if s.IsHosted() {
		o.Goal = b.HostedGoal()
	}
	if params.Narrative != nil {
		o.Edited = &archive.Narrative{Text: condense.Redact(*params.Narrative), Length: s.Length()}
		if params.Covers != "" {
			if o.Edited.Length, _ = s.LengthAt(archive.HandleNumber(params.Covers, "m")); o.Edited.Length == 0 {
				return o, fmt.Errorf("the narrative tells of %s, which is no longer in the history: preview again", params.Covers)
			}
		}
	}
	if params.Target <= 0 {
		return o, b.CheckRoom()
	}
	if fixed := b.Estimate(b.Local.Fixed); params.Target <= fixed {
		return o, fmt.Errorf("the system prompt and tools alone have %d tokens: give a larger target than %d", fixed, params.Target)
	}
	o.Goal = budget.Goal{Target: params.Target, Ceiling: params.Target, Limit: o.Limit}
	return o, nil
}

// Condense condenses a task now. With nothing to gain it succeeds, with Changed false.
func (m *Manager) Condense(ctx context.Context, params CondenseParams) (report.Condensation, error) {
	return reading(m, params.TaskID, func(t *Task, s *archive.Snapshot) (report.Condensation, error) {
		o, err := manualOrder(s, t.Budget(s), params)
		for isFirstTry := true; err == nil; isFirstTry = false {
			var r Result
			if r, err = t.Condense(ctx, s, o); err != nil {
				break
			}
			before, now := len(s.Condensations()), t.File.Cached()
			switch {
			case now.ActiveNumber() <= before:
				return report.Unchanged(t.id, r.Reason, t.Budget(now).Tokens()), nil
			case r.Outcome == plan.Overtaken && isFirstTry && o.Rewrites(now):
				s = now // the condensation that came first knew nothing of the focus or the edit
			default:
				return report.Describe(t.id, now.Active()), nil
			}
		}
		return report.Condensation{}, err
	})
}

// CondenseElsewhere tells this process's listener of a condensation that another makes at its request. The watcher tells of a success.
func (m *Manager) CondenseElsewhere(params CondenseParams, condense func() (report.Condensation, error)) (report.Condensation, error) {
	return reading(m, params.TaskID, func(t *Task, s *archive.Snapshot) (made report.Condensation, err error) {
		a := &attempt{task: t}
		if a.Order, err = manualOrder(s, t.Budget(s), params); err != nil {
			return made, err
		}
		a.announce(s)
		t.waiters++
		t.Unlock()
		made, err = condense()
		t.Lock()
		t.waiters--
		switch {
		case err != nil:
			a.announceEnd(Result{}, err)
		case !made.Changed:
			a.announceEnd(Result{Plan: plan.TooLate}, nil)
		default:
			t.Events.EndCondensing()
		}
		return made, err
	})
}

// Preview is a condensation that has not been applied.
type Preview struct {
	Changed bool   `json:"changed"`
	Reason  string `json:"reason,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
	// Condensed is the condensed message, and Narrative the part of it that can be edited.
	Condensed    string `json:"condensed"`
	Narrative    string `json:"narrative"`
	Covers       string `json:"covers"`
	TokensBefore int    `json:"tokensBefore"`
	TokensAfter  int    `json:"tokensAfter"`
}

// Preview shows what Condense would do. A summary that it pays for is kept for the next condensation.
func (m *Manager) Preview(ctx context.Context, params CondenseParams) (Preview, error) {
	return reading(m, params.TaskID, func(t *Task, s *archive.Snapshot) (Preview, error) {
		o, err := manualOrder(s, t.Budget(s), params)
		if err != nil {
			return Preview{}, err
		}
		p, err := (&attempt{Order: o, task: t, began: time.Now(), isPreview: true}).bestPlan(ctx, s)
		if err != nil {
			return Preview{}, err
		} else if p.Outcome == plan.Overtaken {
			return Preview{}, errors.New(p.Reason)
		}
		s = t.File.Cached()
		b, before := t.Budget(s), s.Context().Text()
		if p.Outcome == plan.NoGain {
			return Preview{Reason: p.Reason, Before: before, After: before, TokensBefore: b.Tokens(), TokensAfter: b.Tokens()}, nil
		}
		after := s.ContextUnder(p.Layer)
		return Preview{
			Changed: true, Reason: p.Figures.Reason, Before: before, After: after.Text(), TokensBefore: b.Tokens(), TokensAfter: b.Estimate(after.Total),
			Condensed: p.Layer.Text, Narrative: p.Layer.Narrative, Covers: archive.Handle(s.TipAt(max(p.Told, 1))),
		}, nil
	})
}
