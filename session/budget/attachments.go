package budget

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/archive"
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

// FewerAttachments answers an overflow in pictures or bytes by leaving out the oldest attachments, and no word.
// It returns the layer in force without them, and figures that count none where attachments are not the cause.
func FewerAttachments(s *archive.Snapshot, overflow llm.Overflow) (archive.Layer, archive.Figures) {
	if overflow.InTokens() {
		return archive.Layer{}, archive.Figures{}
	}
	lighter := s.Layer()
	lighter.Trims, lighter.Carried = map[string]json.RawMessage{}, slices.Clone(lighter.Carried)
	maps.Copy(lighter.Trims, s.Layer().Trims)
	figures := archive.Figures{Trigger: archive.TriggerOverflow, Method: archive.MethodTruncation, Cut: lighter.Cut, Length: s.Length()}
	for _, c := range chooseToLeaveOut(s, overflow) {
		if c.handle == "" {
			lighter.Carried[c.carried] = c.without.Raw
		} else {
			lighter.Trims[c.handle] = c.without.Raw
		}
		if isFresh(s, c.handle) {
			figures.Unseen = strings.TrimPrefix(figures.Unseen+", "+c.handle, ", ")
		}
		figures.Attachments += attachmentsIn(c.with) - attachmentsIn(c.without)
	}
	return lighter, figures
}

func chooseToLeaveOut(s *archive.Snapshot, overflow llm.Overflow) []carrier {
	carriers, messages, retries := carriersIn(s), s.Context().Messages, s.Meter().Retries
	if at := overflow.Message - 1; at >= 0 && at < len(messages) {
		named := slices.DeleteFunc(slices.Clone(carriers), func(c carrier) bool { return !shareAttachment(c.with, messages[at]) })
		if len(named) > 0 {
			return named
		}
	}
	measure := attachmentsIn
	if overflow.Bytes {
		measure = func(message *chat.Message) int { return len(message.Raw) }
	}
	load, removable := 0, 0
	for _, message := range messages {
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
	if retries == MostRetries {
		goal = 0
	}
	// A limit that the attachments alone don't reach is on a document's pages.
	limitKnown := overflow.MostPictures > 0 && load > overflow.MostPictures
	for count := range carriers {
		c, enough := &carriers[count], goal
		// What has just arrived goes only as far as it must, or once leaving out all the rest has not helped.
		if retries == 1 && isFresh(s, c.handle) {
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
			c.without = withoutFirst(s.Format(), load-enough, c.with, cmp.Or(c.handle, liveRequest))
		}
		load -= measure(c.with) - measure(c.without)
	}
	return carriers
}

// withoutFirst puts a handle in the place of a message's first attachments.
func withoutFirst(format wire.Format, count int, message *chat.Message, handle string) *chat.Message {
	return format.Rewrite(message, chat.Rewrite{
		Text:       func(_ chat.Kind, _ chat.Author, text string) string { return text },
		Attachment: "[attachment left out; it is in " + handle + "]",
		Spare: func() bool {
			count--
			return count < 0
		},
	})
}

// isFresh reports whether a message came after the last reply.
func isFresh(s *archive.Snapshot, handle string) bool {
	length, replied := s.BeforeLastReply()
	return !replied || archive.HandleNumber(handle, "m") > s.Branch()[length]
}

// carriersIn lists the oldest first, and leaves out what is pinned.
func carriersIn(s *archive.Snapshot) (found []carrier) {
	for at, raw := range s.Layer().Carried {
		if message, err := s.Format().Restore(raw); err == nil && attachmentsIn(message) > 0 {
			found = append(found, carrier{carried: at, with: message, without: withoutFirst(s.Format(), math.MaxInt, message, liveRequest)})
		}
	}
	for _, number := range s.Branch()[max(s.Leading(), s.Layer().Cut):] {
		handle := archive.Handle(number)
		message, _ := s.Shown(number)
		if message == nil || attachmentsIn(message) == 0 || s.IsPinned(number) {
			continue
		}
		if without := withoutFirst(s.Format(), math.MaxInt, message, handle); without != message {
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
