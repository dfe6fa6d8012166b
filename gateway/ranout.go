package gateway

import (
	"condenser/internal/llm"
	"condenser/internal/wire"
)

// ranOut returns an overflow error's text for a reply that stopped at the end of the context window, and "" for any other reply.
func ranOut(reply *wire.Reply) string {
	if reply.Reason != llm.RanOutReason {
		return ""
	}
	usage, _ := wire.ParseUsage(reply.Usage())
	return llm.RanOut(usage)
}

// observeStream is observe for a streamed reply. The client already has it, so if it hit the end of the window
// there is no retry: the context is made smaller for the next request.
func (t *turn) observeStream(reply *wire.Reply) {
	failure := ranOut(reply)
	if failure == "" || t.observing() {
		t.observe(reply)
		return
	}
	t.mend(failure)
}
