package agent

import (
	"slices"
	"strings"

	"condenser/internal/chat"
)

// Attribute gives a message that has just been parsed its parts, as they read while the agent is unknown.
func Attribute(m *chat.Message) { m.Parts = anyAgent.attribute(m.Blocks) }

// attribute splits blocks by who wrote them, and finds calls and results written as text.
// It runs on every message that is parsed, so it looks only at how a text starts and ends.
func (r *Reader) attribute(blocks []chat.Part) []chat.Part {
	s := splitter{Reader: r}
	hasCall := slices.ContainsFunc(blocks, func(block chat.Part) bool { return block.Kind == chat.Call })
	for i, block := range blocks {
		block.Evidence = chat.Stated
		switch {
		case block.Kind == chat.Text && block.Author == chat.Model && !hasCall:
			s.parts = append(s.parts, r.splitReply(block)...)
		case isTyped(block) && slices.ContainsFunc(blocks[i+1:], isTyped) && (headsRuleFile(block.Text) || headsMemories(block.Text)):
			s.add(chat.Host, chat.Guessed, block.Text)
		case isTyped(block):
			s.userText(block.Text)
		case block.Kind == chat.Result && !block.Inline && block.Author == chat.Tool:
			s.result(block)
		case block.Kind == chat.Text && block.Author == chat.Host && s.addQuote(block.Text, chat.InTurn, 0):
		default:
			s.parts = append(s.parts, block)
		}
	}
	s.keepLoneBlocks()
	for i := range s.parts {
		s.parts[i].Interpreter = r
	}
	return s.parts
}

func isTyped(part chat.Part) bool { return part.Kind == chat.Text && part.Author == chat.Human }

// A splitter collects the parts of one message.
type splitter struct {
	*Reader
	parts []chat.Part
	// expansionDue says that the next block of plain text is what a slash command stands for.
	expansionDue bool
	// enclosing says that all blocks to come continue the last part, as the files that a turn mentions do.
	enclosing bool
	// setOff holds the indexes of the parts that count as attachments only because they are set off on lines of their own.
	setOff []int
	// growing holds the text that joined last returned.
	growing strings.Builder
}

// mostDepth bounds the work on a message of quotes within quotes.
const mostDepth = 8

func (s *splitter) add(author chat.Author, evidence chat.Evidence, text string) {
	if text = strings.TrimSpace(text); text != "" {
		s.parts = append(s.parts, chat.Part{Author: author, Evidence: evidence, Text: text})
	}
}

// addFrame adds the host's words from before or after the human's.
func (s *splitter) addFrame(text string) {
	count := len(s.parts)
	s.add(chat.Host, chat.Profiled, text)
	if len(s.parts) > count {
		s.parts[count].Frames = true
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
	if result, ok := s.asInlineResult(text); ok {
		s.inlineResult(result)
		return
	}
	if s.continuesResult(text) {
		return
	}
	for _, message := range s.unbatch(text) {
		s.splitTurn(message, 0)
	}
}

// unbatch splits a text in which a host has joined several messages.
func (r *Reader) unbatch(text string) []string {
	for _, p := range r.profiles {
		if p.Unbatch != nil {
			return p.Unbatch(text)
		}
	}
	return []string{text}
}

// splitTurn takes what is the host's off the start of a text, until the human's words are left. depth counts the quotes around it.
func (s *splitter) splitTurn(text string, depth int) {
	restIsHosts, expansionDue := s.expansionDue, s.expansionDue
	s.expansionDue = s.meaningOfFirstTag(text).Expands
	// owner is the part that plain text after it belongs to.
	owner := -1
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if s.addQuote(text, chat.InTurn, depth) {
			return
		}
		if meaning, ok := s.meaningOfOpening(text); ok {
			s.add(chat.Host, chat.Profiled, text)
			s.enclosing = meaning.OwnsRest
			return
		}
		if envelope := s.envelopeOf(text).Text; envelope != "" {
			s.add(chat.Host, chat.Profiled, envelope)
			text = text[len(envelope):]
			continue
		}
		e, isElement := s.leadingElement(text)
		switch {
		case isElement && (s.isHumanTag(e) || e.holdsUsersWords()) && !e.isKnown:
			s.humanElement(e)
			restIsHosts = true
		case isElement && e.sender() != "":
			s.add(chat.Host, chat.Guessed, e.whole[:strings.IndexByte(e.whole, '>')+1])
			s.add(chat.Human, chat.Stated, e.inside)
		case isElement && e.isHosts():
			s.hostElement(e)
			if s.tags[e.tag].OwnsRest {
				owner = len(s.parts) - 1
			}
			restIsHosts = restIsHosts && !expansionDue // a command that ran in the host alone has no expansion
		case owner == len(s.parts)-1 && owner >= 0:
			s.parts[owner].Text += "\n" + text
			return
		case restIsHosts:
			s.add(chat.Host, chat.Profiled, text)
			return
		default:
			s.plainText(text, depth)
			return
		}
		text = e.after
	}
}

// addQuote adds a text in which the host passes on the human's words, and reports whether it is one.
func (s *splitter) addQuote(text string, place chat.Place, depth int) bool {
	quote, ok := s.quoteIn(strings.TrimSpace(text))
	if !ok || depth == mostDepth {
		return false
	}
	s.addFrame(quote.before)
	if place == chat.InTurn {
		s.splitTurn(quote.words, depth+1)
	} else {
		s.add(chat.Human, chat.Profiled, quote.words)
	}
	s.addFrame(quote.after)
	return true
}

// humanElement adds the words inside a tag of the human's. A tag of the host's may stand before them.
func (s *splitter) humanElement(e element) {
	words := strings.TrimSpace(e.inside)
	if inner, ok := s.leadingElement(words); ok && inner.isKnown {
		s.add(chat.Host, chat.Profiled, inner.whole)
		words = inner.after
	}
	s.add(chat.Human, chat.Profiled, words)
}

func (s *splitter) hostElement(e element) {
	if e.isKnown {
		s.add(chat.Host, chat.Profiled, e.whole)
		return
	}
	if !e.hasMachineTag() && !e.precedesUsersWords() {
		s.setOff = append(s.setOff, len(s.parts))
	}
	s.add(chat.Host, chat.Guessed, e.whole)
}

// keepLoneBlocks makes the guessed attachments the human's again, if the message has no words or result that they could be attached to.
func (s *splitter) keepLoneBlocks() {
	if slices.ContainsFunc(s.parts, func(part chat.Part) bool { return isTyped(part) || part.Kind == chat.Result }) {
		return
	}
	for _, at := range s.setOff {
		s.parts[at].Author, s.parts[at].Evidence = chat.Human, chat.Stated
	}
}

// plainText adds a text that no profile knows, and what the host appended to it. It is in a user message, so it counts as the human's.
func (s *splitter) plainText(text string, depth int) {
	if before, handoff, after := chat.CutHandoff(text); handoff != "" && depth < mostDepth {
		s.add(chat.Human, chat.Stated, before)
		s.add(chat.Human, chat.Stated, handoff)
		s.plainText(after, depth+1)
		return
	}
	if _, ok := guessHostsText(text); ok && depth == 0 {
		s.add(chat.Host, chat.Guessed, text)
		return
	}
	words, appended := s.cutAppended(text, chat.InTurn)
	lead, output, rest := cutOutput(words)
	s.add(chat.Human, chat.Stated, lead)
	s.add(chat.Host, chat.Guessed, output)
	s.add(chat.Human, chat.Stated, rest)
	s.addAppended(appended, chat.InTurn, depth)
}
