package agent

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
)

// Class is what a host says that a request is.
type Class uint8

const (
	// Unsaid leaves it to the request's shape.
	Unsaid Class = iota
	MainTurn
	SubagentTurn
	// Compaction asks for the agent's own summary.
	Compaction
	// SideQuestion is about a conversation, and no part of it.
	SideQuestion
)

// Cause is what a host says set its compaction off.
type Cause uint8

const (
	UnsaidCause Cause = iota
	// ByUser is a typed command, and ByAgent anything else.
	ByUser
	ByAgent
)

// Label is all that a host's headers say of a request. The Cause comes with a Compaction, or with the first turn after one.
type Label struct {
	Class Class
	Cause Cause
}

// classWords holds the words of all agents for each class.
var classWords = map[Class][]string{
	MainTurn:     gather(func(p *profile.Profile) []string { return p.Headers.MainTurns }),
	SubagentTurn: gather(func(p *profile.Profile) []string { return p.Headers.SubagentTurns }),
	Compaction:   gather(func(p *profile.Profile) []string { return p.Headers.Compactions }),
	SideQuestion: gather(func(p *profile.Profile) []string { return p.Headers.SideQuestions }),
}

var userTriggers = gather(func(p *profile.Profile) []string { return p.Headers.UserTriggers })

// LabelOf reads a request's headers. A word that we don't know says nothing.
func LabelOf(header http.Header) (label Label) {
	var word, trigger string
	for _, p := range profiles {
		if p.Headers.Label != nil {
			ownWord, ownTrigger := p.Headers.Label(header)
			word, trigger = cmp.Or(ownWord, word), cmp.Or(ownTrigger, trigger)
		}
	}
	for class, words := range classWords {
		if slices.Contains(words, word) {
			label.Class = class
		}
	}
	if label.Class == MainTurn && IsSubagent(header) {
		label.Class = SubagentTurn
	}
	if slices.Contains(userTriggers, trigger) {
		label.Cause = ByUser
	} else if trigger != "" {
		label.Cause = ByAgent
	}
	return label
}

// IsSubagent reports whether a request says that it is not from the agent that the user talks to.
func IsSubagent(header http.Header) bool {
	return findProfile(func(p *profile.Profile) bool { return p.Headers.IsSubagent != nil && p.Headers.IsSubagent(header) }) != nil
}

var (
	// idHeaders name a conversation, the narrowest first. The last few are sent by several agents.
	idHeaders      = append(gather(func(p *profile.Profile) []string { return p.Headers.IDs }), "Session-Id", "Session_id", "X-Session-Id", "X-Session-Affinity")
	sessionHeaders = gather(func(p *profile.Profile) []string { return []string{p.Headers.Session} })
	turnPrefixes   = gather(func(p *profile.Profile) []string { return p.Headers.Prefixes })
)

// ConversationID returns the id that an agent's headers give its conversation, or "".
func ConversationID(header http.Header) string {
	for _, name := range idHeaders {
		// A sub-agent that has no id of its own must not be taken for its parent.
		if id := header.Get(name); id != "" && (!slices.Contains(sessionHeaders, name) || !IsSubagent(header)) {
			return id
		}
	}
	return ""
}

// IsTurnHeader reports whether a header, in canonical form, names an agent's conversation or describes a turn of it.
func IsTurnHeader(name string) bool {
	return slices.Contains(idHeaders, name) || slices.ContainsFunc(turnPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// AddRequired returns the body of a call that borrows an agent's headers, with the parameters that those make obligatory.
func AddRequired(format string, header http.Header, body []byte) []byte {
	for _, p := range profiles {
		if p.Headers.AddRequired != nil {
			body = p.Headers.AddRequired(format, header, body)
		}
	}
	return body
}

// IsTurn reports whether the host says that the request carries its conversation on.
func (c Class) IsTurn() bool { return c == MainTurn || c == SubagentTurn }
