package chat

import (
	"regexp"
	"slices"
	"strings"
)

// HandoverOpening starts the condensed message with which a task is handed over to another session.
const HandoverOpening = CondensedTag + "\nThe human has handed you a task from an earlier session"

// HandedOver returns the message as another session may see it: without what its host told the model about itself.
func (m *Message) HandedOver() *Message {
	if m.BeforeHandover != nil {
		return m
	}
	handed := m.WithParts(slices.DeleteFunc(slices.Clone(m.Parts), Part.StaysWithHost))
	handed.BeforeHandover = m
	return handed
}

// StaysWithHost reports whether a part is of use only in its own session: the host's instructions and reminders, and what Condenser added.
// A skill that was loaded is part of the work.
func (p Part) StaysWithHost() bool {
	if p.Kind != Text || p.Author != Host {
		return false
	}
	isOfWork := func(n Notice) bool {
		return (n.Kind != Instruction && n.Kind != Passing) || strings.HasPrefix(n.Key, SkillKey+" ")
	}
	return strings.Contains(p.Text, CondensedTag) || !slices.ContainsFunc(p.Notices(), isOfWork)
}

// CutHandoff finds in a text the record that `condenser handoff` prints. It is empty if there is none.
func CutHandoff(text string) (before, record, after string) {
	const opening, closing = "<handoff>", "</handoff>"
	start := strings.Index(text, opening)
	end := strings.Index(text[max(start, 0):], closing)
	if start < 0 || end < 0 || !strings.Contains(text[start:start+end], CondensedTag) {
		return text, "", ""
	}
	end += start + len(closing)
	if wrapper := pasteEnd.FindString(text[end:]); wrapper != "" {
		start, end = start-len(pasteStart.FindString(text[max(start-longestWrapper, 0):start])), end+len(wrapper)
	}
	return text[:start], text[start:end], text[end:]
}

// A host may put a tag of its own around a paste.
const longestWrapper = 200

var pasteStart, pasteEnd = regexp.MustCompile(`<\w[^<>\n]*>\s*$`), regexp.MustCompile(`^\s*</\w[^<>\n]*>`)

var handoverCommand = regexp.MustCompile(`^\s*/?condenser from(?:[ \t]+(\S+))?[ \t\r]*(?:\n|$)`)

// CutHandoverCommand reads the line `condenser from TASK`, with which the human starts a turn in an agent that has no command of ours.
func CutHandoverCommand(text string) (task, rest string, found bool) {
	match := handoverCommand.FindStringSubmatch(text)
	if match == nil {
		return "", text, false
	}
	return match[1], text[len(match[0]):], true
}
