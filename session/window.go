package session

import (
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
)

const (
	defaultWindow = 128_000
	// leastWindow is the smallest limit in an error that is believed, and leastGuess the smallest that is guessed.
	leastWindow = 512
	leastGuess  = 4096
)

// usualWindows are the guesses that follow one which a larger request has disproved.
var usualWindows = []int{128_000, 200_000, 256_000, 400_000, 1_000_000, 2_000_000}

// WindowSource says where a window's size comes from.
type WindowSource string

const (
	WindowUser      WindowSource = "user"
	WindowLearned   WindowSource = "learned"
	WindowUpstream  WindowSource = "upstream"
	WindowLog       WindowSource = "log"
	WindowCatalogue WindowSource = "catalogue"
	WindowKin       WindowSource = "kin"
	WindowDefault   WindowSource = "default"
)

// window is the best that is known of the model's size.
type window struct {
	size   int
	source WindowSource
	// input is set where the input has a limit of its own, which leaves room for the reply.
	input int
	// guessed says that the provider may take more, so that nothing is cut to fit it.
	guessed bool
}

func (t *task) window(settings experiments.Settings) window {
	model, known := t.head.Model, t.head.Counting.windowFacts
	// The gateway's figure is for all models, and so yields to one for this model.
	if own := settings.WindowFor(model.ID); own > 0 && (model.ContextWindow == 0 || t.throughGateway()) {
		return window{size: own, source: WindowUser}
	}
	if model.ContextWindow > 0 {
		return window{size: model.ContextWindow, source: WindowUser}
	}
	if known.Window > 0 {
		learned := window{size: known.Window, source: WindowLearned}
		if known.Guessed {
			learned.input = known.Window
		}
		return learned
	}
	told := t.windowOnRecord()
	if known.Accepted > told.size {
		return window{size: windowAbove(known.Accepted), source: WindowLearned, guessed: true}
	}
	return told
}

// windowOnRecord is the window by all accounts but the user's and the provider's answers.
func (t *task) windowOnRecord() window {
	model := t.head.Model
	if listed := t.head.Counting.Listed; listed > 0 {
		return window{size: listed, source: WindowUpstream}
	}
	if model.LoggedWindow > 0 {
		return window{size: model.LoggedWindow, source: WindowLog}
	}
	if entry, ok := llm.Lookup(model.ID); ok {
		// A header or a plan may give more than the catalogue knows of. To find out costs the gateway one refusal, which no agent sees.
		return window{size: entry.Window, source: WindowCatalogue, input: entry.MaxInput, guessed: entry.Resold || t.throughGateway()}
	}
	if kin, ok := llm.Kin(model.ID); ok {
		return window{size: kin.Window, source: WindowKin, input: kin.MaxInput, guessed: true}
	}
	return window{size: defaultWindow, source: WindowDefault, guessed: true}
}

func (t *task) throughGateway() bool { return t.head.Summary.Source == GatewaySource }

func windowAbove(accepted int) int {
	for _, size := range usualWindows {
		if size > accepted {
			return size
		}
	}
	return 2 * accepted
}

// learnWindow changes what is known of the window, and dates the change so that other tasks take it up.
func (t *task) learnWindow(change func(*windowFacts)) {
	facts := &t.head.Counting.windowFacts
	before := *facts
	change(facts)
	if *facts != before {
		facts.ChangedAt = time.Now().UTC()
	}
}

// learnWindowFromAccepted takes in the size of a request that was answered, which disproves any smaller window.
func (t *task) learnWindowFromAccepted(tokens int) {
	believed := t.window(t.m.Settings())
	t.learnWindow(func(facts *windowFacts) {
		if tokens > facts.Window {
			facts.Window, facts.Guessed = 0, false
		}
		if tokens > believed.size && believed.source != WindowUser {
			facts.Accepted = tokens
		}
	})
}

// learnWindowFromOverflow takes in a limit that an error states.
func (t *task) learnWindowFromOverflow(overflow llm.Overflow) {
	if overflow.Limit < leastWindow {
		return
	}
	t.learnWindow(func(facts *windowFacts) {
		facts.Window, facts.Guessed = overflow.Limit, false
		inputFitted := overflow.Tokens > 0 && overflow.Tokens <= overflow.Limit
		facts.ReplyCounts = facts.ReplyCounts || inputFitted && !overflow.RanOut
	})
}

// guessWindow sets the window just under a request that was refused with no figure, or at the limit that was expected.
func (t *task) guessWindow() {
	p, refused := t.policy(), t.tokens()
	guess := refused * 9 / 10
	if refused > p.expectedLimit {
		guess = p.expectedLimit
	}
	if guess >= p.fixed+leastGuess {
		t.learnWindow(func(facts *windowFacts) { facts.Window, facts.Guessed = guess, true })
	}
}
