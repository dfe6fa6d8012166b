package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"condenser/internal/agent/profile"
)

// Overflow is what a provider said of a request that was too large. Zero means that it did not say.
type Overflow struct {
	// Limit is the window, and Tokens the request's input alone, both as the provider counts.
	Limit, Tokens int
	// RanOut tells that the request was taken, and that its reply reached the end of the window.
	RanOut bool
	// Bytes and Pictures tell that the request had too many of those, which says nothing of the window.
	Bytes, Pictures bool
	// MostPictures is how many pictures and pages a request may hold.
	MostPictures int
	// Message counts from 1 to the one whose attachment is too large by itself.
	Message int
}

// InTokens reports whether the window was the cause.
func (o Overflow) InTokens() bool { return !o.Bytes && !o.Pictures }

// RanOutReason is the stop reason of a reply that reached the end of the window.
const RanOutReason = "model_context_window_exceeded"

// RanOut words such a reply as an error that ParseOverflow reads.
func RanOut(usage Usage) string {
	return fmt.Sprintf("%s: the request has %d tokens, and the maximum context length is %d", RanOutReason, usage.Input, usage.Input+usage.Output)
}

const (
	// Errors are short, but some servers quote the whole request after theirs. The complaint comes first.
	maxOverflowBytes  = 16 << 10
	maxComplaintBytes = 700
	// Anthropic takes only small pictures in a request that has more than this many.
	manyPictures = 20
	// A smaller number in an error is a status, an index or a count of something else.
	leastFigure = 1000
	// Windows are round, where an error's own code seldom is.
	windowStep = 8
)

// An overflow is recognized by a word for what is measured, such as "prompt", near a word for too much, such as "exceeds".
// The patterns see lower-case text with JSON's escapes undone; # stands for a number.
const (
	whole    = `(?:context|prompt|inputs?|sequence|conversation|history|messages?|request)`
	tooLarge = `too (?:long|lengthy|large|big|many|much)|exceed|overflow|surpass|beyond|(?:over|above|past) (?:the|its|this)|out of range|` +
		`(?:greater|longer|larger|bigger|more) than|(?:not|n't|no longer) fit|(?:must|should) (?:be|have) (?:less|fewer|shorter|under|below|<|\[|between|within)|` +
		`(?:not enough|insufficient|no|out of) (?:room|space)|limit (?:is|of|hit)|limit: ?#|` +
		`at most|no more than|up to #|limited to|maximum|reduce|shorten|is full|reached|exhausted|\d >| > \d|超过|超出|过长|超长`
	tokenWords = `tokens?\b|` + whole + `[ _-]?(?:window|length|len\b)|context[ _-]?(?:size|limit)|(?:length|size) of (?:the |your )?` + whole +
		`|model'?s? (?:context|window|length)|(?:in|into|for) the context|kv cache|上下文|长度`
	pictureWords = `\b(?:images?|pictures?|media|pages)\b`
	byteWords    = `\b(?:bytes?|[km]i?b|payload|body|entity|characters)\b|request[ _]size`

	// These name no measure, but say it of the whole request.
	wholeTooLarge = whole + `\W(is |was |are )?(too long|too lengthy|full)|(prompt|input|conversation|context)\W(is |was )?too (large|big)`
	wholeExceeds  = `\b(context|prompt|input|conversation|history|messages?)( size)? (exceed\w*|(does not|doesn't|no longer) fits?|is (over|above|beyond|(long|larg|bigg)er than))\b`
	// Some servers set the reply's cap to what is left of the window, and then complain that it is negative.
	noRoomForReply = `max\w*tokens must be at least 1, got -\d`
)

func near(subject string) string {
	return `(?s)(?:` + subject + `).{0,80}(?:` + tooLarge + `)|(?:` + tooLarge + `).{0,80}(?:` + subject + `)`
}

var (
	overflowCodes  = patterns(`context_?(length|window)_?exceeded|exceed_context_size|max_prompt_tokens_exceeded`)
	tooManyTokens  = patterns(near(tokenWords), wholeTooLarge, wholeExceeds, `too many messages|out of context|messages\W+array too long`, noRoomForReply)
	tooManyImages  = patterns(near(pictureWords))
	tooManyBytes   = patterns(near(byteWords), `(request|content)[ _](is )?too[ _](large|big)|^\W*413\b|(status|code|http|error)\W{0,4}413\b`)
	namesTheWindow = patterns(`context[ _-]?(window|length|size|limit)`)
	// These are cured by waiting or paying, though they too advise a shorter prompt.
	aboutAllowance = patterns(`rate.?limit|per (min|hour|day|month)|\b[io]?tp[md]\b|throttl|too many requests|resource_exhausted|quota|` +
		`credit|billing|balance|usage.limit|daily|weekly|monthly|please wait|again later|overloaded|expired|timed? ?out|deadline`)
	aboutTheReply = patterns(`(max|budget)\w*tokens|(output|completion|new) tokens|in the (output|completion)`)
	aboutTheInput = patterns(`\b(context|prompt|inputs?|messages|conversation)\b`, noRoomForReply)
	// No cut of the history mends a name, an id, a tool's definition or a sampling setting.
	aboutOneField = patterns(`\btools?[.\[]\d|[._](id|name|description)\b|logit_bias|logprobs|\bstop(_sequences)?\W*:`)
	// An outage or a lack of rights may be told in the same words as an overflow, but says nothing of what was sent.
	aboutWhatWasSent = patterns(`context|prompt|\binputs?\b|messages|conversation|too[ _](long|large|big|many)|上下文|长度`)
	errorCode        = profile.Pattern(`\b[a-z]+(_[a-z]+)*_(too_[a-z]+|exceeded|reached)\b|\btoo_many_[a-z]+`)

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
	loneLimitFigures = patterns(`(?:limit(?:ed)?|max(?:imum)?|at most|allowed|up to|than|window|<=? |\[\d,)(?: (?:of|is|to|length|size))*[ :=(]*#`)
	otherFigures     = patterns(` by |too many messages|array too long`)
	pictureFigures   = patterns(`(?:images|pages) > #`, `(?:at most|maximum of|more than|up to) # (?:pdf )?(?:image|picture|page)`)
	messageFigures   = patterns(`\bmessages\.#\.content`)

	number    = patterns(`(?:^|[\s(\[:=])#(?:[\s)\];"]|[.,](?:\D|$)|$)`)
	quotation = profile.Pattern(`["'](?:input|body|request)["']:`)
	// Validators call the value of any field "input".
	fieldName  = profile.Pattern(`"\w+":|invalid_request_error|: input should be (greater than)?`)
	jsonEscape = profile.Pattern(`\\+(u[0-9a-f]{4}|["nt])`)
)

