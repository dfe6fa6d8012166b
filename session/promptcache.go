package session

import (
	"bytes"
	"regexp"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
)

// markedMessages is how far from the end a client's cache marks are looked for.
const markedMessages = 4

var hourMark = regexp.MustCompile(`"ttl"\s*:\s*"1h"`)

// CacheSource says where the prompt cache's lifetime comes from.
type CacheSource string

const (
	CacheUser     CacheSource = "user"
	CacheMarks    CacheSource = "marks"
	CacheUsage    CacheSource = "usage"
	CacheProvider CacheSource = "provider"
	CacheDefault  CacheSource = "default"
)

// cacheLifetime is how long the provider keeps a prompt after its last use.
func (t *task) cacheLifetime(settings experiments.Settings) (time.Duration, CacheSource) {
	if settings.CacheSeconds > 0 {
		return time.Duration(settings.CacheSeconds) * time.Second, CacheUser
	}
	lifetime, known := llm.CacheLifetime(t.head.Model.ID)
	source := CacheProvider
	switch {
	case t.marksForAnHour():
		lifetime, source = time.Hour, CacheMarks
	case t.head.Cache.HourWrites:
		lifetime, source = time.Hour, CacheUsage
	case !known:
		source = CacheDefault
	}
	if survived := time.Duration(t.head.Cache.SurvivedSeconds) * time.Second; survived > lifetime {
		return survived, CacheUsage
	}
	return lifetime, source
}

func (t *task) marksForAnHour() bool {
	for _, message := range t.view.messages[max(len(t.view.messages)-markedMessages, 0):] {
		if at := bytes.LastIndex(message.Raw, []byte(`"ttl"`)); at >= 0 && hourMark.Match(message.Raw[at:]) {
			return true
		}
	}
	return false
}

// cacheUsedAt is when the last request went up, or zero.
func (t *task) cacheUsedAt() time.Time {
	if t.lastRequest.at.After(t.head.Cache.UsedAt) {
		return t.lastRequest.at
	}
	return t.head.Cache.UsedAt
}

func (t *task) cacheIsCold(settings experiments.Settings) bool {
	lifetime, _ := t.cacheLifetime(settings)
	used := t.cacheUsedAt()
	return !used.IsZero() && time.Since(used) > lifetime
}

// learnCache takes in the usage of the last request. A hit after a pause shows that the cache lasts at least as long.
func (t *task) learnCache(usage llm.Usage) {
	c := &t.head.Cache
	if usage.CacheWrite > 0 {
		c.HourWrites = usage.HourWrite > usage.CacheWrite/2
	}
	// Other tasks keep the system prompt and tools warm, so only a hit on the history counts.
	fixed := t.estimate(t.view.fixed)
	hit := usage.CacheRead > fixed+(usage.Input-fixed)*3/4
	pause := int(t.lastRequest.pause.Seconds())
	switch {
	case hit:
		c.SurvivedSeconds = max(c.SurvivedSeconds, pause)
	case t.lastRequest.moment.Tokens > 0 && t.lastRequest.condensedFrom == 0 && pause > 0 && pause < c.SurvivedSeconds && usage.CacheRead <= fixed:
		// The earlier hit was luck.
		c.SurvivedSeconds = 0
	}
}

// prices are the model's or its kin's, with cache writes as this client pays for them. They are nil when unknown.
func (t *task) prices() *llm.Prices {
	prices := llm.Nearest(t.head.Model.ID).Prices
	if prices != nil && (t.head.Cache.HourWrites || t.marksForAnHour()) {
		return new(prices.ForAnHour())
	}
	return prices
}
