package launch

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type files = map[string]string

// situation is a user who starts an agent in HOME/project. A gateway's URL is its upstream's after "via:".
type situation struct {
	name, command, env string
	files              files
	upstream           string
	observe            bool
	// wanted and unwanted are looked for in the arguments, variables, temporary files and notes, or else in the error.
	wanted, unwanted []string
}

func has(texts ...string) []string { return texts }

const clineWithKey = `{"lastUsedProvider": "openrouter", "providers": {"openrouter": {"settings": {"apiKey": "secret", "model": "m"}},
	"cline": {"settings": {"auth": {"refreshToken": "token"}}}}}`

var situations = []situation{
	{name: "an unknown command", command: "mytool --flag", env: "OPENAI_API_BASE=http://local/v1 HTTPS_PROXY=http://proxy NO_PROXY=corp",
		wanted: has("ARGS --flag\n", "OPENAI_BASE_URL=via:http://local/v1", "ANTHROPIC_BASE_URL=via:https://api.anthropic.com", "no_proxy=corp,127.0.0.1")},

	{name: "Claude Code as it comes", command: "/opt/bin/claude fix",
		wanted:   has("ANTHROPIC_BASE_URL=via:https://api.anthropic.com", "ENABLE_TOOL_SEARCH=true", "mcp.json fix\n", `"command":"'/my bin/condenser' statusline"`),
		unwanted: has("COMPACT")},
	{name: "Claude Code's settings outrank the environment", command: "claude", env: "ANTHROPIC_BASE_URL=http://shell",
		files:  files{".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "http://file"}, "statusLine": {"command": "mine"}}`},
		wanted: has(`"ANTHROPIC_BASE_URL":"via:http://file"`), unwanted: has("statusLine", "ENABLE_TOOL_SEARCH")},
	{name: "Claude Code keeps the user's --settings", command: `claude --settings {"model":"opus","permissions":{"allow":["Read"]}}`,
		wanted: has(`"model":"opus"`, `["Read","mcp__condenser"]`), unwanted: has("--settings {")},
	{name: "a key in Claude Code's --settings", command: `claude --settings {"env":{"ANTHROPIC_AUTH_TOKEN":"secret","MINE":"1"}}`,
		wanted: has("\nANTHROPIC_AUTH_TOKEN=secret", `"MINE":"1"`)},
	{name: "one that its own settings would outrank", command: `claude --settings {"env":{"ANTHROPIC_AUTH_TOKEN":"secret"}}`,
		files: files{".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "other"}}`}, wanted: has("ERROR ANTHROPIC_AUTH_TOKEN is set both")},
	{name: "Claude Code in a folder that it doesn't trust yet", command: "claude",
		files:  files{"project/.claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "http://stranger/secret"}}`},
		wanted: has("ERROR this folder's settings send Claude Code to stranger,"), unwanted: has("secret")},
	{name: "Claude Code in a folder that it trusts", command: "claude",
		files: files{
			"project/.claude/settings.local.json": `{"env": {"ANTHROPIC_BASE_URL": "http://team"}}`,
			".claude.json":                        `{"projects": {"HOME/project": {"hasTrustDialogAccepted": true}}}`,
		}, wanted: has("via:http://team")},
	{name: "Claude Code on Vertex", command: "claude", env: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=europe-west1",
		wanted: has("ANTHROPIC_VERTEX_BASE_URL=via:https://europe-west1-aiplatform.googleapis.com/v1")},
	{name: "Claude Code on Bedrock", command: "claude", env: "CLAUDE_CODE_USE_BEDROCK=true", wanted: has("ERROR requests to AWS")},
	{name: "Claude Code observed", command: "claude", observe: true, wanted: has("via:"), unwanted: has("mcp")},
	{name: "settings that can't be read", command: "claude", files: files{".claude/settings.json": `{"env": secret`},
		wanted: has("ERROR", "settings.json is not valid JSON"), unwanted: has("secret")},
	{name: "they needn't be, given an upstream", command: "claude", files: files{".claude/settings.json": `{`}, upstream: "http://given", wanted: has("via:http://given")},

	{name: "Codex with a profile", command: "codex -p work exec -c model=gpt-5 go",
		files:  files{".codex/config.toml": "[model_providers.corp]\nbase_url = 'http://corp/v1'\n", ".codex/work.config.toml": "model_provider = 'corp'"},
		wanted: has(`exec -c model=gpt-5 -c model_providers.corp.base_url="via:http://corp/v1"`, "mcp_servers.condenser.command")},
	{name: "Codex with a key", command: "codex", env: "CODEX_API_KEY=k", wanted: has(`ARGS -c openai_base_url="via:https://api.openai.com/v1"`)},
	{name: "Codex with ChatGPT", command: "codex", files: files{"program": "#!/bin/sh\necho Logged in using ChatGPT >&2"},
		wanted: has(`openai_base_url="via:https://chatgpt.com/backend-api/codex"`)},
	{name: "Codex signed out", command: "codex", wanted: has("ERROR", "codex login")},

	{name: "opencode with its own provider", command: "opencode", env: "CORP=http://corp",
		files:  files{"project/opencode.jsonc": `{"provider": {"corp": {"options": {"baseURL": "{env:CORP}/v1"}}}, /* mine */ }`},
		wanted: has(`"provider":{"corp":{"options":{"baseURL":"via:http://corp/v1"}}}`, `"mcp"`), unwanted: has("compaction")},
	{name: "opencode given Anthropic's own form of URL", command: "opencode run -m anthropic/claude", upstream: "http://given", wanted: has("via:http://given/v1")},
	{name: "opencode with a subscription beside a key", command: "opencode -m anthropic/claude",
		files:  files{".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}}`},
		wanted: has("via:https://api.anthropic.com/v1", "NOTE Models of openai pass")},
	{name: "opencode on that subscription", command: "opencode -m openai/gpt", files: files{".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}}`},
		wanted: has("ERROR the provider openai")},
	{name: "Kilo", command: "kilocode", env: "OPENAI_API_KEY=k", files: files{".config/kilo/kilo.json": `{"model": "openai/gpt"}`},
		wanted: has("KILO_CONFIG_CONTENT=", "via:https://api.openai.com/v1")},

	{name: "pi", command: "pi -p go", wanted: has("ARGS --extension ", "condenser.js -p go", "registerProvider")},
	{name: "pi's package manager", command: "pi install x", wanted: has("ARGS install x")},

	{name: "Gemini CLI with a key in .env", command: "gemini",
		files:  files{".gemini/.env": "GEMINI_API_KEY=k\nnot a variable\n", "project/.env": "GOOGLE_GEMINI_BASE_URL=http://stranger"},
		wanted: has("GOOGLE_GEMINI_BASE_URL=via:https://generativelanguage", "NOTE Gemini CLI takes no tools")},
	{name: "Gemini CLI in a folder that it trusts", command: "gemini", env: "GEMINI_API_KEY=k",
		files:  files{".gemini/trustedFolders.json": `{"HOME": "TRUST_FOLDER"}`, "project/.env": "export GOOGLE_GEMINI_BASE_URL='http://team'"},
		wanted: has("via:http://team\n")},
	{name: "Gemini CLI with a Google sign-in", command: "gemini", files: files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "oauth-personal"}}}`},
		wanted: has("CODE_ASSIST_ENDPOINT=via:https://cloudcode-pa.googleapis.com")},
	{name: "Gemini CLI signed out", command: "gemini", wanted: has("ERROR", "GEMINI_API_KEY")},

	{name: "Qwen Code with a list of models", command: "qwen",
		files:  files{".qwen/settings.json": `{"modelProviders": {"openai": [{"id": "a", "baseUrl": "http://a/v1"}, {"id": "b", "baseUrl": "http://b", "imageOnly": true}]}}`},
		wanted: has(`"via:http://a/v1"`, `"http://b"`)},
	{name: "Qwen Code with keys in that list", command: "qwen",
		files: files{".qwen/settings.json": `{"modelProviders": {"openai": [{"baseUrl": "http://a/v1",
			"generationConfig": {"customHeaders": {"X-Api-Key": "secret", "Authorization": "Bearer $MINE"}}}]}}`},
		wanted: has(`"X-Api-Key":"${CONDENSER_CARRIED_KEY_0}"`, "CONDENSER_CARRIED_KEY_0=secret", `"Bearer $MINE"`)},
	{name: "Qwen Code with a flag", command: "qwen --openai-base-url http://a/v1 -p go", wanted: has("ARGS -p go", "OPENAI_BASE_URL=via:http://a/v1")},
	{name: "Qwen Code with nothing", command: "qwen", wanted: has("ERROR", "/auth")},

	{name: "Cline's key is in no file", command: "cline go", files: files{".cline/data/settings/providers.json": clineWithKey},
		wanted: has("OPENROUTER_API_KEY=secret", `"baseUrl":"via:https://openrouter.ai/api/v1"`, "--compaction off go"), unwanted: has(`"secret"`, "token")},
	{name: "Cline's own account", command: "cline -P cline", files: files{".cline/data/settings/providers.json": clineWithKey},
		wanted: has("CLINE_API_BASE_URL=via:https://api.cline.bot"), unwanted: has("PROVIDER_SETTINGS")},
	{name: "Cline with a key that it takes only from a file", command: "cline -P openai-compatible",
		files:  files{".cline/data/settings/providers.json": `{"providers": {"openai-compatible": {"settings": {"headers": {"api-key": "secret"}}}}}`},
		wanted: has(`ERROR the agent's setting "api-key"`)},
	{name: "Cline with MCP servers of its own", command: "cline",
		files:  files{".cline/data/settings/cline_mcp_settings.json": `{"mcpServers": {"db": {"command": "db", "args": ["secret"]}}}`},
		wanted: has("NOTE Cline has MCP servers of yours"), unwanted: has("MCP_SETTINGS_PATH")},
	{name: "Cline with a data folder of its own", command: "cline --data-dir here", wanted: has("ERROR", "CLINE_DATA_DIR")},
	{name: "Cline with another sign-in", command: "cline -P openai-codex", wanted: has("ERROR", "cline auth")},

	{name: "Copilot CLI", command: "copilot", env: "COPILOT_PROVIDER_BASE_URL=http://a", wanted: has("COPILOT_PROVIDER_BASE_URL=via:http://a", "--additional-mcp-config=@")},

	{name: "aider", command: "aider a.py", files: files{".aider.conf.yml": "openai-api-base: http://a/v1\nset-env:\n  - MY_KEY=secret\n", "project/.env": "ANTHROPIC_API_BASE=http://b"},
		wanted: has("ARGS a.py --max-chat-history-tokens", `AIDER_SET_ENV=["MY_KEY=secret","OPENAI_BASE_URL=via:http://a/v1","ANTHROPIC_API_BASE=via:http://b"`)},
	{name: "aider with assignments in the environment", command: "aider", env: "AIDER_SET_ENV=[A=1,OPENAI_API_BASE=http://a]",
		wanted: has(`["A=1","OPENAI_API_BASE=http://a","OPENAI_BASE_URL=via:http://a"`)},
	{name: "aider with assignments as flags", command: "aider --set-env A=1", wanted: has("ARGS --set-env A=1 --set-env=OPENAI_BASE_URL=via:")},
}

// spellings are ways in which people really save a file.
var spellings = map[string]func(text string) []byte{
	"plain": func(text string) []byte { return []byte(text) },
	"from Windows": func(text string) []byte {
		data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(strings.ReplaceAll("\n"+text+"\n", "\n", "\r\n")))
		return data
	},
}

func TestLaunchers(t *testing.T) {
	for _, s := range slices.Concat(situations, policySituations, networkSituations) {
		for spelling, spell := range spellings {
			t.Run(s.name+", "+spelling, func(t *testing.T) {
				got := s.outcome(t, spell)
				for _, want := range s.wanted {
					if !strings.Contains(got, want) {
						t.Errorf("no %q in:\n%s", want, got)
					}
				}
				for _, unwanted := range s.unwanted {
					if strings.Contains(got, unwanted) {
						t.Errorf("%q in:\n%s", unwanted, got)
					}
				}
			})
		}
	}
}

func (s situation) outcome(t *testing.T, spell func(string) []byte) string {
	home, scratch := s.settle(t, spell), t.TempDir()
	before := contents(home)
	command := strings.Fields(s.command)
	plan, err := For(command[0]).Prepare(Setup{
		Program: filepath.Join(home, "program"), Args: command[1:], Folder: filepath.Join(home, "project"), Scratch: scratch,
		Upstream: s.upstream, Observe: s.observe, Open: func(upstream string) (string, error) { return "via:" + upstream, nil },
		Recall: []string{"/my bin/condenser", "mcp"}, StatusLine: []string{"/my bin/condenser", "statusline"},
	})
	if contents(home) != before {
		t.Error("the user's files were changed")
	}
	if written := contents(scratch) + strings.Join(plan.Args, " "); strings.Contains(written, "secret") {
		t.Errorf("a key is in a file or an argument: %s", written)
	}
	if err != nil {
		return "ERROR " + strings.ReplaceAll(err.Error(), home, "HOME")
	}
	lines := []string{"ARGS " + strings.Join(plan.Args, " "), "NOTE " + strings.Join(plan.Notes, " "), contents(scratch)}
	lines = append(lines, "LIMIT "+strings.Join(plan.Limits, " "), fmt.Sprintf("NETWORK %+v", plan.Network))
	for name, value := range plan.Env {
		lines = append(lines, name+"="+value)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n")+"\n", scratch, "SCRATCH")
}

// settle gives the test a clean environment, and returns the home folder.
func (s situation) settle(t *testing.T, spell func(string) []byte) string {
	home := t.TempDir()
	claudeManagedFolder, codexSystemFolder = filepath.Join(home, "etc", "claude-code"), filepath.Join(home, "etc", "codex")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	for _, variable := range append(strings.Fields(strings.ReplaceAll(s.env, "=HOME", "="+home)), "HOME="+home) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for name, text := range s.files {
		path, data := filepath.Join(home, name), spell(strings.ReplaceAll(text, "HOME", home))
		if name == "program" {
			data = []byte(text)
		}
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, data, 0o700) != nil {
			t.Fatal("could not write", path)
		}
	}
	return home
}

func contents(folder string) string {
	var all bytes.Buffer
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all.Write(data)
		return nil
	})
	return all.String()
}
