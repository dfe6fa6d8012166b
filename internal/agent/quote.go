package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// A quote is the human's words inside a text of the host's.
type quote struct{ before, words, after string }

// quoteIn finds the human's words in a text that starts as a profile says.
// It is anchored, so that a file which merely holds such words is not taken for the human.
func (r *Reader) quoteIn(text string) (quote, bool) {
	for _, wording := range r.quotes() {
		if !strings.HasPrefix(text, wording.words) {
			continue
		}
		if match := wording.FindStringSubmatchIndex(text); match != nil {
			found := quote{text[:match[2]], text[match[2]:match[3]], text[match[3]:]}
			if strings.HasPrefix(text, "{") {
				found.words = r.untagged(gjson.Parse(`"` + found.words + `"`).Str)
			}
			return found, true
		}
	}
	return quote{}, false
}

func (r *Reader) untagged(words string) string {
	if e, ok := r.leadingElement(words); ok && r.isHumanTag(e) {
		return e.inside
	}
	return words
}

var turnTags = gather(func(p *profile.Profile) []string { return p.TurnTags })

// replyIn finds the human's answer or feedback at the start of a result.
func (r *Reader) replyIn(output string) (quote, bool) {
	text := strings.TrimSpace(output)
	if found, ok := r.quoteIn(strings.TrimPrefix(text, "Error: ")); ok {
		return found, true
	}
	e, ok := r.leadingElement(text)
	if !ok || !r.isHumanTag(e) || slices.Contains(turnTags, e.tag) {
		return quote{}, false
	}
	return quote{words: e.inside, after: e.after}, true
}

// envelopeOf reads what a host that serves chat channels put before a message. The notice has no text if there is nothing.
func (r *Reader) envelopeOf(text string) chat.Notice {
	for _, p := range r.profiles {
		if p.Envelope != nil {
			return p.Envelope(text)
		}
	}
	return chat.Notice{}
}
