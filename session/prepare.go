package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
	"condenser/session/recall"
	"condenser/session/report"
)

// mostRounds bounds a prepare that other callers keep overtaking.
const mostRounds = 8

// PrepareParams asks for a context.
type PrepareParams struct {
	TaskID string `json:"taskId"`
	// Pending is how many tokens the caller will add to the context.
	Pending int `json:"pending,omitempty"`
	// Prompt is the human's new turn, if the caller adds that too. What autoRecall finds for it then ends the context.
	Prompt string `json:"prompt,omitempty"`
	// Messages, if given, is the whole history. It is synced first, and is what the context stands for whatever other processes do.
	Messages []json.RawMessage `json:"messages,omitempty"`
}

// Context is what to send now.
type Context struct {
	Messages []json.RawMessage `json:"messages,omitzero"`
	Tokens   int               `json:"tokens"`
	// Condensation is set when the call made one.
	Condensation *report.Condensation `json:"condensation,omitempty"`
	// Untouched is as in archive.Context.
	Untouched bool `json:"-"`
	// Of is the task as it was then.
	Of *archive.Snapshot `json:"-"`
}

// Prepare returns what to send now. It first condenses or truncates if that is due,
// and with autoRecall on it adds the folded passages that answer a new turn of the human.
func (m *Manager) Prepare(ctx context.Context, params PrepareParams) (Context, error) {
	p := preparation{pending: max(params.Pending, 0)}
	if params.Messages != nil {
		p.history = archive.NewHistory(params.Messages)
	}
	sent, err := With(m, params.TaskID, func(t *Task) (Context, error) {
		p.task = t
		return p.run(ctx)
	})
	if err != nil {
		return Context{}, err
	}
	return m.WithRecall(ctx, sent, params.Prompt, p.pending)
}

// preparation is the way from one history to its context.
type preparation struct {
	// If the intake has no history, the context is for the task as it stands.
	intake
	// arrived is the task as it was just brought to the history, if it was. It need not be read at first, unless the cache
	// has moved on since: any later transaction may have found it where another process took it.
	arrived *archive.Snapshot
	// pending is our count of what the caller will add.
	pending int
	// made is the condensation that was made for this context, if any.
	made *report.Condensation
}

// run does what the context needs, one thing a round, until it can be handed out.
func (p preparation) run(ctx context.Context) (Context, error) {
	t := p.task
	// The last attempt to condense ended in these.
	var tried Result
	var failure error
	hasRemade := false
	for round := range mostRounds {
		// A caller who has gone must not take the task back to its history.
		if err := ctx.Err(); err != nil {
			return Context{}, err
		}
		s, wasAway, err := p.arrived, false, error(nil)
		if round > 0 || s == nil || s != t.File.Cached() {
			s, wasAway, err = p.returnTo()
		}
		if err == nil && round == 0 && (p.request == nil || !p.request.Observes) {
			s, err = p.brief(s)
		}
		if err != nil {
			return Context{}, err
		}
		b := t.Budget(s)
		pending := b.Scale(p.pending)
		need, isAsSmallAsItGets := b.Need(pending), failure != nil || tried.Outcome == plan.NoGain || tried.Outcome == plan.Deferred
		switch {
		case s.NeedsRemaking() && !s.IsHosted() && !hasRemade:
			// If this fails, the condensation is outdated, and is made again as any other.
			p.made, _ = t.remake(ctx, s)
			hasRemade = true
		case s.LacksHandover() && !s.IsHosted():
			p.made, err = p.openWithHandover(s, b, pending)
		case b.Settings.AutoCondenseContext && recall.LacksWords(s):
			err = p.addHumanWords(s, b)
		case need.Timing == budget.NotYet, b.Tokens() <= b.Limit && (isAsSmallAsItGets || (p.made != nil && p.made.Cause != archive.CauseWithdrawn)):
			return t.Serve(s, b, pending, p.made)
		case isAsSmallAsItGets:
			err = p.unlearn(cmp.Or(failure, errors.New(tried.Reason)))
			tried, failure = Result{}, nil
		default:
			o := plan.Order{
				Goal: b.Goal(pending), Trigger: archive.TriggerAuto, Need: need, Pending: pending,
				History: p.history, IsContested: wasAway && round > 0,
			}
			tried, failure = p.condense(ctx, s, b, o)
			p.made = cmp.Or(tried.made, p.made)
		}
		if err != nil {
			return Context{}, err
		}
	}
	return Context{}, errors.New("the task keeps changing while it is condensed: try again")
}

// condense is Task.Condense for a request that is about to go up. If that must be, the pins may take all of the window.
func (p preparation) condense(ctx context.Context, s *archive.Snapshot, b *budget.Budget, o plan.Order) (Result, error) {
	if err := b.CheckRoom(); err != nil {
		return Result{}, err
	}
	r, err := p.task.Condense(ctx, s, o)
	if errors.Is(err, condense.ErrPinsTooLarge) && o.Need.Timing == budget.ToFit {
		o.Ceiling = b.Limit
		return p.task.Condense(ctx, p.task.File.Cached(), o)
	}
	return r, err
}

// addHumanWords has what the human said follow the agent's own summary.
func (p preparation) addHumanWords(s *archive.Snapshot, b *budget.Budget) error {
	words, err := recall.HumanWords(s, plan.RoomForWords(b))
	if err != nil {
		return err
	}
	return p.task.Update(func(c *archive.Change) error {
		if now := c.Now(); recall.LacksWords(now) && now.LastCompaction() == words.WordsFor && now.Context().Key == s.Context().Key {
			c.Add(words)
		}
		return nil
	})
}

// unlearn drops what the provider has taught, in case that is why nothing fits. If there is no such thing, the failure stands.
func (p preparation) unlearn(failure error) error {
	return p.task.Update(func(c *archive.Change) error {
		if *c.Meter() = p.task.Budget(c.Now()).Unlearned(); !c.IsChanged() {
			return failure
		}
		return nil
	})
}

// Serve hands out a snapshot's context, and notes which one it was.
func (t *Task) Serve(s *archive.Snapshot, b *budget.Budget, pending int, made *report.Condensation) (Context, error) {
	sent := Context{Messages: chat.Raws(s.WithinMarks(s.Context().Messages)), Tokens: b.Tokens(), Condensation: made, Untouched: s.Context().Untouched, Of: s}
	condensedFrom := 0
	if made != nil {
		condensedFrom = made.TokensBefore
	}
	next, isRepeat := b.NextRequest(s, pending, condensedFrom)
	t.lastRequest, t.isAnswered = next, t.isAnswered && isRepeat
	if warns := !b.Warned && sent.Tokens+pending >= b.WarnAt && made == nil; warns || !s.IsServed() {
		err := t.Update(func(c *archive.Change) error {
			if c.Now().Tip() == s.Tip() {
				t.m.NoteClient(c)
				c.NoteServed(s.Context())
				c.Meter().Warned = c.Meter().Warned || warns
			}
			return nil
		})
		if err != nil {
			return Context{}, err
		}
		if warns {
			t.Events.Warn(b, sent.Tokens+pending, false)
		}
	}
	b.LastRequest = next
	t.watchForPause(b)
	t.summarizeAhead(s, b, pending)
	return sent, nil
}
