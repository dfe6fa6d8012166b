package budget

import (
	"time"

	"condenser/internal/llm"
	"condenser/session/archive"
)

const (
	defaultWindow = 128_000
	// leastWindow is the smallest limit that a provider is believed to have, and leastGuess the smallest that is guessed.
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

// Window is a model's size.
type Window struct {
	Size   int
	Source WindowSource
	// Input is set where the input has a limit of its own, which leaves room for the reply.
	Input int
	// Guessed says that the provider may take more, so that nothing is cut to fit it.
	Guessed bool
}

// KnownWindow is the best that is known of it: the user's word, then the provider's answers, then what is on record.
func (f *Facts) KnownWindow() Window {
	learned := f.Counting.WindowFacts
	// The gateway's figure is for all models, and so yields to one for this model.
	switch own := f.Settings.WindowFor(f.Model.ID); {
	case own > 0 && (f.Model.ContextWindow == 0 || f.ThroughGateway):
		return Window{Size: own, Source: WindowUser}
	case f.Model.ContextWindow > 0:
		return Window{Size: f.Model.ContextWindow, Source: WindowUser}
	case learned.Window > 0 && learned.Guessed:
		return Window{Size: learned.Window, Source: WindowLearned, Input: learned.Window}
	case learned.Window > 0:
		return Window{Size: learned.Window, Source: WindowLearned}
	}
	onRecord := f.windowOnRecord()
	if learned.Accepted > onRecord.Size {
		return Window{Size: windowAbove(learned.Accepted), Source: WindowLearned, Guessed: true}
	}
	return onRecord
}

func (f *Facts) windowOnRecord() Window {
	if listed := f.Counting.Listed; listed > 0 {
		return Window{Size: listed, Source: WindowUpstream}
	}
	if f.Model.LoggedWindow > 0 {
		return Window{Size: f.Model.LoggedWindow, Source: WindowLog}
	}
	if entry, ok := llm.Lookup(f.Model.ID); ok {
		// A header or a plan may give more than the catalogue knows of. To find out costs the gateway one refusal, which no agent sees.
		return Window{Size: entry.Window, Source: WindowCatalogue, Input: entry.MaxInput, Guessed: entry.Resold || f.ThroughGateway}
	}
	if kin, ok := llm.Kin(f.Model.ID); ok {
		return Window{Size: kin.Window, Source: WindowKin, Input: kin.MaxInput, Guessed: true}
	}
	return Window{Size: defaultWindow, Source: WindowDefault, Guessed: true}
}

func windowAbove(accepted int) int {
	for _, size := range usualWindows {
		if size > accepted {
			return size
		}
	}
	return 2 * accepted
}

// learnWindow dates a change to what is known of the window, so that other tasks take it up.
func (f *Facts) learnWindow(change func(*archive.WindowFacts)) {
	facts := &f.Counting.WindowFacts
	before := *facts
	if change(facts); *facts != before {
		facts.ChangedAt = f.Now.UTC()
	}
}

// AfterListing takes in the window that the upstream's list of models states.
func (f Facts) AfterListing(listed int) archive.Meter {
	f.learnWindow(func(facts *archive.WindowFacts) {
		if listed < leastWindow || listed == facts.Listed {
			return
		}
		// A server that has changed its figure has outdated what its errors said.
		if facts.Listed != 0 {
			*facts = archive.WindowFacts{}
		}
		facts.Listed = listed
	})
	return f.Meter
}

// AfterSharing takes the newer of the task's facts about an upstream's window and those that all its tasks share.
// isNews says that the task's should replace the shared ones.
func AfterSharing(meter archive.Meter, upstream string, shared archive.WindowFacts, now time.Time) (_ archive.Meter, isNews bool) {
	own := meter.Counting.WindowFacts
	if meter.Counting.Upstream == upstream && own.ChangedAt.After(shared.ChangedAt) && now.Sub(own.ChangedAt) <= archive.LessonsLast {
		// A guess holds for others only once a smaller request has shown that size was the cause.
		return meter, !own.Guessed || meter.Retries == 0
	}
	meter.Counting.WindowFacts, meter.Counting.Upstream = shared, upstream
	return meter, false
}
