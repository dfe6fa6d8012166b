package launch

import (
	"cmp"
	"net/url"
	"os"
	"strings"
)

// The providers' own addresses, as their SDKs take them.
const (
	anthropicURL  = "https://api.anthropic.com"
	openAIURL     = "https://api.openai.com/v1"
	geminiURL     = "https://generativelanguage.googleapis.com"
	openRouterURL = "https://openrouter.ai/api/v1"
	deepSeekURL   = "https://api.deepseek.com"
)

func prepareUnknown(l *launch) {
	openAI := l.gateway(os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_BASE"), openAIURL)
	l.set("OPENAI_BASE_URL", openAI)
	l.set("OPENAI_API_BASE", openAI)
	l.set("GOOGLE_GEMINI_BASE_URL", l.gateway(os.Getenv("GOOGLE_GEMINI_BASE_URL"), geminiURL))

	// The command may be a script that starts Claude Code.
	anthropic := cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), anthropicURL)
	switch policy := storedClaudeServerPolicy(l); {
	case policy == "" || !isAnthropic(anthropic):
		l.set("ANTHROPIC_BASE_URL", l.gateway(anthropic))
	case l.Upstream == "":
		l.note("Requests to Anthropic pass Condenser by, since your organization gives Claude Code %s, which it drops behind any base URL. "+
			"If this command doesn't start Claude Code, point it at 'condenser gateway'.", policy)
	default:
		l.fail("your organization gives Claude Code %s, which it drops behind any base URL: if this command doesn't start Claude Code, point it at 'condenser gateway'", policy)
	}
}

func isAnthropic(address string) bool {
	return strings.EqualFold(hostOf(address), hostOf(anthropicURL))
}

// vertexURL is Vertex AI's address for a region.
func vertexURL(region string) string {
	switch region {
	case "", "global":
		return "https://aiplatform.googleapis.com"
	case "us", "eu":
		return "https://aiplatform." + region + ".rep.googleapis.com"
	}
	return "https://" + region + "-aiplatform.googleapis.com"
}

// versioned is for Vercel's AI SDK, which wants the version in a base URL where Anthropic's and Google's SDKs don't.
func (l *launch) versioned(gateway, provider string) string {
	version := map[string]string{"anthropic": "/v1", "google": "/v1beta", "gemini": "/v1beta"}[provider]
	if l.Upstream == "" || strings.HasSuffix(gateway, version) {
		return gateway
	}
	return gateway + version
}

// hostOf names a URL in a message without its path and query, which may hold a key.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "another address"
	}
	return parsed.Host
}
