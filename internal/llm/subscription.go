package llm

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// UsesSubscription reports whether the endpoint's credential is a Claude or ChatGPT plan's, or another
// that is meant for its maker's own agent. We make no call with one.
func (e Endpoint) UsesSubscription() bool {
	credentials := strings.Join([]string{e.Key, e.Header.Get("Authorization"), e.Header.Get("X-Api-Key")}, " ")
	betas := strings.Join(e.Header.Values("Anthropic-Beta"), ",")
	isClaude := strings.Contains(credentials, "sk-ant-oat") || strings.Contains(betas, "oauth-")
	isChatGPT := e.Header.Get("Chatgpt-Account-Id") != "" || isChatGPTAddress(e.BaseURL) || holdsChatGPTToken(credentials)
	return e.OwnClient || isClaude || isChatGPT
}

func isChatGPTAddress(address string) bool {
	base, err := url.Parse(address)
	return err == nil && (strings.HasSuffix("."+base.Hostname(), ".chatgpt.com") || strings.Contains(base.Path+"/", "/backend-api/codex/"))
}

// holdsChatGPTToken looks for a JSON web token with the claim that a ChatGPT sign-in has.
func holdsChatGPTToken(credentials string) bool {
	for part := range strings.SplitSeq(credentials, ".") {
		claims, _ := base64.RawURLEncoding.DecodeString(part)
		if gjson.GetBytes(claims, gjson.Escape("https://api.openai.com/auth")).Exists() {
			return true
		}
	}
	return false
}
