package launch

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/agent"
)

func TestLimitsFollowTheUsersSettings(t *testing.T) {
	var (
		opus    = agent.Request{Model: "claude-opus-5-6"}
		haiku   = agent.Request{Model: "claude-haiku-4-5-20251001", Window: 200_000, MaxOutput: 32_000}
		gpt     = agent.Request{Model: "gpt-5.2", Window: 400_000, MaxInput: 272_000}
		unknown = agent.Request{Model: "local"}
	)
	claude := func(settings string) files { return files{".claude/settings.json": settings} }
	codexModels := files{".codex/models_cache.json": `{"models": [{"slug": "gpt-5.2", "context_window": 300000, "max_context_window": 800000}]}`}
	for _, c := range []struct {
		command, env string
		files        files
		request      agent.Request
		tokens, chat int
	}{
		{command: "claude", request: opus, tokens: 367_000},
		{command: "claude", env: "CLAUDE_CODE_DISABLE_1M_CONTEXT=1 CLAUDE_CODE_AUTO_COMPACT_WINDOW=500k", request: opus, tokens: 167_000},
		{command: "claude --autocompact 1M", env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=500000", request: opus, tokens: 467_000},
		{command: "claude", env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=200", request: haiku, tokens: 67_000},
		{command: "claude", env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=NaN", request: opus, tokens: 367_000},
		{command: "claude --autocompact 600", files: claude(`{"autoCompactWindow": 200000}`), request: opus, tokens: 567_000},
		{command: "claude --autocompact=auto", files: claude(`{"autoCompactWindow": 200000}`), request: opus, tokens: 367_000},
		{command: "claude", files: claude(`{"autoCompactWindow": 200000, "modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 1000000}}}`), request: opus, tokens: 967_000},
		{command: `claude --settings {"autoCompactWindow":150000}`, files: claude(`{"modelSettings": {"claude-haiku-4-5": {"autoCompactWindow": 100000}}}`), request: haiku, tokens: 117_000},
		{command: "claude", files: claude(`{"modelSettings": {"claude-haiku-4-5": {"autoCompactWindow": 100000}}}`), request: haiku, tokens: 67_000},
		{command: "claude", files: claude(`{"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": 50}}`), request: opus, tokens: 490_000},
		{command: "claude", env: "DISABLE_AUTO_COMPACT=1", request: opus, tokens: 977_000},
		{command: "claude", files: files{".claude.json": `{"autoCompactEnabled": false}`}, request: agent.Request{Model: "claude-sonnet-4-6"}, tokens: 177_000},
		{command: "claude", env: "CLAUDE_CODE_MAX_CONTEXT_TOKENS=128000", request: unknown, tokens: 95_000},
		{command: "claude", env: "CLAUDE_CODE_MAX_CONTEXT_TOKENS=128000", request: opus, tokens: 367_000},

		{command: "codex", files: codexModels, request: gpt, tokens: 270_000},
		{command: "codex -c model_context_window=1000000", files: codexModels, request: gpt, tokens: 720_000},
		{command: "codex -c model_auto_compact_token_limit=100000", files: codexModels, request: gpt, tokens: 100_000},
		{command: "codex -c model_auto_compact_token_limit=900000", files: codexModels, request: unknown, tokens: 244_800},

		{command: "gemini", request: unknown, tokens: 524_288},
		{command: "gemini", files: files{".gemini/settings.json": `{"model": {"compressionThreshold": 0.25}}`}, request: unknown, tokens: 262_144},

		{command: "opencode", request: haiku, tokens: 168_000},
		{command: "opencode", request: unknown},
		{command: "opencode", env: "OPENCODE_DISABLE_AUTOCOMPACT=1", request: haiku},
		{command: "opencode", files: files{"project/opencode.json": `{"compaction": {"auto": false}}`}, request: haiku},
		{command: "opencode", files: files{"project/opencode.json": `{"compaction": {"reserved": 72000}}`}, request: gpt, tokens: 200_000},
		{command: "opencode -m openai/gpt-5.2", request: gpt, tokens: 80_000, files: files{
			".cache/opencode/models.json": `{"openai": {"models": {"gpt-5.2": {"limit": {"context": 400000, "input": 272000}}}}}`,
			"project/opencode.json":       `{"provider": {"openai": {"models": {"gpt-5.2": {"limit": {"input": 100000}}}}}}`,
		}},
		{command: "kilo", files: files{"project/kilo.json": `{"compaction": {"threshold_percent": 50}}`}, request: haiku, tokens: 100_000},

		{command: "pi", request: haiku, tokens: 183_616},
		{command: "pi", files: files{"project/.pi/settings.json": `{"compaction": {"enabled": false}}`}, request: haiku},
		{command: "pi", request: unknown, tokens: 60_000, files: files{
			".pi/agent/settings.json": `{"compaction": {"reserveTokens": 4000}}`,
			".pi/agent/models.json":   `{"providers": {"mine": {"models": [{"id": "local", "contextWindow": 64000}]}}}`,
		}},

		{command: "qwen", request: haiku, tokens: 167_000},
		{command: "qwen", request: unknown, tokens: 250_000, files: files{".qwen/settings.json": `{"context": {"autoCompactThreshold": 0.5},
			"modelProviders": {"openai": [{"id": "local", "generationConfig": {"contextWindowSize": 500000}}]}}`}},

		{command: "cline", request: gpt, tokens: 183_600},
		{command: "cline -P openai-compatible", request: gpt},
		{command: "cline -P openai-compatible", request: gpt, tokens: 60_750, files: files{
			".cline/data/settings/providers.json": `{"providers": {"openai-compatible": {"settings": {"contextWindow": 100000}}}}`,
		}},
		{command: "cline --compaction off", request: gpt},
		{command: "cline", files: files{".cline/data/settings/global-settings.json": `{"compactionEnabled": false}`}, request: gpt},

		{command: "copilot", request: haiku, tokens: 134_400},
		{command: "copilot", env: "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=100000 COPILOT_BACKGROUND_COMPACTION_THRESHOLD=0.5", request: haiku, tokens: 50_000},

		{command: "aider", request: unknown, chat: 8192},
		{command: "aider", request: agent.Request{Window: 32_000}, chat: 2000},
		{command: "aider", files: files{".aider.conf.yml": "max-chat-history-tokens: 30000"}, request: gpt, chat: 30_000},
		{command: "aider", env: "AIDER_MAX_CHAT_HISTORY_TOKENS=20000", files: files{".aider.conf.yml": "max-chat-history-tokens: 30000"}, request: gpt, chat: 20_000},
		{command: "aider --max-chat-history-tokens 500", env: "AIDER_MAX_CHAT_HISTORY_TOKENS=20000", request: gpt, chat: 500},

		{command: "my-wrapper", request: agent.Request{Model: "claude-opus-5-6", Header: http.Header{"User-Agent": {"claude-cli/2"}}}, tokens: 367_000},
	} {
		t.Run(c.command+" "+c.env, func(t *testing.T) {
			home := situation{env: c.env + " GEMINI_API_KEY=k CODEX_API_KEY=k", files: c.files}.settle(t, spellings["from Windows"])
			command := strings.Fields(c.command)
			plan, err := For(command[0]).Prepare(Setup{
				Args: command[1:], Folder: filepath.Join(home, "project"), Scratch: t.TempDir(), Recall: []string{"condenser", "mcp"},
				Upstream: "http://given", Open: func(upstream string) (string, error) { return upstream, nil },
			})
			if got, want := plan.Limit(c.request), (agent.Limit{Tokens: c.tokens, Chat: c.chat}); err != nil || got != want {
				t.Errorf("with %v, the limit for %s is %+v (%v), not %+v", c.files, c.request.Model, got, err, want)
			}
		})
	}
}
