package agent

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"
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

// classes holds Claude Code's words for them, and Codex's.
var classes = map[string]Class{
	"main": MainTurn, "subagent": SubagentTurn, "workflow": SubagentTurn, "compaction": Compaction, "auxiliary": SideQuestion,
	"turn": MainTurn, "prewarm": SideQuestion, "memory": SideQuestion,
}

// subagentHeaders mark the requests of the sub-agents of Claude Code, Codex and opencode.
var subagentHeaders = []string{"X-Claude-Code-Agent-Id", "X-Openai-Subagent", "X-Parent-Session-Id"}

// LabelOf reads a request's headers. A word that we don't know says nothing.
func LabelOf(header http.Header) Label {
	metadata := gjson.Parse(header.Get("X-Codex-Turn-Metadata"))
	label := Label{Class: classes[cmp.Or(header.Get("X-Claude-Code-Request-Class"), metadata.Get("request_kind").Str)]}
	if label.Class == MainTurn && IsSubagent(header) {
		label.Class = SubagentTurn
	}
	switch cmp.Or(header.Get("X-Claude-Code-Compaction"), header.Get("X-Claude-Code-Context-Compacted"), metadata.Get("compaction.trigger").Str) {
	case "":
	case "manual":
		label.Cause = ByUser
	default:
		label.Cause = ByAgent
	}
	return label
}

// IsSubagent reports whether a request says that it is not from the agent that the user talks to.
func IsSubagent(header http.Header) bool {
	for _, name := range subagentHeaders {
		if header.Get(name) != "" {
			return true
		}
	}
	return classes[header.Get("X-Claude-Code-Request-Class")] == SubagentTurn
}

// IsTurn reports whether the host says that the request carries its conversation on.
func (c Class) IsTurn() bool { return c == MainTurn || c == SubagentTurn }
