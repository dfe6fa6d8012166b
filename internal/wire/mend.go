package wire

import (
	"fmt"
	"slices"

	"condenser/internal/chat"
)

const abortedCall = "This call was interrupted and has no result."

// Mend returns messages that a provider accepts. Sound ones pass as they are, and mending
// a longer history extends the result, unless the shorter one ended inside an exchange.
//
// A call that never got its result is closed, a result without its call becomes text, and what
// is empty goes. Calls at the very end may still be running, and stay open.
func (f Format) Mend(messages []*chat.Message) []*chat.Message {
	sound := make([]*chat.Message, 0, len(messages))
	for _, message := range messages {
		switch {
		case !message.Malformed:
			sound = append(sound, message)
		case len(message.Blocks) > 0:
			sound = append(sound, f.build(f.dialect().repair(message, validJSON(message))))
		}
	}
	return f.dialect().arrange(f.withoutLostDependencies(sound))
}

// withoutLostDependencies mends each message that depends on one which is gone, as when the call that started a program on the server was condensed.
func (f Format) withoutLostDependencies(messages []*chat.Message) []*chat.Message {
	opened := map[string]bool{}
	isOpen := func(id string) bool { return opened[id] }
	for at, message := range messages {
		for _, id := range message.Opens {
			opened[id] = true
		}
		if slices.ContainsFunc(message.Needs, func(id string) bool { return !isOpen(id) }) {
			messages[at] = f.build(f.dialect().dropDependencies(string(message.Raw), isOpen))
		}
	}
	return messages
}

// startWithUser gives a history that lacks one a first user message. The provider's own compaction needs none.
func (f Format) startWithUser(messages []*chat.Message) []*chat.Message {
	at := chat.LeadingSystem(messages)
	if at == len(messages) || messages[at].Role == chat.User || messages[at].Supersedes {
		return messages
	}
	return slices.Insert(messages, at, f.UserText(chat.HistoryStart))
}

// resultAsText turns a result whose call is gone, or was closed long ago, into text.
func (f Format) resultAsText(m *chat.Message) *chat.Message {
	results := m.Paired(chat.Result)
	if len(results) == 0 {
		return m
	}
	return f.UserText(earlierResult(results[0].ID, m.Plain()))
}

func earlierResult(id, text string) string {
	return fmt.Sprintf("[Result of the earlier call %s]\n%s", id, text)
}

// pairing mends the formats in which results must come straight after the message with their calls.
type pairing struct {
	format Format
	// closing makes the result of a call that got none.
	closing func(call chat.Part) string
	// bundle is nil where each result is a message of its own.
	bundle bundle
	// running holds the calls that have had a result, and will get more.
	running map[string]bool
}

// A bundle is a user message that holds all of a reply's results.
type bundle interface {
	// resultsLead reports whether nothing comes before a message's results.
	resultsLead(m *chat.Message) bool
	// takeApart returns a message for each result, and one for the rest if there is any.
	takeApart(m *chat.Message) []string
	putTogether(results []*chat.Message) string
}

func (p pairing) mend(messages []*chat.Message) []*chat.Message {
	mended := make([]*chat.Message, 0, len(messages))
	p.running = map[string]bool{}
	exchanges := chat.Exchanges(messages)
	for i, exchange := range exchanges {
		replies := 0
		for replies < len(exchange) && exchange[replies].Role == chat.Assistant {
			replies++
		}
		start := len(mended)
		mended = p.appendExchange(mended, exchange, replies, i == len(exchanges)-1)
		for _, message := range mended[start:] {
			for result := range message.EachPaired(chat.Result) {
				if result.Running {
					p.running[result.ID] = true
				} else {
					delete(p.running, result.ID)
				}
			}
		}
	}
	return mended
}

// hasFirstResult reports whether a message holds a result that is not a further one of a running call.
func (p pairing) hasFirstResult(m *chat.Message) bool {
	for result := range m.EachPaired(chat.Result) {
		if !p.running[result.ID] {
			return true
		}
	}
	return false
}

// appendExchange allocates nothing for a sound exchange, as every turn mends the whole context.
func (p pairing) appendExchange(mended, exchange []*chat.Message, replies int, isLast bool) []*chat.Message {
	count, sound := p.soundAnswers(exchange[:replies], exchange[replies:])
	if !sound {
		return append(mended, p.mendExchange(exchange[:replies], exchange[replies:], isLast)...)
	}
	mended = append(mended, exchange[:replies+count]...)
	return append(mended, p.asText(p.takeApart(exchange[replies+count:]))...)
}

// mendExchange puts each result right after the message with its call.
func (p pairing) mendExchange(replies, rest []*chat.Message, isLast bool) []*chat.Message {
	pieces := p.takeApart(rest)
	moreResultsMayCome := len(rest) == 0 || rest[len(rest)-1].Role == chat.ToolRole
	var mended []*chat.Message
	for i, reply := range replies {
		due := reply.Paired(chat.Call)
		var results, others []*chat.Message
		for _, piece := range pieces {
			at := slices.IndexFunc(due, func(call chat.Part) bool { return answers(piece, call) })
			if at < 0 {
				others = append(others, piece)
				continue
			}
			due = slices.Delete(due, at, at+1)
			results = append(results, piece)
		}
		pieces = others
		stillRunning := isLast && moreResultsMayCome && i == len(replies)-1 && len(pieces) == 0
		if !stillRunning {
			for _, call := range due {
				results = append(results, p.format.build(p.closing(call)))
			}
		}
		mended = append(mended, reply)
		mended = append(mended, p.putTogether(results)...)
	}
	return append(mended, p.asText(pieces)...)
}

func answers(m *chat.Message, call chat.Part) bool {
	results := m.Paired(chat.Result)
	return len(results) > 0 && results[0].ID == call.ID
}

// soundAnswers reports whether the last reply's calls, and no others, are answered at once and in full, and by how many messages.
func (p pairing) soundAnswers(replies, rest []*chat.Message) (count int, sound bool) {
	due := make([]string, 0, 8)
	for _, reply := range replies {
		if len(due) > 0 {
			return 0, false
		}
		for call := range reply.EachPaired(chat.Call) {
			due = append(due, call.ID)
		}
	}
	for ; len(due) > 0 && count < len(rest); count++ {
		if !p.hasFirstResult(rest[count]) {
			return 0, false
		}
		for result := range rest[count].EachPaired(chat.Result) {
			at := slices.Index(due, result.ID)
			if at >= 0 {
				due = slices.Delete(due, at, at+1)
			} else if !p.running[result.ID] {
				return 0, false
			}
		}
		if p.bundle != nil && (len(due) > 0 || !p.bundle.resultsLead(rest[count])) {
			return 0, false
		}
	}
	return count, len(due) == 0
}

func (p pairing) asText(pieces []*chat.Message) []*chat.Message {
	for i, piece := range pieces {
		if p.hasFirstResult(piece) {
			pieces[i] = p.format.resultAsText(piece)
		}
	}
	return pieces
}

// takeApart gives each result a message of its own.
func (p pairing) takeApart(messages []*chat.Message) []*chat.Message {
	var pieces []*chat.Message
	for _, message := range messages {
		if p.bundle == nil || !p.hasFirstResult(message) {
			pieces = append(pieces, message)
			continue
		}
		for _, piece := range p.bundle.takeApart(message) {
			pieces = append(pieces, p.format.build(piece))
		}
	}
	return pieces
}

func (p pairing) putTogether(results []*chat.Message) []*chat.Message {
	if p.bundle == nil || len(results) < 2 {
		return results
	}
	return []*chat.Message{p.format.build(p.bundle.putTogether(results))}
}
