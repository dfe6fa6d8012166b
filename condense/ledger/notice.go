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

// Notice words the message that stands where the oldest exchanges were left out. It is empty if there is nothing to say.
// previous is what Earlier returned, or empty. The live request is quoted within requestRoom, where it is left out.
func (r *Record) Notice(scope Scope, previous string, requestRoom int) string {
	if r.isUneventful(scope) {
		return ""
	}
	var blocks []string
	earlier, request := r.requestLeftOut(scope.Cut, previous, requestRoom)
	line := shrunk
	if scope.Cut > r.start {
		line = span(r.history, r.start, scope.Cut) + " are left out to fit the window."
	}
	if earlier != "" {
		blocks, line = append(blocks, earlier), line+" The record above covers only the first of them."
	}
	blocks = append(blocks, noticeTag+line+cutUnseen(scope.Unseen)+recall(scope.RecallHint)+excerpt.TagLeftOut.Close())
	for _, pin := range scope.Pins {
		if !strings.Contains(previous, pin) {
			blocks = append(blocks, pin)
		}
	}
	if request != "" {
		blocks = append(blocks, wrappings[liveRequest].wrap(request))
	}
	return frame(blocks)
}

// requestLeftOut quotes the turns of the live request that are left out. Where the earlier record holds the
// same request they join it there, and else its request becomes a past one.
func (r *Record) requestLeftOut(cut int, previous string, room int) (earlier, request string) {
	around := wrappings[liveRequest]
	earlier, wasLive, _ := strings.Cut(previous, around.open)
	wasLive = strings.TrimSpace(strings.TrimSuffix(wasLive, around.close))
	isQuoted := func(t *turn) bool {
		return strings.Contains("\n"+wasLive, "\n["+t.Handle+"]") || strings.Contains("\n"+wasLive, "\n["+t.Handle+",")
	}
	turns := r.liveTurns()
	goesOn := slices.ContainsFunc(turns, isQuoted)
	turns = slices.DeleteFunc(turns, func(t *turn) bool { return t.At >= cut || isQuoted(t) || room <= 0 })
	for _, t := range turns {
		request += "\n" + r.quoteTurn(t, 1, room/len(turns))
	}
	switch {
	case goesOn:
		return earlier + around.wrap(wasLive+request), ""
	case wasLive != "":
		earlier += tagged(excerpt.TagEarlierRequests).wrap(wasLive)
	}
	return earlier, strings.TrimSpace(request)
}
