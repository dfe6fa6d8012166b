package experiments

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A setter stores a decoded JSON value, or the default for nil. Its error reads on from the setting's name.
type setter func(s *Settings, value any) error

var setters = map[string]setter{
	"autoCondenseContext":       field(boolean, func(s *Settings) *bool { return &s.AutoCondenseContext }),
	"threshold":                 field(share, func(s *Settings) *float64 { return &s.Threshold }),
	"thresholdTokens":           field(tokenCount(100000), func(s *Settings) *int { return &s.ThresholdTokens }),
	"economy":                   field(boolean, func(s *Settings) *bool { return &s.Economy }),
	"cacheSeconds":              field(whole("seconds", 300), func(s *Settings) *int { return &s.CacheSeconds }),
	"warningThreshold":          field(share, func(s *Settings) *float64 { return &s.WarningThreshold }),
	"target":                    field(share, func(s *Settings) *float64 { return &s.Target }),
	"preserveRecent":            field(whole("messages", 20), func(s *Settings) *int { return &s.PreserveRecent }),
	"compressTools":             field(boolean, func(s *Settings) *bool { return &s.CompressTools }),
	"notifyUser":                field(boolean, func(s *Settings) *bool { return &s.NotifyUser }),
	"autoRecall":                field(boolean, func(s *Settings) *bool { return &s.AutoRecall }),
	"projectMemory":             field(boolean, func(s *Settings) *bool { return &s.ProjectMemory }),
	"keepDays":                  field(days, func(s *Settings) *int { return &s.KeepDays }),
	"summarizer.provider":       field(provider, func(s *Settings) *string { return &s.Summarizer.Provider }),
	"summarizer.baseUrl":        field(baseURL, func(s *Settings) *string { return &s.Summarizer.BaseURL }),
	"summarizer.model":          field(text, func(s *Settings) *string { return &s.Summarizer.Model }),
	"summarizer.apiKeyEnv":      field(variableName, func(s *Settings) *string { return &s.Summarizer.APIKeyEnv }),
	"summarizer.prompt":         field(text, func(s *Settings) *string { return &s.Summarizer.Prompt }),
	"summarizer.contextWindow":  field(whole("tokens", 128000), func(s *Settings) *int { return &s.Summarizer.ContextWindow }),
	"summarizer.inputPrice":     field(price, func(s *Settings) **float64 { return &s.Summarizer.InputPrice }),
	"summarizer.outputPrice":    field(price, func(s *Settings) **float64 { return &s.Summarizer.OutputPrice }),
	"summarizer.timeoutSeconds": field(timeout, func(s *Settings) *float64 { return &s.Summarizer.TimeoutSeconds }),
	"summarizer.waitSeconds":    field(wait, func(s *Settings) *float64 { return &s.Summarizer.WaitSeconds }),
}

func field[T any](read func(any) (T, error), in func(*Settings) *T) setter {
	return func(s *Settings, value any) (err error) {
		if value == nil {
			defaults := Default()
			*in(s) = *in(&defaults)
			return nil
		}
		*in(s), err = read(value)
		return err
	}
}

func boolean(value any) (bool, error) {
	if on, ok := value.(bool); ok {
		return on, nil
	}
	return false, mustBe(value, "true or false, without quotes")
}

func share(value any) (float64, error) {
	if n, ok := value.(float64); ok && n > 0 && n <= 1 {
		return n, nil
	}
	const want = "a share of the window, above 0 and at most 1"
	n, err := strconv.ParseFloat(strings.TrimRight(fmt.Sprint(value), "% "), 64)
	switch {
	case err == nil && n > 1 && n <= 100:
		return 0, mustBe(value, fmt.Sprintf("%s: for %g%%, write %.6g", want, n, n/100))
	case err == nil && n > 0 && n <= 1:
		return 0, mustBe(value, fmt.Sprintf("%s: write %g, without quotes", want, n))
	}
	return 0, mustBe(value, want+", such as 0.5")
}

