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

func manualOrder(s *archive.Snapshot, b *budget.Budget, params CondenseParams) (order, error) {
	o := order{Goal: b.ManualGoal(), trigger: archive.TriggerManual, focus: condense.Redact(strings.TrimSpace(params.Focus))}
	if s.Setup().Hosting.AddsOnly {
		return o, fmt.Errorf("%s lets no plugin replace its compaction here: type /compact there, and Condenser adds to that", s.Summary().Agent)
	}
	if s.IsHosted() {
		o.Goal = b.HostedGoal()
	}
	if params.Narrative != nil {
		o.edited = &archive.Narrative{Text: condense.Redact(*params.Narrative), Length: s.Length()}
		if params.Covers != "" {
			if o.edited.Length, _ = s.LengthAt(archive.HandleNumber(params.Covers, "m")); o.edited.Length == 0 {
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
	return reading(m, params.TaskID, func(t *task, s *archive.Snapshot) (report.Condensation, error) {
		o, err := manualOrder(s, t.budget(s), params)
		for isFirstTry := true; err == nil; isFirstTry = false {
			var r result
			if r, err = t.condense(ctx, s, o); err != nil {
				break
			}
			before, now := len(s.Condensations()), t.file.Cached()
			switch {
			case now.ActiveNumber() <= before:
				return report.Unchanged(t.id, r.reason, t.budget(now).Tokens()), nil
			case r.outcome == overtaken && isFirstTry && o.rewrites(now):
				s = now // the condensation that came first knew nothing of the focus or the edit
			default:
				return report.Describe(t.id, now.Active()), nil
			}
		}
		return report.Condensation{}, err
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
	return reading(m, params.TaskID, func(t *task, s *archive.Snapshot) (Preview, error) {
		o, err := manualOrder(s, t.budget(s), params)
		if err != nil {
			return Preview{}, err
		}
		p, err := (&attempt{order: o, task: t, began: time.Now(), isPreview: true}).bestPlan(ctx, s)
		if err != nil {
			return Preview{}, err
		} else if p.outcome == overtaken {
			return Preview{}, errors.New(p.reason)
		}
		s = t.file.Cached()
		b, before := t.budget(s), s.Context().Text()
		if p.outcome == noGain {
			return Preview{Reason: p.reason, Before: before, After: before, TokensBefore: b.Tokens(), TokensAfter: b.Tokens()}, nil
		}
		after := s.ContextUnder(p.layer)
		return Preview{
			Changed: true, Reason: p.figures.Reason, Before: before, After: after.Text(), TokensBefore: b.Tokens(), TokensAfter: b.Estimate(after.Total),
			Condensed: p.layer.Text, Narrative: p.layer.Narrative, Covers: archive.Handle(s.TipAt(max(p.told, 1))),
		}, nil
	})
}
