package session

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"condenser/condense"
	"condenser/condense/ledger"
	"condenser/internal/tokens"
	"condenser/session/store"
)

// pins returns those that hold on the current branch, which includes what the agent's own compaction took off it.
func (t *task) pins() []pin {
	return slices.DeleteFunc(slices.Clone(t.head.Pins), func(p pin) bool { return !t.remembers(p.Node) })
}

// latePinList returns the pins that the context would lack: made after the condensation in force, or compacted away by the agent.
func (t *task) latePinList() []pin {
	return slices.DeleteFunc(t.pins(), func(p pin) bool { return !t.contextLacks(p) })
}

func (t *task) contextLacks(p pin) bool {
	switch {
	case slices.Contains(t.layer.Pins, p.Handle):
		return false
	case p.Note != "":
		return t.head.Active != 0 || t.continuesAnother()
	case !t.holds(p.Node):
		isCopy := func(number int) bool { return bytes.Equal(t.node(number).Identity, t.node(p.Node).Identity) }
		return t.head.Active != 0 || !slices.ContainsFunc(t.branch, isCopy)
	}
	_, trimmed := t.layer.Trims[p.Handle]
	folded := p.Node > t.tipAt(t.leading()) && p.Node <= t.tipAt(t.layer.Cut)
	return trimmed || folded
}

func pinHandles(pins []pin) []string {
	var handles []string
	for _, p := range pins {
		handles = append(handles, p.Handle)
	}
	return handles
}

func (t *task) latePinsText(tx *store.Tx) (string, error) {
	var text string
	for _, p := range t.latePinList() {
		if text == "" && t.head.Active == 0 {
			text = "The user pinned the following earlier in this task."
		}
		if p.Note != "" {
			text += "\n" + ledger.PinnedNote(p.Handle, p.Note)
			continue
		}
		message, err := t.original(tx, t.version(p.Node))
		if err != nil {
			return "", err
		}
		text += "\n" + ledger.PinnedMessage(ledger.Message{Message: message, Handle: p.Handle})
	}
	return text, nil
}

// Pin makes a message, or a note, survive every condensation word for word.
// If the context has already left it out, it is back in the next one.
func (m *Manager) Pin(taskID, handle, note string) (Status, error) {
	note = strings.TrimSpace(note)
	if (handle == "") == (note == "") {
		return Status{}, errors.New("give either a message's handle, such as m12, or a note")
	}
	return m.change(taskID, func(t *task, tx *store.Tx) error {
		added, text := pin{Handle: handle, Note: note}, note
		if note != "" {
			t.head.Notes++
			added.Handle = "p" + strconv.Itoa(t.head.Notes)
		} else {
			var err error
			added.Node, err = t.messageNumber(handle)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(t.head.Pins, func(p pin) bool { return p.Handle == handle }) {
				return errUnchanged
			}
			message, err := t.original(tx, added.Node)
			if err != nil {
				return err
			}
			text = message.Plain()
		}
		added.Preview, added.Tokens = excerpt(condense.Redact(text), previewLength), tokens.Count(text)
		t.head.Pins = append(t.head.Pins, added)
		return t.checkPins()
	})
}

func (t *task) checkPins() error {
	total := 0
	for _, pinned := range t.pins() {
		total += t.scale(pinned.Tokens)
	}
	p := t.policy()
	if room := (p.target - p.fixed) * 3 / 4; total > room {
		return fmt.Errorf("the pins would have %d tokens, and a condensed context has room for %d: unpin something, pin a shorter note instead, or raise `target`", total, max(room, 0))
	}
	return nil
}

// Unpin removes a pin.
func (m *Manager) Unpin(taskID, handle string) (Status, error) {
	return m.change(taskID, func(t *task, _ *store.Tx) error {
		at := slices.IndexFunc(t.head.Pins, func(p pin) bool { return p.Handle == handle })
		if at < 0 {
			return fmt.Errorf("%q is not pinned: the task's status lists its pins", handle)
		}
		t.head.Pins = slices.Delete(t.head.Pins, at, at+1)
		return nil
	})
}
