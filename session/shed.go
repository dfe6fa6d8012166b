package session

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/store"
)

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
	for count, c := range carriers {
		// What has just arrived goes only once leaving out all the rest has not helped.
		spared := count > 0 && t.head.Retries == 1 && t.isFresh(c.handle)
		if load <= goal || spared {
			return carriers[:count]
		}
		load -= measure(c.with) - measure(c.without)
	}
	return carriers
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
			found = append(found, carrier{carried: at, with: message, without: t.withoutAttachments(message, "the live request")})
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
		if without := t.withoutAttachments(message, handle); without != message {
			found = append(found, carrier{handle: handle, with: message, without: without})
		}
	}
	return found
}

func (t *task) withoutAttachments(message *chat.Message, original string) *chat.Message {
	return t.format().Rewrite(message, chat.Rewrite{
		Text:       func(_ chat.Kind, _ chat.Author, text string) string { return text },
		Attachment: "[attachment left out; it is in " + original + "]",
	})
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
