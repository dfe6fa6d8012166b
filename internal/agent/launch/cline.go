package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var cline = Agent{Command: "cline", Name: "Cline", Install: "npm install -g cline", Resume: "history", prepare: prepareCline}

const clineURL = "https://api.cline.bot"

// clineProviders have the address that Cline calls by default, and the variable in which it looks for a key.
var clineProviders = map[string]struct{ url, variable string }{
	"anthropic":         {anthropicURL + "/v1", "ANTHROPIC_API_KEY"},
	"openai-native":     {openAIURL, "OPENAI_API_KEY"},
	"openai-compatible": {openAIURL, "OPENAI_API_KEY"},
	"gemini":            {geminiURL + "/v1beta", "GOOGLE_GENERATIVE_AI_API_KEY"},
	"openrouter":        {openRouterURL, "OPENROUTER_API_KEY"},
	"deepseek":          {deepSeekURL + "/v1", "DEEPSEEK_API_KEY"},
	"litellm":           {"", "LITELLM_API_KEY"},
	"ollama":            {"", "OLLAMA_API_KEY"},
	"lmstudio":          {"", "LMSTUDIO_API_KEY"},
}

func prepareCline(l *launch) {
	if l.flag("--data-dir") != "" || os.Getenv("CLINE_SANDBOX") == "1" {
		l.fail("with --data-dir or CLINE_SANDBOX, Cline takes no other provider settings, and would pass Condenser by: name its folder in CLINE_DATA_DIR instead")
	}
	l.plan.Network = nodeNetwork(os.Getenv)
	home := cmp.Or(l.flag("--config"), l.folderFrom("CLINE_DIR", ".cline"))
	folder := filepath.Join(cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(home, "data")), "settings")
	routeCline(l, cmp.Or(os.Getenv("CLINE_PROVIDER_SETTINGS_PATH"), filepath.Join(folder, "providers.json")))
	// Its background hub would use the user's own settings, and outlive the gateway.
	l.set("CLINE_SESSION_BACKEND_MODE", "local")
	// Its screen ignores that. With the hub's record in a place that can't exist, it neither finds a hub nor starts one.
	l.set("CLINE_HUB_DISCOVERY_PATH", filepath.Join(l.write("no-hub", nil), "hub.json"))
	if l.hasSwitch("-z", "--zen") {
		l.fail("a task in Cline's hub would outlive its gateway: leave out --zen, or keep 'condenser gateway' running for it")
	}
	l.plan.compaction = clineCompaction(l, folder)
	if l.Observe {
		return
	}
	if l.flag("--compaction") == "" {
		l.insert(0, "--compaction", "off")
	}
	l.set("CLINE_MESSAGE_BUILDER_MAX_TOTAL_TEXT_BYTES", strconv.Itoa(4*endless))
	servers := l.readJSON(cmp.Or(os.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(folder, "cline_mcp_settings.json")))
	// It reads one list of servers. The user's is not copied: it may hold keys, and sign-ins that are renewed in place.
	switch own := objectAt(servers, "mcpServers"); {
	case len(own) == 0:
		l.set("CLINE_MCP_SETTINGS_PATH", l.writeJSON("mcp.json", object{"mcpServers": object{server: l.recallServer()}}))
	case own[server] == nil:
		l.note("Cline has MCP servers of yours, so it recalls through its shell. To give it the tools, add this to them: %q: %s",
			server, encode(object{"command": l.Recall[0], "args": []string{"mcp"}}))
	}
}

// routeCline gives Cline a list of providers that holds only the chosen one.
func routeCline(l *launch, path string) {
	stored := l.readJSON(path)
	id := cmp.Or(l.flag("-P", "--provider"), textAt(stored, "lastUsedProvider"), "cline")
	if strings.HasPrefix(id, "cline") && textAt(stored, "providers", id, "settings", "baseUrl") == "" {
		// Its own account needs no copy.
		l.set("CLINE_API_BASE_URL", l.gateway(os.Getenv("CLINE_API_BASE_URL"), clineURL))
		return
	}
	settings, known := merged(object{"provider": id}, objectAt(stored, "providers", id, "settings")), clineProviders[id]
	upstream := cmp.Or(l.Upstream, textAt(settings, "baseUrl"), known.url)
	// A sign-in that was renewed in a copy would be lost with it.
	if upstream == "" || at(settings, "auth", "refreshToken") != nil {
		l.fail("Cline's provider %q can't be sent through Condenser: run 'cline auth' to choose another, such as cline, anthropic, openrouter or openai-compatible", id)
	}
	settings["baseUrl"] = l.versioned(l.gateway(upstream), id)
	if key := textAt(settings, "apiKey"); key != "" && known.variable != "" {
		l.set(known.variable, key)
		delete(settings, "apiKey")
	}
	entry := object{"settings": settings, "updatedAt": time.Now().UTC().Format(time.RFC3339)}
	l.set("CLINE_PROVIDER_SETTINGS_PATH", l.writeJSON("providers.json", object{"version": 1, "lastUsedProvider": id, "providers": object{id: entry}}))
	if models := l.readJSON(filepath.Dir(path), "models.json"); models != nil {
		l.writeJSON("models.json", models)
	}
}
