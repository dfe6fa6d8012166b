package session

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/report"
)

// This file learns where an agent compacts its history by itself, and shares that habit between the agent's tasks.

// followAgent takes in what a sync has shown of the agent. It returns what the user should be told, if anything.
func (in intake) followAgent(c *archive.Change, synced archive.Synced) []events.Warned {
	t, habits := in.task, in.task.m.Folder.Habits()
	if in.request != nil && c.Before().Length() == 0 {
		if known := habits.Get(in.request.habitSubject()); known.Confirmed {
			c.Meter().AgentLimit = known.Tokens
		}
	}
	if !synced.AgentCompacted || slices.ContainsFunc(synced.Fresh, agent.HoldsCompactCommand) {
		return nil
	}
	summarized := in.arrival.Compacted || in.arrival.AskedSummary || slices.ContainsFunc(synced.Fresh, (*chat.Message).HoldsSummary)
	b := t.Budget(c.Before())
	compaction := b.CompactionOf(c.Before(), in.arrival.Cause, summarized)
	meter, verdict := b.AfterCompaction(compaction)
	if *c.Meter() = meter; !verdict.ByItself {
		return nil
	}
	slog.Debug("the agent compacted by itself", "task", t.id, "tokens", compaction.Tokens, "agentLimit", meter.AgentLimit)
	if in.request == nil {
		return nil
	}
	subject := in.request.habitSubject()
	if verdict.CountsAlone {
		habits.Forget(subject)
	}
	if verdict.SetsLimit {
		// One like the last, in any task, confirms the habit.
		isConfirmed := verdict.IsHabit || budget.AreAlike(compaction.Tokens, habits.Get(subject).Tokens)
		habits.Put(subject, archive.Habit{Tokens: compaction.Tokens, SeenAt: time.Now().UTC(), Confirmed: isConfirmed})
	} else if meter.AgentCompactions > 1 {
		return nil
	}
	b.Meter = meter
	advice := agent.CompactionAdvice(in.request.Agent, in.request.Launched)
	notice := t.Events.Notice(report.AgentCompacted(budget.New(b.Facts), compaction.Tokens, verdict, advice))
	return []events.Warned{{Notice: notice, Tokens: compaction.Tokens, Window: b.Window.Size, AutoCondenseContext: b.Settings.AutoCondenseContext, ByAgent: true}}
}

// habitSubject knows an agent by its tools and model, and by whether a launcher set it up.
func (r *Request) habitSubject() string {
	return archive.Subject(fmt.Sprintf("%q %q %t", wire.ToolNames(r.Tools), r.Model.ID, r.Launched))
}
