package summary

import (
	"cmp"
	"math/bits"

	"condenser/condense/narrative"
	"condenser/internal/llm"
)

const (
	// An overflow is free and tells the truth, so an unknown window is guessed high.
	defaultWindow = 128_000
	// Beyond this, providers charge more for each token and models read less well.
	maxWindow = 200_000
	// Servers have been seen to state a window of 3.
	minWindow = 1024

	defaultMaxOutput = 8192
	// Every model allows this much output.
	safeMaxOutput = 4096
	// Reasoning counts against the cap on the output.
	reasoningRoom = 24_576

	// Few tokenizers count more than this for one token of ours; one that does is learned.
	defaultRatio = 1.25
	ratioMargin  = 1.05
	maxRatio     = 4
	// Below this, a chat template's own tokens distort the ratio.
	minRatioSample = 500
)

// limits is what is known of a model's size. window and maxOutput are in the model's tokens; ratio is how many
// of those make one of ours.
type limits struct {
	window, maxOutput int
	ratio             float64
	// outputKnown tells that maxOutput is no guess, and starved that reasoning has used up a cap.
	outputKnown, starved bool
}

func limitsOf(m Model) limits {
	return limits{
		window:    min(cmp.Or(m.Window, defaultWindow), maxWindow),
		maxOutput: cmp.Or(m.MaxOutput, defaultMaxOutput),
		ratio:     defaultRatio,

		outputKnown: m.MaxOutput > 0,
	}
}

func (l limits) ours(theirs int) int { return int(float64(theirs) / l.ratio) }
func (l limits) theirs(ours int) int { return int(float64(ours) * l.ratio) }

// divide shares out the window. It returns the cap to send, in the model's tokens, and in ours the most to ask for
// and the room for input. What is asked for leaves the model room to overshoot.
func (l limits) divide() (output, most, input int) {
	reply := l.theirs(narrative.ReplyTokens)
	output = min(reply+reasoningRoom, l.maxOutput, l.window/4)
	most = min(narrative.ReplyTokens, l.ours(output)*2/3)
	if l.starved {
		output = min(reply+2*reasoningRoom, l.maxOutput, l.window/2)
	}
	return output, most, l.ours(l.window - output)
}

// starve makes all the room that it can for reasoning, after a reply that had too little.
func (l *limits) starve() {
	l.starved = true
	if !l.outputKnown {
		l.maxOutput = defaultMaxOutput + reasoningRoom
	}
}

// observe learns from the model's count of a prompt that we counted as sent.
func (l *limits) observe(sent, counted int) {
	if ratio := float64(counted) / float64(sent); sent >= minRatioSample && ratio <= maxRatio {
		l.ratio = max(l.ratio, ratio*ratioMargin)
	}
}

// overflowed learns from an overflow. Whatever the error said, the next request is smaller.
func (l *limits) overflowed(o llm.Overflow, sent, output int) {
	l.observe(sent, o.Tokens)
	if o.Limit >= minWindow {
		l.window = min(l.window, o.Limit)
	}
	if asked := l.theirs(sent) + output; asked <= l.window {
		l.window = asked * 6 / 10
	}
}

// truncatedAt detects a server that drops the part of a prompt that doesn't fit, as Ollama does. It then counts
// far less than was sent, and almost exactly a power of two, which is returned.
func truncatedAt(sent, counted int) (int, bool) {
	const slack = 8
	window := 1 << bits.Len(uint(counted+slack)) >> 1
	return window, window >= 2*minWindow && counted <= window+slack && counted < sent*3/4
}
