package logs

import (
	"encoding/json"

	"condenser/internal/chat"
)

// Turn is what an agent adds to its history between two requests: a reply, then the results and words that follow it.
type Turn struct {
	Messages []json.RawMessage
	// Usage is what was reported with the reply, if it is in Log.Usage.
	Usage json.RawMessage
}

// Turns splits the history at each point where the agent sent a request. The first turn may have no reply.
func (l *Log) Turns() []Turn {
	var turns []Turn
	wasReply := false
	for at, raw := range l.Messages {
		message, err := l.Format.Restore(raw)
		isReply := err == nil && message.Role == chat.Assistant
		if at == 0 || isReply && !wasReply {
			turns = append(turns, Turn{})
		}
		turn := &turns[len(turns)-1]
		turn.Messages, wasReply = append(turn.Messages, raw), isReply
		if usage := l.Usage[at]; usage != nil {
			turn.Usage = usage
		}
	}
	return turns
}
