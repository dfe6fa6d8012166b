package session

import (
	"context"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/recall"
	"condenser/session/summary"
)

// This file gives an agent that keeps its own context what its plugin puts there.

// Asker is who has set an agent's compaction off.
type Asker string

const (
	ByUser  Asker = "user"
	ByAgent Asker = "agent"
	// ByDue is the plugin, because a status said that one was due.
	ByDue Asker = "due"
)

// CompactParams asks for what is to take the place of an agent's own compaction.
type CompactParams struct {
	Conversation
	By    Asker  `json:"by"`
	Focus string `json:"focus,omitempty"`
	// Starts is set where the kept messages can't begin just anywhere: the ids of those with which they can.
	Starts []string `json:"starts,omitempty"`
}

// Compaction is a condensation as an agent takes it. With neither a Summary nor a Skip, the agent compacts as it would alone.
type Compaction struct {
	Summary string `json:"summary,omitempty"`
	// Keep has the agent's ids for the messages that follow the summary. DropThinking says that their signed thinking would be refused.
	Keep         []string `json:"keep,omitempty"`
	DropThinking bool     `json:"dropThinking,omitempty"`
	// Skip is why there is to be none.
	Skip string `json:"skip,omitempty"`
}

// Compact condenses a task for its agent.
func (m *Manager) Compact(ctx context.Context, p CompactParams) (Compaction, error) {
	return following(ctx, m, p.Conversation, func(t *task, s *archive.Snapshot, log *logs.Log) (Compaction, error) {
		b, unneeded := t.budget(s), Compaction{}
		if p.By == ByDue && !b.CompactsByItself() {
			unneeded.Skip = "Condenser has nothing to condense yet"
		}
		isWanted := p.By == ByUser || s.IsPending() || b.Due() != budget.NotDue || (b.Auto() && unneeded.Skip == "")
		if !isWanted {
			return unneeded, nil
		}
		if !s.IsPending() || p.Focus != "" || s.NeedsRemaking() {
			if _, err := t.condense(ctx, s, p.order(b)); err != nil {
				return Compaction{}, err
			}
		}
		if s = t.file.Cached(); !s.IsPending() || s.Length() != len(log.Messages) {
			return unneeded, nil
		}
		made, err := p.compactionOf(s, log)
		// What the log has yet to show survives only behind a kept message.
		if err != nil || (log.IsBehind && len(made.Keep) == 0) {
			return Compaction{}, err
		}
		return made, t.Update(func(c *archive.Change) error {
			c.NoteGiven(made.Summary)
			return nil
		})
	})
}

func (p CompactParams) order(b *budget.Budget) order {
	o := order{Goal: b.HostedGoal(), trigger: archive.TriggerAuto, need: b.Need(0), focus: condense.Redact(strings.TrimSpace(p.Focus))}
	switch {
	case p.By == ByUser:
		o.trigger, o.need = archive.TriggerManual, budget.Need{}
	case o.need.Timing != budget.WithWhatThereIs && o.need.Hurry != archive.CauseThresholdTokens:
		o.need.Timing = budget.ToFit // the agent can't be kept waiting for long, nor be put off
	}
	return o
}

// firstUnquoted finds among a layer's kept messages the first from which the agent can keep its own.
func (p CompactParams) firstUnquoted(s *archive.Snapshot, kept []condense.Entry, log *logs.Log) int {
	layer := s.Layer()
	messages, whole := make([]*chat.Message, len(kept)), 0
	for at, entry := range kept {
		if messages[at] = entry.Message; layer.Trims[entry.Handle] != nil || s.IsAltered(s.Branch()[layer.Cut+at]) {
			whole = at + 1
		}
	}
	isStart := func(id string) bool { return p.Starts == nil || slices.Contains(p.Starts, id) }
	for _, cut := range chat.Cuts(messages) {
		if cut >= whole && slices.ContainsFunc(log.IDs[layer.Cut+cut], isStart) {
			return cut
		}
	}
	return len(kept)
}

// compactionOf words the condensation in force. The kept messages that the agent can't keep as they are go into the summary.
func (p CompactParams) compactionOf(s *archive.Snapshot, log *logs.Log) (Compaction, error) {
	layer := s.Layer()
	kept, err := s.Entries(s.Branch()[layer.Cut:])
	if err != nil {
		return Compaction{}, err
	}
	quoted := kept[:p.firstUnquoted(s, kept, log)]
	made := Compaction{Summary: layer.AsText(s.Format(), quoted), DropThinking: s.BindsThinking()}
	for at := layer.Cut + len(quoted); at < s.Length(); at++ {
		made.Keep = append(made.Keep, log.IDs[at]...)
	}
	return made, nil
}

// Supplement returns what is to follow an agent's own summary, in at most so many characters: the human's words, the pins and the ledger.
// It is empty while the flag is off.
func (m *Manager) Supplement(ctx context.Context, c Conversation, characters int) (string, error) {
	return following(ctx, m, c, func(t *task, s *archive.Snapshot, _ *logs.Log) (string, error) {
		b := t.budget(s)
		if !b.Settings.AutoCondenseContext {
			return "", nil
		}
		material, err := s.Material(archive.Narrative{})
		if err != nil {
			return "", err
		}
		if material.RecallHint, err = recall.Hint(s, material.History, m.DataDir()); err != nil {
			return "", err
		}
		material.Pins = append(m.projectPins(s), material.Pins...)
		material.Budget = b.HistoryRoom(b.Target) / wordsShareOfRoom
		// The agent may compact far below its window, and what we add must not bring on its next compaction.
		if own := s.Active(); own != nil && own.Method == archive.MethodAgent && own.Length == s.Length() {
			material.Budget = min(material.Budget, own.TokensBefore/10)
		}
		material.Narrative = material.Narration.Narrative(summary.Shown(material.Narration, min(material.Budget, characters/4), ""))
		return condense.Supplement(material.Request, characters), nil
	})
}
