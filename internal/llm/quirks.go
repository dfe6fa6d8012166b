package llm

import (
	"net/http"
	"regexp"
	"slices"

	"condenser/internal/agent"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// quirk is a parameter on which compatible servers disagree. A server's complaint about it is free and says what
// to change, so the request is mended and sent again within the same attempt.
type quirk struct {
	api       string
	complaint *regexp.Regexp
	mend      func(body []byte) []byte
}

const unsupported = `(?is)(unsupported|unrecognized|unknown|not supported|not permitted|extra_forbidden)`

func complaintAbout(parameter string) *regexp.Regexp {
	return regexp.MustCompile(unsupported + `.{0,60}\b` + parameter + `\b|\b` + parameter + `\b.{0,60}` + unsupported)
}

var (
	// OpenAI's reasoning models refuse max_tokens, while Ollama and others silently ignore its successor.
	openAIModel = regexp.MustCompile(`^(o\d|gpt-([5-9]|\d\d+\b))`)

	quirks = []*quirk{
		{OpenAIChat, regexp.MustCompile(`(?i)use .?max_completion_tokens`), rename("max_tokens", "max_completion_tokens")},
		{OpenAIChat, complaintAbout("max_completion_tokens"), rename("max_completion_tokens", "max_tokens")},
		{OpenAIChat, complaintAbout("stream_options"), drop("stream_options")},
		{OpenAIChat, regexp.MustCompile(`verified to stream`), drop("stream", "stream_options")},
		{Responses, regexp.MustCompile(`verified to stream`), drop("stream")},
		// Codex's ChatGPT back end takes no cap on the output.
		{Responses, complaintAbout("max_output_tokens"), drop("max_output_tokens")},
		{Anthropic, regexp.MustCompile(`(?i)output_config|effort`), drop("output_config")},
		{OpenAIChat, regexp.MustCompile(`(?i)effort`), drop("reasoning_effort")},
		{Responses, regexp.MustCompile(`(?i)effort`), drop("reasoning.effort")},
	}
)

func rename(from, to string) func([]byte) []byte {
	return func(body []byte) []byte {
		if value := gjson.GetBytes(body, from); value.Exists() {
			body, _ = sjson.SetRawBytes(drop(from)(body), to, []byte(value.Raw))
		}
		return body
	}
}

func drop(names ...string) func([]byte) []byte {
	return func(body []byte) []byte {
		for _, name := range names {
			body, _ = sjson.DeleteBytes(body, name)
		}
		return body
	}
}

// effortField is where a model that reasons unasked is told to keep that short, as reasoning counts against the cap.
func (x *exchange) effortField() string {
	reasons := openAIModel.MatchString(family(x.Model))
	switch {
	case x.API == Anthropic && lineageOf(x.Model).since("claude", 5, 0):
		return "output_config.effort"
	case x.API == OpenAIChat && reasons:
		return "reasoning_effort"
	case x.API == Responses && reasons:
		return "reasoning.effort"
	}
	return ""
}

// quirks returns those that the server has shown so far. The list is only ever added to.
func (c *client) quirks() []*quirk {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.learned
}

func (x *exchange) adapt(body []byte, applied []*quirk) []byte {
	if x.API == OpenAIChat && x.base.Host != "api.openai.com" && !openAIModel.MatchString(x.Model) {
		body = rename("max_completion_tokens", "max_tokens")(body)
	}
	if field := x.effortField(); field != "" {
		body, _ = sjson.SetBytes(body, field, "low")
	}
	body = agent.AddRequired(x.API, x.Header, body)
	for _, q := range applied {
		body = q.mend(body)
	}
	return body
}

// learn reports whether the rejection names a quirk that the rejected request did not allow for.
func (x *exchange) learn(status int, text string, applied []*quirk) bool {
	if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
		return false
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, q := range quirks {
		if q.api == x.API && q.complaint.MatchString(text) {
			if !slices.Contains(x.learned, q) {
				x.learned = append(x.learned, q)
			}
			return !slices.Contains(applied, q)
		}
	}
	return false
}
