package agent

import (
	"slices"
	"strings"

	"condenser/internal/chat"
)

// result adds a result, and after it the words of the human and of the host that came inside it.
// Whether to trust those depends on the tool that was called, which is not known here, so each part records where it stood.
func (s *splitter) result(result chat.Part) {
	heading := ""
	if result.Inline {
		heading, _ = s.headingOf(result.Text)
	}
	output, appended := s.cutAppended(result.Text[len(heading):], chat.EndsResult)
	if e, ok := s.leadingElement(output); ok && e.named("reminder") {
		output, appended = e.after, append(appended, e.whole)
	}
	quote, quoted := s.replyIn(output)
	if quoted {
		output = quote.before + quote.after
	}
	if quoted || appended != nil {
		result.Text = heading + output
	}
	s.parts = append(s.parts, result)
	s.addAt(chat.OpensResult, func() { s.add(chat.Human, chat.Profiled, quote.words) })
	s.addAt(chat.EndsResult, func() { s.addAppended(appended, chat.EndsResult, 0) })
}

// addAt records a place inside a result on the parts that add adds.
func (s *splitter) addAt(place chat.Place, add func()) {
	first := len(s.parts)
	add()
	for i := first; i < len(s.parts); i++ {
		s.parts[i].Place, s.parts[i].Inline = place, true
	}
}

// mostAppended bounds the work on a text that is made of nothing but tags.
const mostAppended = 32

// cutAppended takes what a host appended off the end of a text. Each piece starts a line.
func (r *Reader) cutAppended(text string, place chat.Place) (rest string, appended []string) {
	for len(appended) < mostAppended {
		trimmed := strings.TrimRight(text, " \t\r\n")
		start := r.noteStart(trimmed, place)
		if e, ok := r.trailingElement(trimmed); ok && r.isAppended(e, trimmed, place) {
			start = len(trimmed) - len(e.whole)
		}
		if start < 0 {
			break
		}
		appended = slices.Insert(appended, 0, trimmed[start:])
		text = strings.TrimRight(trimmed[:start], " \t\r\n")
	}
	return text, appended
}

// isAppended reports whether the host added the element that ends a text. The test is stricter for a result, which may end in a file's own markup.
func (r *Reader) isAppended(e element, text string, place chat.Place) bool {
	if place == chat.InTurn {
		return e.isHosts()
	}
	if r.isHumanTag(e) {
		_, isReply := r.replyIn(text)
		return !isReply && e.holdsUsersWords()
	}
	return r.tags[e.tag].FollowsResults || e.mayFollowResult()
}

// appendixStart returns where the appendix that ends a text begins, or -1.
func (r *Reader) appendixStart(text string, place chat.Place) int {
	const longestUnclosed = 8000
	for _, appendix := range r.appendices {
		from := 0
		if appendix.Close == "" && place != chat.InTurn {
			from = max(0, len(text)-longestUnclosed)
		}
		if !strings.HasSuffix(text, appendix.Close) || (appendix.OnlyTurns && place != chat.InTurn) {
			continue
		}
		if at := strings.Index(text[from:], "\n"+appendix.Open); at >= 0 {
			return from + at + 1
		}
	}
	return -1
}

// noteStart returns where the appendix or the note that ends a text begins, or -1.
// In a result that quotes the human, only what follows their words can be one.
func (r *Reader) noteStart(text string, place chat.Place) int {
	start := r.appendixStart(text, place)
	if place == chat.InTurn {
		return start
	}
	if start < 0 {
		start = guessNoteStart(text)
	}
	if start < 0 {
		return -1
	}
	if quote, isReply := r.replyIn(text); isReply && start < len(text)-len(quote.after) {
		return -1
	}
	return start
}

// addAppended adds what cutAppended took off. Only a profile's wording makes any of it the human's.
func (s *splitter) addAppended(appended []string, place chat.Place, depth int) {
	for _, text := range appended {
		e, isElement := s.leadingElement(text)
		_, isWorded := s.reminders.find(text)
		switch {
		case s.addQuote(text, place, depth):
		case isElement && s.isHumanTag(e):
			s.humanElement(e)
		case isElement:
			s.hostElement(e)
		case isWorded:
			s.add(chat.Host, chat.Profiled, text)
		default:
			s.add(chat.Host, chat.Guessed, text)
		}
	}
}
