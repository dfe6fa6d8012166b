package llm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"condenser/internal/agent/profile"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// GPT-5 and later hold this much of their window back for the reply, however short it is.
const gptReserve = 128_000

var (
	// makers sell their own models; their figures win over a reseller's.
	makers = []catwalk.InferenceProvider{"anthropic", "openai", "gemini", "xai", "deepseek", "moonshot", "zai", "minimax"}

	bedrockPrefix = regexp.MustCompile(`^([a-z-]+\.)?anthropic\.`)
	releaseSuffix = regexp.MustCompile(`([-@]20\d{6}|-20\d\d-\d\d-\d\d|[-@]latest)?(-v\d:\d)?$`)
)

// Model is a catalogue entry.
type Model struct {
	ID     string
	Window int
	// MaxInput is set only where the provider caps the input below the window.
	MaxInput int
	// MaxOutput is a cap on the reply that the provider accepts; agents often ask for far less.
	MaxOutput int
	// Prices is nil when they are unknown.
	Prices *Prices
	// Resold tells that the figures are a reseller's, and that another server may have others.
	Resold bool
}

// Lookup finds a model in the embedded catalogue. It sees through a provider's prefix and a release date, and
// makes no other guess: a near miss is unknown.
func Lookup(id string) (Model, bool) {
	id, long := strings.CutSuffix(strings.ToLower(strings.TrimSpace(id)), "[1m]")
	index := catalogue()
	model, ok := index.byMaker[family(id)]
	if !ok {
		model, ok = index.byID[id]
	}
	if !ok {
		// Anyone may be serving this model, the user too, so no reseller's price applies.
		model, ok = index.byFamily[family(id)]
		model.Prices, model.Resold = nil, ok
	}
	if ok && long {
		model.Window = profile.ClaudeLongWindow
	}
	if model.Prices != nil {
		model.Prices = new(*model.Prices)
	}
	return model, ok
}

// family is an id without the parts that differ between providers: us.anthropic.claude-haiku-4-5-20251001-v1:0
// and anthropic/claude-haiku-4.5 are both claude-haiku-4-5.
var family = withLatest(func(id string) string {
	id = bedrockPrefix.ReplaceAllString(id[strings.LastIndex(id, "/")+1:], "")
	id = strings.ReplaceAll(releaseSuffix.ReplaceAllString(id, ""), ".", "-")
	if strings.HasPrefix(id, "claude-") {
		return strings.TrimSuffix(id, "-0")
	}
	return id
})

type index struct {
	byMaker, byID, byFamily map[string]Model
}

var catalogue = sync.OnceValue(func() index {
	all := index{map[string]Model{}, map[string]Model{}, map[string]Model{}}
	for _, provider := range append(embedded.GetAll(), recent) {
		for _, entry := range provider.Models {
			id := strings.ToLower(entry.ID)
			name := family(id)
			model := modelOf(entry)
			// Routers such as "auto" and "free" are no model, and users name their own deployments so.
			if model.Window <= 0 || !strings.ContainsAny(name, "-0123456789") {
				continue
			}
			if model.Prices != nil {
				model.Prices.Long = longTierOf(name, model.Window)
			}
			if openAIModel.MatchString(name) && model.Window >= 400_000 {
				model.MaxInput = model.Window - gptReserve
			}
			if provider.ID == recent.ID || slices.Contains(makers, provider.ID) {
				all.byMaker[name] = model
				continue
			}
			if strings.HasPrefix(name, "claude-") {
				// Resellers list the window that a beta header unlocks.
				model.Window = min(model.Window, profile.ClaudeWindow)
			}
			if provider.ID == catwalk.InferenceProviderOpenRouter {
				all.byID[id] = model
			}
			// Resellers disagree. The smallest figure only makes a condensation early, as a guess cuts nothing.
			if other, seen := all.byFamily[name]; !seen || model.Window < other.Window {
				all.byFamily[name] = model
			}
		}
	}
	return all
})

func modelOf(entry catwalk.Model) Model {
	model := Model{ID: entry.ID, Window: int(entry.ContextWindow), MaxOutput: int(entry.DefaultMaxTokens)}
	input := entry.CostPer1MIn
	if input <= 0 {
		return model
	}
	// The catalogue's two cache fields mean different things by provider, but a read always costs less than
	// fresh input, and a write never does.
	model.Prices = &Prices{Input: input, Output: entry.CostPer1MOut, CacheRead: input, CacheWrite: max(input, entry.CostPer1MInCached)}
	for _, price := range []float64{entry.CostPer1MInCached, entry.CostPer1MOutCached} {
		if price > 0 {
			model.Prices.CacheRead = min(model.Prices.CacheRead, price)
		}
	}
	return model
}
