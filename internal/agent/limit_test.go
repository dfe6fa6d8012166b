package agent

import (
	"net/http"
	"testing"
)

func TestDefaultLimit(t *testing.T) {
	const claudeCLI, long, roo = "claude-cli/2.1.358", "effort-2025-11-24,context-1m-2025-08-07", "Current Workspace Directory: /project"
	for _, c := range []struct {
		userAgent, betas, system, model string
		want                            int
	}{
		{claudeCLI, "", "", "claude-opus-5-6", 367_000},
		{claudeCLI, "", "", "claude-opus-4-7", 367_000},
		{claudeCLI, "", "", "claude-haiku-5-5", 367_000},
		{claudeCLI, "", "", "claude-sonnet-4-6", 167_000},
		{claudeCLI, long, "", "claude-opus-4-6", 977_000},
		{claudeCLI, "", "", "claude-haiku-4-5-20251001", 177_000},
		{claudeCLI, "", "", "anthropic/claude-sonnet-4.5", 177_000},
		{claudeCLI, "", "", "claude-sonnet-4@20250514", 177_000},
		{claudeCLI, "", "", "glm-5", 967_000},
		{"codex_cli_rs/0.177.3", "", "", "gpt-6.3-astra", 244_800},
		{"codex_cli_rs/0.177.3", "", "", "gpt-6.1-sol", 450_000},
		{"Anthropic/JS", "", roo, "claude-sonnet-4-6", 163_616},
		{"Anthropic/JS", long, roo, "claude-sonnet-4-6", 883_616},
		{"RooCode/3.52.0", "", roo, "gpt-5.2", 0},
		{"Anthropic/JS", "", "You are the GitHub Copilot CLI", "claude-haiku-4.5", 0},
		{"curl/8", "", "", "claude-opus-5-6", 0},
	} {
		header := http.Header{"User-Agent": {c.userAgent}, "Anthropic-Beta": {c.betas}, "Anthropic-Version": {"2023-06-01"}}
		request := Request{Header: header, System: []byte(c.system), Model: c.model, MaxOutput: 16_384, Window: 200_000}
		if got := DefaultLimit(request); got != (Limit{Tokens: c.want}) {
			t.Errorf("%s with %s and the betas %q has the limit %+v, not %d", c.userAgent, c.model, c.betas, got, c.want)
		}
	}
}
