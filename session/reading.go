package session

import (
	"context"
	"errors"
	"strings"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/readable"
	"condenser/session/report"
)

// This file has the calls by which a person reads a task's record, and corrects it.

// ReadableOutline is Outline with each message's rows.
func (m *Manager) ReadableOutline(ctx context.Context, taskID, branch string) (report.Outline, error) {
	return viewing(ctx, m, taskID, func(t report.Task) (report.Outline, error) { return t.ReadableOutline(ctx, branch) })
}

// Row returns all that a row of the outline stands for.
func (m *Manager) Row(ctx context.Context, taskID string, row readable.RowRef) ([]readable.Node, error) {
	return viewing(ctx, m, taskID, func(t report.Task) ([]readable.Node, error) { return readable.Open(ctx, t.Snapshot, row) })
}

// Sections returns a condensed message by its sections.
func (m *Manager) Sections(ctx context.Context, taskID, handle string) ([]readable.Section, error) {
	return viewing(ctx, m, taskID, func(t report.Task) ([]readable.Section, error) { return readable.Sections(t.Snapshot, handle) })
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
func (m *Manager) Correct(ctx context.Context, params CorrectParams) (Withdrawal, error) {
	text := condense.Redact(strings.TrimSpace(params.Text))
	if text == "" {
		return Withdrawal{}, errors.New("the correction is empty: write what the chapter should say")
	}
	return with(m, params.TaskID, func(t *task) (Withdrawal, error) {
		Slow(ctx)
		done, err := t.withdraw(ctx, func(c *archive.Change) error {
			return c.Correct(archive.HandleNumber(params.First, "m"), archive.HandleNumber(params.Last, "m"), params.Seen, text)
		})
		if err != nil {
			return done, err
		}
		done.Message = "Corrected the chapter on " + params.First + "–" + params.Last + ". " + t.view(t.file.Cached()).WhenCorrected()
		if text != strings.TrimSpace(params.Text) {
			done.Message += " What looked like a secret in it was redacted."
		}
		return done, nil
	})
}
