package agent

import (
	"cmp"
	"regexp"
	"strings"
)

// This file has each agent's own rule for when to compact, as of the release that its profile names.

const (
	claudeWindow     = 200_000
	claudeLongWindow = 1_000_000
)

var (
	// Claude Code gives these models the long window only if it is asked for.
	claudeOptionallyLong = regexp.MustCompile(`claude-(opus|sonnet)-4[-.]6`)
	// With these and older ones, it waits for the provider's refusal.
	claudeShort = regexp.MustCompile(`claude-(3|(opus|sonnet|haiku)-4([-.][0-5]\b|[-@]20\d{6}|$))`)
	claudeNamed = regexp.MustCompile(`claude-[a-z]+-\d`)
)

// asksForLongWindow goes by a header that only the older Claude models need.
func (r Request) asksForLongWindow() bool {
	return strings.Contains(strings.Join(r.Header.Values("Anthropic-Beta"), ","), "context-1m")
}

// IsClaude reports whether a model's id names one of Anthropic's.
func IsClaude(model string) bool {
	return claudeNamed.MatchString(model) || claudeShort.MatchString(model)
}

// claudeCodeLimit takes Tokens for its auto-compact window.
func claudeCodeLimit(r Request, set Settings) Limit {
	const (
		summaryRoom = 20_000
		// It compacts, or else stops, this far under the window less that room.
		compactingLead, stoppingLead = 13_000, 3_000
		// tunedWindow is the auto-compact window of the models that always have the long window.
		tunedWindow = 400_000
	)
	window, compactsAhead := claudeLongWindow, true
	switch {
	case claudeShort.MatchString(r.Model), claudeOptionallyLong.MatchString(r.Model):
		if !r.asksForLongWindow() {
			window = claudeWindow
		}
		compactsAhead = window == claudeWindow && claudeOptionallyLong.MatchString(r.Model)
	case IsClaude(r.Model) && set.Share == 0:
		set.Tokens = cmp.Or(set.Tokens, tunedWindow)
	}
	window = cmp.Or(set.Window, window)
	// Where it would wait for a refusal, the limit is still where it stops: compaction may be off in a setting that we can't see.
	if set.Off || (!compactsAhead && set.Tokens == 0) {
		return Limit{Tokens: window - summaryRoom - stoppingLead}
	}
	usable := min(window, cmp.Or(set.Tokens, window)) - summaryRoom
	return Limit{Tokens: min(usable-compactingLead, portion(usable, cmp.Or(set.Share, 1)))}
}

// codexWindows are those of its models that don't have the usual one.
var codexWindows = map[string]int{"gpt-6.2-sol": 500_000, "gpt-6.1-sol": 500_000, "gpt-6.1-terra": 500_000, "gpt-daybreak-red-latest": 372_000}

// codexLimit can be lowered, but neither raised past its share of the window nor turned off.
func codexLimit(r Request, set Settings) Limit {
	const usualWindow = 272_000
	most := portion(cmp.Or(set.Window, codexWindows[r.Model], usualWindow), 0.9)
	return Limit{Tokens: min(most, cmp.Or(set.Tokens, most))}
}

// geminiLimit is at most the window, since it sends nothing that it expects to overflow.
func geminiLimit(r Request, set Settings) Limit {
	window := 1 << 20
	if strings.HasPrefix(r.Model, "gemma-4") {
		window = 256_000
	}
	return Limit{Tokens: portion(window, min(cmp.Or(set.Share, 0.5), 1))}
}

// opencodeLimit is Kilo's too, which adds the setting for a share.
func opencodeLimit(r Request, set Settings) Limit {
	const longestReply, usualReserve = 32_000, 20_000
	if set.Off {
		return Limit{}
	}
	reply := cmp.Or(r.MaxOutput, longestReply)
	usable := r.Window - reply
	if r.MaxInput > 0 {
		usable = r.MaxInput - cmp.Or(set.Reserve, min(usualReserve, reply))
	}
	return Limit{Tokens: min(usable, portion(r.Window, cmp.Or(set.Share, 1)))}
}

func piLimit(r Request, set Settings) Limit {
	if set.Off {
		return Limit{}
	}
	return Limit{Tokens: r.Window - cmp.Or(set.Reserve, 16_384)}
}

func qwenLimit(r Request, set Settings) Limit {
	const reserve = 33_000
	limit := portion(r.Window, min(cmp.Or(set.Share, 0.85), 1))
	if r.Window > reserve {
		limit = min(limit, r.Window-reserve)
	}
	return Limit{Tokens: limit}
}

func clineLimit(r Request, set Settings) Limit {
	// It takes three characters for a token, where providers count about four.
	const realPerCounted = 0.75
	if set.Off {
		return Limit{}
	}
	return Limit{Tokens: portion(cmp.Or(r.MaxInput, portion(r.Window, 0.9)), 0.9*realPerCounted)}
}

// copilotLimit takes the Window of its settings for the input's alone.
func copilotLimit(r Request, set Settings) Limit {
	return Limit{Tokens: portion(cmp.Or(set.Window, r.MaxInput, r.Window-r.MaxOutput), cmp.Or(set.Share, 0.8))}
}

func aiderLimit(r Request, set Settings) Limit {
	const least, most = 1024, 8192
	byWindow := most
	if input := cmp.Or(r.MaxInput, r.Window); input > 0 {
		byWindow = min(max(input/16, least), most)
	}
	return Limit{Chat: cmp.Or(set.Tokens, byWindow)}
}

// rooLimit is where it drops half of its history, which can't be turned off.
// It names itself only to providers for which its user sets the window, and no request shows that.
func rooLimit(r Request, _ Settings) Limit {
	if r.Header.Get("Anthropic-Version") == "" || !IsClaude(r.Model) {
		return Limit{}
	}
	window := claudeWindow
	if r.asksForLongWindow() {
		window = claudeLongWindow
	}
	return Limit{Tokens: portion(window, 0.9) - r.MaxOutput}
}

func portion(tokens int, share float64) int { return int(float64(tokens)*share + 0.5) }
