package hosting

import (
	"context"
	"log/slog"
	"strings"

	"condenser/experiments"
	"condenser/internal/repository"
	"condenser/internal/tokens"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
	"condenser/session/projects"
	"condenser/session/report"
)

// This file says what an agent with a plugin is to get beside the human's new turn.

// PromptParams is the human's new turn, before the agent's log has it.
type PromptParams struct {
	TaskID string `json:"taskId"`
	Prompt string `json:"prompt"`
	// These two are as in a Conversation. They matter for a first prompt, whose task is yet to be stored.
	Project string `json:"project,omitempty"`
	Parent  string `json:"parent,omitempty"`
	// ByHook says that this process answers one command hook, and so can't know which pins the model has been given.
	ByHook bool `json:"-"`
}

// Prompted is what a plugin needs when the human has spoken.
type Prompted struct {
	// Text is for the model: a new task's briefing or the record of a hand-over, the pins that it lacks, and what autoRecall finds.
	Text   string         `json:"text"`
	Hosted *report.Hosted `json:"hosted,omitempty"`
}

// Prompt takes the human's new turn.
func (h *Plugins) Prompt(ctx context.Context, p PromptParams) (Prompted, error) {
	var briefing, pins string
	settings, unstored := h.tasks.Settings(p.Project), archive.Summary{TaskID: p.TaskID, Project: repository.Root(p.Project), Parent: p.Parent}
	view, err := session.With(h.tasks, p.TaskID, func(t *session.Task) (view report.Task, err error) {
		if !t.File.Exists() {
			briefing = t.Briefing(settings, unstored)
			return view, nil
		}
		s, err := t.File.Read()
		if err != nil {
			return view, err
		}
		// The record of a task that was handed over has the project's pins, and takes the briefing's place.
		if briefing, err = handoverForPlugin(t, s, p.Prompt); err != nil {
			return view, err
		}
		if _, hasReply := s.BeforeLastReply(); !hasReply && briefing == "" {
			briefing = t.Briefing(h.tasks.SettingsOf(s).Settings, s.Summary())
		}
		s = t.File.Cached()
		t.NotePlugin()
		if f := h.followers.Get(p.TaskID); f.pins != s.LatePins() && !s.IsPending() && !p.ByHook {
			pins, f.pins = s.LatePins(), s.LatePins()
		}
		return t.View(s), nil
	})
	if err != nil {
		return Prompted{}, err
	}
	if view.Snapshot == nil {
		return Prompted{Text: plan.Paragraphs(briefing, h.recallAtStart(ctx, settings, unstored, p.Prompt))}, nil
	}
	view.Budget.Pace.HumanTurn = true
	var recalled string
	sent, err := h.tasks.WithRecall(ctx, session.Context{Of: view.Snapshot}, p.Prompt, 0)
	if s := sent.Of; err == nil && s != view.Snapshot {
		recalled = s.AdditionAt(s.Tip(), s.ActiveNumber(), true).Text
	}
	return Prompted{plan.Paragraphs(briefing, strings.TrimSpace(pins), recalled), view.Status().Hosted}, err
}

// recallAtStart words what a project's other tasks hold on the first prompt of a task that is yet to be stored.
func (h *Plugins) recallAtStart(ctx context.Context, settings experiments.Settings, task archive.Summary, prompt string) string {
	if !settings.AutoRecall || !projects.Remembers(settings, task) || prompt == "" {
		return ""
	}
	found, err := h.tasks.Indexer.ForFirstTurn(ctx, task.TaskID, prompt, task.Project)
	if err != nil {
		slog.Debug("the turn goes without autoRecall", "task", task.TaskID, "cause", err)
	}
	return found.Text
}

// handoverForPlugin is the record that goes with the human's turn, or is empty if the agent has had it.
func handoverForPlugin(t *session.Task, s *archive.Snapshot, prompt string) (string, error) {
	// In characters. Claude Code cuts what is far longer, and opencode names its model only with the first request.
	const most, mostInAnUnknownWindow = 60_000, 24_000
	if !s.LacksHandover() {
		return "", nil
	}
	b, characters := t.Budget(s), most
	if b.Window.Source == budget.WindowDefault {
		characters = mostInAnUnknownWindow
	}
	text, err := t.Planner(s, b).Handover(b.Scale(tokens.Count(prompt)), characters)
	if err != nil {
		return "", err
	}
	return text, t.Update(func(c *archive.Change) error {
		c.NoteHandoverTold(tokens.Count(text))
		return nil
	})
}
