package session

const (
	// reportSlack is what a provider may add to a request of its own accord, such as a tool's instructions.
	reportSlack = 500
	// mostHidden is the largest system prompt and tools that a client is believed to keep from us.
	mostHidden = 50_000
)

// credible judges a provider's count of a request, and notes it for judging the next. Proxies report running totals,
// sums over several calls and stale figures, any of which would have a small context condensed again and again.
func (t *task) credible(counted anchor, output int) bool {
	c := &t.head.Counting
	last, expected := c.Last, t.estimate(counted.Local)
	if a := t.anchor(); a != nil {
		expected = a.Reported + t.scale(counted.Local-a.Local)
	}
	c.Last = report{Local: counted.Local, Input: counted.Reported, Output: output}
	if last.Input == 0 {
		hidden := t.mostUnseen()
		if !t.throughGateway() {
			hidden = max(hidden, min(mostHidden, t.policy().window*3/4))
		}
		return counted.Reported <= mostRatio*counted.Local+hidden
	}
	grown, added := counted.Reported-last.Input, counted.Local-last.Local
	// The last reply's reasoning fills the window even where we are not shown it.
	explained := 2*max(added, 0) + last.Output + reportSlack
	byAWholeRequest := float64(grown) >= leastRatio*float64(counted.Local)
	if grown > explained && byAWholeRequest {
		// The reports before may have been totals too.
		c.Anchor, c.Ratio, c.Unseen = nil, 0, 0
		return false
	}
	if counted.Reported <= expected*4/3+last.Output+reportSlack {
		return true
	}
	// A surprise is believed when it moves as the context did since the report before.
	inStep := grown*added > 0 && grown <= explained && !byAWholeRequest
	return inStep && counted.Reported <= mostRatio*counted.Local+mostHidden
}
