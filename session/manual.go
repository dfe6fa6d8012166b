package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"condenser/condense"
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

func (t *task) manualOrder(params CondenseParams) (order, error) {
	o := t.orderFor(TriggerManual)
	o.focus = strings.TrimSpace(params.Focus)
	if params.Narrative != nil {
		o.edited = &storedNarrative{condense.Redact(*params.Narrative), len(t.branch)}
		if params.Covers != "" {
			number := handleNumber(params.Covers, "m")
			o.edited.Length, _ = t.lengthAt(number)
			if o.edited.Length == 0 {
				return o, fmt.Errorf("the narrative tells of %s, which is no longer in the history: preview again", params.Covers)
			}
		}
	}
	if params.Target <= 0 {
		return o, t.checkRoom(t.policy())
	}
	if fixed := t.estimate(t.view.fixed); params.Target <= fixed {
		return o, fmt.Errorf("the system prompt and tools alone have %d tokens: give a larger target than %d", fixed, params.Target)
	}
	o.target, o.ceiling = params.Target, params.Target
	return o, nil
}

// Condense condenses a task now. With nothing to gain it succeeds, with Changed false.
func (m *Manager) Condense(ctx context.Context, params CondenseParams) (Condensation, error) {
	return reading(m, params.TaskID, func(t *task) (Condensation, error) {
		o, err := t.manualOrder(params)
		if err != nil {
			return Condensation{}, err
		}
		records := len(t.records)
		made, err := t.fold(ctx, o)
		// The condensation that came first knew nothing of the focus or the edit.
		if errors.Is(err, errOvertaken) && t.refresh() == nil && t.head.Active > records && t.wantsRewrite(o) {
			records = len(t.records)
			made, err = t.fold(ctx, o)
		}
		if err == nil {
			return *made, nil
		}
		if !errors.Is(err, condense.ErrNothingToGain) && !errors.Is(err, errOvertaken) {
			return Condensation{}, err
		}
		if err := t.refresh(); err != nil {
			return Condensation{}, err
		}
		if t.head.Active > records {
			return t.active().public(t.id), nil
		}
		return Condensation{TaskID: t.id, Trigger: TriggerManual, Reason: err.Error(), TokensBefore: t.tokens(), TokensAfter: t.tokens(), Cost: Cost{Dollars: new(0.0)}}, nil
	})
}

// Preview is a condensation that has not been applied.
type Preview struct {
	Changed      bool   `json:"changed"`
	Reason       string `json:"reason,omitempty"`
	Before       string `json:"before"`
	After        string `json:"after"`
	Narrative    string `json:"narrative"`
	Covers       string `json:"covers"`
	TokensBefore int    `json:"tokensBefore"`
	TokensAfter  int    `json:"tokensAfter"`
}

// Preview shows what Condense would do. A summary that it pays for is kept for the next condensation.
func (m *Manager) Preview(ctx context.Context, params CondenseParams) (Preview, error) {
	return reading(m, params.TaskID, func(t *task) (Preview, error) {
		o, err := t.manualOrder(params)
		if err != nil {
			return Preview{}, err
		}
		p, err := t.bestPlan(ctx, o, func() {})
		if err != nil && !errors.Is(err, condense.ErrNothingToGain) {
			return Preview{}, err
		}
		preview := Preview{Before: t.view.text(), TokensBefore: t.tokens()}
		if err != nil {
			preview.Reason, preview.After, preview.TokensAfter = err.Error(), preview.Before, preview.TokensBefore
			return preview, nil
		}
		after := t.viewOf(p)
		preview.Changed, preview.Reason, preview.After, preview.TokensAfter = true, p.about.Reason, after.text(), t.estimate(after.total)
		preview.Narrative, preview.Covers = p.layer.Narrative, messageHandle(t.tipAt(max(p.layer.Cut, p.layer.LastNarrative.Length, 1)))
		return preview, nil
	})
}

func (t *task) viewOf(p *plan) *view {
	return t.show(p.layer.Layer, contextKey{Record: len(t.records) + 1}, len(t.branch))
}

// Handoff returns the task as condensed text for a fresh chat. It changes nothing and calls no model.
func (m *Manager) Handoff(ctx context.Context, taskID string) (string, error) {
	return viewing(ctx, m, taskID, func(t *task) (string, error) {
		d := t.draft()
		if d == nil {
			d = &draft{Failure: "no summary"}
		}
		shown, o := t.view, t.orderFor(TriggerManual)
		o.swap = t.lastCompaction() != 0
		if p, err := t.planWith(o, d); err == nil {
			shown = t.viewOf(p)
		} else if !errors.Is(err, condense.ErrNothingToGain) {
			return "", err
		}
		return "What follows is the record of an earlier chat. Carry on from where it ends.\n\n" + condense.Redact(shown.text()), nil
	})
}
