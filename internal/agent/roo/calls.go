package roo

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// cutOffNote starts the line that the host adds to a reply that it cut off.
const cutOffNote = "[Response interrupted"

var (
	closingTag   = profile.Pattern(`</([a-z][a-z0-9_]*)>$`)
	endOfLineTag = profile.Pattern(`(?m)</[a-z][a-z0-9_]*>\r?$`)
	openingTag   = profile.Pattern(`^<([a-z][a-z0-9_]*)>`)
)

// splitReply finds the call that ends a reply, as an XML element of arguments.
func splitReply(text string) (start int, last chat.Part) {
	noteAt := strings.LastIndexByte(text, '\n') + 1
	if !strings.HasPrefix(text[noteAt:], cutOffNote) {
		return xmlCall(text)
	}
	if start, call := firstXMLCall(text[:noteAt]); start >= 0 {
		return start, call
	}
	return noteAt, chat.Part{Author: chat.Host}
}

// firstXMLCall finds the call that starts first, whatever follows it.
func firstXMLCall(text string) (int, chat.Part) {
	const mostTried = 64
	first, firstCall := xmlCall(strings.TrimSpace(text))
	for _, tag := range endOfLineTag().FindAllStringIndex(text, mostTried) {
		start, call := xmlCall(strings.TrimSpace(text[:tag[1]]))
		if start >= 0 && (first < 0 || start < first) {
			first, firstCall = start, call
		}
	}
	return first, firstCall
}

func xmlCall(text string) (int, chat.Part) {
	match := closingTag().FindStringSubmatch(text[max(0, len(text)-80):])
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
		name := openingTag().FindStringSubmatch(rest[:min(len(rest), 80)])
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
	return start, chat.Part{Kind: chat.Call, Author: chat.Model, Tool: tool, Args: "{" + strings.Join(fields, ",") + "}"}
}
