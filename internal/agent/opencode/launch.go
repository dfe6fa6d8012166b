package opencode

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"

	"github.com/tidwall/gjson"
)

// A variant keeps its settings under its own name in the folder that this variable names, or else in the usual one at home.
const folderVariable, usualFolder = "XDG_CONFIG_HOME", ".config"

var Launcher = launch.Agent{
	Command: "opencode", Name: Profile.Name, Install: "npm install -g opencode-ai", Resume: "--continue",
	FolderVariable: folderVariable, UsualFolder: usualFolder,
	Configure: Variant{Name: "opencode", Prefix: "OPENCODE_", Files: []string{"opencode"}}.Configure,
}

// A Variant is opencode or a fork of it.
type Variant struct {
	// Name is that of its folders, and of its maker's own provider. Prefix starts its variables.
	Name, Prefix string
	// Files are its configuration files, without their extension.
	Files []string
}

// knownProvider is one whose address needs no catalogue. Variable holds its key, and override its base URL.
type knownProvider struct{ url, variable, override string }

var knownProviders = map[string]knownProvider{
	"anthropic":  {launch.AnthropicURL + "/v1", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
	"openai":     {launch.OpenAIURL, "OPENAI_API_KEY", "OPENAI_BASE_URL"},
	"google":     {launch.GeminiURL + "/v1beta", "GOOGLE_GENERATIVE_AI_API_KEY", ""},
	"openrouter": {launch.OpenRouterURL, "OPENROUTER_API_KEY", ""},
	"deepseek":   {launch.DeepSeekURL, "DEEPSEEK_API_KEY", ""},
	"xai":        {"https://api.x.ai/v1", "XAI_API_KEY", ""},
	"groq":       {"https://api.groq.com/openai/v1", "GROQ_API_KEY", ""},
	"mistral":    {"https://api.mistral.ai/v1", "MISTRAL_API_KEY", ""},
	"opencode":   {"https://opencode.ai/zen/v1", "OPENCODE_API_KEY", ""},
}

var variableUse = regexp.MustCompile(`\{env:([^}]+)\}`)

func (v Variant) Configure(b *launch.Builder) {
	b.Plan.Network = b.NodeNetwork(os.Getenv)
	given := b.ParseJSON(v.Prefix+"CONFIG_CONTENT", []byte(os.Getenv(v.Prefix+"CONFIG_CONTENT")))
	config := launch.Merged(v.readConfig(b), given)
	signIns := launch.ReadFile(b.FolderFrom("XDG_DATA_HOME", ".local/share"), v.Name, "auth.json")
	catalogue := launch.ReadFile(b.FolderFrom("XDG_CACHE_HOME", ".cache"), v.Name, "models.json")
	chosen := v.chosenProvider(b, config)

	providers := launch.Object{}
	var passing []string
	for _, id := range v.providersInUse(b, config, chosen, signIns) {
		known := knownProviders[id]
		upstream := cmp.Or(
			launch.TextAt(config, "provider", id, "options", "baseURL"), launch.TextAt(config, "provider", id, "api"),
			gjson.GetBytes(catalogue, gjson.Escape(id)+".api").Str, os.Getenv(known.override), known.url,
		)
		upstream = variableUse.ReplaceAllStringFunc(upstream, func(use string) string {
			return os.Getenv(variableUse.FindStringSubmatch(use)[1])
		})
		// A subscription's plugin picks its own address, and a template is filled in later.
		hasOwnAddress := gjson.GetBytes(signIns, gjson.Escape(id)+".type").Str == "oauth" || strings.Contains(upstream, "{")
		if hasOwnAddress || cmp.Or(b.Upstream, upstream) == "" {
			passing = append(passing, id)
			continue
		}
		providers[id] = launch.Object{"options": launch.Object{"baseURL": b.WithAPIVersion(b.Gateway(upstream), id)}}
	}
	const remedy = "use an API key, and set the provider's options.baseURL in"
	switch {
	case slices.Contains(passing, chosen), len(providers) == 0:
		b.Fail("the provider %s can't be sent through Condenser: %s %s.json, or choose another with -m", cmp.Or(chosen, strings.Join(passing, ", ")), remedy, v.Name)
	case len(passing) > 0:
		b.Note("Models of %s pass Condenser by. To change that, %s %s.json.", strings.Join(passing, ", "), remedy, v.Name)
	}

	b.Plan.Compaction = v.readCompaction(config, catalogue, slices.Sorted(maps.Keys(providers)))
	ours := launch.Object{"provider": providers}
	if !b.Observe {
		ours["mcp"] = launch.Object{launch.ServerName: launch.Object{"type": "local", "command": b.Recall}}
	}
	b.SetEnv(v.Prefix+"CONFIG_CONTENT", launch.Encode(launch.Merged(given, ours)))
}

func (v Variant) readConfig(b *launch.Builder) launch.Object {
	var config launch.Object
	addFolder := func(folder ...string) {
		for _, file := range v.Files {
			stem := filepath.Join(append(folder, file)...)
			config = launch.Merged(config, b.ReadJSON(stem+".json"), b.ReadJSON(stem+".jsonc"))
		}
	}
	global := filepath.Join(b.FolderFrom(folderVariable, usualFolder), v.Name)
	config = b.ReadJSON(global, "config.json")
	addFolder(global)
	config = launch.Merged(config, b.ReadJSON(os.Getenv(v.Prefix+"CONFIG")))
	if !launch.IsOn(os.Getenv(v.Prefix + "DISABLE_PROJECT_CONFIG")) {
		for _, folder := range slices.Backward(b.FoldersToRepository()) {
			addFolder(folder)
		}
		for _, folder := range b.FoldersToRepository() {
			addFolder(folder, "."+v.Name)
		}
	}
	addFolder(b.Home, "."+v.Name)
	if folder := os.Getenv(v.Prefix + "CONFIG_DIR"); folder != "" {
		addFolder(folder)
	}
	return config
}

// chosenProvider is that of the model which the agent will start with, or "" if it is yet to pick one.
func (v Variant) chosenProvider(b *launch.Builder, config launch.Object) string {
	provider, _, _ := strings.Cut(cmp.Or(b.Flag("-m", "--model"), launch.TextAt(config, "model")), "/")
	state := launch.ReadFile(b.FolderFrom("XDG_STATE_HOME", ".local/state"), v.Name, "model.json")
	return cmp.Or(provider, gjson.GetBytes(state, "recent.0.providerID").Str)
}

// providersInUse lists only the providers that the user has, since opencode offers every provider that its configuration names.
func (v Variant) providersInUse(b *launch.Builder, config launch.Object, chosen string, signIns []byte) []string {
	if b.Upstream != "" && chosen != "" {
		return []string{chosen}
	}
	ids := slices.Collect(maps.Keys(launch.ObjectAt(config, "provider")))
	// With no model chosen it picks among the configured providers, and more of them could change its pick.
	if chosen == "" && len(ids) > 0 {
		return ids
	}
	ids = slices.AppendSeq(ids, maps.Keys(gjson.ParseBytes(signIns).Map()))
	for id, known := range knownProviders {
		if os.Getenv(known.variable) != "" || id == v.Name {
			ids = append(ids, id)
		}
	}
	if chosen != "" || len(ids) == 0 {
		ids = append(ids, cmp.Or(chosen, v.Name))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// readCompaction looks for a model's limits under each of the providers, as a request doesn't say whose it is.
func (v Variant) readCompaction(config launch.Object, catalogue []byte, providers []string) profile.ModelSettings {
	common := profile.Settings{
		Off:     launch.At(config, "compaction", "auto") == false || launch.IsOn(os.Getenv(v.Prefix+"DISABLE_AUTOCOMPACT")),
		Reserve: launch.Count(launch.At(config, "compaction", "reserved")),
		Share:   launch.Number(launch.At(config, "compaction", "threshold_percent")) / 100,
	}
	listed := map[string]gjson.Result{}
	for _, id := range providers {
		listed[id] = gjson.GetBytes(catalogue, gjson.Escape(id)+".models")
	}
	return func(model string) profile.Settings {
		set := common
		for _, id := range providers {
			known, _ := listed[id].Get(gjson.Escape(model) + ".limit").Value().(launch.Object)
			limit := launch.Merged(known, launch.ObjectAt(config, "provider", id, "models", model, "limit"))
			if window := launch.Count(limit["context"]); window > set.Window {
				set.Window, set.MaxInput = window, launch.Count(limit["input"])
			}
		}
		return set
	}
}
