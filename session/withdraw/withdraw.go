// Package withdraw takes things out of a task at the user's word: it drops, erases and corrects, and says what that has done.
//
// It decides on the change, and [Tasks] stores it and brings the context into line. An erasure also reads every other task,
// and writes to the projects' pins and the folder's marks. It has no locks.
package withdraw

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

// An Edit changes what is dropped, erased or corrected.
type Edit = func(*archive.Change) error

// Tasks is what an Editor needs of the tasks.
type Tasks interface {
	Snapshot(taskID string) (*archive.Snapshot, error)
	// Withdraw stores the edit that decide returns for the locked task. isDue says that the context had to be written again.
	Withdraw(ctx context.Context, taskID string, decide func(*archive.Snapshot) (Edit, error)) (after report.Task, isDue bool, err error)
}

// Editor works on the tasks of a data folder.
type Editor struct {
	Folder  archive.Folder
	Indexer *recall.Indexer
	Tasks   Tasks
}

// Result is what a drop, its taking back or an erasure has done.
type Result struct {
	// Message tells the user, also when it takes effect and what is beyond reach.
	Message string `json:"message"`
	// Drops is those that were made or taken back.
	Drops []report.Drop `json:"drops,omitempty"`
	// Erased lists the message and its copies, and QuotedIn what still holds a secret of it, each as "task/handle".
	Erased   []string      `json:"erased,omitempty"`
	QuotedIn []string      `json:"quotedIn,omitempty"`
	Status   report.Status `json:"status"`
}

// always is for an edit that needs no look at the task beforehand.
func always(edit Edit) func(*archive.Snapshot) (Edit, error) {
	return func(*archive.Snapshot) (Edit, error) { return edit, nil }
}

// DropParams names a message, or the line that holds some words in a message, a condensed message or a chapter.
type DropParams struct {
	TaskID string `json:"taskId"`
	// Handle may be empty with a Line, for the condensed message in force.
	Handle string `json:"handle"`
	Line   string `json:"line,omitempty"`
}

// Drop takes something out of the context and out of the agent's recall. The original stays.
func (e Editor) Drop(ctx context.Context, params DropParams) (Result, error) {
	var drop archive.Drop
	unpinned := ""
	after, isDue, err := e.Tasks.Withdraw(ctx, params.TaskID, func(s *archive.Snapshot) (_ Edit, err error) {
		if drop, err = params.plan(ctx, s); err == nil && drop.Line == "" && s.IsPinned(drop.Nodes[0]) {
			unpinned = " It is no longer pinned."
		}
		return func(c *archive.Change) error {
			if c.Now().Withdrawals() != s.Withdrawals() {
				return errors.New("something else was dropped or erased meanwhile: try again")
			}
			drop = c.AddDrop(drop)
			return nil
		}, err
	})
	if err != nil {
		return Result{}, err
	}
	dropped := report.DescribeDrop(drop)
	message := fmt.Sprintf("Dropped %s.%s %s The original stays in the archive: undrop %s takes this back.", dropped.Subject(), unpinned, after.WhenWithdrawn(isDue), drop.Handle)
	return Result{Message: message, Drops: []report.Drop{dropped}, Status: after.Status()}, nil
}

func (p DropParams) plan(ctx context.Context, s *archive.Snapshot) (archive.Drop, error) {
	switch {
	case p.Handle != "":
		return s.PlanDrop(ctx, p.Handle, p.Line)
	case p.Line != "" && s.Active() != nil:
		return s.PlanDrop(ctx, s.Active().Handle, p.Line)
	}
	return archive.Drop{}, errors.New("nothing is named: give a message's handle, such as m12, or words from a line of the condensed message, if there is one")
}

// Undrop takes back the drop with a handle, or all that were made from the message with it.
func (e Editor) Undrop(ctx context.Context, taskID, handle string) (Result, error) {
	var removed []archive.Drop
	after, _, err := e.Tasks.Withdraw(ctx, taskID, always(func(c *archive.Change) (err error) {
		removed, err = c.RemoveDrops(handle)
		return err
	}))
	if err != nil {
		return Result{}, err
	}
	done := Result{Status: after.Status()}
	var subjects []string
	for _, drop := range removed {
		done.Drops = append(done.Drops, report.DescribeDrop(drop))
		subjects = append(subjects, report.DescribeDrop(drop).Subject())
	}
	done.Message = "Took back the drop of " + strings.Join(subjects, " and ") + "."
	if done.Status.Hosted != nil && done.Status.CanUndo {
		done.Message += " The agent's context follows at its next compaction, which is pending."
	}
	return done, nil
}

// CorrectParams names a chapter by its first and last message.
type CorrectParams struct {
	TaskID string `json:"taskId"`
	First  string `json:"first"`
	Last   string `json:"last"`
	Text   string `json:"text"`
	// Seen, if it is given, must be the chapter's text until now.
	Seen string `json:"seen,omitempty"`
}

// Correct gives a chapter the user's text, and writes the condensed message again with it.
func (e Editor) Correct(ctx context.Context, params CorrectParams) (Result, error) {
	text := condense.Redact(strings.TrimSpace(params.Text))
	if text == "" {
		return Result{}, errors.New("the correction is empty: write what the chapter should say")
	}
	after, _, err := e.Tasks.Withdraw(ctx, params.TaskID, always(func(c *archive.Change) error {
		return c.Correct(archive.HandleNumber(params.First, "m"), archive.HandleNumber(params.Last, "m"), params.Seen, text)
	}))
	if err != nil {
		return Result{}, err
	}
	message := "Corrected the chapter on " + params.First + "–" + params.Last + ". " + after.WhenCorrected()
	if text != strings.TrimSpace(params.Text) {
		message += " What looked like a secret in it was redacted."
	}
	return Result{Message: message, Status: after.Status()}, nil
}
