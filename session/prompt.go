package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"condenser/internal/repository"
	"condenser/session/archive"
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
func (m *Manager) Prompt(ctx context.Context, p PromptParams) (Prompted, error) {
	var briefing, pins string
	settings, unstored := m.Settings(p.Project), archive.Summary{TaskID: p.TaskID, Project: repository.Root(p.Project), Parent: p.Parent}
	view, err := with(m, p.TaskID, func(t *task) (view report.Task, err error) {
		if !t.file.Exists() {
			briefing = t.briefingFor(settings, unstored)
			return view, nil
		}
		s, err := t.file.Read()
		if err != nil {
			return view, err
		}
		// The record of a task that was handed over has the project's pins, and takes the briefing's place.
		if briefing, err = t.handoverForPlugin(s, p.Prompt); err != nil {
			return view, err
		}
		if _, hasReply := s.BeforeLastReply(); !hasReply && briefing == "" {
			briefing = t.briefingFor(m.SettingsOf(s).Settings, s.Summary())
		}
		s = t.file.Cached()
		if t.plugin = cmp.Or(t.plugin, &pluginState{}); t.plugin.pins != s.LatePins() && !s.IsPending() && !p.ByHook {
			pins, t.plugin.pins = s.LatePins(), s.LatePins()
		}
		return t.view(s), nil
	})
	if err != nil {
		return Prompted{}, err
	}
	if view.Snapshot == nil {
		return Prompted{Text: paragraphs(briefing, m.recallAtStart(ctx, settings, unstored, p.Prompt))}, nil
	}
	view.Budget.Pace.HumanTurn = true
	var recalled string
	sent, err := m.withRecall(ctx, Context{of: view.Snapshot}, p.Prompt, 0)
	if s := sent.of; err == nil && s != view.Snapshot {
		recalled = s.AdditionAt(s.Tip(), s.ActiveNumber(), true).Text
	}
	return Prompted{paragraphs(briefing, strings.TrimSpace(pins), recalled), view.Status().Hosted}, err
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
