package session

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"condenser/condense"
	"condenser/session/store"
)

// errOvertaken is returned when another caller condensed or rewound the task first.
var errOvertaken = errors.New("the task was condensed or rewound meanwhile")

// order is one request for a smaller context. Its sizes are the provider's, for the whole request.
type order struct {
	trigger         Trigger
	truncate        bool
	target, ceiling int
	// limit is how far what has just arrived may take the request. It is zero where none is about to be sent.
	limit int
	focus string
	// swap puts in a late summary, or a past that the context lacks, and need not make the context smaller.
	swap bool
	// edited is a narrative from the user.
	edited *storedNarrative
	// pending is what the caller will add to the context, for the notices.
	pending int
	// rivalled says that another process keeps moving the task, which would void a summary that is waited for.
	rivalled bool
}

// plan is a condensation that is ready to commit.
type plan struct {
	layer       layer
	about       record
	over, tip   int
	summaryTook int64
}

func (t *task) orderFor(trigger Trigger) order {
	p := t.policy()
	o := order{trigger: trigger, target: p.target, ceiling: max(p.target, p.fixed+(p.condenseAt-p.fixed)*3/4)}
	if trigger != TriggerManual {
		o.limit = p.limit
	}
	if trigger != TriggerManual && !p.auto {
		o.truncate, o.ceiling = true, p.limit
		o.target = min(p.window/2, p.limit*3/4)
		o.target = max(o.target, p.fixed+(p.limit-p.fixed)/4)
	}
	return o
}

// plan works out a layer with the given narrative. It is pure but for reading the history.
func (t *task) plan(o order, narrative storedNarrative) (*plan, error) {
	source := material{t, t.wholePast()}
	request, err := source.request(narrative)
	if err != nil {
		return nil, err
	}
	fixed, settings := t.estimate(t.view.fixed), t.settings()
	request.Current, request.Budget, request.Ceiling = t.view.total-t.view.fixed, t.unscale(o.target-fixed-1), t.unscale(o.ceiling-fixed-1)
	request.PreserveRecent, request.CompressTools = settings.PreserveRecent, settings.CompressTools
	request.DropThinking, request.Focus = t.bindsThinking(), o.focus
	if o.limit > 0 {
		request.Limit = max(t.unscale(o.limit-o.pending-fixed-1), 1)
	}
	if o.swap || t.wantsRewrite(o) || t.isOutdated() {
		request.Current = 2 * max(request.Current, request.Ceiling)
	}
	about := record{Trigger: o.trigger, Method: MethodBuiltin, Summarizer: string(MethodBuiltin), Length: len(t.branch)}
	about.Focus = excerpt(condense.Redact(o.focus), titleLength)
	build := condense.Condense
	if o.truncate {
		build, about.Method, about.Summarizer = condense.Truncate, MethodTruncation, ""
	}
	made, err := build(request)
	if err != nil {
		return nil, err
	}
	made.Cut = source.branchLength(made.Cut)
	about.Cut, about.Unseen = made.Cut, made.Unseen
	whole := layer{Layer: made, LastNarrative: narrative, Pins: pinHandles(t.pins()), Rewritten: t.head.Rewritten, KeepsTyped: request.KeepTyped}
	return &plan{layer: whole, about: about, over: t.head.Active, tip: t.head.Tip}, nil
}

// planWith plans around a model's summary, and falls back on the builtin if there is none or it gains nothing.
func (t *task) planWith(o order, d *draft) (*plan, error) {
	reason := d.Failure
	if reason == "" {
		withModel := o
		withModel.swap = d.Basis.Record != t.head.Active
		p, err := t.plan(withModel, d.Narrative)
		if err == nil {
			p.about.Method, p.about.Summarizer, p.about.Late, p.summaryTook = MethodModel, d.Summarizer, withModel.swap, d.Duration
			return p, nil
		}
		reason = "the model's summary would not have made the context smaller"
	}
	p, err := t.plan(o, t.layer.LastNarrative)
	if err == nil {
		p.about.Reason = reason
	}
	return p, err
}

