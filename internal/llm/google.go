package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/sjson"
)

// This file makes the calls that Google hosts, where the model is in the path.

const vertexVersion = "vertex-2023-10-16"

// gemini asks for the reply in one piece, which needs no SDK.
func (x *exchange) gemini(ctx context.Context, r Request) (Reply, error) {
	type object = map[string]any
	request := object{"contents": []object{{"role": "user", "parts": []object{{"text": r.Prompt}}}}}
	if r.System != "" {
		request["systemInstruction"] = object{"parts": []object{{"text": r.System}}}
	}
	if r.MaxTokens > 0 {
		request["generationConfig"] = object{"maxOutputTokens": r.MaxTokens}
	}
	body, _ := json.Marshal(request) // strings and numbers always encode
	address := x.root() + "/models/" + url.PathEscape(x.Model) + ":generateContent"
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	call.Header.Set("Content-Type", "application/json")
	if x.Key != "" {
		call.Header.Set("X-Goog-Api-Key", x.Key)
	}
	response, err := x.Do(call)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	return x.gather(func() ([]byte, error) { return nil, io.EOF })
}

// claudeHost sends the Anthropic SDK's request on, to Vertex's route where the base URL is Vertex's.
type claudeHost struct{ *exchange }

func (h claudeHost) Do(call *http.Request) (*http.Response, error) {
	if !strings.HasSuffix(h.base.Path, "/publishers/anthropic") {
		return h.exchange.Do(call)
	}
	body, err := io.ReadAll(call.Body)
	if err != nil {
		return nil, err
	}
	body, _ = sjson.SetBytes(drop("model")(body), "anthropic_version", vertexVersion)
	call.Body = io.NopCloser(bytes.NewReader(body))
	call.URL.Path = h.base.Path + "/models/" + h.Model + ":streamRawPredict"
	return h.exchange.Do(call)
}
