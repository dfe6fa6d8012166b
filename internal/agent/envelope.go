package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// What a host that serves chat channels puts before a message.
var (
	// systemLine is an event with its time. It may repeat the message that follows.
	systemLine = pattern(`^System(?: \(untrusted\))?: \[\d{4}-\d\d-\d\d[^\n]*`)
	// stamp is a time in brackets, after a weekday or the channel and the sender.
	stamp = pattern(`^\[(?:[A-Z][a-z]{2}|[A-Z][A-Za-z]+ ([^\]\n]{1,80}?)) \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] `)
	// metadataLabel stands above a fenced record.
	metadataLabel = pattern(`(?i)^[^\n]{0,80}(?:\([^)\n]*(?:untrusted|metadata)[^)\n]*\):|: ⟦[\w:]+⟧)[ \t]*\n` + metadataFence)
)

const metadataFence = "```json\n"

// envelopeEnd returns the length of the envelope that a text starts with.
func envelopeEnd(text string) int {
	end := 0
	for {
		rest := strings.TrimLeft(text[end:], " \r\n")
		length := envelopePiece(rest)
		if length == 0 {
			return end
		}
		end = len(text) - len(rest) + length
	}
}

func envelopePiece(text string) int {
	const longestLabel = 200
	start := head(text, longestLabel)
	switch {
	case strings.HasPrefix(text, "System"):
		return len(systemLine().FindString(text))
	case strings.HasPrefix(text, "["):
		return len(stamp().FindString(start))
	case !strings.Contains(start, metadataFence):
		return 0
	}
	label := len(metadataLabel().FindString(start))
	if label == 0 {
		return 0
	}
	record := strings.Index(text[label:], "\n```")
	if record < 0 {
		return 0
	}
	return label + record + len("\n```")
}

// readEnvelope finds the sender. An event with no metadata after it is news of its own.
func readEnvelope(text string) chat.Notice {
	notice := chat.Notice{Kind: chat.Passing, Text: text}
	pieces := strings.Split(text, metadataFence)
	if len(pieces) == 1 && strings.HasPrefix(text, "System") {
		notice.Kind = chat.Event
	}
	if match := stamp().FindStringSubmatch(text + " "); match != nil {
		notice.Sender = match[1]
	}
	for i, piece := range pieces[1:] {
		record, _, _ := strings.Cut(piece, "\n```")
		fields := []string{"sender.name", "sender.username", "sender_name", "sender"}
		label := pieces[i][strings.LastIndex(strings.TrimSpace(pieces[i]), "\n")+1:]
		if strings.HasPrefix(strings.TrimSpace(label), "Sender") {
			fields = []string{"name", "label", "username", "id"}
		} else if i > 0 {
			continue // a later record is of a message that this one replies to or forwards
		}
		if sender := chat.First(gjson.Parse(record), fields...).Str; sender != "" {
			notice.Sender = sender
		}
	}
	return notice
}

// senderInTag reads the sender from a text that is only the opening tag of a channel's message.
func senderInTag(text string) string {
	if !strings.HasPrefix(text, "<") || strings.IndexByte(text, '>') != len(text)-1 {
		return ""
	}
	tag, attributes, _ := strings.Cut(text[1:len(text)-1], " ")
	return element{tag: tag, attributes: attributes}.sender()
}
