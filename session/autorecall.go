package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/autorecall"
	"condenser/session/search"
	"condenser/session/store"
)

// A recall takes at most this part of a small window.
const recallShareOfWindow = 10

// PrepareParams asks for a context.
type PrepareParams struct {
	TaskID string `json:"taskId"`
	// Pending is how many tokens the caller will add to the context.
	Pending int `json:"pending,omitempty"`
	// Prompt is the human's new turn, if the caller adds that too. What autoRecall finds for it then ends the context.
	Prompt string `json:"prompt,omitempty"`
	// History, if given, is synced first, and is what the context stands for whatever other processes do.
	History Resent `json:"-"`
}

// Recalled is what autoRecall added to a turn.
type Recalled struct {
	Tokens   int               `json:"tokens"`
	Passages []RecalledPassage `json:"passages"`
	// InContext turns false at the next condensation.
	InContext bool `json:"inContext"`
}

// RecalledPassage is an excerpt as the model got it, and where it starts in its message.
type RecalledPassage struct {
	Handle  string `json:"handle"`
	Offset  int    `json:"offset"`
	Excerpt string `json:"excerpt"`
}

// recall is a stored recall, and the message that last showed it, so that each turn need not build and count it again.
type recall struct {
	storedRecall
	shown atomic.Pointer[shownRecall]
}

type shownRecall struct{ over, message *chat.Message }

// turn is a turn of the human that has had no reply.
type turn struct {
	recallPlace
	words string
}

// PrepareTurn returns what to send now, with the folded passages that answer a new turn of the human if autoRecall is on.
func (m *Manager) PrepareTurn(ctx context.Context, params PrepareParams) (Context, error) {
	var snapshot *task
	var due turn
	sent, err := reading(m, params.TaskID, func(t *task) (Context, error) {
		sent, err := t.prepare(ctx, params.History, t.scale(max(params.Pending, 0)), nil)
		if err != nil || !m.Settings().AutoRecall || !t.hasFolded() || t.position() != sent.position {
			return sent, err
		}
		due = t.turnToRecallFor(params.Prompt)
		if due.words != "" || sent.Condensation != nil {
			snapshot, err = t.snapshot()
		}
		return sent, err
	})
	if err != nil || snapshot == nil {
		return sent, err
	}
	if due.words == "" {
		// The index is built while the agent works, so that the human's next turn finds it ready.
		m.running.Go(func() { _ = snapshot.withIndex(m.background, func(*search.Index) {}) })
		return sent, nil
	}
	richer, err := m.addRecall(ctx, snapshot, due, params.Pending, sent)
	if err != nil {
		slog.Debug("the turn goes without autoRecall", "task", params.TaskID, "cause", err)
		return sent, ctx.Err()
	}
	return richer, nil
}

// hasFolded reports whether the context lacks any of the task's past.
func (t *task) hasFolded() bool { return t.head.Active != 0 || len(t.past()) > len(t.branch) }

// turnToRecallFor has no words if there is no new turn, or if it has been dealt with.
func (t *task) turnToRecallFor(prompt string) turn {
	if prompt != "" {
		place := recallPlace{Node: t.head.Tip, Record: t.head.Active, Prompt: fmt.Sprintf("%.8x", sha256.Sum256([]byte(prompt)))}
		if made := t.recallAt(place.Node, place.Record, true); made != nil && made.Prompt == place.Prompt {
			return turn{}
		}
		return turn{place, t.format().UserText(prompt).Said(chat.Human)}
	}
	for _, number := range slices.Backward(t.branch) {
		message := t.live[number]
		if message == nil || message.Role == chat.Assistant {
			break
		}
		typed := slices.ContainsFunc(message.Parts, func(part chat.Part) bool { return part.Author == chat.Human && !part.Inline })
		if message.Role != chat.User || !typed {
			continue
		}
		if t.recallAt(number, t.head.Active, false) != nil || t.wasAnswered() {
			break
		}
		return turn{recallPlace{Node: number, Record: t.head.Active}, message.Said(chat.Human)}
	}
	return turn{}
}

// wasAnswered spots a retry. The reply on the other branch may have signed the context as it stands.
func (t *task) wasAnswered() bool {
	return slices.ContainsFunc(t.nodes[t.head.Tip:], func(n node) bool {
		return n.Parent == t.head.Tip && n.Role == chat.Assistant && n.Answered.Record == t.head.Active
	})
}

