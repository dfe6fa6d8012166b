package e2e

import (
	"fmt"
	"strings"
)

const (
	key = "made-up-key"
	// smallWindow is enforced by the provider and given to Condenser, so that three of them take half a minute.
	smallWindow = 64_000

	aiderPrompt = "Act as an expert software developer"
	// geminiVerdict answers whichever of its questions Gemini CLI asks on the side: which model, is this a loop, how to mend an edit.
	geminiVerdict = `{"complexity_reasoning": "Many steps.", "complexity_score": 95, "unproductive_state_analysis": "It makes progress.",
		"unproductive_state_confidence": 0, "search": "still not there", "replace": "x", "explanation": "None.", "noChangesRequired": false}`
)

// agent is a real agent as its user has set it up, pointed at the provider and knowing nothing of Condenser.
// In env and files, UPSTREAM stands for the provider's URL, and THE_PROJECT for the project's folder.
type agent struct {
	name string
	// command is followed by the first request, and resume by the next. An agent that takes them on stdin has typed.
	command, resume []string
	typed           func(text string, midTurn bool) string
	screen          *screen
	// turnEnd is in the line that an agent with typed prints once it has stored its last reply.
	turnEnd string
	// sessions is where, in its home, a folder has the name that stands for THE_SESSION in resume.
	sessions string
	env      []string
	// files are in its home folder.
	files map[string]string
	// window is the provider's. Condenser is told of it unless it is the model's real one.
	window     int
	realWindow bool

	// ruleFile is in the project. Nested says that one in pkg/ is read too, and startsInPackage that it must be started there for that.
	ruleFile                string
	nested, startsInPackage bool
	// refuses says that its user has forbidden refusedCommand.
	refuses bool
	// bindsThinking says that its model's signatures hold only after the prefix that they were made under.
	bindsThinking bool
	// bareCalls come with no text. Gemini CLI's own check for loops sends a broken history after any other kind.
	bareCalls bool
	// resumesWithoutRequest says that the agent itself leaves the first request out of a resumed history.
	resumesWithoutRequest bool
	// resumesWithoutOutput says that it resumes with the chat alone, which is too short to condense.
	resumesWithoutOutput bool
	tools                tools
}

func (a agent) isCorrected() bool { return a.typed != nil || a.screen != nil }

func words(text string) []string { return strings.Fields(text) }

