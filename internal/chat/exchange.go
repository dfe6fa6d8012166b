package chat

import "slices"

// Exchanges splits a history into runs: the model's messages, then all up to its next one.
func Exchanges(messages []*Message) [][]*Message {
	var runs [][]*Message
	start := 0
	for i := 1; i <= len(messages); i++ {
		if i == len(messages) || messages[i].Role == Assistant && messages[i-1].Role != Assistant {
			runs, start = append(runs, messages[start:i]), i
		}
	}
	return runs
}

// Cuts lists, in order, each i at which messages[i:] can be kept without parting a call from its result,
// or reasoning from what it led to. It always includes 0, and never len(messages) unless that is 0.
func Cuts(messages []*Message) []int {
	cuts := []int{0}
	at := 0
	for _, run := range Exchanges(messages) {
		if at > 0 {
			cuts = append(cuts, at)
		}
		free := 1
		for i, message := range run {
			if message.Role == Assistant || message.Has(Result) {
				free = i + 1
			}
		}
		for i := free; i < len(run); i++ {
			cuts = append(cuts, at+i)
		}
		at += len(run)
	}
	return cuts
}

// LeadingSystem counts the system messages that a history starts with. They are never folded.
func LeadingSystem(messages []*Message) int {
	if at := slices.IndexFunc(messages, func(m *Message) bool { return m.Role != System }); at >= 0 {
		return at
	}
	return len(messages)
}

// Paired returns the parts of a kind that the provider pairs by id.
func (m *Message) Paired(kind Kind) []Part {
	var parts []Part
	for _, part := range m.Blocks {
		if part.Kind == kind && !part.Inline {
			parts = append(parts, part)
		}
	}
	return parts
}
