package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"condenser/internal/network"
)

var codex = Agent{Command: "codex", Name: "Codex", Install: "npm install -g @openai/codex", Resume: "resume --last", prepare: prepareCodex}

const chatGPTURL = "https://chatgpt.com/backend-api"

var codexLocalURLs = map[string]string{"ollama": "http://localhost:11434/v1", "lmstudio": "http://localhost:1234/v1"}

func prepareCodex(l *launch) {
	home := l.folderFrom("CODEX_HOME", ".codex")
	config := readCodexConfig(l, home)
	adoptCodexNetwork(l, home)
	var overrides []string
	override := func(name string, value any) { overrides = append(overrides, "-c", name+"="+encode(value)) }

	// The provider keeps its name, since Codex offers to resume only the conversations that were held under it.
	provider := cmp.Or(textAt(config, "model_provider"), "openai")
	if l.hasSwitch("--oss") {
		provider = cmp.Or(l.flag("--local-provider"), textAt(config, "oss_provider"), "ollama")
	}
	refuseManagedCodexRoute(l, provider)
	switch own := objectAt(config, "model_providers", provider); {
	case provider == "openai":
		override("openai_base_url", l.gateway(codexUpstream(l, config, textAt(config, "openai_base_url"))))
	case codexLocalURLs[provider] != "":
		l.set("CODEX_OSS_BASE_URL", l.gateway(os.Getenv("CODEX_OSS_BASE_URL"), codexLocalURLs[provider]))
	case own == nil || own["aws"] != nil:
		l.fail("Codex's provider %q can't be sent through Condenser: choose one that has a base_url in config.toml, with -c model_provider=NAME", provider)
	default:
		override("model_providers."+provider+".base_url", l.gateway(codexUpstream(l, config, textAt(own, "base_url"))))
	}

	window, _ := config["model_context_window"].(int64)
	catalogue := codexCatalogue(l, home)
	l.plan.Window, l.plan.Windows, l.plan.compaction = int(window), codexWindows(catalogue), codexCompaction(config, catalogue)
	if !l.Observe {
		override("mcp_servers."+server+".command", l.Recall[0])
		override("mcp_servers."+server+".args", l.Recall[1:])
	}
	// Overrides after a subcommand replace all those before it, so ours stand beside the user's last.
	after := 0
	for _, given := range l.options("-c", "--config") {
		after = given.end
	}
	l.insert(after, overrides...)
}

func readCodexConfig(l *launch, home string) object {
	config := merged(l.readTOML(codexSystemFolder, "config.toml"), l.readTOML(home, "config.toml"))
	if profile := cmp.Or(l.flag("-p", "--profile"), textAt(config, "profile")); profile != "" {
		config = merged(config, objectAt(config, "profiles", profile), l.readTOML(home, profile+".config.toml"))
	}
	for _, given := range l.options("-c", "--config") {
		var members object
		if toml.Unmarshal([]byte(given.value), &members) != nil {
			// What is not TOML is taken as text.
			name, text, _ := strings.Cut(given.value, "=")
			_ = toml.Unmarshal(fmt.Appendf(nil, "%s=%s", name, encode(text)), &members)
		}
		config = merged(config, members)
	}
	return config
}

// codexUpstream is the configured URL, or else the one that goes with the user's sign-in.
func codexUpstream(l *launch, config object, configured string) string {
	backend := strings.TrimSuffix(cmp.Or(textAt(config, "chatgpt_base_url"), chatGPTURL), "/")
	if configured != "" && hostOf(configured) != hostOf(backend) {
		return configured
	}
	status := "API key"
	if os.Getenv("CODEX_API_KEY") == "" {
		stdout, stderr := l.ask("login", "status")
		status = stdout + stderr
	}
	switch {
	case strings.Contains(status, "API key"):
		return cmp.Or(configured, openAIURL)
	case strings.Contains(status, "Logged in"):
		keepCodexResidency(l, backend)
		return cmp.Or(configured, backend+"/codex")
	case cmp.Or(l.Upstream, configured) == "":
		l.fail("Codex is not signed in, and its upstream depends on how: run 'codex login' first, or pass --upstream")
	}
	return configured
}

// adoptCodexNetwork reads the .env file that Codex lays over its environment, apart from its own variables.
func adoptCodexNetwork(l *launch, home string) {
	variables := readDotenv(home, ".env")
	maps.DeleteFunc(variables, func(name, _ string) bool { return strings.HasPrefix(name, "CODEX_") })
	l.plan.Network = network.Read(laidOver(variables))
	l.requireProxyException(filepath.Join(home, ".env"), variables)
}

func codexCatalogue(l *launch, home string) gjson.Result {
	catalogue := string(read(home, "models_cache.json"))
	if catalogue == "" {
		catalogue, _ = l.ask("debug", "models", "--bundled")
	}
	return gjson.Parse(catalogue)
}

// codexWindows has the sizes that Codex keeps its models to, which are well under those of OpenAI's API.
func codexWindows(catalogue gjson.Result) map[string]int {
	windows := map[string]int{}
	for _, model := range catalogue.Get("models").Array() {
		if window := model.Get("context_window").Int(); window > 0 {
			windows[model.Get("slug").Str] = int(window)
		}
	}
	return windows
}
