package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

const (
	maxMessageRunes = 400
	// Shorter keys are placeholders such as "none", and hiding those would garble the message.
	minSecretBytes = 8
)

var (
	secretName = regexp.MustCompile(`(?i)auth|key|token|secret|cookie|password|sig`)
	// These come with status 429, but waiting doesn't cure them.
	outOfCredit = regexp.MustCompile(`insufficient_quota|billing_hard_limit|usage_limit_reached|spend_limit`)
	// An error inside a stream has no status: its type tells whether the request itself was at fault.
	requestAtFault = regexp.MustCompile(`invalid_request|invalid_prompt|authentication_error|permission_error|usage_not_included|"code":\s*4(0[0-7]|1\d)\b`)
)

// Error is a failed call. It holds no key.
type Error struct {
	// Message is a sentence for the user.
	Message string
	// Status is the HTTP status of a rejection, else 0.
	Status int
	// Body is the server's own text.
	Body string
	// Retryable tells that the same request may succeed later, and RetryAfter how long the server asked us to wait.
	Retryable  bool
	RetryAfter time.Duration
	// Started tells that the model had begun its reply, so the call is billed.
	Started bool
}

func (e *Error) Error() string { return e.Message }

// OverflowOf is ParseOverflow for an error from any Client.
func OverflowOf(err error) (Overflow, bool) {
	failure, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return ParseOverflow(err.Error())
	case failure.Status == http.StatusTooManyRequests:
		return Overflow{}, false
	}
	return ParseOverflow(failure.Body + "\n" + failure.Message)
}

func (x *exchange) rejection(resp *http.Response, body string) *Error {
	status := resp.StatusCode
	body = x.scrub(body)
	message := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", x.base.Host, status, http.StatusText(status)))
	if detail := Gist(body); detail != "" {
		message += ": " + detail
	}
	switch {
	case status == http.StatusUnauthorized && len(x.secrets()) == 0:
		message += " (no API key was given)"
	case status == http.StatusUnauthorized:
		message += " (check the API key)"
	case status == http.StatusNotFound:
		message += " (check the model's name and the base URL, which often ends in /v1)"
	case status/100 == 3:
		message += " (a redirect to another host is not followed: set the base URL to the final address)"
	}
	retryable := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
	if advice, err := strconv.ParseBool(resp.Header.Get("X-Should-Retry")); err == nil && status != http.StatusUnauthorized {
		retryable = advice
	}
	return &Error{
		Message: message, Status: status, Body: body,
		Retryable: retryable && !outOfCredit.MatchString(body), RetryAfter: retryAfter(resp.Header),
	}
}

// errorInReply is for an error that came after status 200.
func (x *exchange) errorInReply(body string) *Error {
	body = x.scrub(body)
	_, overflow := ParseOverflow(body)
	turnedAway := overflow || requestAtFault.MatchString(body) || outOfCredit.MatchString(body)
	return &Error{
		Message: fmt.Sprintf("%s reported an error: %s", x.base.Host, Gist(body)), Body: body,
		Retryable: !turnedAway, Started: !turnedAway,
	}
}

func (x *exchange) unreachable(err error) *Error {
	// A *url.Error quotes the address, which may hold a secret.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return &Error{
		Message:   x.scrub(fmt.Sprintf("could not reach %s: %v", x.base.Host, err)),
		Retryable: !isLookup || !lookup.IsNotFound,
	}
}

func (x *exchange) wrongFormat() *Error {
	return &Error{Message: fmt.Sprintf("%s did not answer in the %s format (check the base URL, which often ends in /v1)", x.base.Host, x.API)}
}

// Gist is the human part of an error body, as one short line.
func Gist(body string) string {
	// Each proxy on the way may have wrapped the error in its own.
	const mostWrappings = 8
	for range mostWrappings {
		body = cmp.Or(messageIn(body), body)
	}
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return ""
	}
	words := strings.FieldsFunc(body, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxMessageRunes {
		return string(line[:maxMessageRunes]) + "…"
	}
	return string(line)
}

func messageIn(body string) string {
	if !chat.IsJSON(body) {
		return ""
	}
	for _, path := range []string{"error.metadata.raw", "error.message", "0.error.message", "error", "message", "detail"} {
		if text := gjson.Get(body, path).Str; text != "" {
			return text
		}
	}
	return ""
}

func retryAfter(h http.Header) time.Duration {
	if wait, err := time.ParseDuration(h.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	if wait, err := time.ParseDuration(h.Get("Retry-After") + "s"); err == nil {
		return max(wait, 0)
	}
	if when, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

// scrub hides the endpoint's credentials, which some servers quote back.
func (x *exchange) scrub(text string) string {
	for _, secret := range x.secrets() {
		if len(secret) >= minSecretBytes {
			text = strings.NewReplacer(secret, "[key]", strings.ReplaceAll(secret, "/", `\/`), "[key]").Replace(text)
		}
	}
	return text
}

func (x *exchange) secrets() []string {
	password, _ := x.base.User.Password()
	found := slices.DeleteFunc([]string{x.Key, password}, func(value string) bool { return value == "" })
	for _, fields := range []map[string][]string{x.Header, x.base.Query()} {
		for name, values := range fields {
			for _, value := range values {
				if secretName.MatchString(name) {
					_, token, _ := strings.Cut(value, " ")
					found = append(found, cmp.Or(token, value))
				}
			}
		}
	}
	return found
}
