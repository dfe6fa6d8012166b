package agent

import "net/http"

// Limit is where an agent, left alone, would shorten its history or stop. A zero figure is unknown, or no limit.
type Limit struct {
	// Tokens is the size of a whole request, as the provider counts it.
	Tokens int
	// Chat is the size of the finished turns alone, for an agent that puts its open files after them.
	Chat int
}

// Request is what one request shows of its agent's limit.
type Request struct {
	Header http.Header
	System []byte
	Model  string
	// MaxOutput is the room that it asks for the reply.
	MaxOutput int
	// Window and MaxInput are the maker's figures for the model, or zero. MaxInput is set only where it is below the window.
	Window, MaxInput int
}

// Settings are what the user has told an agent about compacting with one model. The zero value is the agent's defaults.
// Each agent has only some of these settings.
type Settings struct {
	Off bool
	// Window and MaxInput are what the agent takes for the model's.
	Window, MaxInput int
	// Tokens and Share say how full it lets the context get, and Reserve how much it keeps free.
	Tokens, Reserve int
	Share           float64
}

// DefaultLimit is the limit of whichever agent sent a request, where its user's settings are not known.
func DefaultLimit(request Request) Limit {
	profile := Recognize(request.Header, request.System)
	// Condensing first would not keep such an agent from compacting, and its user would pay for both.
	if profile == nil || profile.CountsOwnHistory {
		return Limit{}
	}
	return profile.limit(request, Settings{})
}

// LimitOf is the limit of the agent of that name, with the user's settings.
func LimitOf(name string, request Request, set Settings) Limit {
	return findProfile(func(p *Profile) bool { return p.Name == name }).limit(request, set)
}

func (p *Profile) limit(request Request, set Settings) Limit {
	if p == nil || p.Limit == nil {
		return Limit{}
	}
	if set.Window > 0 {
		request.Window, request.MaxInput = set.Window, set.MaxInput
	}
	limit := p.Limit(request, set)
	// A rule that takes a reserve from an unknown window comes out below zero.
	return Limit{Tokens: max(limit.Tokens, 0), Chat: max(limit.Chat, 0)}
}
