package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/report"
)

// This file has what drops and erasures share: the context follows them at once, or as soon as its agent lets it.

// DropParams names a message, or the line that holds some words in a message, a condensed message or a chapter.
type DropParams struct {
	TaskID string `json:"taskId"`
	// Handle may be empty with a Line, for the condensed message in force.
	Handle string `json:"handle"`
	Line   string `json:"line,omitempty"`
}

// Withdrawal is what a drop, its taking back or an erasure has done.
type Withdrawal struct {
	// Message tells the user, also when it takes effect and what is beyond reach.
	Message string `json:"message"`
	// Drops is those that were made or taken back.
	Drops []report.Drop `json:"drops,omitempty"`
	// Erased lists the message and its copies, and QuotedIn what still holds a secret of it, each as "task/handle".
	Erased   []string      `json:"erased,omitempty"`
	QuotedIn []string      `json:"quotedIn,omitempty"`
	Status   report.Status `json:"status"`
}

// Drop takes something out of the context and out of the agent's recall. The original stays.
func (m *Manager) Drop(ctx context.Context, params DropParams) (Withdrawal, error) {
	return reading(m, params.TaskID, func(t *task, s *archive.Snapshot) (Withdrawal, error) {
		Slow(ctx)
		if params.Handle == "" && (params.Line == "" || s.Active() == nil) {
			return Withdrawal{}, errors.New("nothing is named: give a message's handle, such as m12, or words from a line of the condensed message, if there is one")
		} else if params.Handle == "" {
			params.Handle = s.Active().Handle
		}
		drop, err := s.PlanDrop(ctx, params.Handle, params.Line)
		if err != nil {
			return Withdrawal{}, err
		}
		done, err := t.withdraw(ctx, func(c *archive.Change) error {
			if c.Now().Withdrawals() != s.Withdrawals() {
				return errors.New("something else was dropped or erased meanwhile: try again")
			}
			drop = c.AddDrop(drop)
			return nil
		})
		done.Drops = []report.Drop{report.DescribeDrop(drop)}
		unpinned := ""
		if drop.Line == "" && s.IsPinned(drop.Nodes[0]) {
			unpinned = " It is no longer pinned."
		}
		done.Message = fmt.Sprintf("Dropped %s.%s %s The original stays in the archive: undrop %s takes this back.", done.Drops[0].Subject(), unpinned, done.Message, drop.Handle)
		return done, err
	})
}

// Undrop takes back the drop with a handle, or all that were made from the message with it.
func (m *Manager) Undrop(ctx context.Context, taskID, handle string) (Withdrawal, error) {
	return with(m, taskID, func(t *task) (Withdrawal, error) {
		Slow(ctx)
		var removed []archive.Drop
		done, err := t.withdraw(ctx, func(c *archive.Change) (err error) {
			removed, err = c.RemoveDrops(handle)
			return err
		})
		var subjects []string
		for _, drop := range removed {
			done.Drops = append(done.Drops, report.DescribeDrop(drop))
			subjects = append(subjects, report.DescribeDrop(drop).Subject())
		}
		done.Message = "Took back the drop of " + strings.Join(subjects, " and ") + "."
		if done.Status.Hosted != nil && done.Status.CanUndo {
			done.Message += " The agent's context follows at its next compaction, which is pending."
		}
		return done, err
	})
}

// withdraw stores a change to what is dropped or erased, and brings the context into line. Its Message says when the model gets that.
func (t *task) withdraw(ctx context.Context, edit func(*archive.Change) error) (Withdrawal, error) {
	s, err := t.update(archive.MustStore, edit)
	if err != nil {
		return Withdrawal{}, err
	}
	t.summaries.Drop()
	isHeldByAgent := func(number int) bool { return s.IsAltered(number) && (s.Kept(number) != nil || s.Active() == nil) }
	isDue := s.NeedsRemaking() || (s.IsHosted() && slices.ContainsFunc(s.Past(), isHeldByAgent))
	if isDue && !s.Setup().Hosting.AddsOnly {
		if _, err := t.remake(ctx, s); err != nil {
			t.Report(fmt.Sprintf("The condensed message could not be written again: %v.", err))
		}
	}
	view := t.view(t.file.Cached())
	return Withdrawal{Message: view.WhenWithdrawn(isDue), Status: view.Status()}, nil
}

// remake writes the condensation in force again, with no model. It folds no more than before, except for an agent that keeps its own context:
// that lets go of a message only at a compaction.
func (t *task) remake(ctx context.Context, s *archive.Snapshot) (*report.Condensation, error) {
	Slow(ctx)
	b := t.budget(s)
	o := order{Goal: b.HostedGoal(), trigger: archive.TriggerManual, mayGrow: true}
	if s.IsHosted() {
		for at, number := range s.Branch() {
			if s.IsAltered(number) {
				o.keeps = min(b.Settings.PreserveRecent, max(s.Length()-at-1, 1))
			}
		}
	} else {
		o.Goal, o.keeps, o.trigger = b.RemakingGoal(s), max(s.Length()-s.Layer().Cut, 1), s.Active().Trigger
	}
	p, err := t.m.planner(s, b).builtin(o, "")
	if err == nil && p.outcome == noGain {
		err = condense.ErrNothingToGain
	}
	if err != nil {
		return nil, err
	}
	p.figures.Cause = archive.CauseWithdrawn
	if before := s.Active(); before != nil && before.Method == archive.MethodModel && p.layer.Narrated > 0 {
		p.figures.Method, p.figures.Summarizer = before.Method, before.Summarizer
	}
	a := &attempt{order: o, task: t, began: time.Now()}
	a.announce(s)
	r, err := a.store(p)
	a.announceEnd(r, err)
	return r.made, err
}
