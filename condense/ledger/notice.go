package ledger

import (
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
	History []Message
	// History[Start:Cut] is left out.
	Start, Cut int
	// Earlier is what the function of that name returned, or empty.
	Earlier string
	Pins    []string
	// RequestRoom is the size of the live request, which is quoted if no turn of the human is kept.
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
	if n.Cut > n.Start {
		line = span(n.History, n.Start, n.Cut) + " are left out to fit the window."
	}
	if earlier := n.Earlier; earlier != "" {
		handle, _, _ := strings.Cut(request, "]")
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

// request quotes the human's last request, unless a turn of theirs is kept.
func (n Notice) request() (quoted string, kept bool) {
	for at := len(n.History) - 1; at >= n.Start; at-- {
		text := ""
		if n.History[at].Author() == chat.Human {
			text = Typed(n.History, at)
		}
		switch {
		case text == "":
			continue
		case at >= n.Cut:
			return "", true
		case n.RequestRoom <= 0:
			return "", false
		}
		quoted = "[" + n.History[at].Handle + "] " + excerpt.EscapeTags(trimTurn(excerpt.Redact(text), n.RequestRoom))
		if !isAssent(text) {
			break
		}
	}
	return quoted, false
}
