package session

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"condenser/internal/chat"
)

// An agent may retell a conversation as a transcript, or put a summary into words of its own.
// Such a text is known by the phrases that it quotes.

const (
	// quotedMessages is how many of a task's last messages a transcript is searched for.
	quotedMessages = 12
	mostPhrases    = 24
)

// phrase is longer than a heading that every summary has, and holds no character that a transcript would escape.
var phrase = regexp.MustCompile(`[\pL\pN][\pL\pN ,.:;()/_-]{30,78}[\pL\pN]`)

// phrasesOf takes a phrase from each line that has one, spread over the text. A short text is its own phrase.
func phrasesOf(text string) (phrases []string) {
	for line := range strings.Lines(text) {
		if found := phrase.FindString(line); found != "" {
			phrases = append(phrases, found)
		}
	}
	if whole := strings.TrimSpace(text); phrases == nil && whole != "" && len(whole) <= previewLength {
		return []string{whole}
	}
	var spread []string
	for some := range slices.Chunk(phrases, len(phrases)/mostPhrases+1) {
		spread = append(spread, some[0])
	}
	return spread
}

// quotedShare is the share of the phrases that a text holds. It is zero if there are none.
func quotedShare(text string, phrases []string) float64 {
	found := 0
	for _, p := range phrases {
		if strings.Contains(text, p) {
			found++
		}
	}
	return float64(found) / float64(max(len(phrases), 1))
}

// lastPhrases takes a phrase from each of a task's last messages. It leaves out what the host says, which it says in every task.
func (m *Manager) lastPhrases(taskID string) (phrases []string) {
	// A task that can't be read is not found.
	phrases, _ = viewing(context.Background(), m, taskID, func(t *task) (phrases []string, err error) {
		entries, err := t.entries(t.branch[max(len(t.branch)-quotedMessages, 0):])
		for _, entry := range entries {
			for _, part := range entry.Parts {
				isTold := part.Author != chat.Host && (part.Kind == chat.Text || part.Kind == chat.Result)
				if found := phrase.FindString(part.Text); isTold && found != "" && !slices.Contains(phrases, found) {
					phrases = append(phrases, found)
				}
			}
		}
		return phrases, err
	})
	return phrases
}

// textOf is the words of a history's first messages. It has been parsed before.
func (r *lookup) textOf(count int) string {
	var text strings.Builder
	for _, raw := range r.History.raws[:min(count, len(r.History.raws))] {
		if message, err := r.Format.Parse(raw); err == nil {
			text.WriteString(message.Plain() + "\n")
		}
	}
	return text.String()
}
