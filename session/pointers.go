package session

import (
	"encoding/json"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/session/store"
)

// A host that doesn't know of our condensation may answer a call with "as above".
// Where the context no longer has what it points to, that is put after the pointer.

// referent is what a pointer stands for, and the node that holds it.
type referent struct {
	node int
	text string
}

// loadReferents finds what the pointers among the kept messages stand for. It searches once for each.
func (t *task) loadReferents(tx *store.Tx) error {
	known := t.referents
	t.referents = map[int][]referent{}
	for at := t.layer.Cut; at < len(t.branch); at++ {
		number := t.branch[at]
		if found, isKnown := known[number]; isKnown {
			t.referents[number] = found
			continue
		}
		if t.live[number] == nil {
			continue
		}
		for _, pointer := range agent.PointersIn(t.live[number]) {
			found, err := t.findReferent(tx, at, pointer)
			if err != nil {
				return err
			}
			t.referents[number] = append(t.referents[number], found)
		}
	}
	return nil
}

// findReferent looks back from the pointer's place on the branch. The referent is zero if there is none.
func (t *task) findReferent(tx *store.Tx, at int, pointer agent.Pointer) (referent, error) {
	var repeated *chat.Part
	answers := map[string]referent{}
	for _, number := range slices.Backward(t.branch[:at]) {
		message := t.live[number]
		if message == nil {
			var err error
			if message, err = t.original(tx, t.version(number)); err != nil {
				return referent{}, err
			}
		}
		if pointer.Skill != "" {
			if text := agent.SkillIn(message, pointer.Skill); text != "" {
				return referent{number, text}, nil
			}
			continue
		}
		for _, part := range message.Parts {
			switch {
			case part.Kind == chat.Result && !part.Failed && !slices.Contains(agent.PointersIn(message), agent.Pointer{CallID: part.ID}):
				answers[part.ID] = referent{number, agent.AsHost("The earlier result, from " + messageHandle(number) + ":\n" + part.Text)}
			case part.Kind == chat.Call && part.ID == pointer.CallID:
				repeated = &part
			case part.Kind == chat.Call && repeated != nil && part.Tool == repeated.Tool && part.Args == repeated.Args && answers[part.ID].node != 0:
				return answers[part.ID], nil
			}
		}
	}
	return referent{}, nil
}

// withReferents puts after a message's pointers those of their referents that lacks reports.
func (t *task) withReferents(number int, message *chat.Message, lacks func(referent) bool) *chat.Message {
	for _, r := range t.referents[number] {
		if r.node != 0 && lacks(r) {
			message = t.builder.WithText(message, r.text)
		}
	}
	return message
}

// lackingUnder returns a test for the referents that a layer has folded or cut. Each counts as restored once it has been reported.
func (t *task) lackingUnder(over condense.Layer) func(referent) bool {
	restored := map[referent]bool{}
	return func(r referent) bool {
		_, isCut := over.Trims[messageHandle(r.node)]
		if restored[r] || (!isCut && r.node > t.tipAt(over.Cut)) {
			return false
		}
		restored[r] = true
		return !slices.ContainsFunc(over.Carried, func(raw json.RawMessage) bool {
			carried, err := t.builder.Restore(raw)
			return err == nil && strings.Contains(carried.Plain(), strings.TrimSpace(r.text))
		})
	}
}
