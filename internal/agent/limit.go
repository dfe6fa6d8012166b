package agent

import "condenser/internal/agent/profile"

// Limit and Request are declared in package profile, where the agents' rules use them.
type (
	Limit   = profile.Limit
	Request = profile.Request
)

// DefaultLimit is the limit of whichever agent sent a request, where its user's settings are not known.
func DefaultLimit(request Request) Limit {
	sender := Recognize(request.Header, request.System)
	// Condensing first would not keep such an agent from compacting, and its user would pay for both.
	if sender == nil || sender.CountsOwnHistory {
		return Limit{}
	}
	return applyLimit(sender, request, profile.Settings{})
}

// LimitOf is the limit of the agent of that name with its user's settings, which are nil if no launcher read them.
func LimitOf(name string, settings profile.ModelSettings, request Request) Limit {
	if settings == nil {
		return DefaultLimit(request)
	}
	return applyLimit(profileNamed(name), request, settings(request.Model))
}

func applyLimit(p *profile.Profile, request Request, set profile.Settings) Limit {
	if p == nil || p.Limit == nil || (set.Off && !p.StopsWhenFull) {
		return Limit{}
	}
	if set.Window > 0 {
		request.Window, request.MaxInput = set.Window, set.MaxInput
	}
	limit := p.Limit(request, set)
	// A rule that takes a reserve from an unknown window comes out below zero.
	return Limit{Tokens: max(limit.Tokens, 0), Chat: max(limit.Chat, 0)}
}
