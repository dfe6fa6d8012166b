package session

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

// order is one request for a smaller context.
type order struct {
	budget.Goal
	trigger archive.Trigger
	// need is how soon an automatic condensation is due.
	need  budget.Need
	focus string
	// edited is a narrative from the user.
	edited *archive.Narrative
	// mayGrow puts in a late summary, and need not make the context smaller.
	mayGrow bool
	// keeps, unless it is zero, takes the place of the setting preserveRecent.
	keeps int
	// pending is what the caller will add to the context.
	pending int
	// history is what the caller came with, if anything. The condensation is for that, wherever others take the task meanwhile.
	history *archive.History
	// isContested says that another request keeps moving the task, which would void a summary that is waited for.
	isContested bool
}

func (o order) isManual() bool { return o.trigger == archive.TriggerManual }

// rewrites reports whether the order is for another record of what is already condensed.
func (o order) rewrites(s *archive.Snapshot) bool {
	return s.Active() != nil && (o.focus != "" || o.edited != nil)
}

// outcome is what has come of an order.
type outcome uint8

const (
	// gains has a condensation.
	gains outcome = iota
	// noGain would not have made the context smaller.
	noGain
	// deferred lets a request that fits go up as it is, while the summary is written.
	deferred
	// overtaken says that another caller condensed or rewound the task first.
	overtaken
)

// plan is a condensation that is ready to be stored, or the reason why there is none.
type plan struct {
	outcome outcome
	reason  string

	layer   archive.Layer
	figures archive.Figures
	// told is how many of the history's first messages an edit of its narrative would stand for.
	told int
	// It was made over the condensation previous, when the history ended in tip and the task had had so many withdrawals.
	previous, tip, withdrawals int
}

var overtakenPlan = plan{outcome: overtaken, reason: "the task was condensed or rewound meanwhile"}

// appliesTo reports whether the plan can still be stored on a task.
func (p plan) appliesTo(s *archive.Snapshot) bool {
	return s.ActiveNumber() == p.previous && s.Holds(p.tip) && s.Withdrawals() == p.withdrawals
}

// planner works out plans on one snapshot. It changes nothing and needs no lock.
type planner struct {
	snapshot *archive.Snapshot
	budget   *budget.Budget
	// searchIn is the data folder, if an agent's shell will find it.
	searchIn    string
	projectPins []condense.Pin
}

func (m *Manager) planner(s *archive.Snapshot, b *budget.Budget) planner {
	p := planner{snapshot: s, budget: b, projectPins: m.projectPins(s)}
	if !m.scratch {
		p.searchIn = m.DataDir()
	}
	return p
}

// builtin plans with the chapters that there are, and has the builtin fill the gaps. If more were wanted, reason says why they are missing.
func (p planner) builtin(o order, reason string) (plan, error) {
	made, err := p.around(o, p.snapshot.Layer().Opening)
	made.figures.Reason = reason
	return made, err
}

// withDraft plans around a model's summary, and falls back on the builtin for what a failure has left out.
func (p planner) withDraft(o order, draft *archive.Draft) (plan, error) {
	if draft.Failure != "" {
		return p.builtin(o, draft.Failure)
	}
	withModel := o
	withModel.mayGrow = draft.Basis.Condensation != p.snapshot.ActiveNumber()
	opening := cmp.Or(draft.Opening, p.snapshot.Layer().Opening)
	made, err := p.around(withModel, opening)
	if b := p.budget; made.outcome == noGain && o.isManual() && b.Tokens() <= o.Target {
		// The model wrote nearly as much as a short history holds. That is paid for, so it is shortened.
		withModel.Target, withModel.Spare = b.Fixed+(b.Tokens()-b.Fixed)*3/4, 0
		made, err = p.around(withModel, opening)
	}
	figures := &made.figures
	figures.Method, figures.Summarizer, figures.Late, figures.Duration = archive.MethodModel, draft.Summarizer, withModel.mayGrow, draft.Duration
	return made, err
}

// around plans with an opening, and the stored chapters that follow it.
func (p planner) around(o order, opening archive.Narrative) (plan, error) {
	s, b := p.snapshot, p.budget
	material, err := s.Material(opening)
	if err != nil {
		return plan{}, err
	}
	shown := summary.Shown(material.Narration, b.HistoryRoom(o.Target), o.focus)
	if !o.Truncate {
		material.Narrative = material.Narration.Narrative(shown)
	}
	request := material.Request
	request.Pins = slices.Concat(p.projectPins, request.Pins)
	if request.RecallHint, err = recall.Hint(s, request.History, p.searchIn); err != nil {
		return plan{}, err
	}
	if request.RecallHint != "" && len(material.Narrative.Chapters) > 0 && shown[0].Kind == archive.Merged {
		request.RecallHint += recall.ChaptersHint
	}
	roomUnder := func(size int) int { return b.Unscale(size - b.Estimate(b.Local.Fixed) - 1) }
	request.Budget, request.Ceiling, request.Focus = roomUnder(o.Target), roomUnder(o.Ceiling), o.focus
	request.Spare = b.Unscale(o.Spare)
	request.PreserveRecent, request.CompressTools = cmp.Or(o.keeps, b.Settings.PreserveRecent), b.Settings.CompressTools
	if o.Limit > 0 {
		request.Limit = max(roomUnder(o.Limit-o.pending), 1)
	}
	if o.mayGrow || o.rewrites(s) || b.Outdated {
		request.Current = 2 * max(request.Current, request.Ceiling)
	}
	build, method, summarizer := condense.Condense, archive.MethodBuiltin, string(archive.MethodBuiltin)
	if o.Truncate {
		build, method, summarizer = condense.Truncate, archive.MethodTruncation, ""
	} else if o.edited != nil {
		method, summarizer = archive.MethodEdited, string(archive.MethodEdited)
	}
	built, err := build(request)
	if errors.Is(err, condense.ErrNothingToGain) {
		return plan{outcome: noGain, reason: err.Error()}, nil
	} else if err != nil {
		return plan{}, err
	}
	layer := material.Layer(built)
	figures := archive.Figures{
		Trigger: o.trigger, Method: method, Summarizer: summarizer, Length: s.Length(), Cut: layer.Cut, Unseen: layer.Unseen,
		Focus: condense.Abridge(o.focus, archive.TitleLength),
	}
	return plan{layer: layer, figures: figures, told: material.Told(built), previous: s.ActiveNumber(), tip: s.Tip(), withdrawals: s.Withdrawals()}, nil
}
