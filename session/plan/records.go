package plan

import (
	"math"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/summary"
)

// This file words a task's record where it replaces no history.

// The human's words from before an agent's own compaction take at most this part of a small target.
const wordsShareOfRoom = 4

// RoomForWords is the local size of what may follow an agent's own summary.
func RoomForWords(b *budget.Budget) int { return b.HistoryRoom(b.Target) / wordsShareOfRoom }

// Paragraphs joins the texts that are not empty.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// narrate gives material the chapters that fit a room.
func narrate(material *archive.Material, room int) {
	material.Narrative = material.Narration.Narrative(summary.Shown(material.Narration, room, ""))
}

// Handover words what a task has inherited, for a context that is to hold pending tokens more.
func (p Planner) Handover(pending, characters int) (string, error) {
	s, b := p.Snapshot, p.Budget
	material, err := s.InheritedMaterial()
	if err != nil {
		return "", err
	}
	own, err := s.Entries(s.Branch())
	if err == nil {
		err = p.addOwn(material, own)
	}
	if err != nil {
		return "", err
	}
	free := max(b.Unscale(b.ExpectedLimit-b.Tokens()-pending)*3/4, 0)
	material.Budget, material.Ceiling = min(b.HistoryRoom(b.Target), free), free
	narrate(material, material.Budget)
	return condense.Handover(material.Request, characters), nil
}

// Supplement is what follows an agent's own summary, in at most so many characters: the human's words, the pins and the ledger.
func (p Planner) Supplement(characters int) (string, error) {
	s := p.Snapshot
	material, err := s.Material(archive.Narrative{})
	if err == nil {
		err = p.addOwn(material, material.History)
	}
	if err != nil {
		return "", err
	}
	material.Budget = RoomForWords(p.Budget)
	// The agent may compact far below its window, and what we add must not bring on its next compaction.
	if own := s.Active(); own != nil && own.Method == archive.MethodAgent && own.Length == s.Length() {
		material.Budget = min(material.Budget, own.TokensBefore/10)
	}
	narrate(material, min(material.Budget, characters/4))
	return condense.Supplement(material.Request, characters), nil
}

// Handoff is a task as condensed text for a fresh chat.
func Handoff(s *archive.Snapshot, b *budget.Budget) (string, error) {
	material, err := s.Material(s.Layer().Opening)
	if err != nil {
		return "", err
	}
	if last := s.LastReply(); last.Message != nil {
		material.History = append(material.History, last)
	}
	material.Budget, material.Ceiling = b.HistoryRoom(b.Target), math.MaxInt
	narrate(material, material.Budget)
	return condense.Handoff(condense.Handover(material.Request, math.MaxInt)), nil
}
