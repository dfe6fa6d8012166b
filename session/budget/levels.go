package budget

import (
	"cmp"
	"fmt"

	"condenser/internal/llm"
	"condenser/session/archive"
)

const (
	// defaultReply is kept free when the client doesn't say how long a reply may be.
	defaultReply = 4096
	// leastRoom is the smallest space in which a conversation can go on, and leastForModel the smallest worth a model's narrative.
	leastRoom     = 100
	leastForModel = 200
	// usualWindow is that of most models that agents use.
	usualWindow = 200_000
	// noLimit is larger than any request.
	noLimit = 1 << 28
)

// Levels are the sizes at which things happen.
type Levels struct {
	Window Window
	// Fixed is the part of each request that can't be condensed. It includes the host's Instructions.
	Fixed, Instructions int
	// The user is warned at WarnAt. A condensation is due at CondenseAt, and comes down to Target.
	WarnAt, CondenseAt, Target int
	// TargetAsked is set when the target had to be lowered from it.
	TargetAsked int
	// ExpectedLimit is the largest request that is expected to fit, and Limit the largest that is sent.
	// Where a size is a guess they differ, so that the provider's answer decides.
	ExpectedLimit, Limit int

	// cause is what set CondenseAt.
	cause archive.Cause
	agent agentLevels
	// spare is what economy has taken off the Target.
	spare int
}

func (f *Facts) levels() Levels {
	l := Levels{Window: f.KnownWindow(), Fixed: f.Estimate(f.Local.Fixed), agent: f.agentLevels()}
	if l.Window.Guessed && l.Fixed > l.Window.Size*3/4 {
		l.Window.Size, l.Window.Input = windowAbove(l.Fixed*4/3), 0
	}
	l.ExpectedLimit = min(l.Window.Size-f.replyRoom(l.Window), cmp.Or(l.Window.Input, l.Window.Size))
	l.Limit = l.ExpectedLimit
	switch {
	case l.Window.Guessed, f.ProviderTrims && f.Retries == 0:
		l.Limit = noLimit
	case f.ThroughGateway && f.Retries == 0:
		// The gateway mends a refusal itself, so it can give documents the benefit of the doubt.
		l.Limit += f.Scale(f.Local.Doubtful)
	}
	// Instructions that would take more than half of the room are cut, where a system prompt can't be.
	l.Instructions = max(0, min(f.Scale(f.Local.Instructions), (l.ExpectedLimit-l.Fixed)/2))
	l.Fixed += l.Instructions
	l.setThresholds(f)
	return l
}

// replyRoom is the part of the window that a request leaves free.
func (f *Facts) replyRoom(w Window) int {
	asked := f.Model.MaxOutputTokens
	mayOverrun := w.Input > 0 || (llm.ReplyMayOverrun(f.Model.ID) && !f.Counting.ReplyCounts)
	// A maximum about as large as the window only says that the reply may take whatever is left.
	if asked == 0 || asked >= w.Size*9/10 {
		return min(defaultReply, w.Size/20)
	}
	if mayOverrun {
		return min(defaultReply, w.Size/20, asked)
	}
	return min(asked, w.Size*3/4)
}

func (l *Levels) setThresholds(f *Facts) {
	threshold := f.Settings.ThresholdFor(f.Model.ID)
	l.CondenseAt, l.cause, l.Target = share(l.Window.Size, threshold), archive.CauseThreshold, share(l.Window.Size, f.Settings.Target)
	l.lowerTo(f.Settings.ThresholdTokens, archive.CauseThresholdTokens)
	l.lowerTo(l.agent.condenseAt, archive.CauseAgent)
	if l.cause == archive.CauseAgent {
		// An agent's own compaction leaves no more in a long window than in the usual one.
		l.Target = min(l.Target, share(usualWindow, f.Settings.Target))
	}
	if l.ExpectedLimit < l.CondenseAt {
		l.CondenseAt, l.cause = l.ExpectedLimit, archive.CauseLimit
	}
	lead := f.Settings.WarningThreshold / threshold
	if lead >= 1 {
		lead = 7.0 / 8
	}
	// A limit on the chat alone has made room for all else already.
	if l.cause == archive.CauseAgent && l.agent.target != noLimit {
		l.Target, l.WarnAt = l.agent.target, l.agent.target+share(l.CondenseAt-l.agent.target, lead)
		return
	}

	// A large fixed part pushes the levels up, so that the history still has room between them.
	if l.Fixed > l.CondenseAt*3/4 {
		l.CondenseAt = max(l.CondenseAt, min((l.Fixed+l.ExpectedLimit)/2, 2*l.Fixed))
	}
	l.WarnAt = share(l.CondenseAt, lead)
	if l.Fixed > l.CondenseAt/2 {
		l.WarnAt = l.Fixed + share(l.CondenseAt-l.Fixed, lead)
	}
	if highest := l.CondenseAt * 3 / 4; l.Target > highest {
		l.TargetAsked, l.Target = l.Target, highest
	}
	l.Target = max(l.Target, l.Fixed+min(l.Target, l.CondenseAt-l.Fixed)/2)
	// Where the agent's compaction can't be replaced economy saves nothing, and would only shrink what we add to that.
	if f.Auto() && f.Settings.Economy && !f.Hosting.AddsOnly {
		l.spare = max(l.Target-economyTarget(l.Fixed), 0)
		l.Target -= l.spare
	}
}

