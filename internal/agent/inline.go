package agent

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// headingOf returns the heading of a result that is written as a user message, and the tool that it names.
func (r *Reader) headingOf(text string) (heading, tool string) {
	for _, p := range r.profiles {
		if p.ResultHeading != nil && heading == "" {
			heading, tool = p.ResultHeading(text)
		}
	}
	return heading, tool
}

func (r *Reader) asInlineResult(text string) (chat.Part, bool) {
	const openingReach = 2000
	result := chat.Part{Kind: chat.Result, Author: chat.Tool, Evidence: chat.Profiled, Inline: true, Text: text}
	start := strings.TrimSpace(head(text, openingReach))
	if heading, tool := r.headingOf(text); heading != "" {
		result.Tool = tool
		return result, true
	}
	if exit := r.find(profile.ShellOpenings, start); exit != "" {
		result.Tool, result.Failed = "bash", exit != "0"
		return result, true
	}
	return result, r.find(profile.Openings, start) != ""
}

// inlineResult adds a result that was written as text. Only one with a heading has more than output in it.
func (s *splitter) inlineResult(result chat.Part) {
	if heading, _ := s.headingOf(result.Text); heading == "" {
		s.parts = append(s.parts, result)
		return
	}
	s.result(result)
}

// continuesResult adds a block to the result before it: some hosts put a heading and its output in blocks of their own.
func (s *splitter) continuesResult(text string) bool {
	last := len(s.parts) - 1
	if last < 0 || s.parts[last].Kind != chat.Result || !s.parts[last].Inline {
		return false
	}
	result, text := s.parts[last], strings.TrimSpace(text)
	heading, _ := s.headingOf(result.Text)
	_, isQuote := s.quoteIn(text)
	_, isHosts := s.openings.find(text)
	hasOutput := strings.TrimSpace(result.Text[len(heading):]) != ""
	if s.meaningOfFirstTag(text).FollowsResults || (hasOutput && (isQuote || isHosts)) {
		return false
	}
	result.Text = s.joined(result.Text, text)
	s.parts = s.parts[:last]
	s.inlineResult(result)
	return true
}

// splitReply takes a call that is written as text, or a note of the host's, off the end of a reply.
func (r *Reader) splitReply(reply chat.Part) []chat.Part {
	text := strings.TrimSpace(reply.Text)
	for _, p := range r.profiles {
		if p.SplitReply == nil {
			continue
		}
		start, last := p.SplitReply(text)
		if start < 0 {
			continue
		}
		last.Text, last.Evidence, last.Inline = text[start:], chat.Profiled, last.Kind == chat.Call
		if reply.Text = strings.TrimSpace(text[:start]); reply.Text == "" {
			return []chat.Part{last}
		}
		return []chat.Part{reply, last}
	}
	return []chat.Part{reply}
}