func claudeCode(name, flags string) agent {
	flags += " -p --allowedTools=Read,Edit,Write,Bash --permission-mode acceptEdits"
	return agent{
		name: name, window: smallWindow, ruleFile: "CLAUDE.md", nested: true, refuses: true, bindsThinking: true,
		command: words("claude" + flags + " --input-format stream-json --output-format stream-json --verbose"), resume: words("claude" + flags + " --continue"),
		typed: func(text string, _ bool) string {
			return encode(object{"type": "user", "message": object{"role": "user", "content": text}})
		},
		env:   words("ANTHROPIC_API_KEY=" + key + " DISABLE_TELEMETRY=1 DISABLE_AUTOUPDATER=1 DISABLE_ERROR_REPORTING=1"),
		files: map[string]string{".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "UPSTREAM"}, "permissions": {"deny": ["Bash(rm *)"]}}`},
		tools: usualTools("Read Write Edit Bash", "file_path content old_string new_string"),
	}
}

// haiku works in its real window, where it would compact by itself.
func haiku() agent {
	a := claudeCode("Claude Code on Haiku", " --model claude-haiku-4-5")
	a.window, a.realWindow, a.bindsThinking = 200_000, true, false
	return a
}

var codex = agent{
	name: "Codex", window: smallWindow, ruleFile: "AGENTS.md", nested: true, startsInPackage: true, refuses: true,
	command: words("codex"), screen: &screen{quit: "/quit"}, resume: words("codex exec --skip-git-repo-check resume --last"),
	tools: codexTools(),
	files: map[string]string{
		".codex/auth.json":           `{"auth_mode": "apikey", "OPENAI_API_KEY": "` + key + `"}`,
		".codex/rules/default.rules": `prefix_rule(pattern = ["rm"], decision = "forbidden")`,
		".codex/config.toml": `
openai_base_url = "UPSTREAM/v1"
approval_policy = "never"
# Its sandbox needs privileges that CI may lack. The only commands are the test's own.
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false, shell_snapshot = false, daemon_auto_start = false, daemon_updates = false }
projects."THE_PROJECT".trust_level = "trusted"
`},
}

func opencodeKin(name, command string) agent {
	env := words("ANTHROPIC_API_KEY=" + key + " KILO_TELEMETRY_LEVEL=off")
	for _, feature := range words("AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS") {
		env = append(env, strings.ToUpper(command)+"_DISABLE_"+feature+"=1")
	}
	return agent{
		name: name, window: smallWindow, ruleFile: "AGENTS.md", nested: true, refuses: true, env: env,
		command: words(command + " --prompt"), screen: &screen{quit: "/exit"}, resume: words(command + " run --continue"),
		tools: usualTools("read write edit bash", "filePath content oldString newString"),
		files: map[string]string{fmt.Sprintf(".config/%s/%[1]s.json", command): `{
			"$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-sonnet-4-6", "snapshot": false,
			"provider": {"anthropic": {"options": {"baseURL": "UPSTREAM/v1"}}},
			"permission": {"*": "allow", "bash": {"*": "allow", "rm *": "deny"}}}`},
	}
}

var pi = agent{
	name: "pi", window: smallWindow, ruleFile: "AGENTS.md", nested: true, startsInPackage: true, refuses: true,
	command: words("pi --model anthropic/claude-opus-4-7 --mode rpc"), resume: words("pi --continue -p"), turnEnd: "agent_end",
	typed: func(text string, midTurn bool) string {
		return encode(object{"type": map[bool]string{false: "prompt", true: "steer"}[midTurn], "message": text})
	},
	env: words("ANTHROPIC_API_KEY=" + key + " PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1"), tools: piTools(),
	files: map[string]string{
		".pi/agent/models.json":         `{"providers": {"anthropic": {"baseUrl": "UPSTREAM"}}}`,
		".pi/agent/extensions/guard.js": `export default (pi) => pi.on("tool_call", ({ input }) => ({ block: input.command?.startsWith("rm ") }));`,
	},
}

// gemini is resumed with a model's name, as its router would send a history that opens with a reply.
var gemini = agent{
	name: "Gemini CLI", window: smallWindow, ruleFile: "GEMINI.md", nested: true, refuses: true, bareCalls: true, resumesWithoutRequest: true,
	command: words("gemini --yolo -i"), screen: &screen{quit: "/quit"}, resume: words("gemini --yolo --model gemini-3.1-pro-preview --resume latest -p"),
	env: words("GEMINI_API_KEY=" + key + " GOOGLE_GEMINI_BASE_URL=UPSTREAM GEMINI_CLI_TRUST_WORKSPACE=true"), tools: geminiTools(),
	files: map[string]string{
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "experimental": {"modelSteering": true}}`,
		".gemini/policies/guard.toml": `[[rule]]
toolName = "run_shell_command"
commandPrefix = "rm"
decision = "deny"
priority = 999
`},
}

var cline = agent{
	name: "Cline", window: smallWindow, ruleFile: "AGENTS.md", refuses: true,
	command: words("cline --tui"), screen: &screen{queued: "to steer first", quit: "/quit", resumes: true},
	resume: words("cline --id THE_SESSION"), sessions: ".cline/data/sessions",
	env: words("CLINE_NO_AUTO_UPDATE=1 CLINE_TELEMETRY_DISABLED=1 CLINE_DISABLE_CLINE_PASS_NOTICE=1"), tools: clineTools(),
	files: map[string]string{".cline/plugins/guard.js": `export default {name: "guard", manifest: {capabilities: ["hooks"]},
		hooks: {beforeTool: ({input}) => ({skip: JSON.stringify(input).includes('"rm ')})}};`,
		".cline/data/settings/providers.json": `{"version": 1, "lastUsedProvider": "openai-compatible", "providers": {
		"openai-compatible": {"updatedAt": "2026-01-01T00:00:00Z",
			"settings": {"provider": "openai-compatible", "apiKey": "` + key + `", "model": "gpt-5.4", "baseUrl": "UPSTREAM/v1"}}}}`},
}

var qwen = agent{
	name: "Qwen Code", window: 100_000, ruleFile: "QWEN.md", refuses: true,
	command: words("qwen --yolo -p"), resume: words("qwen --yolo --continue -p"), env: words("DASHSCOPE_API_KEY=" + key),
	tools: usualTools("read_file write_file edit run_shell_command", "file_path content old_string new_string"),
	files: map[string]string{".qwen/settings.json": `{"$version": 4, "privacy": {"usageStatisticsEnabled": false},
		"security": {"auth": {"selectedType": "openai"}}, "model": {"name": "qwen3-coder-plus"}, "permissions": {"deny": ["Bash(rm *)"]},
		"memory": {"enableManagedAutoMemory": false},
		"modelProviders": {"openai": [{"id": "qwen3-coder-plus", "envKey": "DASHSCOPE_API_KEY", "baseUrl": "UPSTREAM/v1",
			"generationConfig": {"customHeaders": {"X-Api-Key": "` + key + `"}}}]}}`},
}

// copilot's three windows stay under the size at which it compacts whatever it is told.
var copilot = agent{
	name: "Copilot CLI", window: 34_000, ruleFile: "AGENTS.md", refuses: true, tools: copilotTools(),
	command: words("copilot --allow-all --deny-tool=shell(rm) -p"), resume: words("copilot --allow-all --deny-tool=shell(rm) --continue -p"),
	env: words("COPILOT_OFFLINE=true COPILOT_MODEL=claude-haiku-4.5 COPILOT_PROVIDER_MAX_OUTPUT_TOKENS=2000 " +
		"COPILOT_PROVIDER_TYPE=anthropic COPILOT_PROVIDER_BASE_URL=UPSTREAM COPILOT_PROVIDER_API_KEY=" + key),
}

const aiderCommand = "aider --model gpt-4.1 --read CONVENTIONS.md --no-git --no-analytics --no-check-update --no-show-release-notes --yes-always"

// aider has no tools, so its user runs the commands, and asks after each.
var aider = agent{
	name: "aider", window: smallWindow, ruleFile: "CONVENTIONS.md", resumesWithoutOutput: true,
	command: words(aiderCommand),
	resume:  words(aiderCommand + " --restore-chat-history --message"),
	files:   map[string]string{".aider.conf.yml": "set-env:\n  - OPENAI_API_KEY=" + key},
	env:     words("OPENAI_API_BASE=UPSTREAM/v1 LITELLM_LOCAL_MODEL_COST_MAP=True"),
	typed: func(text string, midTurn bool) string {
		for number := 1; !midTurn && number <= reportsFor(smallWindow); number++ {
			text += fmt.Sprintf("\n/run cat %s\nTake in report %d.", reportName(number), number)
		}
		return text
	},
}

// agents lists first those that CI runs.
var agents = []agent{
	haiku(), gemini, opencodeKin("opencode", "opencode"), claudeCode("Claude Code", ""), codex, cline, pi, aider,
	opencodeKin("Kilo", "kilo"), qwen, copilot,
}
