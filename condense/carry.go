package condense

import (
	"maps"
	"slices"
	"strings"

	"condenser/internal/chat"
)

// What the conversation keeps beside large instructions, in any but the smallest budgets:
// leastHistory while the ceiling has room for both, and an outline where they must be cut.
const (
	leastHistory = 1500
	leastOutline = 700
)

// besideFollowed is what the narrative and the rest of the ledger keep beside what the agent must follow, while there is room to spare.
const besideFollowed = 8000

// carry is what is carried over a cut: it goes before the condensed message once its place in the history is folded.
type carry struct {
	instructions []instruction
	// attachments holds the pictures and documents of the live request, by the index of their message.
	attachments map[int]*chat.Message
	// typed holds the blocks that the human typed, likewise.
	typed map[int][]*chat.Message
	// aside is the room that was taken out of the budget for all of it, the provider's state items included.
	aside int
	// state caches the state items for each cut.
	state map[int][]*chat.Message
}

// setAside reads the record, chooses what to carry, and takes its room out of the budget.
// Where little would be left, the budget rises towards the ceiling.
func (p *planner) setAside() {
	p.record = p.readRecord()
	p.carry.state = map[int][]*chat.Message{}
	history := min(p.Budget/2, leastHistory)
	outline := min(p.Ceiling/2, max(p.Ceiling/8, leastOutline), leastHistory)
	room := p.Ceiling - p.least(p.lastCut()) - outline - p.carriedSize(len(p.History))
	p.carry.instructions = fitInstructions(p.instructions(), room, (p.Budget+p.Spare)/2)

	room = min(room-sizeOf(p.carry.instructions), p.Ceiling/2)
	room -= p.chooseTyped(min(room, p.Ceiling/4))
	p.carry.attachments = map[int]*chat.Message{}
	for _, at := range slices.Backward(p.record.LiveMessages()) {
		message := p.attachmentsOf(at)
		if message != nil && message.Tokens() > room {
			message = p.Format.UserText("[What was attached to the request " + p.History[at].Handle + " no longer fits.]")
		}
		if message != nil && message.Tokens() <= room {
			p.carry.attachments[at] = message
			room -= message.Tokens()
		}
	}

	p.carry.aside = p.carriedSize(p.lastCut())
	p.Ceiling -= p.carry.aside
	p.Limit -= p.carry.aside
	p.Budget -= p.carry.aside
	if p.Spare > 0 {
		p.Budget = min(max(p.Budget, p.record.Followed()+besideFollowed), p.Budget+p.Spare)
	}
	p.Budget = min(p.Ceiling, max(p.Budget, history))
}

// OpeningInstructions is about the size of the instructions that the host put before the first reply.
// It counts no text afresh, so that it can be asked on every turn.
func OpeningInstructions(history []Entry) int {
	total := 0
	for _, entry := range history {
		if entry.Role == chat.Assistant {
			break
		}
		all, instructing := 0, 0
		for _, part := range entry.Parts {
			if part.Kind != chat.Text || part.Author != chat.Host {
				continue
			}
			all += len(part.Text)
			for _, notice := range part.Notices() {
				if isInstruction(notice, true) {
					instructing += len(notice.Text)
				}
			}
		}
		total += entry.Size().Host * min(instructing, all) / max(all, 1)
	}
	return total
}

// attachmentsOf returns a turn of the human with nothing but its pictures and documents, or nil if it has none.
func (p *planner) attachmentsOf(at int) *chat.Message {
	entry := p.History[at]
	// A pin has its pictures shown already.
	isMissing := func(part chat.Part) bool { return isAttachment(part) && (part.Image == nil || !p.pinned[at]) }
	if p.TextOnly || entry.BeforeHandover != nil || entry.Has(chat.Result) || !slices.ContainsFunc(entry.Parts, isMissing) {
		return nil
	}
	label := "[attached to the request " + entry.Handle + "]"
	return p.Format.Rewrite(entry.Message, chat.Rewrite{Text: func(kind chat.Kind, _ chat.Author, text string) string {
		if kind != chat.Text {
			return text
		}
		return label
	}})
}

// unspent is how much of the room that was set aside a cut does not need. It is negative if that needs more.
func (p *planner) unspent(cut int) int { return p.carry.aside - p.carriedSize(cut) }

// carriedSize is the tokens that are carried over a cut, with what Format.Mend adds to them.
func (p *planner) carriedSize(cut int) int {
	carried := p.carried(cut)
	if len(carried) == 0 {
		return p.picturesSize(cut)
	}
	lead := p.Format.UserText(chat.CondensedTag)
	return p.picturesSize(cut) + max(chat.Tokens(carried), chat.Tokens(p.Format.Mend(append(carried, lead)))-lead.Tokens())
}

// carried returns the messages that go before the condensed message.
func (p *planner) carried(cut int) []*chat.Message {
	if _, known := p.carry.state[cut]; !known && !p.TextOnly {
		folded := slices.DeleteFunc(slices.Clone(p.History[p.start:cut]), func(entry Entry) bool { return p.Past[entry.Handle] })
		p.carry.state[cut] = p.Format.State(messagesOf(folded))
	}
	messages := slices.Clone(p.carry.state[cut])
	for _, at := range keysBefore(cut, p.standing) {
		messages = append(messages, p.History[at].Message)
	}
	var texts []string
	for _, i := range p.instructionsBefore(cut) {
		switch {
		case i.message != nil:
			messages = append(messages, i.message)
		case p.KeepTyped:
			messages = append(messages, p.Format.UserText(asBlock(p.History[i.at], i.worded)))
		default:
			texts = append(texts, i.worded)
		}
	}
	if len(texts) > 0 {
		messages = append(messages, p.Format.UserText(strings.Join(texts, "\n\n")))
	}
	for _, at := range keysBefore(cut, p.carry.typed) {
		messages = append(messages, p.carry.typed[at]...)
	}
	for _, at := range keysBefore(cut, p.carry.attachments) {
		messages = append(messages, p.carry.attachments[at])
	}
	return messages
}

func keysBefore[T any](cut int, byIndex map[int]T) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(byIndex)), func(at int) bool { return at >= cut })
}

func (p *planner) instructionsBefore(cut int) []instruction {
	return slices.DeleteFunc(slices.Clone(p.carry.instructions), func(i instruction) bool { return i.at >= cut })
}

// withoutInstructions takes a kept message's instructions out of one of its texts, so that shrinking spares them.
func (p *planner) withoutInstructions(at int, text string) (rest, instructions string) {
	for _, i := range p.carry.instructions {
		if i.at == at && !i.isCut && strings.Contains(text, i.text) {
			text, instructions = strings.Replace(text, i.text, "", 1), instructions+"\n"+i.text
		}
	}
	return text, instructions
}
