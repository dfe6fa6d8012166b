package archive

import (
	"encoding/json"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/action"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// A host that doesn't know of our condensation may answer a call with "as above".
// Where the context no longer has what it points to, that is put after the pointer.

// referent is what a pointer stands for, and the node that holds it.
type referent struct {
	node int
	text string
}

// findReferents finds what the pointers among the kept messages stand for. It searches once for each,
// and looks for pointers only in the messages that differ from those shown before.
func (s *Snapshot) findReferents(tx *store.Tx, shownBefore map[int]*chat.Message) {
	known := s.referents
	s.referents = make(map[int][]referent, len(known))
	for at := s.layer.Cut; at < len(s.branch); at++ {
		number := s.branch[at]
		if found, isKnown := known[number]; isKnown && (found != nil || s.shown[number] == shownBefore[number]) {
			s.referents[number] = found
			continue
		}
		if s.shown[number] == nil {
			continue
		}
		s.referents[number] = nil
		for _, pointer := range agent.PointersIn(s.shown[number]) {
			s.referents[number] = append(s.referents[number], s.findReferent(tx, at, pointer))
		}
	}
}

// findReferent looks back from the pointer's place on the branch. The referent is zero if there is none.
func (s *Snapshot) findReferent(tx *store.Tx, at int, pointer agent.Pointer) referent {
	var repeated *chat.Part
	answers := map[string]referent{}
	for _, number := range slices.Backward(s.branch[:at]) {
		message := s.shown[number]
		if message == nil {
			message = s.present(tx, number)
		}
		if pointer.Skill != "" {
			if text := agent.SkillIn(message, pointer.Skill); text != "" {
				return referent{number, text}
			}
			continue
		}
		for _, part := range message.Parts {
			switch {
			case part.Kind == chat.Result && !part.Failed && !slices.Contains(agent.PointersIn(message), agent.Pointer{CallID: part.ID}):
				answers[part.ID] = referent{number, agent.AsHost("The earlier result, from " + Handle(number) + ":\n" + part.Text)}
			case part.Kind == chat.Call && part.ID == pointer.CallID:
				repeated = &part
			case part.Kind == chat.Call && repeated != nil && asksAlike(part, *repeated) && answers[part.ID].node != 0:
				return answers[part.ID]
			}
		}
	}
	return referent{}
}

// asksAlike takes any two reads of one file for the same call, as a host remembers only the last.
func asksAlike(call, other chat.Part) bool {
	files := action.Of(call).Reads
	return call.Tool == other.Tool && (call.Args == other.Args || (len(files) > 0 && slices.Equal(files, action.Of(other).Reads)))
}

// withReferents puts after a message's pointers those of their referents that lacks reports.
func (s *Snapshot) withReferents(number int, message *chat.Message, lacks func(referent) bool) *chat.Message {
	for _, r := range s.referents[number] {
		if r.node != 0 && lacks(r) {
			message = s.builder.WithText(message, r.text)
		}
	}
	return message
}

// lackingUnder returns a test for the referents that a layer has folded or cut. Each counts as restored once it has been reported.
func (s *Snapshot) lackingUnder(over condense.Layer) func(referent) bool {
	restored := map[referent]bool{}
	return func(r referent) bool {
		_, isCut := over.Trims[Handle(r.node)]
		if restored[r] || (!isCut && r.node > s.TipAt(over.Cut)) {
			return false
		}
		restored[r] = true
		return !slices.ContainsFunc(over.Carried, func(raw json.RawMessage) bool {
			carried, err := s.builder.Restore(raw)
			return err == nil && strings.Contains(carried.Plain(), strings.TrimSpace(r.text))
		})
	}
}
