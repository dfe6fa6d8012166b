package match

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/chat"
	"condenser/session/archive"
)

// Agents open every conversation with the same made-up messages, and people type the same words, so shared messages prove nothing.
// What does is a reply that the task saw arrive: after one of its requests, the next one brought the answer.

const (
	// trailLength is how many such exchanges a task remembers. No two conversations have that many by chance.
	trailLength = 3
	// longestOpening is more messages than an agent makes up. What two histories share after it is their own.
	longestOpening = 14
	// longReply, in bytes, is more than a model writes twice alike.
	longReply = 1000
)

// turnKey knows a message by the human's words, since hosts add reminders to the newest turn and take them off later.
func turnKey(message *chat.Message) string {
	if typed := message.Said(chat.Human); typed != "" && !message.Has(chat.Result) {
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(typed)))
	}
	return fmt.Sprintf("%.8x", message.Identity())
}

// exchange is a reply, and the message that it answers.
type exchange struct {
	turn string
	// at is the reply's place in its chain.
	at int
}

func (c chain) name(e exchange) string { return fmt.Sprintf("%s %.8x", e.turn, c[e.at].identity) }

func (c chain) exchanges() (found []exchange) {
	turn := ""
	for at, l := range c {
		switch {
		case l.fromModel && turn != "":
			found, turn = append(found, exchange{turn, at}), ""
		case !l.fromModel && !l.fromHost:
			turn = l.turn
		}
	}
	return found
}

// ending is the last message that a request wants answered, and its place.
func (c chain) ending() (link, int) {
	for at, l := range slices.Backward(c) {
		if !l.fromHost {
			return l, at
		}
	}
	return link{}, 0
}

// answerTo finds the newest exchange that begins with a turn.
func (r *lookup) answerTo(turn string) (exchange, bool) {
	for _, e := range slices.Backward(r.exchanges()) {
		if e.turn == turn {
			return e, true
		}
	}
	return exchange{}, false
}

func (r *lookup) hasExchange(name string) bool {
	return slices.ContainsFunc(r.exchanges(), func(e exchange) bool { return strings.HasPrefix(name, e.turn) && r.chain.name(e) == name })
}

// trailAfter is a trail once a request has become its task's latest.
func trailAfter(tr archive.Trail, r *lookup) archive.Trail {
	ending, _ := r.chain.ending()
	next := archive.Trail{Asked: ending.turn}
	for _, name := range tr.Exchanges {
		if r.hasExchange(name) {
			next.Exchanges = append(next.Exchanges, name)
		}
	}
	if answer, found := r.answerTo(tr.Asked); found && !slices.Contains(next.Exchanges, r.chain.name(answer)) {
		next.Exchanges = append(next.Exchanges, r.chain.name(answer))
	}
	next.Exchanges = next.Exchanges[max(len(next.Exchanges)-trailLength, 0):]
	return next
}

// isCarriedOnBy reports whether a request goes on from the task's latest, although earlier messages have changed or gone.
func (t *knownTask) isCarriedOnBy(r *lookup) bool {
	if t.hasLastCallIn(r.chain) || t.hasLongLastReplyIn(r) {
		return true
	}
	// A script gives the same turns to many conversations, and may get the same short replies.
	if r.ID == "" && r.chain.replacesFirstTurnOf(t.latest) && r.chain.replyBytesSharedWith(t.latest) < longReply {
		return false
	}
	if t.hasLastRepliesIn(r.chain) {
		return true
	}
	seen := t.trail.Exchanges
	if slices.ContainsFunc(seen, func(name string) bool { return !r.hasExchange(name) }) {
		return false
	}
	if len(seen) == trailLength {
		return true
	}
	if len(seen) > 0 {
		return r.chain.holdsMostOf(t.latest)
	}
	// The first reply is arriving. It must follow the same turn, after the same replies.
	answer, found := r.answerTo(t.trail.Asked)
	return found && r.chain.holdsMostOf(t.latest) && r.chain[:answer.at].hasOnlyRepliesOf(t.latest)
}

