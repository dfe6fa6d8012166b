package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
)

// This file reads what users have told their agents about compacting. A value that can't be read counts as not set.

// compaction gives those settings for a model.
type compaction func(model string) agent.Settings

// Limit is where the planned agent would have compacted or stopped, with its user's settings.
func (p Plan) Limit(request agent.Request) agent.Limit {
	if p.compaction == nil {
		return agent.DefaultLimit(request)
	}
	return agent.LimitOf(p.agentName, request, p.compaction(request.Model))
}

func forAllModels(set agent.Settings) compaction {
	return func(string) agent.Settings { return set }
}

// number reads a positive number from a settings file or a text, or gives zero.
func number(value any) float64 {
	text, isText := value.(string)
	if !isText {
		text = encode(value)
	}
	if parsed, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && parsed > 0 && parsed <= endless {
		return parsed
	}
	return 0
}

func count(value any) int { return int(number(value)) }

// readOptionalJSON is readJSON for a file that says nothing of the upstream, and so must not stop the launch.
func readOptionalJSON(path ...string) object {
	return new(launch).readJSON(path...)
}

func codexCompaction(config object, catalogue gjson.Result) compaction {
	models := map[string]gjson.Result{}
	for _, model := range catalogue.Get("models").Array() {
		models[model.Get("slug").Str] = model
	}
	return func(model string) agent.Settings {
		known := func(name string) int { return int(models[model].Get(name).Int()) }
		window := cmp.Or(count(config["model_context_window"]), known("context_window"))
		return agent.Settings{
			Window: min(window, cmp.Or(known("max_context_window"), window)),
			Tokens: cmp.Or(count(config["model_auto_compact_token_limit"]), known("auto_compact_token_limit")),
		}
	}
}

func geminiCompaction(settings object) compaction {
	return forAllModels(agent.Settings{Share: number(at(settings, "model", "compressionThreshold"))})
}

// compaction looks for a model's limits under each of the providers, as a request doesn't say whose it is.
func (k opencodeKin) compaction(config object, catalogue []byte, providers []string) compaction {
	common := agent.Settings{
		Off:     at(config, "compaction", "auto") == false || isOn(os.Getenv(k.prefix+"DISABLE_AUTOCOMPACT")),
		Reserve: count(at(config, "compaction", "reserved")),
		Share:   number(at(config, "compaction", "threshold_percent")) / 100,
	}
	listed := map[string]gjson.Result{}
	for _, id := range providers {
		listed[id] = gjson.GetBytes(catalogue, gjson.Escape(id)+".models")
	}
	return func(model string) agent.Settings {
		set := common
		for _, id := range providers {
			known, _ := listed[id].Get(gjson.Escape(model) + ".limit").Value().(object)
			limit := merged(known, objectAt(config, "provider", id, "models", model, "limit"))
			if window := count(limit["context"]); window > set.Window {
				set.Window, set.MaxInput = window, count(limit["input"])
			}
		}
		return set
	}
}

func piCompaction(l *launch) compaction {
	home := l.folderFrom("PI_CODING_AGENT_DIR", ".pi/agent")
	settings := merged(readOptionalJSON(home, "settings.json"), readOptionalJSON(l.Folder, ".pi", "settings.json"))
	providers := objectAt(readOptionalJSON(home, "models.json"), "providers")
	return func(model string) agent.Settings {
		set := agent.Settings{Off: at(settings, "compaction", "enabled") == false, Reserve: count(at(settings, "compaction", "reserveTokens"))}
		for _, provider := range providers {
			own := merged(objectAt(provider, "modelOverrides", model), withID(listAt(provider, "models"), model))
			set.Window = max(set.Window, count(own["contextWindow"]))
		}
		return set
	}
}

func qwenCompaction(settings object) compaction {
	return func(model string) agent.Settings {
		window := 0
		for provider := range objectAt(settings, "modelProviders") {
			own := withID(listAt(settings, "modelProviders", provider), model)
			window = max(window, count(at(own, "generationConfig", "contextWindowSize")))
		}
		return agent.Settings{
			Window: cmp.Or(window, count(at(settings, "model", "generationConfig", "contextWindowSize"))),
			Share:  number(at(settings, "context", "autoCompactThreshold")),
		}
	}
}

// withID finds a model in a list of them.
func withID(models []any, id string) object {
	for _, model := range models {
		if textAt(model, "id") == id {
			return objectAt(model)
		}
	}
	return nil
}

// clineCompaction takes the folder of its settings, and must see the user's flags before ours are added.
func clineCompaction(l *launch, folder string) compaction {
	settings := readOptionalJSON(cmp.Or(os.Getenv("CLINE_GLOBAL_SETTINGS_PATH"), filepath.Join(folder, "global-settings.json")))
	providers := readOptionalJSON(cmp.Or(os.Getenv("CLINE_PROVIDER_SETTINGS_PATH"), filepath.Join(folder, "providers.json")))
	provider := cmp.Or(l.flag("-P", "--provider"), textAt(providers, "lastUsedProvider"))
	mode, window := l.flag("--compaction"), count(at(providers, "providers", provider, "settings", "contextWindow"))
	isOff := mode == "off" || (mode == "" && settings["compactionEnabled"] == false)
	// It compacts only where it knows the window, and knows none of that provider's models.
	return forAllModels(agent.Settings{Off: isOff || (provider == "openai-compatible" && window == 0), Window: window})
}

func copilotCompaction() compaction {
	return forAllModels(agent.Settings{
		Window: count(os.Getenv("COPILOT_PROVIDER_MAX_PROMPT_TOKENS")),
		Share:  number(os.Getenv("COPILOT_BACKGROUND_COMPACTION_THRESHOLD")),
	})
}

// aiderCompaction takes what aider lays over its environment, and must see the user's flags before ours are added.
func aiderCompaction(l *launch, variables map[string]string, config object) compaction {
	const name, variable = "max-chat-history-tokens", "AIDER_MAX_CHAT_HISTORY_TOKENS"
	return forAllModels(agent.Settings{
		Tokens: cmp.Or(count(l.flag("--"+name)), count(variables[variable]), count(os.Getenv(variable)), count(config[name])),
	})
}