// Lowering is what the threshold asks for, and why CondenseAt is under that. The cause is empty if it isn't.
func (b *Budget) Lowering() (asked int, cause archive.Cause) {
	if asked = share(b.Window.Size, b.Settings.ThresholdFor(b.Model.ID)); b.CondenseAt >= asked {
		return asked, ""
	}
	return asked, b.cause
}

// lowerTo brings the threshold down to a size, unless that is zero, and the target in proportion.
func (l *Levels) lowerTo(size int, cause archive.Cause) {
	if size > 0 && size < l.CondenseAt {
		l.Target = share(l.Target, float64(size)/float64(l.CondenseAt))
		l.CondenseAt, l.cause = size, cause
	}
}

// HistoryRoom is what a target leaves for the history, by our own count.
func (b *Budget) HistoryRoom(target int) int { return b.Unscale(target - b.Fixed) }

// HasRoomForModel reports whether a condensed context has room for a narrative worth paying for.
func (l *Levels) HasRoomForModel() bool { return l.Target-l.Fixed >= leastForModel }

// CheckRoom fails when no condensation could make a request fit.
func (b *Budget) CheckRoom() error {
	if b.Fixed+leastRoom <= b.Limit || b.Tokens() <= b.Limit {
		return nil
	}
	tools := b.Scale(b.Preamble.Tools)
	return fmt.Errorf("the system prompt (%d tokens) and the tools (%d) fill the window of %d, of which %d are for the reply: shorten them, or use a model with a larger window",
		b.Fixed-b.Instructions-tools, tools, b.Window.Size, b.Window.Size-b.ExpectedLimit)
}

// CheckPins fails when pins of that local size would crowd out the rest of a condensed context.
func (b *Budget) CheckPins(local int) error {
	room := (b.Target - b.Fixed) * 3 / 4
	if b.Scale(local) <= room {
		return nil
	}
	remedy := "raise `target`"
	if b.spare > 0 {
		remedy = "turn `economy` off"
	}
	return fmt.Errorf("the pins would have %d tokens, and a condensed context has room for %d: unpin something, pin a shorter note instead, or %s", b.Scale(local), max(room, 0), remedy)
}

// CanKeepPins is for pins that were accepted elsewhere. They may exceed the target, but must leave half of the room for the work.
func (b *Budget) CanKeepPins(local int) bool {
	return b.CheckPins(local) == nil || b.Scale(local) <= (b.Limit-b.Fixed)/2
}

// CheckUndo fails when a context of that size, after an undo, could not stay.
func (l *Levels) CheckUndo(tokens int) error {
	switch {
	case tokens > l.Limit:
		return fmt.Errorf("the undo was refused: the context would have %d tokens, and %d fit. Rewind to an earlier point, or use a model with a larger window", tokens, l.Limit)
	case tokens >= l.agent.brink:
		return fmt.Errorf("the undo was refused: the context would have %d tokens, and from %d on the agent is about to compact by itself. "+
			"Pin what you miss, or raise the agent's own limit", tokens, l.agent.brink)
	}
	return nil
}

// IsHigh reports whether the context counts as past the warning level. Once warned of, it does until it is well under it,
// so that a corrected estimate earns no second warning.
func (b *Budget) IsHigh() bool {
	return b.Tokens() >= b.WarnAt || (b.Warned && b.Tokens()+b.LastRequest.Pending >= (b.Target+3*b.WarnAt)/4)
}

// RoomForRecall is the local size that autoRecall may add to the context, beside the local size that the caller will.
func (b *Budget) RoomForRecall(most, pending int) int {
	// It takes at most a tenth of a small window, and leaves some for the message's envelope.
	const envelope = 20
	return b.Unscale(min(most, b.Window.Size/10, b.Limit-b.Tokens()-b.Scale(pending))) - envelope
}
