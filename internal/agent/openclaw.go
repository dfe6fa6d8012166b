package agent

import "condenser/internal/chat"

// OpenClaw runs pi's tools. It puts a channel's metadata before each message: see envelope.go.
var openClaw = Profile{
	Name:    "OpenClaw",
	Version: "2026.9.6",
	Tools:   map[chat.Purpose][]string{chat.Delegating: {"sessions_spawn"}, chat.Acting: {"message", "cron"}},
	Openings: map[string]Meaning{
		"[OpenClaw heartbeat poll]":                 passing,
		"[OpenClaw ":                                event,
		"[cron:":                                    event,
		"[Inter-session message]":                   event,
		"Read HEARTBEAT.md if it exists":            passing,
		"Pre-compaction memory flush":               passing,
		"A new session was started via /new or /re": passing,
	},
	Quotes: []string{
		`<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>(.*)`,
		`\[Chat messages since.*?\[Current message - respond to this\](.*)`,
		`\[Recent chat messages.*?\[Current message - respond to this\](.*)`,
		`\[Queued messages while agent was busy\](.*)`,
	},
	Reminders: map[string]Meaning{
		"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": aside,
		"[Chat messages since":                  enclosure,
		"[Recent chat messages":                 enclosure,
	},
	Results: Results{Running: []string{`^Command still running \(session `}},
}