// fold carries out an order, and announces it.
func (t *task) fold(ctx context.Context, o order) (*Condensation, error) {
	began, announced := time.Now(), false
	announce := func() {
		announced = true
		t.announceStart(o)
	}
	p, err := t.bestPlan(ctx, o, announce)
	if err == nil {
		announce()
		err = t.commitPlan(p, o, began)
	}
	// Of several callers who share a condensation, the first to finish announces its end.
	endIsDue := announced && t.folding
	if announced {
		t.folding = false
	}
	if err != nil {
		slog.Debug("not condensed", "task", t.id, "trigger", o.trigger, "why", err)
		unexpected := !errors.Is(err, condense.ErrNothingToGain) && !errors.Is(err, errDeferred)
		if endIsDue || (!announced && unexpected && o.pending == 0) {
			t.announceFailure(err, endIsDue)
		}
		return nil, err
	}
	made := t.active().public(t.id)
	slog.Debug("condensed", "task", t.id, "trigger", o.trigger, "method", made.Method, "late", made.Late, "cut", made.Cut,
		"before", made.TokensBefore, "after", made.TokensAfter, "condenseAt", t.policy().condenseAt, "limit", t.policy().limit, "waitedMs", made.Waited)
	t.m.listen(t.announcement(made, false))
	return &made, nil
}

func (t *task) commitPlan(p *plan, o order, began time.Time) error {
	write := func() error { return t.write(func(tx *store.Tx) error { return t.apply(tx, p, o.pending, began) }) }
	if o.trigger == TriggerManual {
		return t.durably(write)
	}
	return write()
}

func (t *task) announceStart(o order) {
	if t.folding {
		return
	}
	t.folding = true
	before, verb := t.tokens()+o.pending, "Condensing"
	if o.truncate {
		verb = "Truncating"
	}
	target := min(o.target+o.pending, before)
	t.m.listen(Condensing{t.notice("%s the context: %s → %s tokens…", verb, Short(before), Short(target)), o.trigger, before, target})
}

func (t *task) announceFailure(err error, started bool) {
	cancelled := errors.Is(err, context.Canceled)
	if started && (cancelled || errors.Is(err, errOvertaken)) {
		quiet := t.notice("Condensing was called off; it changed nothing.")
		quiet.Notify = quiet.Notify && cancelled
		t.m.listen(Failed{Notice: quiet, Final: true, Cancelled: true})
		return
	}
	t.m.listen(Failed{Notice: t.notice("The context could not be condensed: %v.", err), Final: true})
}

// apply records a plan, after checking again that what it covers is still on the branch.
func (t *task) apply(tx *store.Tx, p *plan, pending int, began time.Time) error {
	if t.head.Active != p.over || !t.holds(p.tip) {
		return errOvertaken
	}
	number := len(t.records) + 1
	r := p.about
	r.Covers, r.Previous, r.Tip = t.tipAt(max(p.layer.Cut, p.layer.LastNarrative.Length)), p.over, p.tip
	// The ledger also names what was trimmed from the kept messages.
	for handle := range p.layer.Trims {
		r.Covers = max(r.Covers, handleNumber(handle, "m"))
	}
	r.Handle, r.CreatedAt, r.TokensBefore = "c"+strconv.Itoa(number), time.Now().UTC(), t.tokens()+pending
	r.Cause = t.causeOf(r, pending)
	p.layer.borrowFrom(t.layer, t.layerOf)
	t.layer, t.layerOf, t.head.Active = p.layer, number, number
	if err := t.render(tx); err != nil {
		return err
	}
	r.TokensAfter = t.tokens() + pending
	r.Waited = time.Since(began).Milliseconds()
	r.Duration = max(r.Waited, p.summaryTook)
	r.Cost = t.cost(r.TokensBefore, r.TokensAfter)
	t.records = append(t.records, r)
	t.head.Unbilled, t.head.Held, t.head.Warned = storedSpend{}, false, t.tokens()+pending >= t.policy().warnAt
	// A summary stays, for a retry that branches off before what this record covers.
	if p.about.Method != MethodModel {
		t.head.Draft = nil
	}
	return errors.Join(tx.Encode(store.Records, number, r), tx.Encode(store.Layers, number, p.layer.stored()))
}
