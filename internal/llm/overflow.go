package llm

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Overflow is what a provider said of a request that was too large. Zero means that it did not say.
type Overflow struct {
	// Limit is the window, and Tokens the request's input alone, both as the provider counts.
	Limit, Tokens int
	// Bytes tells that the request was too large in bytes, which says nothing of the window.
	Bytes bool
}

// Errors are short, but some servers quote the whole request after theirs.
const maxOverflowBytes = 16 << 10

// The patterns see lower-case text with JSON's escapes undone; # stands for a number.
var (
	rateLimitSigns = patterns(
		`rate.?limit|per min|per day|\b[io]?tp[md]\b|throttl|too many requests|resource_exhausted|quota`,
	)
	overflowSigns = patterns(
		`(prompt|input)( is)? too long`,
		`context_length_exceeded|exceed_context_size|context_window_exceeded|contextwindowexceeded|model_max_prompt_tokens_exceeded`,
		`exceed(s|ed)? (the |this )?(model'?s? )?(available |max |maximum )?(context|token) (limit|window|length|size)`,
		`maximum (context|prompt) length|context (size|length|window) (has been |was )?exceeded|context window exceeds`,
		`(greater|longer) than the (model's )?(context|maximum model) length|context length of only`,
		`input token count.{0,40} exceeds the maximum|prompt token count of # exceeds|input tokens exceed the configured limit`,
		`reduce the length of the messages|input prompt \(# tokens\) is too long`,
	)
	// These count bytes, so any figures in them are not tokens.
	tooManyBytesSigns = patterns(
		`request_too_large|(request entity|payload|content) too large|^\W*413\b|(status|code|http|error)\W{0,4}413\b`,
	)
	limitFigures = patterns(
		`> # maximum`, `context limit: # \+ # > #`, `maximum (?:context|prompt) length (?:is|of) #`, `n_ctx"?: ?#`,
		`(?:tokens allowed|context size|context length|model length of) \(?#`, `exceeds (?:the )?limit of #`, `configured limit of #`,
		`context length of only #`, `# maximum context length`, `model token limit: #`,
	)
	inputFigures = patterns(
		`too long: # tokens`, `context limit: # \+`, `messages resulted in #`, `(?:request has|prompt contains) # (?:input )?tokens`,
		`token count (?:\(|of )#`, `n_prompt_tokens"?: ?#`, `(?:request|input|prompt) \(# tokens\)`, `request contains # tokens`,
	)
	// A total that includes the room asked for the reply.
	requestedFigures = patterns(`you requested (?:about )?#(?: tokens|[^\w, ]|$)`)
	outputFigures    = patterns(`# (?:in|for) the (?:completion|output)`)

	jsonEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\+(u[0-9a-f]{4}|["nt])`) })
)

// ParseOverflow reports whether an error's text says that the request did not fit the model. It may be a whole
// body, with JSON nested to any depth, or a message as an SDK words it.
func ParseOverflow(text string) (Overflow, bool) {
	text = unescape(strings.ToLower(text[:min(len(text), maxOverflowBytes)]))
	if !matches(overflowSigns(), text) {
		bytes := matches(tooManyBytesSigns(), text) && !matches(rateLimitSigns(), text)
		return Overflow{Bytes: bytes}, bytes
	}
	found := Overflow{Limit: figure(limitFigures(), text), Tokens: figure(inputFigures(), text)}
	if found.Tokens == 0 {
		found.Tokens = max(figure(requestedFigures(), text)-figure(outputFigures(), text), 0)
	}
	// Rate limits also advise shorter prompts, but they state no window.
	if found.Limit == 0 && matches(rateLimitSigns(), text) {
		return Overflow{}, false
	}
	return found, true
}

func unescape(text string) string {
	return jsonEscape().ReplaceAllStringFunc(text, func(escape string) string {
		switch escape = strings.TrimLeft(escape, `\`); escape[0] {
		case 'u':
			code, _ := strconv.ParseUint(escape[1:], 16, 16)
			return string(rune(code))
		case '"':
			return escape
		}
		return " "
	})
}

// patterns compiles on first use, to keep the program's start quick.
func patterns(sources ...string) func() []*regexp.Regexp {
	return sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, source := range sources {
			compiled = append(compiled, regexp.MustCompile(strings.ReplaceAll(source, "#", `(\d{1,3}(?:,\d{3})+|\d+)`)))
		}
		return compiled
	})
}

func matches(signs []*regexp.Regexp, text string) bool {
	for _, sign := range signs {
		if sign.MatchString(text) {
			return true
		}
	}
	return false
}

// figure is the last number of the first pattern that matches.
func figure(figures []*regexp.Regexp, text string) int {
	for _, pattern := range figures {
		if match := pattern.FindStringSubmatch(text); match != nil {
			if n, err := strconv.ParseInt(strings.ReplaceAll(match[len(match)-1], ",", ""), 10, 32); err == nil {
				return int(n)
			}
		}
	}
	return 0
}