// number reads a number that passes a test. want describes such a number to the user.
func number[T int | float64](want string, isValid func(float64) bool) func(any) (T, error) {
	return func(value any) (T, error) {
		if n, ok := value.(float64); ok && isValid(n) {
			return T(n), nil
		}
		return 0, mustBe(value, want)
	}
}

const maxSeconds = 24 * 60 * 60

var (
	timeout = number[float64](fmt.Sprint("a number of seconds, above 0 and at most ", maxSeconds), func(n float64) bool { return n > 0 && n <= maxSeconds })
	wait    = number[float64](fmt.Sprint("a number of seconds, from 0 to ", maxSeconds), func(n float64) bool { return n >= 0 && n <= maxSeconds })
	// days refuses zero, which could mean "keep nothing" as well as "keep everything".
	days = number[int]("a whole number of days above 0, such as 90, or null to keep every task", func(n float64) bool { return n > 0 && isWhole(n) })
)

func isWhole(n float64) bool { return n >= 0 && n <= math.MaxInt32 && n == math.Trunc(n) }

func whole(unit string, example int) func(any) (int, error) {
	return number[int](fmt.Sprintf("a whole number of %s, such as %d", unit, example), isWhole)
}

// tokenCount refuses a size in which no conversation fits, such as 200 for 200k. Zero is unset.
func tokenCount(example int) func(any) (int, error) {
	const least = 1000
	return func(value any) (int, error) {
		n, err := whole("tokens", example)(value)
		if n > 0 && n < least {
			return 0, mustBe(value, fmt.Sprintf("at least %d tokens: for %dk, write %d", least, n, n*1000))
		}
		return n, err
	}
}

func price(value any) (*float64, error) {
	if n, ok := value.(float64); ok && n >= 0 {
		return &n, nil
	}
	return nil, mustBe(value, "a number of dollars per million tokens, such as 0.25")
}

func text(value any) (string, error) {
	if s, ok := value.(string); ok {
		return strings.TrimSpace(s), nil
	}
	return "", mustBe(value, "text in double quotes")
}

func provider(value any) (string, error) {
	known := []string{ProviderAuto, ProviderBuiltin, ProviderEditor, ProviderOpenAI, ProviderAnthropic}
	name, _ := text(value)
	if name = strings.ToLower(name); slices.Contains(known, name) {
		return name, nil
	}
	remedy := `For another service with OpenAI's API, use "openai" and set summarizer.baseUrl`
	if near := nearest(name, known); near != "" {
		remedy = fmt.Sprintf("Did you mean %q?", near)
	}
	return "", mustBe(value, "one of "+strings.Join(known, ", ")+". "+remedy)
}

func baseURL(value any) (string, error) {
	const want = "an http or https address, such as http://localhost:11434/v1"
	address, _ := text(value)
	parsed, err := url.Parse(address)
	switch {
	case err == nil && parsed.User != nil:
		return "", errors.New("holds a user name or password: remove it, and " + keyRemedy)
	case err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "":
		return address, nil
	case strings.ContainsAny(address, "@?"): // where an address carries secrets
		return "", errors.New("must be " + want)
	}
	return "", mustBe(value, want)
}

const keyRemedy = "put the key in an environment variable, and that variable's name (such as OPENAI_API_KEY) in summarizer.apiKeyEnv"

var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	keyLike    = regexp.MustCompile(`\bsk-|[A-Za-z0-9]{24}`)
)

func variableName(value any) (string, error) {
	if name, _ := text(value); identifier.MatchString(name) && !keyLike.MatchString(name) {
		return name, nil
	}
	return "", errors.New("must be a variable's bare name, not a key or a $reference: " + keyRemedy)
}

func mustBe(value any, want string) error {
	return fmt.Errorf("is %s, but must be %s", show(value), want)
}

// show renders a value for a message, unless it is long or may be or hold a key.
func show(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		if keyLike.MatchString(value) || len(value) > 80 {
			return "(text not shown)"
		}
		return strconv.Quote(value)
	}
	literal, _ := json.Marshal(value)
	return string(literal)
}
