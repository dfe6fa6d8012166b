package session

import (
	"cmp"
	"slices"

	"condenser/internal/chat"
)

// This file keeps a context under the size at which its agent would compact, or stop, by itself.
// Agents go by the usage of the last reply, so a smaller context keeps them from doing either.

const (
	// Condensing is due at agentLead of the agent's limit, and waits for no summary. After an undo it is due at agentBrink.
	agentLead  = 0.85
	agentBrink = 0.95
	// chatTarget is the share of a limit on the chat alone that a condensation comes down to.
	chatTarget = 0.45
)

// agentLimit is the lower of what is known of the agent and what it has been seen to do, or zero.
func (t *task) agentLimit() int {
	known, seen := t.head.KnownLimit.Tokens, t.head.AgentLimit
	return min(cmp.Or(known, seen), cmp.Or(seen, known))
}

// agentLevels are the sizes that follow from an agent's limits. All are noLimit where it has none.
type agentLevels struct{ target, condenseAt, brink int }

func (t *task) agentLevels() agentLevels {
	levels := agentLevels{noLimit, noLimit, noLimit}
	if limit := t.agentLimit(); limit > 0 {
		levels.condenseAt, levels.brink = share(limit, agentLead), share(limit, agentBrink)
	}
	if limit := t.head.KnownLimit.Chat; limit > 0 {
		rest := t.tokens() - t.scale(t.view.chat())
		if condenseAt := rest + share(limit, agentLead); condenseAt < levels.condenseAt {
			levels = agentLevels{rest + share(limit, chatTarget), condenseAt, rest + share(limit, agentBrink)}
		}
	}
	return levels
}

// chat is the size of the conversation that stands before the host's last instruction.
func (v *view) chat() int {
	size, beforeInstruction := 0, 0
	for _, message := range v.messages[v.leading:] {
		if slices.ContainsFunc(message.Parts, isInstruction) {
			beforeInstruction = size
		} else {
			size += message.Tokens()
		}
	}
	return beforeInstruction
}

func isInstruction(part chat.Part) bool {
	return part.Kind == chat.Text && part.Author == chat.Host &&
		slices.ContainsFunc(part.Notices(), func(notice chat.Notice) bool { return notice.Kind == chat.Instruction })
}

// nearAgentLimit reports whether a few more turns like the last could have the agent compact by itself.
func (t *task) nearAgentLimit(p policy, tokens int) bool {
	return tokens >= p.agent.condenseAt || tokens+t.recentGrowth() >= p.agent.brink
}

// isHeld reports whether an undo still keeps a context of that size from being condensed.
func (t *task) isHeld(p policy, tokens int) bool { return t.head.Held && tokens < p.agent.brink }
