package chat

import (
	"iter"
	"slices"
)

// reasoningReach is how many messages after its reasoning a call is kept with it, as the calls of one reply may alternate with their results.
// Further on a cut is allowed, or a model that reasons once a turn could never be condensed. The call is then freed of its reasoning.
const reasoningReach = 32

// Exchanges splits a history into runs: the model's messages, then all up to its next one.
func Exchanges(messages []*Message) [][]*Message {
	var runs [][]*Message
	start := 0
	for i := 1; i <= len(messages); i++ {
		if i == len(messages) || (messages[i].Role == Assistant && messages[i-1].Role != Assistant) {
			runs = append(runs, messages[start:i])
			start = i
		}
	}
	return runs
}

// Cuts lists, in order, each i at which messages[i:] can be kept without parting a message from one that it needs:
// a result from its call, a call from its program, or reasoning from what it led to.
// It always includes 0, and never len(messages) unless that is 0.
func Cuts(messages []*Message) []int {
	cuts := []int{0}
	at := 0
	for _, run := range Exchanges(messages) {
		if at > 0 {
			cuts = append(cuts, at)
		}
		free := 1
		for i, message := range run {
			if message.Role == Assistant || message.Role == ToolRole || message.Has(Result) {
				free = i + 1
			}
		}
		for i := free; i < len(run); i++ {
			cuts = append(cuts, at+i)
		}
		at += len(run)
	}
	needed := earliestNeeded(messages)
	return slices.DeleteFunc(cuts, func(cut int) bool { return needed[cut] < cut })
}

// earliestNeeded gives, for each i, the first message that any of messages[i:] can't do without.
func earliestNeeded(messages []*Message) []int {
	needed := make([]int, len(messages)+1)
	opened, called, running := map[string]int{}, map[string]int{}, map[string]int{}
	reasoning := -1
	for at, message := range messages {
		needed[at] = at
		needs := func(where map[string]int, id string) {
			if opener, found := where[id]; found {
				needed[at] = min(needed[at], opener)
			}
		}
		for _, id := range message.Opens {
			opened[id] = at
		}
		for _, id := range message.Needs {
			needs(opened, id)
		}
		for _, block := range message.Blocks {
			switch block.Kind {
			case Call:
				called[block.ID] = at
			case Result:
				needs(running, block.ID)
				if call, found := called[block.ID]; found && block.Running {
					running[block.ID] = call
				}
			}
		}
		switch {
		case message.OnlyReasoning():
			reasoning = at
		case message.Role == User:
			reasoning = -1
		case message.NeedsReasoning && reasoning >= 0 && at-reasoning <= reasoningReach:
			needed[at] = min(needed[at], reasoning)
		}
	}
	needed[len(messages)] = len(messages)
	for at := len(messages) - 1; at >= 0; at-- {
		needed[at] = min(needed[at], needed[at+1])
	}
	return needed
}

// EndsInReasoning reports whether calls that follow the messages may need reasoning that is among them.
func EndsInReasoning(messages []*Message) bool {
	for _, message := range slices.Backward(messages) {
		if message.BoundsReasoning() {
			return message.OnlyReasoning()
		}
	}
	return false
}

// BoundsReasoning reports whether no call after the message needs reasoning from before it.
func (m *Message) BoundsReasoning() bool { return m.Role == User || m.OnlyReasoning() }

// LeadingSystem counts the system messages that a history starts with. They are never folded.
func LeadingSystem(messages []*Message) int {
	if at := slices.IndexFunc(messages, func(m *Message) bool { return m.Role != System }); at >= 0 {
		return at
	}
	return len(messages)
}

// Read returns the messages that the provider reads: all, or those from its own last compaction on.
func Read(messages []*Message) []*Message {
	for at, message := range slices.Backward(messages) {
		if message.Supersedes {
			return messages[at:]
		}
	}
	return messages
}

// EachPaired yields the blocks of a kind that the provider pairs by id. They must not be changed.
func (m *Message) EachPaired(kind Kind) iter.Seq[*Part] {
	return func(yield func(*Part) bool) {
		for i := range m.Blocks {
			block := &m.Blocks[i]
			if block.Kind == kind && !block.Inline && !yield(block) {
				return
			}
		}
	}
}

// Paired lists them.
func (m *Message) Paired(kind Kind) []Part {
	var parts []Part
	for part := range m.EachPaired(kind) {
		parts = append(parts, *part)
	}
	return parts
}
