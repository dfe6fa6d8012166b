package agent

import (
	"regexp"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var (
	shellExit    = searchFor(`^`, func(r *profile.Results) []string { return r.ShellOpenings }, ``)
	closingTag   = regexp.MustCompile(`</([a-z][a-z0-9_]*)>$`)
	endOfLineTag = regexp.MustCompile(`(?m)</[a-z][a-z0-9_]*>\r?$`)
	openingTag   = regexp.MustCompile(`^<([a-z][a-z0-9_]*)>`)
	shellFence   = regexp.MustCompile("(?s)```(?:bash|sh|shell|" + strings.Join(shellFences, "|") + ")\r?\n(.*?)\r?\n```")
)

var (
	resultOpenings = wordings(func(r *profile.Results) []string { return r.Openings })
	shellFences    = gather(func(p *profile.Profile) []string { return p.ShellFences })
	cutOffNotes    = gather(func(p *profile.Profile) []string { return p.CutOffNotes })
)

// headingOf returns the heading of a result that is written as a user message, and the tool that it names.
func headingOf(text string) (heading, tool string) {
	for _, p := range profiles {
		if p.Results.Heading != nil && heading == "" {
			heading, tool = p.Results.Heading(text)
		}
	}
	return heading, tool
}

func inlineResult(text string) (chat.Part, bool) {
	const openingReach = 2000
	result := chat.Part{Kind: chat.Result, Author: chat.Tool, Inline: true, Text: text}
	start := strings.TrimSpace(head(text, openingReach))
	if heading, tool := headingOf(text); heading != "" {
		result.Tool = tool
		return result, true
	}
	if exit := shellExit().start(start); exit != "" {
		result.Tool, result.Failed = "bash", exit != "0"
		return result, true
	}
	return result, startsWithAny(start, resultOpenings)
}

// inlineResult adds a result that was written as text. Only one with a heading has more than output in it.
func (s *splitter) inlineResult(result chat.Part) {
	if heading, _ := headingOf(result.Text); heading == "" {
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
	heading, _ := headingOf(result.Text)
	_, isQuote := quoteIn(text)
	_, isHosts := hostOpenings.find(text)
	hasOutput := strings.TrimSpace(result.Text[len(heading):]) != ""
	if meaningOfFirstTag(text).FollowsResults || (hasOutput && (isQuote || isHosts)) {
		return false
	}
	result.Text = s.joined(result.Text, text)
	s.parts = s.parts[:last]
	s.inlineResult(result)
	return true
}

// splitInlineCall finds the call that ends a reply: an XML element of arguments, or its only shell fence.
// A fence may be a mere example. It was run only if an inline result follows.
func splitInlineCall(part chat.Part) []chat.Part {
	text := strings.TrimSpace(part.Text)
	start, call := xmlCall(text)
	if note := lastLine(text); startsWithAny(note, cutOffNotes) {
		reply := strings.TrimSuffix(text, note)
		start, call = firstXMLCall(reply)
		if start < 0 {
			part.Text = reply
			return []chat.Part{part, {Author: chat.Host, Text: note}}
		}
	}
	if start < 0 && strings.HasSuffix(text, "```") {
		if fences := shellFence.FindAllStringSubmatchIndex(text, 2); len(fences) == 1 && fences[0][1] == len(text) {
			start = fences[0][0]
			call = chat.Part{Tool: "bash", Args: `{"command":` + chat.Quote(text[fences[0][2]:fences[0][3]]) + `}`}
		}
	}
	if start < 0 {
		return []chat.Part{part}
	}
	call.Kind, call.Author, call.Inline, call.Text = chat.Call, chat.Model, true, text[start:]
	if part.Text = strings.TrimSpace(text[:start]); part.Text == "" {
		return []chat.Part{call}
	}
	return []chat.Part{part, call}
}

// firstXMLCall finds the call that starts first, whatever follows it.
func firstXMLCall(text string) (int, chat.Part) {
	const mostTried = 64
	first, firstCall := xmlCall(strings.TrimSpace(text))
	for _, tag := range endOfLineTag.FindAllStringIndex(text, mostTried) {
		start, call := xmlCall(strings.TrimSpace(text[:tag[1]]))
		if start >= 0 && (first < 0 || start < first) {
			first, firstCall = start, call
		}
	}
	return first, firstCall
}

func xmlCall(text string) (int, chat.Part) {
	match := closingTag.FindStringSubmatch(text[max(0, len(text)-80):])
	if match == nil {
		return -1, chat.Part{}
	}
	tool := match[1]
	start := strings.LastIndex("\n"+text, "\n<"+tool+">")
	if start < 0 {
		start = strings.Index(text, "<"+tool+">")
	}
	if start < 0 {
		return -1, chat.Part{}
	}
	const mostArguments = 64
	var fields []string
	for rest := strings.TrimSpace(text[start+len(tool)+2 : len(text)-len(match[0])]); rest != ""; {
		name := openingTag.FindStringSubmatch(rest[:min(len(rest), 80)])
		if name == nil || len(fields) == mostArguments {
			return -1, chat.Part{}
		}
		end := strings.LastIndex(rest, "</"+name[1]+">")
		if end < 0 {
			return -1, chat.Part{}
		}
		fields = append(fields, chat.Quote(name[1])+":"+chat.Quote(strings.TrimSpace(rest[len(name[0]):end])))
		rest = strings.TrimSpace(rest[end+len(name[0])+1:])
	}
	return start, chat.Part{Tool: tool, Args: "{" + strings.Join(fields, ",") + "}"}
}
