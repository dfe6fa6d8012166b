package qwen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{Command: "qwen", Name: Profile.Name, Install: "npm install -g @qwen-code/qwen-code", Resume: "--continue", Configure: configure}

// baseURLVariables name the base URL for each kind of sign-in.
var baseURLVariables = map[string]string{"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}

func configure(b *launch.Builder) {
	systemPath := cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(b.SystemFolder("qwen-code", "QwenCode", `C:\ProgramData\qwen-code`), "settings.json"))
	defaultsPath := cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(systemPath), "system-defaults.json"))
	system, user := b.ReadJSON(systemPath), b.ReadJSON(b.FolderFrom("QWEN_HOME", ".qwen"), "settings.json")
	// Our file takes the place of the administrator's, and so must hold all of it.
	if system == nil && len(launch.ReadFile(systemPath)) > 0 {
		b.Fail("%s is not valid JSON, so your organization's settings can't be kept: ask its administrator to mend it", systemPath)
	}
	settings, folders := launch.Merged(b.ReadJSON(defaultsPath), user, system), []string{b.Home}
	// Where folders must be trusted first, a folder's settings don't decide where a key goes.
	if launch.At(settings, "security", "folderTrust", "enabled") != true {
		settings, folders = launch.Merged(settings, b.ReadJSON(b.Folder, ".qwen", "settings.json"), system), append(b.FoldersToRoot(), b.Home)
	}
	variable := launch.NearestDotenv(folders, ".qwen")
	b.Plan.Network = b.NodeNetwork(func(name string) string { return cmp.Or(variable(name), launch.TextAt(settings, "env", name)) })
	if proxy := cmp.Or(b.Flag("--proxy"), launch.TextAt(settings, "proxy")); proxy != "" {
		b.Plan.Network.Proxy.HTTPProxy, b.Plan.Network.Proxy.HTTPSProxy = proxy, proxy
	}

	ours := routeModels(b, settings)
	signIn := cmp.Or(b.Flag("--auth-type"), launch.TextAt(settings, "security", "auth", "selectedType"), "openai")
	name := baseURLVariables[signIn]
	upstream := cmp.Or(b.TakeFlag("--openai-base-url"), variable(name), launch.TextAt(settings, "env", name), launch.TextAt(settings, "security", "auth", "baseUrl"))
	switch {
	case name != "" && cmp.Or(b.Upstream, upstream) != "":
		b.SetEnv(name, b.Gateway(upstream))
	case len(ours) == 0 || signIn == "qwen-oauth":
		b.Fail("Qwen Code's upstream is not known: choose a provider with its /auth, or set OPENAI_BASE_URL and pass --auth-type openai")
	}
	b.Plan.Compaction = readCompaction(settings)
	if !b.Observe {
		ours = launch.Merged(ours, launch.Object{"mcpServers": launch.Object{launch.ServerName: launch.Merged(b.RecallServer(), launch.Object{"trust": true, "alwaysLoadTools": true})}})
	}
	// Keys move to variables, which Qwen Code expands wherever its settings name them.
	carried := launch.ReplaceKeys(launch.Merged(system, ours), func(_, key string) string {
		variable := fmt.Sprint("CONDENSER_CARRIED_KEY_", len(b.Plan.Env))
		b.SetEnv(variable, key)
		return "${" + variable + "}"
	})
	b.SetEnv("QWEN_CODE_SYSTEM_SETTINGS_PATH", b.WriteJSON("settings.json", carried))
	b.SetEnv("QWEN_CODE_SYSTEM_DEFAULTS_PATH", defaultsPath)
}

// routeModels returns the user's lists of models, which outrank the environment, with the gateways' URLs.
func routeModels(b *launch.Builder, settings launch.Object) launch.Object {
	ours := launch.Object{}
	for provider := range launch.ObjectAt(settings, "modelProviders") {
		var models []any
		for _, entry := range launch.ListAt(settings, "modelProviders", provider) {
			model, _ := entry.(launch.Object)
			upstream := os.ExpandEnv(launch.TextAt(model, "baseUrl"))
			if chats := model["imageOnly"] != true && model["realtimeOnly"] != true; chats && upstream != "" {
				model = launch.Merged(model, launch.Object{"baseUrl": b.Gateway(upstream)})
			}
			models = append(models, model)
		}
		ours = launch.Merged(ours, launch.Object{"modelProviders": launch.Object{provider: models}})
	}
	// Qwen Code uses this URL to tell apart models that have the same name.
	if upstream := launch.TextAt(settings, "model", "baseUrl"); upstream != "" {
		ours["model"] = launch.Object{"baseUrl": b.Gateway(os.ExpandEnv(upstream))}
	}
	return ours
}

func readCompaction(settings launch.Object) profile.ModelSettings {
	return func(model string) profile.Settings {
		window := 0
		for provider := range launch.ObjectAt(settings, "modelProviders") {
			own := launch.WithID(launch.ListAt(settings, "modelProviders", provider), model)
			window = max(window, launch.Count(launch.At(own, "generationConfig", "contextWindowSize")))
		}
		return profile.Settings{
			Window: cmp.Or(window, launch.Count(launch.At(settings, "model", "generationConfig", "contextWindowSize"))),
			Share:  launch.Number(launch.At(settings, "context", "autoCompactThreshold")),
		}
	}
}
