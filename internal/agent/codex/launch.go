package codex

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{
	Command: "codex", Name: Profile.Name, Install: "npm install -g @openai/codex", Resume: "resume --last",
	FolderVariable: folderVariable, UsualFolder: usualFolder,
	Configure: configure, PluginLimit: pluginLimit, Hooks: &hooks,
}

const chatGPTURL = "https://chatgpt.com/backend-api"

var localURLs = map[string]string{"ollama": "http://localhost:11434/v1", "lmstudio": "http://localhost:1234/v1"}

func configure(b *launch.Builder) {
	home := b.FolderFrom(folderVariable, usualFolder)
	config := readConfig(b, home)
	adoptNetwork(b, home)
	var overrides []string
	override := func(name string, value any) { overrides = append(overrides, "-c", name+"="+launch.Encode(value)) }

	// The provider keeps its name, since Codex offers to resume only the conversations that were held under it.
	provider := cmp.Or(launch.TextAt(config, "model_provider"), "openai")
	if b.HasSwitch("--oss") {
		provider = cmp.Or(b.Flag("--local-provider"), launch.TextAt(config, "oss_provider"), "ollama")
	}
	refuseManagedRoute(b, provider)
	switch own := launch.ObjectAt(config, "model_providers", provider); {
	case provider == "openai":
		override("openai_base_url", b.Gateway(chooseUpstream(b, config, launch.TextAt(config, "openai_base_url"))))
	case localURLs[provider] != "":
		b.SetEnv("CODEX_OSS_BASE_URL", b.Gateway(os.Getenv("CODEX_OSS_BASE_URL"), localURLs[provider]))
	case own == nil || own["aws"] != nil:
		b.Fail("Codex's provider %q can't be sent through Condenser: choose one that has a base_url in config.toml, with -c model_provider=NAME", provider)
	default:
		override("model_providers."+provider+".base_url", b.Gateway(chooseUpstream(b, config, launch.TextAt(own, "base_url"))))
	}

	window, _ := config["model_context_window"].(int64)
	b.Plan.Window = int(window)
	adoptModelLimits(b, home, config)
	if !b.Observe {
		override("mcp_servers."+launch.ServerName+".command", b.Recall[0])
		override("mcp_servers."+launch.ServerName+".args", b.Recall[1:])
	}
	// Overrides after a subcommand replace all those before it, so ours stand beside the user's last.
	after := 0
	for _, given := range b.Options("-c", "--config") {
		after = given.End
	}
	b.InsertArgs(after, overrides...)
}

func readConfig(b *launch.Builder, home string) launch.Object {
	config := launch.Merged(readTOML(b, systemFolder(b), "config.toml"), readTOML(b, home, "config.toml"))
	if name := cmp.Or(b.Flag("-p", "--profile"), launch.TextAt(config, "profile")); name != "" {
		config = launch.Merged(config, launch.ObjectAt(config, "profiles", name), readTOML(b, home, name+".config.toml"))
	}
	for _, given := range b.Options("-c", "--config") {
		var members launch.Object
		if toml.Unmarshal([]byte(given.Value), &members) != nil {
			// What is not TOML is taken as text.
			name, text, _ := strings.Cut(given.Value, "=")
			_ = toml.Unmarshal(fmt.Appendf(nil, "%s=%s", name, launch.Encode(text)), &members)
		}
		config = launch.Merged(config, members)
	}
	return config
}

// chooseUpstream is the configured URL, or else the one that goes with the user's sign-in.
func chooseUpstream(b *launch.Builder, config launch.Object, configured string) string {
	backend := strings.TrimSuffix(cmp.Or(launch.TextAt(config, "chatgpt_base_url"), chatGPTURL), "/")
	if configured != "" && launch.HostOf(configured) != launch.HostOf(backend) {
		return configured
	}
	status := []byte("API key")
	if os.Getenv("CODEX_API_KEY") == "" {
		b.Ask(func(command *exec.Cmd) { status, _ = command.CombinedOutput() }, "login", "status")
	}
	switch {
	case strings.Contains(string(status), "API key"):
		return cmp.Or(configured, launch.OpenAIURL)
	case strings.Contains(string(status), "Logged in"):
		refuseDataResidency(b, backend)
		return cmp.Or(configured, backend+"/codex")
	case cmp.Or(b.Upstream, configured) == "":
		b.Fail("Codex is not signed in, and its upstream depends on how: run 'codex login' first, or pass --upstream")
	}
	return configured
}

// adoptNetwork reads the .env file that Codex lays over its environment, apart from its own variables.
func adoptNetwork(b *launch.Builder, home string) {
	variables := launch.ReadDotenv(home, ".env")
	maps.DeleteFunc(variables, func(name, _ string) bool { return strings.HasPrefix(name, "CODEX_") })
	b.Plan.Network = b.Network(launch.OverEnvironment(variables))
	b.RequireProxyException(filepath.Join(home, ".env"), variables)
}

// adoptModelLimits reads Codex's catalogue of models, whose windows are well under those of OpenAI's API.
func adoptModelLimits(b *launch.Builder, home string, config launch.Object) {
	catalogue := launch.ReadFile(home, "models_cache.json")
	if len(catalogue) == 0 {
		b.Ask(func(command *exec.Cmd) { catalogue, _ = command.Output() }, "debug", "models", "--bundled")
	}
	models := map[string]gjson.Result{}
	b.Plan.Windows = map[string]int{}
	for _, model := range gjson.GetBytes(catalogue, "models").Array() {
		slug := model.Get("slug").Str
		models[slug] = model
		if window := model.Get("context_window").Int(); window > 0 {
			b.Plan.Windows[slug] = int(window)
		}
	}
	b.Plan.Compaction = func(model string) profile.Settings {
		known := func(name string) int { return int(models[model].Get(name).Int()) }
		window := cmp.Or(launch.Count(config["model_context_window"]), known("context_window"))
		return profile.Settings{
			Window: min(window, cmp.Or(known("max_context_window"), window)),
			Tokens: cmp.Or(launch.Count(config["model_auto_compact_token_limit"]), known("auto_compact_token_limit")),
		}
	}
}

func readTOML(b *launch.Builder, path ...string) (members launch.Object) {
	if toml.Unmarshal(launch.ReadFile(path...), &members) != nil {
		b.FailUnreadable(filepath.Join(path...), "TOML")
	}
	return members
}
