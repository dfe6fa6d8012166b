package cline

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{Command: "cline", Name: Profile.Name, Install: "npm install -g cline", Resume: "history", Configure: configure}

const accountURL = "https://api.cline.bot"

// knownProviders have the address that Cline calls by default, and the variable in which it looks for a key.
var knownProviders = map[string]struct{ url, variable string }{
	"anthropic":         {launch.AnthropicURL + "/v1", "ANTHROPIC_API_KEY"},
	"openai-native":     {launch.OpenAIURL, "OPENAI_API_KEY"},
	"openai-compatible": {launch.OpenAIURL, "OPENAI_API_KEY"},
	"gemini":            {launch.GeminiURL + "/v1beta", "GOOGLE_GENERATIVE_AI_API_KEY"},
	"openrouter":        {launch.OpenRouterURL, "OPENROUTER_API_KEY"},
	"deepseek":          {launch.DeepSeekURL + "/v1", "DEEPSEEK_API_KEY"},
	"litellm":           {"", "LITELLM_API_KEY"},
	"ollama":            {"", "OLLAMA_API_KEY"},
	"lmstudio":          {"", "LMSTUDIO_API_KEY"},
}

func configure(b *launch.Builder) {
	if b.Flag("--data-dir") != "" || os.Getenv("CLINE_SANDBOX") == "1" {
		b.Fail("with --data-dir or CLINE_SANDBOX, Cline takes no other provider settings, and would pass Condenser by: name its folder in CLINE_DATA_DIR instead")
	}
	b.Plan.Network = b.NodeNetwork(os.Getenv)
	home := cmp.Or(b.Flag("--config"), b.FolderFrom("CLINE_DIR", ".cline"))
	folder := filepath.Join(cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(home, "data")), "settings")
	providersPath := cmp.Or(os.Getenv("CLINE_PROVIDER_SETTINGS_PATH"), filepath.Join(folder, "providers.json"))
	providers := b.ReadJSON(providersPath)
	route(b, providers, filepath.Dir(providersPath))
	// Its background hub would use the user's own settings, and outlive the gateway.
	b.SetEnv("CLINE_SESSION_BACKEND_MODE", "local")
	// Its terminal UI ignores that variable. With the hub's record in a place that can't exist, it neither finds a hub nor starts one.
	b.SetEnv("CLINE_HUB_DISCOVERY_PATH", filepath.Join(b.WriteFile("no-hub", nil), "hub.json"))
	if b.HasSwitch("-z", "--zen") {
		b.Fail("a task in Cline's hub would outlive its gateway: leave out --zen, or keep 'condenser gateway' running for it")
	}
	b.Plan.Compaction = readCompaction(b, folder, providers).ForAllModels
	if b.Observe {
		return
	}
	if b.Flag("--compaction") == "" {
		b.InsertArgs(0, "--compaction", "off")
	}
	b.SetEnv("CLINE_MESSAGE_BUILDER_MAX_TOTAL_TEXT_BYTES", strconv.Itoa(4*launch.Endless))
	servers := b.ReadJSON(cmp.Or(os.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(folder, "cline_mcp_settings.json")))
	// It reads one list of servers. The user's is not copied: it may hold keys, and sign-ins that are renewed in place.
	switch own := launch.ObjectAt(servers, "mcpServers"); {
	case len(own) == 0:
		b.SetEnv("CLINE_MCP_SETTINGS_PATH", b.WriteJSON("mcp.json", launch.Object{"mcpServers": launch.Object{launch.ServerName: b.RecallServer()}}))
	case own[launch.ServerName] == nil:
		b.Note("Cline has MCP servers of yours, so it recalls through its shell. To give it the tools, add this to them: %q: %s",
			launch.ServerName, launch.Encode(launch.Object{"command": b.Recall[0], "args": []string{"mcp"}}))
	}
}

// route gives Cline a list of providers that holds only the chosen one.
func route(b *launch.Builder, stored launch.Object, folder string) {
	id := cmp.Or(b.Flag("-P", "--provider"), launch.TextAt(stored, "lastUsedProvider"), "cline")
	if strings.HasPrefix(id, "cline") && launch.TextAt(stored, "providers", id, "settings", "baseUrl") == "" {
		// For Cline's own account, a variable is enough.
		b.SetEnv("CLINE_API_BASE_URL", b.Gateway(os.Getenv("CLINE_API_BASE_URL"), accountURL))
		return
	}
	settings, known := launch.Merged(launch.Object{"provider": id}, launch.ObjectAt(stored, "providers", id, "settings")), knownProviders[id]
	upstream := cmp.Or(b.Upstream, launch.TextAt(settings, "baseUrl"), known.url)
	// A sign-in that was renewed in a copy would be lost with it.
	if upstream == "" || launch.At(settings, "auth", "refreshToken") != nil {
		b.Fail("Cline's provider %q can't be sent through Condenser: run 'cline auth' to choose another, such as cline, anthropic, openrouter or openai-compatible", id)
	}
	settings["baseUrl"] = b.WithAPIVersion(b.Gateway(upstream), id)
	if key := launch.TextAt(settings, "apiKey"); key != "" && known.variable != "" {
		b.SetEnv(known.variable, key)
		delete(settings, "apiKey")
	}
	entry := launch.Object{"settings": settings, "updatedAt": time.Now().UTC().Format(time.RFC3339)}
	b.SetEnv("CLINE_PROVIDER_SETTINGS_PATH", b.WriteJSON("providers.json", launch.Object{"version": 1, "lastUsedProvider": id, "providers": launch.Object{id: entry}}))
	if models := b.ReadJSON(folder, "models.json"); models != nil {
		b.WriteJSON("models.json", models)
	}
}

// readCompaction must see the user's flags before ours are added.
func readCompaction(b *launch.Builder, folder string, providers launch.Object) profile.Settings {
	settings := launch.ReadOptionalJSON(cmp.Or(os.Getenv("CLINE_GLOBAL_SETTINGS_PATH"), filepath.Join(folder, "global-settings.json")))
	provider := cmp.Or(b.Flag("-P", "--provider"), launch.TextAt(providers, "lastUsedProvider"))
	mode, window := b.Flag("--compaction"), launch.Count(launch.At(providers, "providers", provider, "settings", "contextWindow"))
	isOff := mode == "off" || (mode == "" && settings["compactionEnabled"] == false)
	// It compacts only where it knows the window, and knows none of that provider's models.
	return profile.Settings{Off: isOff || (provider == "openai-compatible" && window == 0), Window: window}
}
