package session

import (
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/store"
)

// view is the context as it stands. Its sizes are our own count.
type view struct {
	messages []*chat.Message
	// unbound says that stale thinking or citations were taken out.
	unbound bool
	// leading is how many system messages come first. fixed is their size and the frame's.
	leading, fixed int
	total          int
	// instructions is the size of the host's that are carried, or of those that it gave first, and of its restless messages.
	instructions int
}

func (t *task) key() contextKey {
	return contextKey{t.head.Active, t.head.Frame.Digest, strings.Join(pinHandles(t.latePinList()), " "), t.wordsInContext()}
}

// shown is the layer in force, with the pins made since and its standing messages as they are now.
func (t *task) shown() condense.Layer {
	shown := t.layer.Layer
	shown.Text += t.latePins
	shown.Carried = slices.Clone(shown.Carried)
	for handle, place := range shown.Standing {
		if message := t.live[handleNumber(handle, "m")]; message != nil && place < len(shown.Carried) {
			shown.Carried[place] = message.Raw
		}
	}
	return shown
}

// render loads what the context needs, drops what it no longer does, and rebuilds the view.
func (t *task) render(tx *store.Tx) error {
	t.loadRecalls(tx)
	if t.builder == nil || t.layerOf != t.head.Active {
		t.builder = &builder{Editor: t.format()}
	}
	if t.layerOf != t.head.Active {
		t.layer, t.layerOf = layer{}, t.head.Active
		if t.head.Active != 0 {
			t.layer = loadLayer(tx, t.head.Active)
		}
	}
	leading := t.leading()
	live := make(map[int]*chat.Message, leading+len(t.branch)-t.layer.Cut)
	for _, numbers := range [][]int{t.branch[:leading], t.restless(), t.branch[max(leading, t.layer.Cut):]} {
		for _, number := range numbers {
			message, cached := t.live[number]
			if !cached {
				var err error
				message, err = t.spelled(tx, number)
				if err != nil {
					return err
				}
			}
			live[number] = message
		}
	}
	latePins, err := t.latePinsText(tx)
	if err != nil {
		return err
	}
	t.live, t.latePins = live, latePins
	if err := t.loadReferents(tx); err != nil {
		return err
	}
	t.view = t.show(t.shown(), t.key(), len(t.branch))
	return nil
}

func (t *task) leading() int {
	count := 0
	for count < len(t.branch) && t.node(t.branch[count]).Role == chat.System {
		count++
	}
	return count
}

// spelled reads a message as the client last sent it, or nil if it then left it out.
func (t *task) spelled(tx *store.Tx, number int) (*chat.Message, error) {
	number = t.version(number)
	encoded := tx.Lookup(store.Spellings, number)
	if encoded == nil {
		return t.original(tx, number)
	}
	if raw := applyDifference(tx.Get(store.Originals, number), encoded); len(raw) > 0 {
		return t.format().Restore(raw)
	}
	return nil, nil
}

// show builds the context of the first length messages under a layer that cuts no earlier than the one in force.
func (t *task) show(over condense.Layer, key contextKey, length int) *view {
	v := &view{leading: min(t.leading(), length)}
	for _, number := range t.branch[:v.leading] {
		v.messages = append(v.messages, t.live[number])
	}
	v.fixed = t.head.Frame.System + t.head.Frame.Tools + chat.Tokens(v.messages)

	var kept []condense.Entry
	var stale []bool
	lacks := t.lackingUnder(over)
	for _, number := range t.branch[min(max(v.leading, over.Cut), length):length] {
		message := t.live[number]
		if message == nil {
			continue
		}
		// A citation counts the documents of the context that it was written in.
		if t.node(number).Answered.Record != key.Record {
			message = t.format().WithoutCitations(message)
		}
		isStale := message.HasSignedThinking() && t.hasStaleThinking(number, key)
		v.unbound = v.unbound || isStale || message != t.live[number]
		if _, isCut := over.Trims[messageHandle(number)]; !isCut {
			message = t.withReferents(number, message, lacks)
		}
		for _, entry := range t.withRecalls(number, message, over, key.Record) {
			kept = append(kept, entry)
			stale = append(stale, isStale)
		}
	}
	rest := over.Context(t.builder, kept, func(i int) bool { return stale[i] })
	v.fixed += t.referencedTokens(rest)
	v.instructions = over.Instructions
	if over.Cut <= v.leading {
		v.instructions = condense.OpeningInstructions(kept)
	}
	for _, number := range t.restless() {
		if message := t.live[number]; message != nil && number > t.tipAt(v.leading) {
			v.instructions += message.Tokens()
		}
	}
	v.messages, v.total = append(v.messages, rest...), v.fixed+chat.Tokens(chat.Read(rest))
	return v
}

// isUntouched reports whether a view is the client's own history, whose bytes can then go up as they came.
// After an undo it is not: what was thought under the condensation is stale.
func (t *task) isUntouched(v *view) bool {
	isChanged := t.head.Active != 0 || t.latePins != "" || t.showsRecall() || (v.unbound && t.wasEverChanged())
	return !isChanged
}

// text renders a context for people.
func (v *view) text() string {
	var out strings.Builder
	for _, message := range v.messages[v.leading:] {
		out.WriteString("── " + string(message.Author()) + " ──\n" + message.Plain() + "\n\n")
	}
	return out.String()
}
