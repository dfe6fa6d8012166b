package llmtest

import (
	"regexp"
	"strconv"
	"strings"
)

// The pieces of a narrative that Condenser asks a model for.
const (
	Chapter = "chapter"
	Merge   = "merged chapter"
	Now     = "page"
)

var summaryRequest = regexp.MustCompile(`(?m)^Now write the ([a-z ]+), in about (\d+) words`)

// SummaryAsked returns which piece a prompt asks for, and in how many words. The piece is empty for any other prompt.
func SummaryAsked(prompt string) (piece string, words int) {
	found := summaryRequest.FindStringSubmatch(prompt)
	if found == nil {
		return "", 0
	}
	words, _ = strconv.Atoi(found[2]) // it is all digits
	return found[1], words
}

// Filler is prose of about that many words that says nothing. It has as many tokens to a word as a real chapter.
func Filler(words int) string { return strings.Repeat("Work went on, and on, uneventfully. ", words/6) }

// Asking returns the accepted requests for a piece, in order of arrival.
func (s *Server) Asking(piece string) (requests []Request) {
	for _, request := range s.Requests() {
		if asked, _ := SummaryAsked(request.Text); asked == piece && request.Rejected == "" {
			requests = append(requests, request)
		}
	}
	return requests
}
