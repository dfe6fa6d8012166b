package llmtest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/tokens"
)

const (
	anthropicPictures = 100
	// Past manyPictures, Anthropic takes none with a side longer than manyPicturesSide.
	manyPictures, manyPicturesSide = 20, 2000
	anthropicBytes                 = 32 << 20
)

// From Claude 4.5 on, the input and max_tokens together may exceed the window.
var overrunsWindow = regexp.MustCompile(`^claude-[a-z]+-(4-[5-9]|[5-9])`)

// refuseSize is the provider's answer to a request that is too large in bytes, pictures or tokens.
func (s *Server) refuseSize(r Request) (Reply, string) {
	mostPictures, mostBytes := s.config.MaxPictures, s.config.MaxBytes
	if r.API == llm.Anthropic {
		mostPictures, mostBytes = cmp.Or(mostPictures, anthropicPictures), cmp.Or(mostBytes, anthropicBytes)
	}
	if mostBytes > 0 && len(r.Body) > mostBytes {
		const status = http.StatusRequestEntityTooLarge
		return Reply{Status: status, Body: errorBody(r.API, status, "Request exceeds the maximum size", "")}, fmt.Sprint("overflow: ", len(r.Body), " bytes")
	}
	if mostPictures > 0 && r.Pictures > mostPictures {
		return r.reject(fmt.Sprintf("Too much media: 0 document pages + %d images > %d", r.Pictures, mostPictures))
	}
	if r.API == llm.Anthropic && r.Pictures > manyPictures && r.widest > manyPicturesSide {
		return r.reject("At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels")
	}
	output, window := r.MaxTokens, s.config.Window
	if s.config.InputOnly || r.API == llm.Responses || r.API == llm.Gemini || overrunsWindow.MatchString(r.Model) {
		output = 0
	}
	if window == 0 || r.Tokens+output <= window {
		return Reply{}, ""
	}
	reason := fmt.Sprintf("overflow: %d tokens of input and %d of output in a window of %d", r.Tokens, output, window)
	if s.config.Overflow != nil {
		return s.config.Overflow(window, r.Tokens), reason
	}
	return overflow(r.API, window, r.Tokens, output), reason
}

// longestSide is 0 for all but a PNG.
func longestSide(data string) int {
	size, _ := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	return max(size.Width, size.Height)
}

// runOut ends a reply at the window's end.
func (a *answer) runOut() {
	room := a.server.config.Window - a.request.Tokens
	if a.server.config.Window > 0 && overrunsWindow.MatchString(a.request.Model) && a.usage.Output > room {
		a.Text, a.ranOut, a.usage.Output = tokens.Head(a.Text, room), true, room
	}
}

// callFaults are the rules that a call made beside an agent, with its headers, may break.
func (r Request) callFaults() []string {
	var found report
	root := gjson.ParseBytes(r.Body)
	if r.Header.Get("X-OpenAI-Internal-Codex-Responses-Lite") != "" {
		found.when(root.Get("reasoning.context").Str != "all_turns", "this header requires `reasoning.context` to be all_turns")
		found.when(root.Get("parallel_tool_calls").Type != gjson.False, "this header requires `parallel_tool_calls` to be false")
	}
	subscription := strings.Contains(r.Header.Get("Authorization"), "sk-ant-oat")
	found.when(subscription && !strings.Contains(r.System, "Claude Code"), "This credential is only authorized for use with Claude Code")
	return found
}

// isDeferred reports whether a tool is still out of the context.
func isDeferred(tool gjson.Result, body []byte) bool {
	reference := regexp.MustCompile(`"tool_name":\s*` + regexp.QuoteMeta(tool.Get("name").Raw))
	return tool.Get("defer_loading").Bool() && !reference.Match(body)
}

func (s *Server) listModels(w http.ResponseWriter) {
	model := object{"id": "test-model", "object": "model"}
	if s.config.ListsWindow {
		model["max_model_len"] = s.config.Window
	}
	writeJSON(w, object{"object": "list", "data": []object{model}})
}
