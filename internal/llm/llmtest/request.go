package llmtest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/tokens"
)

const (
	messageTokens = 3
	// The least that a provider charges for a picture.
	pictureTokens   = 85
	signaturePrefix = "llmtest-"
)

var (
	// Fields that a model doesn't read as text.
	unread = map[string]bool{
		"type": true, "role": true, "id": true, "call_id": true, "tool_use_id": true, "tool_call_id": true, "status": true,
		"phase": true, "signature": true, "thoughtSignature": true, "encrypted_content": true, "cache_control": true, "data": true, "file_data": true,
	}
	countingRoute  = regexp.MustCompile(`(/count_tokens|/input_tokens|:countTokens)$`)
	reasoningModel = regexp.MustCompile(`^(o\d|gpt-5)`)
)

// Request is a model request as the server received it.
type Request struct {
	// Number counts from 1.
	Number    int
	API, Path string
	// At is when its body had arrived.
	At        time.Time
	Header    http.Header
	Body      []byte
	Model     string
	Stream    bool
	MaxTokens int
	// System is the system prompt. Text is all the other messages' text, a line apart.
	System, Text string
	// Tools names the tools on offer.
	Tools []string
	// Tokens is the input as this provider counts it.
	Tokens   int
	Pictures int
	widest   int
	// Rejected is why the provider turned it away, if it did.
	Rejected string
	// Cancelled tells that the client hung up while the reply was held back.
	Cancelled bool
	// Counts marks a request to a route that only counts tokens.
	Counts bool
	// Compacts marks a request that has OpenAI compact the history. It is answered with a sealed item, whatever the reply's text.
	Compacts bool

	// onGoogle tells that the model was in the path.
	onGoogle bool
}

func readRequest(api string, r *http.Request, body []byte, ratio float64) Request {
	root := gjson.ParseBytes(body)
	request := Request{
		At: time.Now(), API: api, Path: r.URL.RequestURI(), Header: r.Header.Clone(), Body: body,
		Model: root.Get("model").Str, Stream: root.Get("stream").Bool(),
		MaxTokens: int(max(root.Get("max_tokens").Int(), root.Get("max_completion_tokens").Int(), root.Get("max_output_tokens").Int())),
	}
	var system, rest reading
	system.add(root.Get("system"))
	system.add(root.Get("instructions"))
	system.add(root.Get("systemInstruction"))
	messages := history(api, root)
	for _, message := range messages {
		if role := message.Get("role").Str; role == "system" || role == "developer" {
			system.add(message)
		} else {
			rest.add(message)
		}
	}
	request.System, request.Text = system.String(), rest.String()
	count := tokens.Count(request.System) + tokens.Count(request.Text) + rest.pictures*pictureTokens + len(messages)*messageTokens
	for _, tool := range root.Get("tools").Array() {
		request.Tools = append(request.Tools, tool.Get("name").Str+tool.Get("function.name").Str)
		if !isDeferred(tool, body) {
			count += tokens.Count(tool.Get("@ugly").Raw)
		}
	}
	request.Tokens, request.Pictures = scale(count, ratio), rest.pictures
	request.readGoogleRoute(r.URL.Path)
	request.Counts = countingRoute.MatchString(r.URL.Path)
	request.Compacts = root.Get(`input.#(type=="compaction_trigger")`).Exists()
	request.widest = rest.widest
	return request
}

func scale(count int, ratio float64) int { return int(math.Ceil(float64(count) * ratio)) }

func history(api string, root gjson.Result) []gjson.Result {
	switch api {
	case llm.Responses:
		return root.Get("input").Array()
	case llm.Gemini:
		return append(root.Get("contents").Array(), root.Get("request.contents").Array()...)
	}
	return root.Get("messages").Array()
}

// reading gathers what a model would read of any JSON.
type reading struct {
	lines    []string
	pictures int
	// widest is the longest side of any picture, in pixels.
	widest int
}

func (r *reading) String() string { return strings.Join(r.lines, "\n") }

func (r *reading) add(value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		r.lines = append(r.lines, value.Str)
	case !value.IsArray() && !value.IsObject():
	case strings.Contains(value.Get("type").Str, "image"), strings.HasPrefix(value.Get("inlineData.mimeType").Str, "image/"):
		r.pictures, r.widest = r.pictures+1, max(r.widest, longestSide(value.Get("source.data").Str))
	default:
		for key, child := range value.ForEach {
			if !unread[key.Str] {
				r.add(child)
			}
		}
	}
}

func (r Request) parameterFaults() []string {
	var found report
	root := gjson.ParseBytes(r.Body)
	found.when(r.Model == "", "model: field required")
	switch r.API {
	case llm.Anthropic:
		found.when(r.MaxTokens < 1 && !r.Counts, "max_tokens: field required")
		found.when(!r.onGoogle && r.Header.Get("Anthropic-Version") == "", "anthropic-version: header is required")
		found.when(r.onGoogle && !root.Get("anthropic_version").Exists(), "anthropic_version: field required")
		found.when(r.onGoogle && root.Get("model").Exists(), "model: extra inputs are not permitted")
	case llm.Gemini:
		found = append(found, r.unsignedSteps()...)
	case llm.OpenAIChat:
		found.when(strictTemplate.MatchString(r.Model) && !Alternates(r.Body), "conversation roles must alternate user/assistant/user/assistant")
		found.when(root.Get("stream_options").IsObject() && !r.Stream, "stream_options is only allowed when stream is enabled")
		found.when(root.Get("max_tokens").Exists() && reasoningModel.MatchString(r.Model),
			"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case llm.Responses:
		found.when(r.MaxTokens > 0 && r.MaxTokens < 16, "max_output_tokens: expected a value >= 16")
	}
	return found
}

// sign seals thinking, and with bound also everything before its message, earlier thinking and deferred tools aside.
func (r Request) sign(thinking string, at int, bound bool) string {
	sealed := reading{lines: []string{thinking}}
	if bound {
		sealed.add(gjson.GetBytes(r.Body, "system")) // r.System also has the system messages that come later
		for _, tool := range gjson.GetBytes(r.Body, "tools").Array() {
			if !tool.Get("defer_loading").Bool() {
				sealed.lines = append(sealed.lines, tool.Get("name").Str)
			}
		}
		for _, message := range history(r.API, gjson.ParseBytes(r.Body))[:at] {
			for _, block := range message.Get("content").Array() {
				if !isThinking(block) {
					sealed.add(block)
				}
			}
		}
	}
	// Clients may reorder a block's fields.
	slices.Sort(sealed.lines)
	return fmt.Sprintf("%s%x", signaturePrefix, sha256.Sum256([]byte(sealed.String())))
}

// signatureFaults checks the signatures that this package made; it can't judge others.
func (r Request) signatureFaults(bound bool) []string {
	var found report
	for at, message := range history(r.API, gjson.ParseBytes(r.Body)) {
		for _, block := range message.Get("content").Array() {
			if signature := block.Get("signature").Str; strings.HasPrefix(signature, signaturePrefix) {
				found.when(signature != r.sign(block.Get("thinking").Str, at, bound), "message %d: Invalid `signature` in `thinking` block", at)
			}
		}
	}
	return found
}
