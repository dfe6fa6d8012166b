package plan

import (
	"cmp"
	"errors"
	"slices"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/recall"
	"condenser/session/summary"
)

// Planner works out plans on one snapshot.
type Planner struct {
	Snapshot *archive.Snapshot
	Budget   *budget.Budget
	// SearchIn is the data folder, if an agent's shell will find it.
	SearchIn    string
	ProjectPins []condense.Pin
}

// Builtin plans with the chapters that there are, and has the builtin fill the gaps. If more were wanted, reason says why they are missing.
func (p Planner) Builtin(o Order, reason string) (Plan, error) {
	made, err := p.Around(o, p.Snapshot.Layer().Opening)
	made.Figures.Reason = reason
	return made, err
}

// WithDraft plans around a model's summary, and falls back on the builtin for what a failure has left out.
func (p Planner) WithDraft(o Order, draft *archive.Draft) (Plan, error) {
	if draft.Failure != "" {
		return p.Builtin(o, draft.Failure)
	}
	withModel := o
	withModel.mayGrow = draft.Basis.Condensation != p.Snapshot.ActiveNumber()
	opening := cmp.Or(draft.Opening, p.Snapshot.Layer().Opening)
	made, err := p.Around(withModel, opening)
	if b := p.Budget; made.Outcome == NoGain && o.IsManual() && b.Tokens() <= o.Target {
		// The model wrote nearly as much as a short history holds. That is paid for, so it is shortened.
		withModel.Target, withModel.Spare = b.Fixed+(b.Tokens()-b.Fixed)*3/4, 0
		made, err = p.Around(withModel, opening)
	}
	figures := &made.Figures
	figures.Method, figures.Summarizer, figures.Late, figures.Duration = archive.MethodModel, draft.Summarizer, withModel.mayGrow, draft.Duration
	return made, err
}

// Around plans with an opening, and the stored chapters that follow it.
func (p Planner) Around(o Order, opening archive.Narrative) (Plan, error) {
	s, b := p.Snapshot, p.Budget
	material, err := s.Material(opening)
	if err != nil {
		return Plan{}, err
	}
	if err := p.addOwn(material, material.History); err != nil {
		return Plan{}, err
	}
	shown := summary.Shown(material.Narration, b.HistoryRoom(o.Target), o.Focus)
	if !o.Truncate {
		material.Narrative = material.Narration.Narrative(shown)
	}
	request := material.Request
	if request.RecallHint != "" && len(material.Narrative.Chapters) > 0 && shown[0].Kind == archive.Merged {
		request.RecallHint += recall.ChaptersHint
	}
	roomUnder := func(size int) int { return b.Unscale(size - b.Estimate(b.Local.Fixed) - 1) }
	request.Budget, request.Ceiling, request.Focus = roomUnder(o.Target), roomUnder(o.Ceiling), o.Focus
	request.Spare = b.Unscale(o.Spare)
	request.PreserveRecent, request.CompressTools = cmp.Or(o.keeps, b.Settings.PreserveRecent), b.Settings.CompressTools
	if o.Limit > 0 {
		request.Limit = max(roomUnder(o.Limit-o.Pending), 1)
	}
	if o.mayGrow || o.Rewrites(s) || b.Outdated {
		request.Current = 2 * max(request.Current, request.Ceiling)
	}
	build, method, summarizer := condense.Condense, archive.MethodBuiltin, string(archive.MethodBuiltin)
	if o.Truncate {
		build, method, summarizer = condense.Truncate, archive.MethodTruncation, ""
	} else if o.Edited != nil {
		method, summarizer = archive.MethodEdited, string(archive.MethodEdited)
	}
	built, err := build(request)
	if errors.Is(err, condense.ErrNothingToGain) {
		return Plan{Outcome: NoGain, Reason: err.Error()}, nil
	} else if err != nil {
		return Plan{}, err
	}
	layer := material.Layer(built)
	figures := archive.Figures{
		Trigger: o.Trigger, Method: method, Summarizer: summarizer, Length: s.Length(), Cut: layer.Cut, Unseen: layer.Unseen,
		Focus: condense.Abridge(o.Focus, archive.TitleLength),
	}
	return Plan{Layer: layer, Figures: figures, Told: material.Told(built), Over: s}, nil
}

// addOwn adds to a task's material its project's pins, and the hint on how an agent with some history can recall.
func (p Planner) addOwn(material *archive.Material, history []condense.Entry) (err error) {
	material.Pins = slices.Concat(p.ProjectPins, material.Pins)
	material.RecallHint, err = recall.Hint(p.Snapshot, history, p.SearchIn)
	return err
}

// Remake plans to write the condensation in force again, with no model. It folds no more than before, except for an agent
// that keeps its own context: that lets go of a message only at a compaction.
func (p Planner) Remake() (Order, Plan, error) {
	s, b := p.Snapshot, p.Budget
	o := Order{Goal: b.HostedGoal(), Trigger: archive.TriggerManual, mayGrow: true}
	if s.IsHosted() {
		for at, number := range s.Branch() {
			if s.IsAltered(number) {
				o.keeps = min(b.Settings.PreserveRecent, max(s.Length()-at-1, 1))
			}
		}
	} else {
		o.Goal, o.keeps, o.Trigger = b.RemakingGoal(s), max(s.Length()-s.Layer().Cut, 1), s.Active().Trigger
	}
	made, err := p.Builtin(o, "")
	if err == nil && made.Outcome == NoGain {
		err = condense.ErrNothingToGain
	}
	made.Figures.Cause = archive.CauseWithdrawn
	if before := s.Active(); before != nil && before.Method == archive.MethodModel && made.Layer.Narrated > 0 {
		made.Figures.Method, made.Figures.Summarizer = before.Method, before.Summarizer
	}
	return o, made, err
}
