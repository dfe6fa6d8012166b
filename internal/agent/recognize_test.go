package agent

import (
	"net/http"
	"strings"
	"testing"

	"condenser/internal/agent/aider"
	"condenser/internal/agent/claudecode"
	"condenser/internal/agent/cline"
	"condenser/internal/agent/codex"
	"condenser/internal/agent/copilot"
	"condenser/internal/agent/gemini"
	"condenser/internal/agent/kilo"
	"condenser/internal/agent/opencode"
	"condenser/internal/agent/pi"
	"condenser/internal/agent/profile"
	"condenser/internal/agent/qwen"
	"condenser/internal/agent/roo"
)

func TestRecognize(t *testing.T) {
	const claudeCLI, rooPrompt = "claude-cli/2.1.358 (external, cli)", `"SYSTEM INFORMATION\n\nCurrent Workspace Directory: /project"`
	for _, c := range []struct {
		userAgent, session, system string
		want                       *profile.Profile
	}{
		{claudeCLI, "one", rooPrompt, &claudecode.Profile},
		{claudeCLI, "", "You are Claude Code.", &claudecode.Profile},
		{claudeCLI, "", "You are an expert coding assistant operating inside pi, a coding agent harness.", &pi.Profile},
		{claudeCLI, "", "You are a coding assistant running inside pi, a coding agent harness.", &pi.Profile},
		{claudeCLI, "", "You are Qwen Code, an interactive CLI agent", &qwen.Profile},
		{"codex_exec/0.177.3 (Debian 12.0.0; x86_64)", "", "", &codex.Profile},
		{"opencode/1.19.5 ai-sdk/provider-utils/4.0.46", "", rooPrompt, &opencode.Profile},
		{"kilo/latest/7.7.7/cli ai-sdk/provider-utils/4.0.27", "", "", &kilo.Profile},
		{"GeminiCLI-tui/0.72.0/gemini-3.1-pro-preview (linux; x64)", "", "", &gemini.Profile},
		{"RooCode/3.52.0", "", "", &roo.Profile},
		{"Anthropic/JS 0.37.0", "", rooPrompt, &roo.Profile},
		{"Anthropic/JS 0.94.0", "", "You are the GitHub Copilot CLI, a terminal assistant", &copilot.Profile},
		{"ai-sdk/openai-compatible", "", "You are Cline, an AI coding agent.", &cline.Profile},
		{"OpenAI/Python 2.20.0", "", "Act as an expert software developer.", &aider.Profile},
		{"OpenAI/Python 2.20.0", "", "You are a helpful assistant.", nil},
		{"", "", "", nil},
	} {
		header := http.Header{"User-Agent": {c.userAgent}, "X-Claude-Code-Session-Id": {c.session}}
		if got := Recognize(header, []byte(c.system)); got != c.want {
			t.Errorf("%q with the prompt %q is taken for %.20v", c.userAgent, c.system, got)
		}
	}
}

func TestAdviceFitsTheAgent(t *testing.T) {
	for userAgent, want := range map[string]string{
		"RooCode/3.52.1":                  "intelligent context condensing",
		"roo-code/3.52.1 (linux) node/22": "intelligent context condensing",
		"Cline/3.0.76":                    "Auto Compact",
		"claude-cli/2.1.358":              "condenser run -- claude",
		"GitHubCopilotChat/0.50":          "turn its own compaction off",
	} {
		name := ""
		if sender := Recognize(http.Header{"User-Agent": {userAgent}}, nil); sender != nil {
			name = sender.Name
		}
		if advice := CompactionAdvice(name, false); !strings.Contains(advice, want) {
			t.Errorf("%s is told to %s", userAgent, advice)
		}
	}
}
