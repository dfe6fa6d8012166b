package hosting

import (
	"context"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/plan"
)

// This file gives a plugin what replaces or follows its agent's own compaction.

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
func (h *Plugins) Compact(ctx context.Context, p CompactParams) (Compaction, error) {
	return following(ctx, h, p.Conversation, func(t *session.Task, s *archive.Snapshot, log *logs.Log) (Compaction, error) {
		b, unneeded := t.Budget(s), Compaction{}
		if p.By == ByDue && !b.CompactsByItself() {
			unneeded.Skip = "Condenser has nothing to condense yet"
		}
		isWanted := p.By == ByUser || s.IsPending() || b.Due() != budget.NotDue || (b.Auto() && unneeded.Skip == "")
		if !isWanted {
			return unneeded, nil
		}
		if !s.IsPending() || p.Focus != "" || s.NeedsRemaking() {
			if _, err := t.Condense(ctx, s, p.order(b)); err != nil {
				return Compaction{}, err
			}
		}
		if s = t.File.Cached(); !s.IsPending() || s.Length() != len(log.Messages) {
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

func (p CompactParams) order(b *budget.Budget) plan.Order {
	o := plan.Order{Goal: b.HostedGoal(), Trigger: archive.TriggerAuto, Need: b.Need(0), Focus: condense.Redact(strings.TrimSpace(p.Focus))}
	switch {
	case p.By == ByUser:
		o.Trigger, o.Need = archive.TriggerManual, budget.Need{}
	case o.Need.Timing != budget.WithWhatThereIs && o.Need.Hurry != archive.CauseThresholdTokens:
		o.Need.Timing = budget.ToFit // the agent can't be kept waiting for long, nor be put off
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

// Supplement returns what is to follow an agent's own summary, in at most so many characters. It is empty while the flag is off.
func (h *Plugins) Supplement(ctx context.Context, c Conversation, characters int) (string, error) {
	return following(ctx, h, c, func(t *session.Task, s *archive.Snapshot, _ *logs.Log) (string, error) {
		b := t.Budget(s)
		if !b.Settings.AutoCondenseContext {
			return "", nil
		}
		return t.Planner(s, b).Supplement(characters)
	})
}
