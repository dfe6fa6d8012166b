package launch

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
)

// The providers' own addresses, as their SDKs take them.
const (
	AnthropicURL  = "https://api.anthropic.com"
	OpenAIURL     = "https://api.openai.com/v1"
	GeminiURL     = "https://generativelanguage.googleapis.com"
	OpenRouterURL = "https://openrouter.ai/api/v1"
	DeepSeekURL   = "https://api.deepseek.com"
)

// configureUnknown sets the base URLs that the providers' SDKs read.
func configureUnknown(b *Builder, known []Agent) {
	openAI := b.Gateway(os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_BASE"), OpenAIURL)
	b.SetEnv("OPENAI_BASE_URL", openAI)
	b.SetEnv("OPENAI_API_BASE", openAI)
	b.SetEnv("GOOGLE_GEMINI_BASE_URL", b.Gateway(os.Getenv("GOOGLE_GEMINI_BASE_URL"), GeminiURL))

	anthropic := cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), AnthropicURL)
	objects := func(agent Agent) bool { return agent.AllowsWrapping != nil && !agent.AllowsWrapping(b) }
	if !IsAnthropic(anthropic) || !slices.ContainsFunc(known, objects) {
		b.SetEnv("ANTHROPIC_BASE_URL", b.Gateway(anthropic))
	}
}

// IsAnthropic reports whether a URL is at Anthropic's own host.
func IsAnthropic(address string) bool {
	return strings.EqualFold(HostOf(address), HostOf(AnthropicURL))
}

// VertexURL is Vertex AI's address for a region.
func VertexURL(region string) string {
	switch region {
	case "", "global":
		return "https://aiplatform.googleapis.com"
	case "us", "eu":
		return "https://aiplatform." + region + ".rep.googleapis.com"
	}
	return "https://" + region + "-aiplatform.googleapis.com"
}

// WithAPIVersion adds the API's version for Vercel's AI SDK, which wants it in a base URL where Anthropic's and Google's SDKs don't.
func (b *Builder) WithAPIVersion(gateway, provider string) string {
	version := map[string]string{"anthropic": "/v1", "google": "/v1beta", "gemini": "/v1beta"}[provider]
	if b.Upstream == "" || strings.HasSuffix(gateway, version) {
		return gateway
	}
	return gateway + version
}

// HostOf names a URL in a message without its path and query, which may hold a key.
func HostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "another address"
	}
	return parsed.Host
}
