package session

import (
	"cmp"
	"strings"

	"condenser/session/summary"
)

// This file turns what is stored into what callers see, so that either can change alone.

func (s storedSummary) public(bytes int64) TaskSummary {
	return TaskSummary{
		TaskID: s.TaskID, Title: s.Title, Source: s.Source, Project: s.Project, Agent: s.Agent, Format: s.Format, Model: s.Model,
		Length: s.Length, Tokens: s.Tokens, Window: s.Window, Condensations: s.Condensations,
		Paused: s.Paused, Bytes: bytes, Revision: s.Revision, UpdatedAt: s.UpdatedAt,
	}
}

func (m storedModel) public() Model {
	return Model{ID: m.ID, ContextWindow: m.ContextWindow, MaxOutputTokens: m.MaxOutputTokens, LoggedWindow: m.LoggedWindow} //nolint:staticcheck // the two types may part
}

// stored copies the id, which may be a piece of a large request.
func (m Model) stored() storedModel {
	return storedModel{ID: strings.Clone(m.ID), ContextWindow: m.ContextWindow, MaxOutputTokens: m.MaxOutputTokens, LoggedWindow: m.LoggedWindow}
}

func (s storedSpend) public() summary.Spend {
	return summary.Spend{Calls: s.Calls, InputTokens: s.InputTokens, OutputTokens: s.OutputTokens, Dollars: s.Dollars}
}

func (s storedSpend) plus(more summary.Spend) storedSpend {
	sum := s.public().Plus(more)
	return storedSpend{Calls: sum.Calls, InputTokens: sum.InputTokens, OutputTokens: sum.OutputTokens, Dollars: sum.Dollars}
}

func (c storedCost) public() Cost {
	return Cost{
		Calls: c.Calls, InputTokens: c.InputTokens, OutputTokens: c.OutputTokens, Dollars: c.Dollars,
		CacheRebuildDollars: c.CacheRebuildDollars, SavingPerTurnDollars: c.SavingPerTurnDollars,
	}
}

func (r *record) public(taskID string) Condensation {
	cause := cmp.Or(r.Cause, usualCause(r.Trigger, r.Method))
	return Condensation{
		TaskID: taskID, Changed: true, Handle: r.Handle, Cause: cause, Why: cause.Phrase(), Attachments: r.Attachments,
		Trigger: r.Trigger, Method: r.Method, Summarizer: r.Summarizer, Reason: r.Reason, Late: r.Late, Focus: r.Focus, Unseen: r.Unseen,
		TokensBefore: r.TokensBefore, TokensAfter: r.TokensAfter, Cut: r.Cut, Length: r.Length,
		Cost: r.Cost.public(), Duration: r.Duration, Waited: r.Waited, CreatedAt: r.CreatedAt,
	}
}

func (c checkpoint) public() Checkpoint {
	return Checkpoint{Name: c.Name, Length: c.Length, CreatedAt: c.CreatedAt}
}

func (p pin) public() Pin { return Pin{Handle: p.Handle, Preview: p.Preview, Tokens: p.Tokens} }
