package condense

import (
	"slices"
	"strings"

	"condenser/internal/chat"
)

// This file chooses the messages that go on before the condensed message word for word, because their host relies on that.

// chooseStanding picks the restless messages that fit into most of the ceiling. The others are folded like any message.
func (p *planner) chooseStanding() {
	p.standing = map[int]bool{}
	room := p.Ceiling * 3 / 4
	for at, entry := range p.History {
		if at >= p.start && p.Restless[entry.Handle] && entry.Tokens() <= room {
			p.standing[at] = true
			room -= entry.Tokens()
		}
	}
}

// chooseTyped picks the blocks that the human typed, the newest first, as far as they fit. Each becomes a message of its own.
func (p *planner) chooseTyped(room int) (spent int) {
	p.carry.typed = map[int][]*chat.Message{}
	for at := len(p.History) - 1; p.KeepTyped && at >= p.start; at-- {
		entry := p.History[at]
		if p.standing[at] || p.Past[entry.Handle] {
			continue
		}
		for _, block := range entry.Blocks {
			if !isTyped(block, entry.Parts) {
				continue
			}
			if message := p.Format.UserText(block.Text); spent+message.Tokens() <= room {
				p.carry.typed[at] = append(p.carry.typed[at], message)
				spent += message.Tokens()
			}
		}
	}
	return spent
}

func isTyped(block chat.Part, parts []chat.Part) bool {
	return block.Kind == chat.Text && slices.ContainsFunc(parts, func(part chat.Part) bool {
		return part.Kind == chat.Text && part.Author == chat.Human && !part.Inline && strings.Contains(block.Text, part.Text)
	})
}

// asBlock gives an instruction the white space of the block that held nothing else.
func asBlock(entry Entry, text string) string {
	for _, block := range entry.Blocks {
		if strings.TrimSpace(block.Text) == strings.TrimSpace(text) {
			return block.Text
		}
	}
	return text
}

// placesOfStanding finds the standing messages among those that are carried.
func (p *planner) placesOfStanding(carried []*chat.Message) (places map[string]int) {
	for at := range p.standing {
		if place := slices.Index(carried, p.History[at].Message); place >= 0 {
			if places == nil {
				places = map[string]int{}
			}
			places[p.History[at].Handle] = place
		}
	}
	return places
}
