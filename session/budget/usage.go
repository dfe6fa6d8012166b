package budget

import (
	"condenser/internal/wire"
	"condenser/session/archive"
)

// This file learns from the usage that a provider reports.

const (
	// A provider that reports less than leastRatio of our count has cut the request, or was sent another.
	leastRatio = 0.6
	mostRatio  = 3
	// Past plainRatio, an excess is put down first to a system prompt and tools that the client didn't give us.
	plainRatio = 1.5
	// reportSlack is what a provider may add to a request of its own accord, such as a tool's instructions.
	reportSlack = 500
	// mostHidden is the largest system prompt and tools that a client is believed to keep from us.
	mostHidden = 50_000
)

// AfterUsage takes in the usage of a request that was answered, beside our count of it.
func (f Facts) AfterUsage(counted archive.Anchor, usage wire.Usage) archive.Meter {
	counted.Reported = usage.Input
	if !f.isCredible(counted, usage.Output) || !f.learnRatio(counted) {
		return f.Meter
	}
	// A request that was answered disproves any smaller window.
	believed := f.KnownWindow()
	f.learnWindow(func(facts *archive.WindowFacts) {
		if usage.Input > facts.Window {
			facts.Window, facts.Guessed = 0, false
		}
		if usage.Input > believed.Size && believed.Source != WindowUser {
			facts.Accepted = usage.Input
		}
	})
	f.learnCache(usage)
	return f.Meter
}

// IsEcho spots a client that repeats its last usage from before a condensation, which began at a size.
func (f *Facts) IsEcho(reported, local, before int) bool {
	expected := f.Estimate(local)
	// A condensation that kept a large new result gained little, so there only the old figure itself is telling.
	isOldFigure := max(reported-before, before-reported) <= before/100 && reported > expected*11/10
	return !f.Anchored && (isOldFigure || (reported > before*3/4 && reported > expected*3/2))
}

// mostUnseen bounds what is put down to a system prompt and tools that we were not given.
func (f *Facts) mostUnseen() int { return f.levels().Window.Size / 8 }

// isCredible judges a provider's count of a request, and notes it for judging the next. Proxies report running totals,
// sums over several calls and stale figures, any of which would have a small context condensed again and again.
func (f *Facts) isCredible(counted archive.Anchor, output int) bool {
	c := &f.Counting
	last, expected := c.Last, f.tokensAt(counted.Local)
	c.Last = archive.Report{Local: counted.Local, Input: counted.Reported, Output: output}
	if last.Input == 0 {
		hidden := f.mostUnseen()
		if !f.ThroughGateway {
			hidden = max(hidden, min(mostHidden, f.levels().Window.Size*3/4))
		}
		return counted.Reported <= mostRatio*counted.Local+hidden
	}
	grown, added := counted.Reported-last.Input, counted.Local-last.Local
	// The last reply's reasoning fills the window even where we are not shown it.
	explained := 2*max(added, 0) + last.Output + reportSlack
	byAWholeRequest := float64(grown) >= leastRatio*float64(counted.Local)
	if grown > explained && byAWholeRequest {
		// The reports before may have been totals too.
		f.forgetRatio()
		return false
	}
	if counted.Reported <= expected*4/3+last.Output+reportSlack {
		return true
	}
	// A surprise is believed when it moves as the context did since the report before.
	inStep := grown*added > 0 && grown <= explained && !byAWholeRequest
	return inStep && counted.Reported <= mostRatio*counted.Local+mostHidden
}

// learnRatio takes in the provider's count of a request, and reports whether it was of the whole request.
func (f *Facts) learnRatio(a archive.Anchor) bool {
	if a.Local == 0 || float64(a.Reported) < leastRatio*float64(a.Local-a.Attached) {
		return false
	}
	c := &f.Counting
	c.Anchor, f.Anchored = &a, true
	// Attachments are priced by rule of thumb, so where they weigh much the count says nothing of the tokenizer.
	if a.Attached > a.Local/4 {
		return true
	}
	mostUnseen := f.mostUnseen()
	ratio := func(reported int) float64 { return float64(reported) / float64(a.Local) }
	c.Ratio = max(leastRatio, min(ratio(a.Reported), max(plainRatio, ratio(a.Reported-mostUnseen)), mostRatio))
	c.Unseen = min(max(a.Reported-f.Scale(a.Local), 0), mostUnseen)
	return true
}

func (f *Facts) forgetRatio() {
	f.Counting.Anchor, f.Counting.Ratio, f.Counting.Unseen, f.Anchored = nil, 0, 0, false
}

// Unlearned drops what the provider taught us, the count first and then the window.
// A wrong figure could otherwise refuse every request, and with no request none could correct it.
func (f Facts) Unlearned() archive.Meter {
	if f.Counting.Ratio != 0 {
		f.forgetRatio()
	} else {
		f.learnWindow(func(facts *archive.WindowFacts) { facts.Window, facts.Guessed = 0, false })
	}
	return f.Meter
}
