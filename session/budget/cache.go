package budget

import (
	"cmp"
	"time"

	"condenser/internal/llm"
	"condenser/internal/wire"
)

// CacheSource says where the prompt cache's lifetime comes from.
type CacheSource string

const (
	CacheUser     CacheSource = "user"
	CacheMarks    CacheSource = "marks"
	CacheUsage    CacheSource = "usage"
	CacheProvider CacheSource = "provider"
	CacheDefault  CacheSource = "default"
)

// CacheLifetime is how long the provider keeps a prompt after its last use.
func (f *Facts) CacheLifetime() (time.Duration, CacheSource) {
	if f.Settings.CacheSeconds > 0 {
		return time.Duration(f.Settings.CacheSeconds) * time.Second, CacheUser
	}
	lifetime, known := llm.CacheLifetime(f.Model.ID)
	source := CacheProvider
	switch {
	case f.HourMarks:
		lifetime, source = time.Hour, CacheMarks
	case f.Cache.HourWrites:
		lifetime, source = time.Hour, CacheUsage
	case !known:
		source = CacheDefault
	}
	if survived := time.Duration(f.Cache.SurvivedSeconds) * time.Second; survived > lifetime {
		return survived, CacheUsage
	}
	return lifetime, source
}

// cacheUsedAt is when the last request went up, or zero.
func (f *Facts) cacheUsedAt() time.Time {
	if f.LastRequest.At.After(f.Cache.UsedAt) {
		return f.LastRequest.At
	}
	return f.Cache.UsedAt
}

// CacheIsCold reports whether the prompt cache has expired since the last request.
func (f *Facts) CacheIsCold() bool {
	lifetime, _ := f.CacheLifetime()
	return !f.cacheUsedAt().IsZero() && f.Now.Sub(f.cacheUsedAt()) > lifetime
}

// UntilLongPause is the time left until the cache is about to expire, which is when a summary must start to be ready for that.
func (f *Facts) UntilLongPause() time.Duration {
	// A round of chapters, and then Now.
	const summaryTime = 90 * time.Second
	lifetime, _ := f.CacheLifetime()
	return f.cacheUsedAt().Add(lifetime - min(summaryTime, lifetime/2)).Sub(f.Now)
}

// learnCache takes in the usage of the last request. A hit after a pause shows that the cache lasts at least as long.
func (f *Facts) learnCache(usage wire.Usage) {
	c, last := &f.Cache, f.LastRequest
	c.Fast = usage.Fast
	if usage.CacheWrite > 0 {
		c.HourWrites = usage.HourWrite > usage.CacheWrite/2
	}
	// Other tasks keep the system prompt and tools warm, so only a hit on the history counts.
	fixed, pause := f.Estimate(f.Local.Fixed), int(last.pause.Seconds())
	switch {
	case usage.CacheRead > fixed+(usage.Input-fixed)*3/4:
		c.SurvivedSeconds = max(c.SurvivedSeconds, pause)
	case last.sent.Tokens > 0 && last.condensedFrom == 0 && pause > 0 && pause < c.SurvivedSeconds && usage.CacheRead <= fixed:
		// The earlier hit was luck.
		c.SurvivedSeconds = 0
	}
}

// Prices are the model's own, as this client pays them. They are nil when unknown.
func (f *Facts) Prices() *llm.Prices {
	model, _ := llm.Lookup(f.Model.ID)
	return f.asPaid(model.Prices)
}

// weights are Prices, or else their likely proportions. They serve a decision, and never a figure in dollars.
func (f *Facts) weights() llm.Prices {
	return *cmp.Or(f.Prices(), f.asPaid(llm.Proportions(f.Model.ID)), &usualPrices)
}

func (f *Facts) asPaid(prices *llm.Prices) *llm.Prices {
	if prices != nil && (f.Cache.HourWrites || f.HourMarks) {
		prices = new(prices.ForAnHour())
	}
	if prices != nil && (f.Cache.Fast || f.AsksFast) {
		prices = new(prices.InFastMode())
	}
	return prices
}
