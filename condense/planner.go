package condense

import (
	"encoding/json"
	"slices"
	"sort"

	"condenser/condense/ledger"
	"condenser/internal/chat"
)

// A planner holds a request with what is derived from it.
type planner struct {
	Request
	// start is the number of leading system messages.
	start int
	// cuts lists where a tail may begin, and always ends in len(History).
	cuts   []int
	pinned map[int]bool
	// standing holds the Restless messages that go on whole, since there is room for them.
	standing map[int]bool
	// record and carry are set by setAside.
	record *ledger.Record
	carry  carry
	// fresh is the first message after the model's last, and isUnseen says that the model is about to see those for the first time.
	fresh    int
	isUnseen bool
	// sent caches each message as it is sent, and shrinkables the sizes of its texts.
	sent        map[*chat.Message]*chat.Message
	shrinkables map[int][]shrinkable
}

func newPlanner(request Request) *planner {
	messages := messagesOf(request.History)
	p := &planner{Request: request, start: chat.LeadingSystem(messages), sent: map[*chat.Message]*chat.Message{}, shrinkables: map[int][]shrinkable{}}
	p.Ceiling, p.CompressTools = max(p.Ceiling, p.Budget), p.CompressTools && !p.TextOnly
	p.Limit = max(p.Limit, p.Ceiling)
	floor := min(max(p.start, p.Previous.Cut), len(messages))
	settled := max(len(messages)-p.Unsettled, floor)
	// Only the unfolded messages count: a call that is folded already forbids no cut before its result.
	for _, cut := range chat.Cuts(messages[floor:]) {
		if floor+cut < len(messages) && floor+cut <= settled && (cut == 0 || !p.splitsArrivals(floor+cut)) {
			p.cuts = append(p.cuts, floor+cut)
		}
	}
	p.cuts = append(p.cuts, len(messages))
	p.pinned = pinnedMessages(request)
	p.fresh = min(freshFrom(p.History, p.lastCut()), settled)
	p.isUnseen = request.Limit > 0 && p.fresh < len(messages)
	p.chooseStanding()
	return p
}

// splitsArrivals reports whether a cut lies among what has come since the model's last reply, in a history from a log.
// A log has as several messages what the host sends as one: a result, say, and what the human typed meanwhile.
func (p *planner) splitsArrivals(cut int) bool {
	return p.TextOnly && cut > freshFrom(p.History, 0)
}

// lastCut is where the last exchange begins.
func (p *planner) lastCut() int { return p.cuts[max(0, len(p.cuts)-2)] }

// cutAtOrBefore returns the latest cut that keeps the message at an index, or else the earliest.
func (p *planner) cutAtOrBefore(at int) int {
	return p.cuts[max(0, sort.SearchInts(p.cuts, at+1)-1)]
}

// asSent returns a message as it is sent.
func (p *planner) asSent(message *chat.Message) *chat.Message {
	if !p.DropThinking {
		return message
	}
	if p.sent[message] == nil {
		p.sent[message] = p.Format.WithoutSignedThinking(message)
	}
	return p.sent[message]
}

// layer makes the Layer for a tail and a condensed message.
func (p *planner) layer(kept tail, text, narrative string) Layer {
	layer := Layer{Cut: kept.cut, Text: text, Narrative: narrative, Unseen: p.cutUnseen(kept)}
	layer.PartsReasoning = chat.EndsInReasoning(messagesOf(p.History[:kept.cut]))
	if carried := p.carried(kept.cut); len(carried) > 0 {
		layer.Carried, layer.Instructions = chat.Raws(carried), sizeOf(p.instructionsBefore(kept.cut))
		layer.Standing = p.placesOfStanding(carried)
	}
	for at, trim := range kept.trims {
		if layer.Trims == nil {
			layer.Trims = map[string]json.RawMessage{}
		}
		layer.Trims[p.History[at].Handle] = trim.Raw
	}
	return layer
}

// size is the size of the context under a layer.
func (p *planner) size(layer Layer) int {
	return p.picturesSize(layer.Cut) + chat.Tokens(layer.Context(p.Format, p.History[layer.Cut:], func(int) bool { return p.DropThinking }))
}

// readRecord reads the history, less the messages that stand by themselves.
func (p *planner) readRecord() *ledger.Record {
	messages := slices.Clone(p.History)
	for at := range p.standing {
		messages[at].Message = &chat.Message{Role: messages[at].Role}
	}
	return ledger.Read(messages, p.start)
}

func messagesOf(history []Entry) []*chat.Message {
	messages := make([]*chat.Message, len(history))
	for i, entry := range history {
		messages[i] = entry.Message
	}
	return messages
}
