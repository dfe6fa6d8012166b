package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"condenser/condense"
	"condenser/internal/repository"
	"condenser/internal/tokens"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/recall"
	"condenser/session/report"
	"condenser/session/summary"
)

// This file hands a task over: another task inherits its past, and the model is told of that.

// LastTask stands for the project's latest task, wherever one is named to be carried on.
const LastTask = "last"

// EarlierTasks lists the tasks of a folder's project that another could carry on, the newest first.
func (m *Manager) EarlierTasks(folder, other string) ([]archive.Summary, error) {
	tasks, err := m.tasksOf(repository.Root(folder))
	return slices.DeleteFunc(tasks, func(task archive.Summary) bool {
		return task.TaskID == other || task.Parent != "" || task.Length == 0 || folder == ""
	}), err
}

// earlierTask finds the task that heir is to carry on. It takes that task's lock, so the caller may hold none.
func (m *Manager) earlierTask(name, folder, heir string) (*archive.Snapshot, error) {
	if name == LastTask && !m.folder.File(name).Exists() {
		tasks, err := m.EarlierTasks(folder, heir)
		if len(tasks) == 0 {
			return nil, errors.Join(errors.New("this project has no earlier task: name one from `condenser tasks --all`"), err)
		}
		name = tasks[0].TaskID
	}
	if name == heir {
		return nil, fmt.Errorf("%q is this task itself: name an earlier one", name)
	}
	s, err := m.Snapshot(name)
	if errors.Is(err, archive.ErrNotFound) {
		return nil, fmt.Errorf("there is no task %q to carry on: `condenser tasks` lists those that exist", name)
	} else if err == nil && len(s.Past()) == 0 {
		return nil, fmt.Errorf("task %q has no messages to carry on: name another", name)
	}
	return s, err
}

// legacyOf reads all that an earlierTask hands over.
func (m *Manager) legacyOf(ctx context.Context, name, folder, heir string) (*archive.Legacy, error) {
	s, err := m.earlierTask(name, folder, heir)
	if err != nil {
		return nil, err
	}
	return s.Legacy(ctx)
}

// hasInherited reports whether a task carries on the one that is named.
func (m *Manager) hasInherited(taskID, name string) bool {
	s, err := m.Snapshot(taskID)
	return err == nil && slices.ContainsFunc(s.Handovers(), func(h archive.Handover) bool { return h.TaskID == name || name == LastTask })
}

// HandOver has a plugin's task inherit another, and says so for the user. It makes the task if its session has yet to begin.
func (m *Manager) HandOver(ctx context.Context, p Conversation, from string) (string, error) {
	legacy, err := m.legacyOf(ctx, from, p.Project, p.TaskID)
	if err != nil {
		return "", err
	}
	count := 0
	if err := m.changeHosted(p, func(c *archive.Change) { count = c.Inherit(legacy) }); err != nil {
		return "", err
	}
	return report.HandedOver(legacy.Summary(), count), nil
}

// handoverText words what a task has inherited, for a context that is to hold pending tokens more.
func (p planner) handoverText(pending, characters int) (string, error) {
	s, b := p.snapshot, p.budget
	material, err := s.InheritedMaterial()
	if err != nil {
		return "", err
	}
	own, err := s.Entries(s.Branch())
	if err != nil {
		return "", err
	}
	if material.RecallHint, err = recall.Hint(s, own, p.searchIn); err != nil {
		return "", err
	}
	material.Pins = slices.Concat(p.projectPins, material.Pins)
	free := max(b.Unscale(b.ExpectedLimit-b.Tokens()-pending)*3/4, 0)
	material.Budget, material.Ceiling = min(b.HistoryRoom(b.Target), free), free
	material.Narrative = material.Narration.Narrative(summary.Shown(material.Narration, material.Budget, ""))
	return condense.Handover(material.Request, characters), nil
}

// handoverForPlugin is the record that goes with the human's turn, or is empty if the agent has had it.
func (t *task) handoverForPlugin(s *archive.Snapshot, prompt string) (string, error) {
	// In characters. Claude Code cuts what is far longer, and opencode names its model only with the first request.
	const most, mostInAnUnknownWindow = 60_000, 24_000
	if !s.LacksHandover() {
		return "", nil
	}
	b, characters := t.budget(s), most
	if b.Window.Source == budget.WindowDefault {
		characters = mostInAnUnknownWindow
	}
	text, err := t.m.planner(s, b).handoverText(b.Scale(tokens.Count(prompt)), characters)
	if err != nil {
		return "", err
	}
	return text, t.Update(func(c *archive.Change) error {
		c.NoteHandoverTold(tokens.Count(text))
		return nil
	})
}

// CarriesOn reports whether a task has been handed another. It reads little, for a hook that keeps a turn waiting.
func (m *Manager) CarriesOn(taskID string) bool {
	summary, _, _ := m.folder.File(taskID).Peek(time.Second)
	return summary.From != ""
}

// openWithHandover puts the record of what a task has inherited before its history, as a condensation that folds nothing.
func (t *task) openWithHandover(s *archive.Snapshot, b *budget.Budget, pending int) (*report.Condensation, error) {
	text, err := t.m.planner(s, b).handoverText(pending, math.MaxInt)
	if err != nil {
		return nil, err
	}
	layer := s.Layer()
	layer.Text, layer.Pins = paragraphs(layer.Text, text), slices.Concat(layer.Pins, s.LastHandover().Pins)
	figures := archive.Figures{
		Trigger: archive.TriggerManual, Method: archive.MethodHandover, Cut: layer.Cut, Length: s.Length(),
		TokensBefore: b.Tokens() + pending, CreatedAt: time.Now().UTC(),
	}
	figures.Cost.Dollars, figures.Cost.CacheRebuildDollars, figures.Cost.SavingPerTurnDollars = new(0.0), new(0.0), new(0.0)
	isStored := false
	now, err := t.update(archive.MayHold, func(c *archive.Change) error {
		if isStored = c.Now().ActiveNumber() == s.ActiveNumber() && c.Now().Tip() == s.Tip() && c.Now().Withdrawals() == s.Withdrawals(); isStored {
			made, done := c.AddCondensation(figures, layer, s.Tip())
			defer done()
			made.TokensAfter = t.budget(c.Now()).Tokens() + pending
		}
		return nil
	})
	if err != nil || !isStored {
		return nil, err
	}
	made := report.Describe(t.id, now.Active())
	t.announcer.condensed(made, false)
	return &made, nil
}

// Handoff returns the task as condensed text for a fresh chat. It changes nothing and calls no model.
func (m *Manager) Handoff(ctx context.Context, taskID string) (string, error) {
	return viewing(ctx, m, taskID, func(t report.Task) (string, error) {
		material, err := t.Material(t.Layer().Opening)
		if err != nil {
			return "", err
		}
		if last := t.LastReply(); last.Message != nil {
			material.History = append(material.History, last)
		}
		material.Budget, material.Ceiling = t.Budget.HistoryRoom(t.Budget.Target), math.MaxInt
		material.Narrative = material.Narration.Narrative(summary.Shown(material.Narration, material.Budget, ""))
		return condense.Handoff(condense.Handover(material.Request, math.MaxInt)), nil
	})
}
