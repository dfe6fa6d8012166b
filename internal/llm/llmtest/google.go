package llmtest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// googleRoute holds the model and the method, for Gemini and for Claude on Vertex. Gemini CLI's sign-in has no model there.
	googleRoute = regexp.MustCompile(`(?:/models/([^/:]+)|/v1internal):(\w+)$`)
	// signsCalls matches the models that need their calls' thought signatures back.
	signsCalls = regexp.MustCompile(`^gemini-([3-9]|\d\d)`)
)

// readGoogleRoute takes what Google's routes say in the path, and what Gemini names in its own way.
func (r *Request) readGoogleRoute(path string) {
	match := googleRoute.FindStringSubmatch(path)
	if match == nil {
		return
	}
	r.Model, r.Stream, r.onGoogle = cmp.Or(match[1], r.Model), strings.HasPrefix(match[2], "stream"), true
	root := gjson.ParseBytes(r.Body)
	r.MaxTokens = max(r.MaxTokens, int(root.Get("generationConfig.maxOutputTokens").Int()))
	for _, name := range root.Get("tools.#.functionDeclarations.#.name|@flatten").Array() {
		r.Tools = append(slices.DeleteFunc(r.Tools, func(name string) bool { return name == "" }), name.Str)
	}
}

func (r *report) gemini(contents []gjson.Result) (due []string) {
	for at, content := range contents {
		role := content.Get("role").Str
		r.when(role != "user" && role != "model", "content %d: the role %q is unknown", at, role)
		r.when(at == 0 && role != "user", "the first content is not the user's")
		r.when(!content.Get("parts.0").Exists(), "content %d: parts must not be empty", at)
		var calls, responses []string
		for _, part := range content.Get("parts").Array() {
			if call := part.Get("functionCall"); call.Exists() {
				calls = append(calls, call.Get("name").Str)
			}
			if response := part.Get("functionResponse"); response.Exists() {
				responses = append(responses, response.Get("name").Str)
				r.when(!response.Get("response").IsObject(), "content %d: a function's response is not an object", at)
			}
		}
		slices.Sort(calls)
		slices.Sort(responses)
		r.when(!slices.Equal(due, responses), "content %d: the function responses %v do not match the calls %v", at, responses, due)
		due = calls
	}
	return due
}

// unsignedSteps lists the steps since the user last spoke whose first call lacks its thought signature.
func (r Request) unsignedSteps() []string {
	var found report
	for at, content := range slices.Backward(gjson.GetBytes(r.Body, "contents").Array()) {
		if content.Get("role").Str == "user" && !content.Get("parts.#(functionResponse)").Exists() {
			break
		}
		call := content.Get("parts.#(functionCall)")
		isUnsigned := call.Exists() && call.Get("thoughtSignature").Str == ""
		found.when(isUnsigned && signsCalls.MatchString(r.Model), "content %d: Function call is missing a thought_signature", at)
	}
	return found
}

func (a *answer) geminiChunk(parts ...object) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
	return object{"candidates": []object{candidate}, "modelVersion": a.request.Model, "responseId": a.id("resp-")}
}

// geminiEnding is the last chunk: the given parts, then the calls, with the usage.
func (a *answer) geminiEnding(parts ...object) object {
	for i, call := range a.Calls {
		part := object{"functionCall": object{"name": call.Name, "args": json.RawMessage(call.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = a.id("c2ln")
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		parts = []object{{"text": ""}}
	}
	chunk := a.geminiChunk(parts...)
	chunk["candidates"].([]object)[0]["finishReason"] = a.ending("STOP", "MAX_TOKENS", "SAFETY", "STOP")
	if u := a.usage; !a.server.config.NoUsage {
		chunk["usageMetadata"] = object{
			"promptTokenCount": u.Input, "cachedContentTokenCount": u.CacheRead, "candidatesTokenCount": u.Output, "totalTokenCount": u.Input + u.Output,
		}
	}
	return chunk
}

func (a *answer) geminiResponse() object {
	var parts []object
	if a.Thinking != "" {
		parts = append(parts, object{"text": a.Thinking, "thought": true})
	}
	if a.speaks() {
		parts = append(parts, object{"text": a.Text})
	}
	return a.geminiEnding(parts...)
}

func (a *answer) streamGemini() {
	data := func(text string) { a.send("data: " + text + "\r\n\r\n") }
	if a.Thinking != "" {
		data(encode(a.geminiChunk(object{"text": a.Thinking, "thought": true})))
	}
	say := func(text string) { data(encode(a.geminiChunk(object{"text": text}))) }
	fail := func() { data(errorBody(a.request.API, 500, a.StreamError, "")) }
	if a.speaks() && !a.pieces(a.Text, say, fail) {
		return
	}
	data(encode(a.geminiEnding()))
}
