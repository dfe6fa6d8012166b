package llm_test

import (
	"encoding/base64"
	"net/http"
	"testing"

	"condenser/internal/llm"
)

func TestASubscriptionIsKnownByAnyOfItsSigns(t *testing.T) {
	token := func(claims string) string {
		return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".signature"
	}
	plan := token(`{"https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}`)
	for name, c := range map[string]struct {
		endpoint llm.Endpoint
		want     bool
	}{
		"Claude's token":         {llm.Endpoint{Key: "sk-ant-oat01-x"}, true},
		"ChatGPT's account":      {llm.Endpoint{Header: http.Header{"Chatgpt-Account-Id": {"a"}}}, true},
		"ChatGPT's host":         {llm.Endpoint{BaseURL: "https://us.chatgpt.com/v1"}, true},
		"its path on a proxy":    {llm.Endpoint{BaseURL: "http://proxy/backend-api/codex"}, true},
		"its token alone":        {llm.Endpoint{Header: http.Header{"Authorization": {"Bearer " + plan}}}, true},
		"its token as a key":     {llm.Endpoint{Key: plan}, true},
		"Codex with a key":       {llm.Endpoint{BaseURL: "https://api.openai.com/v1", Header: http.Header{"Authorization": {"Bearer sk-x"}, "Originator": {"codex_cli_rs"}}}, false},
		"a company's own token":  {llm.Endpoint{Key: token(`{"aud": "https://cognitiveservices.azure.com"}`)}, false},
		"a host of similar name": {llm.Endpoint{BaseURL: "https://mychatgpt.com"}, false},
	} {
		if got := c.endpoint.UsesSubscription(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
