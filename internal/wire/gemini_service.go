package wire

import (
	"cmp"
	"regexp"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

var geminiRoute = regexp.MustCompile(`^(.*?)(?:/(?:models|tunedModels)/([^/:]+))?:(generateContent|streamGenerateContent|countTokens)$`)

func (gemini) route(path string) (Route, bool) {
	match := geminiRoute.FindStringSubmatch(path)
	if match == nil {
		return Route{}, false
	}
	return Route{Base: match[1], Model: match[2], Streams: match[3] == "streamGenerateContent", Counts: match[3] == "countTokens"}, true
}

func (gemini) readRequest(r *Request) error {
	// The sign-in's route, and the count of a whole request, wrap the request in a field.
	r.Model = cmp.Or(r.Model, r.Field("model").Str)
	for _, wrapper := range []string{"request", "generateContentRequest"} {
		if inner := r.fields[wrapper].fields; inner != nil {
			r.fields, r.OwnClient = inner, wrapper == "request"
		}
	}
	if r.Field("cachedContent", "cached_content").Exists() {
		return ErrServerState
	}
	r.System = r.rawField("systemInstruction", "system_instruction")
	if tools := r.Field("tools"); chat.Flatten(tools.Raw, "functionDeclarations") != "" || tools.Get("0.functionDeclarations.0").Exists() {
		r.Tools = []byte(tools.Raw)
	}
	r.MaxOutput = max(0, int(field(r.Field("generationConfig", "generation_config"), "maxOutputTokens").Int()))
	choice := field(r.Field("toolConfig", "tool_config"), "functionCallingConfig")
	r.ForcesTool = choice.Get("mode").Str == "ANY" && len(field(choice, "allowedFunctionNames").Array()) == 1
	r.WantsVerdict = r.Tools == nil && field(r.Field("generationConfig", "generation_config"), "responseJsonSchema").Exists()
	return r.readHistory()
}

// readReply never finds a stream complete, as any later chunk may bring newer usage.
func (gemini) readReply(r *Reply, chunk gjson.Result) {
	if wrapped := chunk.Get("response"); wrapped.IsObject() {
		chunk = wrapped
	}
	r.addUsage(chunk.Get("usageMetadata"))
	for _, part := range chunk.Get("candidates.0.content.parts").Array() {
		r.Begun = r.Begun || holdsAnything(part)
		switch {
		case part.Get("thought").Bool():
			r.Reasoned = true
		case part.Get("functionCall").Exists():
			r.Stop = CalledTool
		default:
			r.say(part.Get("text").Str)
		}
	}
	r.stop(chat.First(chunk, "candidates.0.finishReason", "promptFeedback.blockReason").Str)
}
