package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

var qwen = Agent{Command: "qwen", Name: "Qwen Code", Install: "npm install -g @qwen-code/qwen-code", Resume: "--continue", prepare: prepareQwen}

// qwenVariables name the base URL for each kind of sign-in.
var qwenVariables = map[string]string{"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}

func prepareQwen(l *launch) {
	systemPath := cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(systemFolder("qwen-code", "QwenCode", `C:\ProgramData\qwen-code`), "settings.json"))
	defaultsPath := cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(systemPath), "system-defaults.json"))
	system, user := l.readJSON(systemPath), l.readJSON(l.folderFrom("QWEN_HOME", ".qwen"), "settings.json")
	// Our file takes the place of the administrator's, and so must hold all of it.
	if system == nil && len(read(systemPath)) > 0 {
		l.fail("%s is not valid JSON, so your organization's settings can't be kept: ask its administrator to mend it", systemPath)
	}
	settings, folders := merged(l.readJSON(defaultsPath), user, system), []string{l.home}
	// Where folders must be trusted first, theirs is not the say on where a key goes.
	if at(settings, "security", "folderTrust", "enabled") != true {
		settings, folders = merged(settings, l.readJSON(l.Folder, ".qwen", "settings.json"), system), append(l.upward(), l.home)
	}
	variable := nearestDotenv(folders, ".qwen")
	l.plan.Network = nodeNetwork(func(name string) string { return cmp.Or(variable(name), textAt(settings, "env", name)) })
	if proxy := cmp.Or(l.flag("--proxy"), textAt(settings, "proxy")); proxy != "" {
		l.plan.Network.Proxy.HTTPProxy, l.plan.Network.Proxy.HTTPSProxy = proxy, proxy
	}

	ours := routeQwenModels(l, settings)
	signIn := cmp.Or(l.flag("--auth-type"), textAt(settings, "security", "auth", "selectedType"), "openai")
	name := qwenVariables[signIn]
	upstream := cmp.Or(l.takeFlag("--openai-base-url"), variable(name), textAt(settings, "env", name), textAt(settings, "security", "auth", "baseUrl"))
	switch {
	case name != "" && cmp.Or(l.Upstream, upstream) != "":
		l.set(name, l.gateway(upstream))
	case len(ours) == 0 || signIn == "qwen-oauth":
		l.fail("Qwen Code's upstream is not known: choose a provider with its /auth, or set OPENAI_BASE_URL and pass --auth-type openai")
	}
	l.plan.compaction = qwenCompaction(settings)
	if !l.Observe {
		ours = merged(ours, object{"mcpServers": object{server: merged(l.recallServer(), object{"trust": true, "alwaysLoadTools": true})}})
	}
	// It fills in variables wherever its settings use them.
	carried := replaceKeys(merged(system, ours), func(_, key string) string {
		variable := fmt.Sprint("CONDENSER_CARRIED_KEY_", len(l.plan.Env))
		l.set(variable, key)
		return "${" + variable + "}"
	})
	l.set("QWEN_CODE_SYSTEM_SETTINGS_PATH", l.writeJSON("settings.json", carried))
	l.set("QWEN_CODE_SYSTEM_DEFAULTS_PATH", defaultsPath)
}

// routeQwenModels returns the user's lists of models, which outrank the environment, with the gateways' URLs.
func routeQwenModels(l *launch, settings object) object {
	ours := object{}
	for provider := range objectAt(settings, "modelProviders") {
		var models []any
		for _, entry := range listAt(settings, "modelProviders", provider) {
			model, _ := entry.(object)
			upstream := os.ExpandEnv(textAt(model, "baseUrl"))
			if chats := model["imageOnly"] != true && model["realtimeOnly"] != true; chats && upstream != "" {
				model = merged(model, object{"baseUrl": l.gateway(upstream)})
			}
			models = append(models, model)
		}
		ours = merged(ours, object{"modelProviders": object{provider: models}})
	}
	// It tells apart models of one name.
	if upstream := textAt(settings, "model", "baseUrl"); upstream != "" {
		ours["model"] = object{"baseUrl": l.gateway(os.ExpandEnv(upstream))}
	}
	return ours
}
