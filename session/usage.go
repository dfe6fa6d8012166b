package session

import (
	"cmp"
	"encoding/json"
	"math"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/store"
)

const (
	// A provider that reports less than leastRatio of our count has cut the request, or was sent another.
	leastRatio = 0.6
	mostRatio  = 3
	// Past plainRatio, an excess is put down first to a system prompt and tools that the client didn't give us.
	plainRatio = 1.5
)

func (t *task) ratio() float64 { return cmp.Or(t.head.Counting.Ratio, 1) }

// scale turns our count of some messages into the provider's, and unscale turns it back.
func (t *task) scale(local int) int   { return int(math.Round(float64(local) * t.ratio())) }
func (t *task) unscale(count int) int { return int(float64(count) / t.ratio()) }

// estimate is the provider's count of a whole request that it hasn't seen.
func (t *task) estimate(local int) int { return t.head.Counting.Unseen + t.scale(local) }

// anchor returns the last reported usage, unless the context no longer extends the request that it was for.
func (t *task) anchor() *anchor {
	if a := t.head.Counting.Anchor; a != nil && a.Key == t.key() && t.holds(a.Tip) {
		return a
	}
	return nil
}

// tokens is the context's size: what the provider reported, and an estimate of only what is new.
func (t *task) tokens() int {
	if a := t.anchor(); a != nil {
		return a.Reported + t.scale(t.view.total-a.Local)
	}
	return t.estimate(t.view.total)
}

// anchorFor is our count of a context that ends in a node.
func (t *task) anchorFor(context *view, tip int) anchor {
	a := anchor{Key: t.key(), Tip: tip, Local: context.total}
	for _, message := range context.messages {
		for _, part := range message.Parts {
			a.Attached += part.Weight
		}
	}
	return a
}

func (t *task) mostUnseen() int { return t.policy().window / 8 }

// learn takes in the provider's count of a request, and reports whether it was of the whole request.
func (t *task) learn(a anchor) bool {
	counting := &t.head.Counting
	if a.Local == 0 || float64(a.Reported) < leastRatio*float64(a.Local-a.Attached) {
		return false
	}
	counting.Anchor = &a
	// Attachments are priced by rule of thumb, so where they weigh much the count says nothing of the tokenizer.
	if a.Attached > a.Local/4 {
		return true
	}
	mostUnseen := t.mostUnseen()
	ratio := func(reported int) float64 { return float64(reported) / float64(a.Local) }
	counting.Ratio = max(leastRatio, min(ratio(a.Reported), max(plainRatio, ratio(a.Reported-mostUnseen)), mostRatio))
	counting.Unseen = min(max(a.Reported-t.scale(a.Local), 0), mostUnseen)
	return true
}

// learnFromAccepted takes in the usage of a request that was answered.
func (t *task) learnFromAccepted(a anchor, usage llm.Usage) {
	a.Reported = usage.Input
	if t.credible(a, usage.Output) && t.learn(a) {
		t.learnWindowFromAccepted(a.Reported)
		t.learnCache(usage)
	}
}

// dropLearned drops what the provider taught us, the count first and then the window, and reports whether there was any.
// A wrong figure could otherwise refuse every request, and with no request none could correct it.
func (t *task) dropLearned() (dropped bool, err error) {
	err = t.write(func(*store.Tx) error {
		c := &t.head.Counting
		switch {
		case c.Ratio != 0:
			c.Anchor, c.Ratio, c.Unseen = nil, 0, 0
		case c.Window != 0:
			t.learnWindow(func(facts *windowFacts) { facts.Window, facts.Guessed = 0, false })
		default:
			return errUnchanged
		}
		dropped = true
		return nil
	})
	return dropped, err
}

// learnFromReply takes in usage that came with messages. It is the usage of the request that the last reply answered.
func (t *task) learnFromReply(tx *store.Tx, usage json.RawMessage) error {
	reported, ok := llm.ParseUsage(usage)
	if !ok {
		return nil
	}
	if err := t.render(tx); err != nil {
		return err
	}
	length, replied := t.beforeLastReply()
	if replied && t.node(t.branch[length]).Answered != t.key() {
		return nil
	}
	counted := t.anchorFor(t.show(t.shown(), t.key(), length), t.tipAt(length))
	if !t.echoesFullWindow(reported.Input, counted.Local) {
		t.learnFromAccepted(counted, reported)
	}
	return nil
}

// beforeLastReply is the history's length when the model was last asked, or its whole length if it never replied.
func (t *task) beforeLastReply() (length int, replied bool) {
	isReply := func(at int) bool { return t.node(t.branch[at]).Role == chat.Assistant }
	for at := len(t.branch) - 1; at >= 0; at-- {
		// One Responses reply is several items.
		if isReply(at) && (at == 0 || !t.format().SplitsReplies() || !isReply(at-1)) {
			return at, true
		}
	}
	return len(t.branch), false
}

// echoesFullWindow spots a client that repeats its last usage from before a condensation.
func (t *task) echoesFullWindow(reported, local int) bool {
	active := t.active()
	if active == nil || t.anchor() != nil {
		return false
	}
	before, expected := active.TokensBefore, t.estimate(local)
	// A condensation that kept a large new result gained little, so there only the old figure itself is telling.
	isOldFigure := max(reported-before, before-reported) <= before/100 && reported > expected*11/10
	return isOldFigure || (reported > before*3/4 && reported > expected*3/2)
}

// accepted notes that the provider answered, and so that any overflow is behind us.
func (t *task) accepted() {
	t.head.Recovered += t.head.Retries
	t.head.Retries = 0
	t.recordRequest()
}

// Observe takes in the usage of the reply to a context, for a front end that doesn't append the reply.
func (m *Manager) Observe(taskID string, sent Context, usage json.RawMessage) (Status, error) {
	reported, ok := llm.ParseUsage(usage)
	return with(m, taskID, func(t *task) (Status, error) {
		status, err := t.commit(func(*store.Tx) error {
			if !ok && t.head.Retries == 0 {
				return errUnchanged
			}
			t.accepted()
			if ok && sent.sent.Key == t.key() {
				t.learnFromAccepted(sent.sent, reported)
			}
			return nil
		})
		if err == nil {
			t.shareWindow()
		}
		return status, err
	})
}
