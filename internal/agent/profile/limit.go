package profile

import (
	"net/http"
	"strings"
)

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

// ModelSettings gives the user's settings for each model.
type ModelSettings func(model string) Settings

// ForAllModels is the ModelSettings that has these settings for every model.
func (s Settings) ForAllModels(string) Settings { return s }

// Portion is a share of some tokens, rounded.
func Portion(tokens int, share float64) int { return int(float64(tokens)*share + 0.5) }

// The two windows of Anthropic's models.
const ClaudeWindow, ClaudeLongWindow = 200_000, 1_000_000

var (
	// OldClaude matches the ids of Anthropic's models up to version 4.5.
	OldClaude   = Pattern(`claude-(3|(opus|sonnet|haiku)-4([-.][0-5]\b|[-@]20\d{6}|$))`)
	namedClaude = Pattern(`claude-[a-z]+-\d`)
)

// IsClaude reports whether a model's id names one of Anthropic's.
func IsClaude(model string) bool {
	return namedClaude().MatchString(model) || OldClaude().MatchString(model)
}

// AskedClaudeWindow is the window of a Claude model that has the long one only if a header asks for it.
func (r Request) AskedClaudeWindow() int {
	if strings.Contains(strings.Join(r.Header.Values("Anthropic-Beta"), ","), "context-1m") {
		return ClaudeLongWindow
	}
	return ClaudeWindow
}
