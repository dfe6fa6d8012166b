package ledger

import (
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

var noticeTag = excerpt.TagLeftOut.Open()

// Earlier returns what a real condensation wrote in a condensed message, without the frame and any notice.
func Earlier(text string) string {
	body, ok := strings.CutPrefix(text, chat.CondensedTag)
	if !ok {
		return ""
	}
	body, _, _ = strings.Cut(strings.TrimSuffix(body, closingTag), noticeTag)
	return strings.TrimSpace(body)
}

// Notice is the message that stands where the oldest exchanges were left out.
type Notice struct {
	Record *Record
	// Cut is the first message that is kept.
	Cut int
	// Earlier is what the function of that name returned, or empty.
	Earlier string
	Pins    []string
	// RequestRoom is the size of the live request, which is quoted where it is left out.
	RequestRoom int
	RecallHint  string
	// Unseen names the messages that lose text before the model has seen them.
	Unseen string
}

// Text words the notice.
func (n Notice) Text() string {
	var blocks []string
	earlier, request := n.request()
	line := shrunk
	if n.Cut > n.Record.start {
		line = span(n.Record.history, n.Record.start, n.Cut) + " are left out to fit the window."
	}
	if earlier != "" {
		blocks, line = append(blocks, earlier), line+" The record above covers only the first of them."
	}
	blocks = append(blocks, noticeTag+line+cutUnseen(n.Unseen)+recall(n.RecallHint)+excerpt.TagLeftOut.Close())
	for _, pin := range n.Pins {
		if !strings.Contains(n.Earlier, pin) {
			blocks = append(blocks, pin)
		}
	}
	if around := wrappings[liveRequest]; request != "" {
		blocks = append(blocks, around.open+"\n"+request+"\n"+around.close)
	}
	return frame(blocks)
}

// request quotes the turns of the live request that are left out. Where the earlier record holds the
// same request they join it there, and else its request becomes a past one.
func (n Notice) request() (earlier, request string) {
	around := wrappings[liveRequest]
	earlier, wasLive, _ := strings.Cut(n.Earlier, around.open)
	wasLive = strings.TrimSpace(strings.TrimSuffix(wasLive, around.close))
	isQuoted := func(t *turn) bool {
		return strings.Contains("\n"+wasLive, "\n["+t.Handle+"]") || strings.Contains("\n"+wasLive, "\n["+t.Handle+",")
	}
	turns := n.Record.liveTurns()
	goesOn := slices.ContainsFunc(turns, isQuoted)
	turns = slices.DeleteFunc(turns, func(t *turn) bool { return t.At >= n.Cut || isQuoted(t) || n.RequestRoom <= 0 })
	for _, t := range turns {
		request += "\n" + n.Record.quoteTurn(t, 1, n.RequestRoom/len(turns))
	}
	switch {
	case goesOn:
		return earlier + around.open + "\n" + wasLive + request + "\n" + around.close, ""
	case wasLive != "":
		earlier += excerpt.TagEarlierRequests.Open() + "\n" + wasLive + "\n" + excerpt.TagEarlierRequests.Close()
	}
	return earlier, strings.TrimSpace(request)
}