// ParseOverflow reports whether an error's text says that the request did not fit the model. It may be a whole
// body, with JSON nested to any depth, or a message as an SDK words it.
func ParseOverflow(text string) (Overflow, bool) {
	text = plainError(text)
	complaint := complaintIn(text)
	onlyTheReply := aboutTheReply.match(complaint) && !aboutTheInput.match(complaint)
	otherCause := onlyTheReply || aboutAllowance.match(complaint) || aboutOneField.match(complaint)
	inTokens := tooManyTokens.match(complaint)
	statesWindow := inTokens && namesTheWindow.match(complaint) && limitFigures.figure(text) > 0
	countsTokens := inTokens && strings.Contains(complaint, "token")
	switch {
	case overflowCodes.match(text), statesWindow:
		return tokenOverflow(text, complaint), true
	case otherCause:
		return Overflow{}, false
	case countsTokens:
		return tokenOverflow(text, complaint), true
	case tooManyImages.match(complaint):
		return pictureOverflow(complaint), true
	case tooManyBytes.match(complaint):
		return Overflow{Bytes: true}, true
	case inTokens:
		return tokenOverflow(text, complaint), true
	}
	return Overflow{}, false
}

// complaintIn leaves out JSON's field names and whatever is quoted of the request, whose words are not the server's.
// It spells a code such as input_too_long as words.
func complaintIn(text string) string {
	if quoted := quotation().FindStringIndex(text); quoted != nil {
		text = text[:quoted[0]]
	}
	text = fieldName().ReplaceAllString(text, "")
	text = text[:min(len(text), maxComplaintBytes)]
	return errorCode().ReplaceAllStringFunc(text, func(code string) string { return strings.ReplaceAll(code, "_", " ") })
}

// MayBeAboutSize reports whether an error with that HTTP status can be an overflow, whatever words it shares with one.
func MayBeAboutSize(status int, text string) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusTooManyRequests:
		return false
	case http.StatusOK, http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return aboutWhatWasSent.match(complaintIn(plainError(text)))
}

func plainError(text string) string {
	return unescape(strings.ToLower(text[:min(len(text), maxOverflowBytes)]))
}

func tokenOverflow(text, complaint string) Overflow {
	found := Overflow{Limit: limitFigures.figure(text), RanOut: strings.Contains(text, RanOutReason)}
	requested := requestedFigures.figure(text) - outputFigures.figure(text)
	found.Tokens = cmp.Or(inputFigures.figure(text), max(requested, 0))
	countsSomethingElse := aboutTheReply.match(complaint) || otherFigures.match(complaint)
	if found.Limit > 0 || countsSomethingElse {
		return found
	}
	// In a wording that we don't know, the larger of two figures is the request and the smaller the limit.
	switch figures := largeNumbers(complaint); {
	case len(figures) == 2 && figures[0] != figures[1]:
		found.Limit, found.Tokens = min(figures[0], figures[1]), max(figures[0], figures[1])
	case len(figures) == 1 && figures[0] == loneLimitFigures.figure(complaint):
		found.Limit = figures[0]
	}
	if found.Limit%windowStep != 0 {
		return Overflow{RanOut: found.RanOut}
	}
	return found
}

func largeNumbers(text string) (found []int) {
	// Doubled spaces let two numbers share the one between them.
	for _, match := range number()[0].FindAllString(strings.ReplaceAll(text, " ", "  "), -1) {
		if n := number.figure(match); n >= leastFigure {
			found = append(found, n)
		}
	}
	return found
}

func pictureOverflow(complaint string) Overflow {
	found := Overflow{Pictures: true, MostPictures: pictureFigures.figure(complaint)}
	switch {
	case strings.Contains(complaint, "many-image"):
		found.MostPictures = manyPictures
	case found.MostPictures == 0 && messageFigures.match(complaint):
		found.Message = messageFigures.figure(complaint) + 1
	}
	return found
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

// A patternList is compiled on first use, to keep the program's start quick.
type patternList func() []*regexp.Regexp

func patterns(sources ...string) patternList {
	return sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, source := range sources {
			compiled = append(compiled, regexp.MustCompile(strings.ReplaceAll(source, "#", `(\d{1,3}(?:,\d{3})+|\d+)`)))
		}
		return compiled
	})
}

func (p patternList) match(text string) bool {
	return slices.ContainsFunc(p(), func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}

// figure is the last number of the first pattern that matches.
func (p patternList) figure(text string) int {
	for _, pattern := range p() {
		if match := pattern.FindStringSubmatch(text); match != nil {
			if n, err := strconv.ParseInt(strings.ReplaceAll(match[len(match)-1], ",", ""), 10, 32); err == nil {
				return int(n)
			}
		}
	}
	return 0
}
