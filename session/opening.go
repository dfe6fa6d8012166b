package session

import (
	"fmt"
	"math"
	"slices"
	"time"

	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/match"
	"condenser/session/memory"
	"condenser/session/plan"
	"condenser/session/recall"
	"condenser/session/report"
)

// This file opens a task's context with what the task has from others: its project's briefing, the record of a hand-over, and a fork's pins.

// Briefing is empty for a task that gets none.
func (t *Task) Briefing(settings experiments.Settings, about archive.Summary) string {
	text, err := t.m.Projects.Briefing(settings, about)
	if err != nil {
		t.Report(err.Error())
	}
	return text
}

// brief opens a new task's context with its briefing, unless the window is too small for that.
func (p preparation) brief(s *archive.Snapshot) (*archive.Snapshot, error) {
	t := p.task
	if !s.IsNew() || s.Briefing() != "" || s.IsHosted() || t.Budget(s).RoomForRecall(recall.MostTokens, 0) < memory.MostTokens {
		return s, nil
	}
	text := t.Briefing(t.m.SettingsOf(s).Settings, s.Summary())
	if text == "" {
		return s, nil
	}
	return t.Store(archive.MayHold, func(c *archive.Change) error {
		if c.Now().IsNew() {
			c.Brief(text)
		}
		return nil
	})
}

// AdoptPinsIfFork follows a task's first history. If that has replies from another task of the agent's, it keeps that one's pins.
func (t *Task) AdoptPinsIfFork(s *archive.Snapshot) (*archive.Snapshot, error) {
	// The request waits, so only the newest tasks are read, and the patience is for all the busy ones together.
	const mostRead, patience = 50, 200 * time.Millisecond
	about := s.Summary()
	if _, hasReply := s.BeforeLastReply(); !hasReply || about.Parent != "" {
		return s, nil
	}
	tasks, _ := t.m.Indexer.Tasks(func(other archive.Summary) bool {
		return other.TaskID != t.id && other.Project == about.Project && other.Agent == about.Agent && other.Source == about.Source && other.Format == about.Format
	})
	var pinned, unpinned []archive.File
	deadline := time.Now().Add(patience)
	for _, task := range tasks[:min(len(tasks), mostRead)] {
		if file := t.m.Folder.File(task.TaskID); file.HasPins(time.Until(deadline)) {
			pinned = append(pinned, file)
		} else {
			unpinned = append(unpinned, file)
		}
	}
	var others []*archive.Snapshot
	compareAlso := func(files []archive.File) ([]archive.Pin, map[int]int) {
		for _, file := range files {
			if other, _ := file.LookUnmigrated(time.Until(deadline), nil); other != nil {
				others = append(others, other)
			}
		}
		return match.PinsOfFork(s, others)
	}
	// A task without pins can only show that the fork is its own, so it is not read unless there are pins to take.
	pins, numbers := compareAlso(pinned)
	if len(pins) > 0 {
		pins, numbers = compareAlso(unpinned)
	}
	if pins = t.pinsWithRoom(s, pins); len(pins) == 0 {
		return s, nil
	}
	return t.Store(archive.MayHold, func(c *archive.Change) error {
		if c.Now().Holds(s.Tip()) {
			c.CopyPins(pins, numbers)
		}
		return nil
	})
}

// pinsWithRoom leaves out the pins that a fork has no room for, as its window may be smaller than its original's.
func (t *Task) pinsWithRoom(s *archive.Snapshot, pins []archive.Pin) (fitting []archive.Pin) {
	b, size := t.Budget(s), 0
	for _, pin := range pins {
		if !b.CanKeepPins(size + pin.Tokens) {
			t.Report(fmt.Sprintf("This fork goes without its original's pin %q, as its window has no room for that: pin a shorter note.", pin.Preview))
			continue
		}
		fitting, size = append(fitting, pin), size+pin.Tokens
	}
	return fitting
}

// openWithHandover puts the record of what a task has inherited before its history, as a condensation that folds nothing.
func (p preparation) openWithHandover(s *archive.Snapshot, b *budget.Budget, pending int) (*report.Condensation, error) {
	t := p.task
	text, err := t.Planner(s, b).Handover(pending, math.MaxInt)
	if err != nil {
		return nil, err
	}
	layer := s.Layer()
	layer.Text, layer.Pins = plan.Paragraphs(layer.Text, text), slices.Concat(layer.Pins, s.LastHandover().Pins)
	figures := archive.Figures{
		Trigger: archive.TriggerManual, Method: archive.MethodHandover, Cut: layer.Cut, Length: s.Length(),
		TokensBefore: b.Tokens() + pending, CreatedAt: time.Now().UTC(),
	}
	figures.Cost.Dollars, figures.Cost.CacheRebuildDollars, figures.Cost.SavingPerTurnDollars = new(0.0), new(0.0), new(0.0)
	isStored := false
	now, err := t.Store(archive.MayHold, func(c *archive.Change) error {
		if isStored = c.Now().ActiveNumber() == s.ActiveNumber() && c.Now().Tip() == s.Tip() && c.Now().Withdrawals() == s.Withdrawals(); isStored {
			made := c.AddCondensation(figures, layer, s.Tip())
			made.TokensAfter = t.Budget(c.Now()).Tokens() + pending
		}
		return nil
	})
	if err != nil || !isStored {
		return nil, err
	}
	made := report.Describe(t.id, now.Active())
	t.Events.Condensed(made, false)
	return &made, nil
}
