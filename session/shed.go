package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/store"
)

// liveRequest is where an attachment is that a condensation carries along.
const liveRequest = "the live request"

// carrier is a message of the context that holds attachments.
type carrier struct {
	// handle is empty for the message that the layer carries at the index carried.
	handle        string
	carried       int
	with, without *chat.Message
}

// shed answers an overflow in pictures or bytes by leaving out the oldest attachments, and no word.
// It returns nil when attachments are not the cause.
func (t *task) shed(overflow llm.Overflow) (*Condensation, error) {
	if overflow.InTokens() {
		return nil, nil
	}
	chosen := t.chooseToShed(overflow)
	if len(chosen) == 0 {
		return nil, nil
	}
	lighter := t.layer
	lighter.Trims = map[string]json.RawMessage{}
	maps.Copy(lighter.Trims, t.layer.Trims)
	lighter.Carried = slices.Clone(t.layer.Carried)
	about := record{Trigger: TriggerOverflow, Method: MethodTruncation, Cut: lighter.Cut, Length: len(t.branch)}
	for _, c := range chosen {
		if c.handle == "" {
			lighter.Carried[c.carried] = c.without.Raw
		} else {
			lighter.Trims[c.handle] = c.without.Raw
		}
		if t.isFresh(c.handle) {
			about.Unseen = strings.TrimPrefix(about.Unseen+", "+c.handle, ", ")
		}
		about.Attachments += attachmentsIn(c.with) - attachmentsIn(c.without)
	}
	began := time.Now()
	t.m.listen(Condensing{t.notice("Leaving out attachments that the provider has no room for…"), TriggerOverflow, t.tokens(), t.tokens()})
	p := &plan{layer: lighter, about: about, over: t.head.Active, tip: t.head.Tip}
	if err := t.write(func(tx *store.Tx) error { return t.apply(tx, p, 0, began) }); err != nil {
		t.m.listen(Failed{Notice: t.notice("The attachments could not be left out: %v.", err), Final: true})
		return nil, errors.Join(err, t.refresh())
	}
	made := t.active().public(t.id)
	t.m.listen(t.announcement(made, false))
	return &made, nil
}

func (t *task) chooseToShed(overflow llm.Overflow) []carrier {
	carriers := t.carriers()
	if at := overflow.Message - 1; at >= 0 && at < len(t.view.messages) {
		named := slices.DeleteFunc(slices.Clone(carriers), func(c carrier) bool { return !shareAttachment(c.with, t.view.messages[at]) })
		if len(named) > 0 {
			return named
		}
	}
	measure := attachmentsIn
	if overflow.Bytes {
		measure = func(message *chat.Message) int { return len(message.Raw) }
	}
	load, removable := 0, 0
	for _, message := range t.view.messages {
		load += measure(message)
	}
	for _, c := range carriers {
		removable += measure(c.with) - measure(c.without)
	}
	if overflow.Bytes && removable < load/4 {
		return nil
	}
	// Half leaves room for many turns before the next refusal, and the next rebuild of the cache.
	goal := load / 2
	if overflow.MostPictures > 0 {
		goal = min(goal, (overflow.MostPictures+1)/2)
	}
	if t.head.Retries == maxRetries {
		goal = 0
	}
	// A limit that the attachments alone don't reach is on a document's pages.
	limitKnown := overflow.MostPictures > 0 && load > overflow.MostPictures
	for count := range carriers {
		c, enough := &carriers[count], goal
		// What has just arrived goes only as far as it must, or once leaving out all the rest has not helped.
		if t.head.Retries == 1 && t.isFresh(c.handle) {
			if limitKnown {
				enough = overflow.MostPictures
			} else if count > 0 {
				enough = load
			}
		}
		if load <= enough {
			return carriers[:count]
		}
		if overflow.Pictures {
			c.without = t.withoutFirst(load-enough, c.with, cmp.Or(c.handle, liveRequest))
		}
		load -= measure(c.with) - measure(c.without)
	}
	return carriers
}

// withoutFirst puts a handle in the place of a message's first attachments.
func (t *task) withoutFirst(count int, message *chat.Message, handle string) *chat.Message {
	return t.format().Rewrite(message, chat.Rewrite{
		Text:       func(_ chat.Kind, _ chat.Author, text string) string { return text },
		Attachment: "[attachment left out; it is in " + handle + "]",
		Spare: func() bool {
			count--
			return count < 0
		},
	})
}

// isFresh reports whether a message came after the last reply.
func (t *task) isFresh(handle string) bool {
	length, replied := t.beforeLastReply()
	return !replied || handleNumber(handle, "m") > t.branch[length]
}

// carriers lists the oldest first, and leaves out what is pinned.
func (t *task) carriers() (found []carrier) {
	for at, raw := range t.layer.Carried {
		if message, err := t.format().Restore(raw); err == nil && attachmentsIn(message) > 0 {
			found = append(found, carrier{carried: at, with: message, without: t.withoutFirst(math.MaxInt, message, liveRequest)})
		}
	}
	pinned := pinHandles(t.pins())
	for _, number := range t.branch[max(t.leading(), t.layer.Cut):] {
		handle, message := messageHandle(number), t.live[number]
		if trim, trimmed := t.layer.Trims[handle]; trimmed {
			message, _ = t.format().Restore(trim)
		}
		if message == nil || attachmentsIn(message) == 0 || slices.Contains(pinned, handle) {
			continue
		}
		if without := t.withoutFirst(math.MaxInt, message, handle); without != message {
			found = append(found, carrier{handle: handle, with: message, without: without})
		}
	}
	return found
}

func isAttachment(part chat.Part) bool { return part.Weight > 0 && part.Kind != chat.Reasoning }

func attachmentsIn(message *chat.Message) (count int) {
	for _, part := range message.Parts {
		if isAttachment(part) {
			count++
		}
	}
	return count
}

func shareAttachment(a, b *chat.Message) bool {
	return slices.ContainsFunc(a.Parts, func(part chat.Part) bool {
		return isAttachment(part) && slices.ContainsFunc(b.Parts, func(other chat.Part) bool { return other.Digest == part.Digest })
	})
}
