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
	request, kept := n.request()
	line := shrunk
	if n.Cut > n.Record.start {
		line = span(n.Record.history, n.Record.start, n.Cut) + " are left out to fit the window."
	}
	if earlier := n.Earlier; earlier != "" {
		lastTurn := request[strings.LastIndex(request, "\n[m")+1:]
		handle, _, _ := strings.Cut(lastTurn, "]")
		if _, live, _ := strings.Cut(earlier, excerpt.TagLiveRequest.Open()); !kept && request != "" && strings.Contains(live, handle+"]") {
			request = ""
		} else if kept || request != "" {
			earlier = strings.NewReplacer(excerpt.TagLiveRequest.Open(), excerpt.TagEarlierRequests.Open(), excerpt.TagLiveRequest.Close(), excerpt.TagEarlierRequests.Close()).Replace(earlier)
		}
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

// request quotes the turns of the live request that are left out. kept says that all of them stay.
func (n Notice) request() (quoted string, kept bool) {
	turns := n.Record.liveTurns()
	folded := slices.DeleteFunc(slices.Clone(turns), func(f fact) bool { return f.at >= n.Cut })
	if len(folded) == 0 || n.RequestRoom <= 0 {
		return "", len(folded) < len(turns)
	}
	d := draft{Record: n.Record}
	var lines []string
	for _, f := range folded {
		lines = append(lines, d.writeTurn(&entry{fact: f}, n.RequestRoom/len(folded)))
	}
	return strings.Join(lines, "\n"), false
}