// hasLongLastReplyIn reports whether a request has the newest exchange of the trail, with a long reply, and then answers the task's latest turn.
func (t *knownTask) hasLongLastReplyIn(r *lookup) bool {
	seen := t.trail.Exchanges
	answer, found := r.answerTo(t.trail.Asked)
	return found && len(seen) > 0 && slices.ContainsFunc(r.exchanges(), func(e exchange) bool {
		return e.at < answer.at && r.chain[e.at].size >= longReply && r.chain.name(e) == seen[len(seen)-1]
	})
}

// hasLastCallIn reports whether a request has the call and the result that ended the task's latest. A provider makes up each call's id.
func (t *knownTask) hasLastCallIn(request chain) bool {
	result, at := t.latest.ending()
	if result.results == "" || at == 0 {
		return false
	}
	for i := 1; i < len(request); i++ {
		if request[i].hasOwnID && request[i].identity == result.identity && request[i-1].identity == t.latest[at-1].identity {
			return true
		}
	}
	return false
}

// hasLastRepliesIn reports whether a request has several of the latest's last replies, each after the same message.
// It serves a task whose replies came before the gateway saw it.
func (t *knownTask) hasLastRepliesIn(request chain) bool {
	type pair [2]chat.Identity
	last := map[pair]bool{}
	for at := len(t.latest) - 1; at > longestOpening && len(last) < 2*trailLength; at-- {
		if t.latest[at].fromModel && !t.latest[at-1].fromModel {
			last[pair{t.latest[at-1].identity, t.latest[at].identity}] = true
		}
	}
	before := len(last)
	for at := 1; at < len(request) && len(last) > 0; at++ {
		delete(last, pair{request[at-1].identity, request[at].identity})
	}
	return before-len(last) >= trailLength
}

func (c chain) identities() map[chat.Identity]bool {
	set := make(map[chat.Identity]bool, len(c))
	for _, l := range c {
		set[l.identity] = true
	}
	return set
}

// replacesFirstTurnOf reports whether c begins with a turn that old lacks. A shorter history may begin with a summary, and so doesn't count.
func (c chain) replacesFirstTurnOf(old chain) bool {
	first := slices.IndexFunc(c, func(l link) bool { return !l.fromModel && !l.fromHost })
	return first >= 0 && len(c) >= len(old) &&
		!slices.ContainsFunc(old, func(l link) bool { return l.identity == c[first].identity || l.turn == c[first].turn })
}

// replyBytesSharedWith is the size of the different replies that both have.
func (c chain) replyBytesSharedWith(old chain) (size int) {
	uncounted := old.identities()
	for _, l := range c {
		if l.fromModel && uncounted[l.identity] {
			size, uncounted[l.identity] = size+l.size, false
		}
	}
	return size
}

// holdsMostOf reports whether c has more than two thirds of old's different messages.
func (c chain) holdsMostOf(old chain) bool {
	mine, theirs, shared := c.identities(), old.identities(), 0
	for identity := range theirs {
		if mine[identity] {
			shared++
		}
	}
	return 3*shared > 2*len(theirs)
}

func (c chain) hasOnlyRepliesOf(old chain) bool {
	known := old.identities()
	return !slices.ContainsFunc(c, func(l link) bool { return l.fromModel && !known[l.identity] })
}

// sharesOwnReply reports whether the first messages of a request, which are on a branch of the task, hold a reply that is no example.
func (t *knownTask) sharesOwnReply(r *lookup, shared int) bool {
	for at, l := range r.chain[:shared] {
		answersRequest := l.fromModel && at > 0 && t.links[r.chain[at-1].hash]
		if answersRequest || l.results != "" || (l.fromModel && (r.ID != "" || at > longestOpening)) {
			return true
		}
	}
	return false
}