// addRecall searches on the snapshot, with no lock held, and then stores what it found unless the task has moved.
func (m *Manager) addRecall(ctx context.Context, snapshot *task, due turn, pending int, sent Context) (Context, error) {
	Slow(ctx)
	found, err := snapshot.chooseRecall(ctx, due, pending)
	// An empty recall takes the place of one that was made for another prompt.
	supersedes := due.Prompt != "" && snapshot.recallAt(due.Node, due.Record, true) != nil
	if err != nil || (found.Text == "" && !supersedes) {
		return sent, err
	}
	return with(m, snapshot.id, func(t *task) (Context, error) {
		err := t.write(func(tx *store.Tx) error {
			if t.head.Instance != snapshot.head.Instance || t.position() != snapshot.position() || t.key() != snapshot.key() {
				return errOvertaken
			}
			if t.head.Recalls != snapshot.head.Recalls {
				return errUnchanged
			}
			t.head.Recalls++
			return tx.Encode(store.Recalls, t.head.Recalls, found)
		})
		if err != nil {
			return Context{}, err
		}
		return t.serve(t.scale(max(pending, 0)), sent.Condensation)
	})
}

func (t *task) chooseRecall(ctx context.Context, due turn, pending int) (storedRecall, error) {
	// What the message's envelope may take.
	const margin = 20
	p, inPast, lastFolded := t.policy(), among(t.past()), t.tipAt(t.layer.Cut)
	room := min(autorecall.MostTokens, p.window/recallShareOfWindow, p.limit-t.tokens()-t.scale(max(pending, 0)))
	request := autorecall.Request{
		Turn: due.words, Context: t.view.messages, Room: t.unscale(room) - margin,
		Past: func(number int) bool { return inPast(number) && (number != due.Node || due.Prompt != "") },
		Folded: func(number int) bool {
			_, trimmed := t.layer.Trims[messageHandle(number)]
			return number <= lastFolded || trimmed || !t.holds(number)
		},
	}
	found := storedRecall{recallPlace: due.recallPlace}
	err := t.withIndex(ctx, func(index *search.Index) {
		chosen := autorecall.Choose(index, request)
		found.Text, found.Tokens = chosen.Text, tokens.Count(chosen.Text)
		for _, passage := range chosen.Passages {
			found.Passages = append(found.Passages, storedPassage{Node: passage.Number, Offset: passage.Offset, Excerpt: passage.Excerpt})
		}
	})
	return found, err
}

func (t *task) loadRecalls(tx *store.Tx) {
	for len(t.recalls) < t.head.Recalls {
		loaded := &recall{}
		tx.Decode(store.Recalls, len(t.recalls)+1, &loaded.storedRecall)
		// Snapshots share the list.
		t.recalls = append(slices.Clip(t.recalls), loaded)
	}
}

// recallAt is the newest recall in a message, or ahead of the turn that follows it.
func (t *task) recallAt(node, record int, ahead bool) *recall {
	for _, r := range slices.Backward(t.recalls) {
		if r.Node == node && r.Record == record && (r.Prompt != "") == ahead {
			return r
		}
	}
	return nil
}

// showsRecall reports whether the context holds any.
func (t *task) showsRecall() bool {
	return slices.ContainsFunc(t.recalls, func(r *recall) bool { return r.Record == t.head.Active && r.Text != "" && t.holds(r.Node) })
}

// withRecalls returns a kept message, with what was recalled for it or for the turn after it under a layer's record.
func (t *task) withRecalls(number int, message *chat.Message, over condense.Layer, record int) []condense.Entry {
	entries := []condense.Entry{{Message: message, Handle: messageHandle(number)}}
	if r := t.recallAt(number, record, false); r != nil && r.Text != "" {
		// The layer puts its shorter text in the place of a trimmed message, and of all that we add to it.
		if _, trimmed := over.Trims[entries[0].Handle]; trimmed {
			entries = append(entries, condense.Entry{Message: r.show(t.format(), nil)})
		} else {
			entries[0].Message = r.show(t.format(), message)
		}
	}
	if r := t.recallAt(number, record, true); r != nil && r.Text != "" {
		entries = append(entries, condense.Entry{Message: r.show(t.format(), nil)})
	}
	return entries
}

// show adds the recall to a message, or with none makes it a message of its own.
func (r *recall) show(editor chat.Editor, over *chat.Message) *chat.Message {
	if last := r.shown.Load(); last != nil && last.over == over {
		return last.message
	}
	shown := &shownRecall{over: over}
	if over == nil {
		shown.message = editor.UserText(r.Text)
	} else {
		shown.message = editor.WithText(over, r.Text)
	}
	r.shown.Store(shown)
	return shown.message
}

// recalledFor is what was last added to the turn in a message, or nil.
func (t *task) recalledFor(number int) *Recalled {
	for _, r := range slices.Backward(t.recalls) {
		ahead := r.Prompt != "" && r.Node == t.node(number).Parent
		within := r.Prompt == "" && r.Node == number
		if !ahead && !within {
			continue
		}
		if r.Text == "" || r.WordsFor != 0 {
			return nil
		}
		recalled := &Recalled{Tokens: t.scale(r.Tokens), InContext: r.Record == t.head.Active && t.holds(number)}
		for _, passage := range r.Passages {
			recalled.Passages = append(recalled.Passages, RecalledPassage{messageHandle(passage.Node), passage.Offset, passage.Excerpt})
		}
		return recalled
	}
	return nil
}
