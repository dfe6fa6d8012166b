package agent

import (
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// interpreter reads parts with all profiles at once.
type interpreter struct{}

// Attribute splits a message's text by who wrote it, and finds calls and results written as text.
// It runs on every message that is parsed, so it looks only at how a text starts and ends.
func Attribute(m *chat.Message) {
	var s splitter
	hasCall := m.Has(chat.Call)
	for i, part := range m.Parts {
		switch {
		case part.Kind == chat.Text && part.Author == chat.Model && !hasCall:
			s.parts = append(s.parts, splitInlineCall(part)...)
		case isTyped(part) && headsGuide(part.Text) && slices.ContainsFunc(m.Parts[i+1:], isTyped):
			s.add(chat.Host, part.Text)
		case isTyped(part):
			s.userText(part.Text)
		case part.Kind == chat.Result && !part.Inline && part.Author == chat.Tool:
			s.result(part)
		case part.Kind == chat.Text && part.Author == chat.Host && isInterjection(part.Text):
			s.hostText(part.Text)
		default:
			s.parts = append(s.parts, part)
		}
	}
	for i := range s.parts {
		s.parts[i].Interpreter = interpreter{}
	}
	m.Parts = s.parts
}

func isTyped(part chat.Part) bool { return part.Kind == chat.Text && part.Author == chat.Human }

// A splitter collects the parts of one message.
type splitter struct {
	parts []chat.Part
	// inResult is set while the text at hand comes out of a result. Only the call can tell whether to believe it.
	inResult bool
	// expansionDue says that the next block of plain text is what a slash command stands for.
	expansionDue bool
	// enclosing says that all blocks to come continue the last part, as the files that a turn mentions do.
	enclosing bool
	quotes    int
	// growing holds the text that joined last returned.
	growing strings.Builder
}

// mostQuotes bounds the work on a message of quotes within quotes.
const mostQuotes = 8

func (s *splitter) add(author chat.Author, text string) {
	if text = strings.TrimSpace(text); text != "" {
		s.parts = append(s.parts, chat.Part{Author: author, Text: text, Inline: s.inResult})
	}
}

// joined adds a block to a text. A text that grows block by block is not copied each time.
func (s *splitter) joined(text, block string) string {
	if s.growing.String() != text {
		s.growing.Reset()
		s.growing.WriteString(text)
	}
	s.growing.WriteString("\n" + block)
	return s.growing.String()
}

// userText splits a text block of a user message.
func (s *splitter) userText(text string) {
	if s.enclosing {
		last := &s.parts[len(s.parts)-1]
		last.Text = s.joined(last.Text, text)
		return
	}
	if result, ok := inlineResult(text); ok {
		s.inlineResult(result)
		return
	}
	if !s.continuesResult(text) {
		s.mixedText(text)
	}
}

// mixedText takes what is the host's off the start of a text, until the human's words are left.
func (s *splitter) mixedText(text string) {
	hostsRest, expansionDue := s.expansionDue, s.expansionDue
	s.expansionDue = meaningOfFirstTag(text).Expands
	// owner is the part that plain text after it belongs to.
	owner := -1
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if quote, ok := quoteIn(text); ok && s.quotes < mostQuotes {
			s.quotes++
			s.add(chat.Host, quote.before)
			s.mixedText(quote.words)
			s.hostText(quote.after)
			return
		}
		if meaning, ok := meaningOfOpening(text); ok {
			s.add(chat.Host, text)
			s.enclosing = meaning.OwnsRest
			return
		}
		if end := envelopeEnd(text); end > 0 {
			s.add(chat.Host, text[:end])
			text = text[end:]
			continue
		}
		e, isElement := leadingElement(text)
		switch {
		case isElement && e.sender() != "":
			s.add(chat.Host, e.whole[:strings.IndexByte(e.whole, '>')+1])
			s.add(chat.Human, e.inside)
		case isElement && e.isHumans():
			s.humanElement(e)
			hostsRest = true
		case isElement && e.isHosts():
			s.hostText(e.whole)
			if hostTags[e.tag].OwnsRest {
				owner = len(s.parts) - 1
			}
			hostsRest = hostsRest && !expansionDue // a command that ran in the host alone has no expansion
		case owner == len(s.parts)-1 && owner >= 0:
			s.parts[owner].Text += "\n" + text
			return
		case hostsRest:
			s.add(chat.Host, text)
			return
		default:
			s.humanText(text)
			return
		}
		text = e.after
	}
}

