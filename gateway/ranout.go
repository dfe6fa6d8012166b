package gateway

import (
	"condenser/internal/llm"
	"condenser/internal/wire"
)

// ranOut words a reply that reached the end of the window as the overflow that it is. It is empty for any other.
func ranOut(reply *wire.Reply) string {
	if reply.Reason != llm.RanOutReason {
		return ""
	}
	usage, _ := llm.ParseUsage(reply.Usage())
	return llm.RanOut(usage)
}

// observeStream is observe for a reply that the client has already seen. If it ran out, only the next request can be made smaller.
func (t *turn) observeStream(reply *wire.Reply) {
	failure := ranOut(reply)
	if failure == "" || t.observing() {
		t.observe(reply)
		return
	}
	t.shrink(failure)
}
