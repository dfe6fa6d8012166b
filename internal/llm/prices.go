package llm

import "strings"

const (
	// A write to the 1-hour cache costs hourWriteFactor times the input's price, and fast mode fastFactor times every price.
	hourWriteFactor = 2
	fastFactor      = 2
)

// Prices are dollars per million tokens. Where the cache has no price of its own, it has the input's.
type Prices struct {
	Input, Output, CacheRead, CacheWrite float64
	// Long is zero where the prices are flat: the same for a prompt of any size.
	Long Tier
}

// Tier raises the price of a whole call whose prompt has more than Above tokens.
type Tier struct {
	Above int
	// InputFactor applies to the cache too.
	InputFactor, OutputFactor float64
}

// longTierOf is the makers' surcharge for a long prompt, which the embedded catalogue doesn't state.
func longTierOf(name string, window int) Tier {
	switch model := lineageOf(name); {
	case name == "claude-haiku-5-5":
		return Tier{Above: 100_000, InputFactor: 5, OutputFactor: 5}
	case model.since("gpt", 5, 4) && window > 400_000:
		return Tier{Above: 272_000, InputFactor: 2, OutputFactor: 1.5}
	case model.since("gemini", 2, 5) && strings.Contains(name, "-pro"):
		return Tier{Above: 200_000, InputFactor: 2, OutputFactor: 1.5}
	case model.since("grok", 4, 3):
		return Tier{Above: 200_000, InputFactor: 2, OutputFactor: 2}
	}
	return Tier{}
}

// Dollars is the price of one call. The tier goes by the size of its prompt, so the usage must not be a sum over several.
func (p Prices) Dollars(u Usage) float64 {
	if p = p.At(u.Input); u.Fast {
		p = p.InFastMode()
	}
	fresh := float64(u.Input-u.CacheRead-u.CacheWrite) * p.Input
	written := float64(u.CacheWrite-u.HourWrite)*p.CacheWrite + float64(u.HourWrite)*p.ForAnHour().CacheWrite
	return (fresh + written + float64(u.CacheRead)*p.CacheRead + float64(u.Output)*p.Output) / 1e6
}

// At is the flat prices of a call whose prompt has that many tokens.
func (p Prices) At(tokens int) Prices {
	if p.Long.Above > 0 && tokens > p.Long.Above {
		p = p.times(p.Long.InputFactor, p.Long.OutputFactor)
	}
	p.Long = Tier{}
	return p
}

// ForAnHour is the prices of a client that has the cache kept for an hour.
func (p Prices) ForAnHour() Prices {
	p.CacheWrite = hourWriteFactor * p.Input
	return p
}

// InFastMode is the prices of a client that pays for faster replies.
func (p Prices) InFastMode() Prices { return p.times(fastFactor, fastFactor) }

func (p Prices) times(input, output float64) Prices {
	return Prices{Input: p.Input * input, Output: p.Output * output, CacheRead: p.CacheRead * input, CacheWrite: p.CacheWrite * input, Long: p.Long}
}

// Proportions are the flat prices of a model, or else of its kin, as multiples of the input's. They can tell which of
// two courses is the cheaper, and not what either costs. They are nil when unknown.
func Proportions(id string) *Prices {
	model, known := Lookup(id)
	if !known {
		model, _ = Lookup(kinOf(id))
	}
	if model.Prices == nil {
		return nil
	}
	return new(model.Prices.At(0).times(1/model.Prices.Input, 1/model.Prices.Input))
}