// humanElement adds the words inside a tag of the human's. A tag of the host's may stand before them.
func (s *splitter) humanElement(e element) {
	words := strings.TrimSpace(e.inside)
	if inner, ok := leadingElement(words); ok && inner.isKnownHosts() {
		s.add(chat.Host, inner.whole)
		words = inner.after
	}
	s.add(chat.Human, words)
}

// humanText adds the human's words, and the host's elements that follow them.
func (s *splitter) humanText(text string) {
	if _, isNudge := meaningOfNudge(text); isNudge && s.quotes == 0 {
		s.add(chat.Host, text)
		return
	}
	words, appended := cutAppended(text, element.isHosts)
	s.add(chat.Human, words)
	for _, text := range appended {
		s.hostText(text)
	}
}

// hostText adds a text of the host's, which may pass on words that the human typed in mid-turn.
func (s *splitter) hostText(text string) {
	if e, ok := leadingElement(text); ok && e.alone && e.isHumans() {
		s.humanElement(e)
		return
	}
	quote, ok := interjectionIn(strings.TrimSpace(text))
	if !ok {
		s.add(chat.Host, text)
		return
	}
	s.add(chat.Host, quote.before)
	s.add(chat.Human, quote.words)
	s.add(chat.Host, quote.after)
}

// result adds a result, and after it the words of the human and of the host that came inside it.
func (s *splitter) result(result chat.Part) {
	heading := ""
	if result.Inline {
		heading, _ = headingOf(result.Text)
	}
	output, appended := cutAppended(result.Text[len(heading):], element.isAppended)
	if e, ok := leadingElement(output); ok && e.named("reminder") {
		output, appended = e.after, append(appended, e.whole)
	}
	quote, quoted := replyIn(output)
	if !quoted {
		quote, quoted = wordsAtEnd(output)
	}
	if quoted {
		output = quote.before + quote.after
	}
	if quoted || appended != nil {
		result.Text = heading + output
	}
	s.parts = append(s.parts, result)
	s.inResult = true
	s.add(chat.Human, quote.words)
	for _, text := range appended {
		s.hostText(text)
	}
	s.inResult = false
}

var appendices = gather(func(p *profile.Profile) []profile.Appendix { return p.Appendices })

// mostAppended bounds the work on a text that is made of nothing but tags.
const mostAppended = 32

// cutAppended takes what a host appended off the end of a text. Each piece starts a line.
func cutAppended(text string, isHosts func(element) bool) (rest string, appended []string) {
	for len(appended) < mostAppended {
		trimmed := strings.TrimRight(text, " \t\r\n")
		start := appendixStart(trimmed)
		if e, ok := trailingElement(trimmed, isHosts); ok {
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

// appendixStart returns where the appendix that ends a text begins, or -1.
func appendixStart(text string) int {
	const longestUnclosed = 8000
	for _, appendix := range appendices {
		from := 0
		if appendix.Close == "" {
			from = max(0, len(text)-longestUnclosed)
		}
		if !strings.HasSuffix(text, appendix.Close) {
			continue
		}
		if at := strings.Index(text[from:], "\n"+appendix.Open); at >= 0 {
			return from + at + 1
		}
	}
	return labelledStart(text, max(0, len(text)-longestUnclosed/2))
}

// labelledStart finds a paragraph under a label in brackets that names a rule file or the human, or returns -1.
func labelledStart(text string, from int) int {
	for {
		at := strings.Index(text[from:], "\n\n[")
		if at < 0 {
			return -1
		}
		from += at + len("\n\n")
		line := firstLine(head(text[from:], longestTag))
		if labelsRuleFile(line) || humanLabel().MatchString(line) {
			return from
		}
	}
}
