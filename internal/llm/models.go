package llm

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/wire"
)

const maxListBytes = 16 << 20

// windowFields are where servers state a model's window, the narrowest sense first.
var windowFields = []string{
	"max_input_tokens", "inputTokenLimit", "capabilities.limits.max_prompt_tokens", "loaded_context_length", "meta.n_ctx",
	"max_model_len", "context_length", "context_window", "max_context_length",
}

// pageParameters set how many models a list holds, where it is otherwise short.
var pageParameters = map[string]string{Anthropic: "limit", Gemini: "pageSize"}

// ListedWindow asks the endpoint for its list of models, and returns the window that it states for its Model, or 0.
func ListedWindow(ctx context.Context, e Endpoint) int {
	address, err := url.Parse(e.BaseURL)
	if err != nil || e.UsesSubscription() {
		return 0
	}
	address = address.JoinPath("models")
	if pageSize, paged := pageParameters[e.API]; paged {
		query := address.Query()
		query.Set(pageSize, "1000")
		address.RawQuery = query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return 0
	}
	reply, err := e.do(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	list, err := io.ReadAll(io.LimitReader(reply.Body, maxListBytes))
	if err != nil || reply.StatusCode != http.StatusOK {
		return 0
	}
	return windowInList(gjson.ParseBytes(list), e.Model)
}

// windowInList prefers the very id to one that differs in its prefix or date.
func windowInList(list gjson.Result, id string) (window int) {
	for _, field := range []string{"data", "models"} {
		if models := list.Get(field); models.IsArray() {
			list = models
		}
	}
	wanted := family(strings.ToLower(id))
	for _, entry := range list.Array() {
		for _, field := range []string{"id", "slug", "name"} {
			switch name := entry.Get(field).Str; {
			case name == id:
				return wire.CountIn(entry, windowFields...)
			case window == 0 && family(strings.ToLower(name)) == wanted:
				window = wire.CountIn(entry, windowFields...)
			}
		}
	}
	return window
}
