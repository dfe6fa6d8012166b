package launch

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	opencode = Agent{
		Command: "opencode", Name: "opencode", Install: "npm install -g opencode-ai", Resume: "--continue",
		prepare: opencodeKin{name: "opencode", prefix: "OPENCODE_", files: []string{"opencode"}}.prepare,
	}
	kilo = Agent{
		Command: "kilo", Name: "Kilo", Install: "npm install -g @kilocode/cli", Resume: "--continue", aliases: []string{"kilocode"},
		prepare: opencodeKin{name: "kilo", prefix: "KILO_", files: []string{"opencode", "kilo"}}.prepare,
	}
)

// opencodeKin is opencode or a fork of it. Its name is that of its folders, and of its maker's own provider.
type opencodeKin struct {
	name, prefix string
	files        []string
}

// opencodeProvider is one whose address needs no catalogue. Variable holds its key, and override its base URL.
type opencodeProvider struct{ url, variable, override string }

var opencodeProviders = map[string]opencodeProvider{
	"anthropic":  {anthropicURL + "/v1", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
	"openai":     {openAIURL, "OPENAI_API_KEY", "OPENAI_BASE_URL"},
	"google":     {geminiURL + "/v1beta", "GOOGLE_GENERATIVE_AI_API_KEY", ""},
	"openrouter": {openRouterURL, "OPENROUTER_API_KEY", ""},
	"deepseek":   {deepSeekURL, "DEEPSEEK_API_KEY", ""},
	"xai":        {"https://api.x.ai/v1", "XAI_API_KEY", ""},
	"groq":       {"https://api.groq.com/openai/v1", "GROQ_API_KEY", ""},
	"mistral":    {"https://api.mistral.ai/v1", "MISTRAL_API_KEY", ""},
	"opencode":   {"https://opencode.ai/zen/v1", "OPENCODE_API_KEY", ""},
}

var opencodeVariable = regexp.MustCompile(`\{env:([^}]+)\}`)

func (k opencodeKin) prepare(l *launch) {
	l.plan.Network = nodeNetwork(os.Getenv)
	given := l.parseJSON(k.prefix+"CONFIG_CONTENT", []byte(os.Getenv(k.prefix+"CONFIG_CONTENT")))
	config := merged(k.readConfig(l), given)
	signIns := read(l.folderFrom("XDG_DATA_HOME", ".local/share"), k.name, "auth.json")
	catalogue := read(l.folderFrom("XDG_CACHE_HOME", ".cache"), k.name, "models.json")
	chosen := k.chosenProvider(l, config)

	providers := object{}
	var passing []string
	for _, id := range k.providersInUse(l, config, chosen, signIns) {
		known := opencodeProviders[id]
		upstream := cmp.Or(
			textAt(config, "provider", id, "options", "baseURL"), textAt(config, "provider", id, "api"),
			gjson.GetBytes(catalogue, gjson.Escape(id)+".api").Str, os.Getenv(known.override), known.url,
		)
		upstream = opencodeVariable.ReplaceAllStringFunc(upstream, func(use string) string {
			return os.Getenv(opencodeVariable.FindStringSubmatch(use)[1])
		})
		// A subscription's plugin picks its own address, and a template is filled in later.
		hasOwnAddress := gjson.GetBytes(signIns, gjson.Escape(id)+".type").Str == "oauth" || strings.Contains(upstream, "{")
		if hasOwnAddress || cmp.Or(l.Upstream, upstream) == "" {
			passing = append(passing, id)
			continue
		}
		providers[id] = object{"options": object{"baseURL": l.versioned(l.gateway(upstream), id)}}
	}
	const remedy = "use an API key, and set the provider's options.baseURL in"
	switch {
	case slices.Contains(passing, chosen), len(providers) == 0:
		l.fail("the provider %s can't be sent through Condenser: %s %s.json, or choose another with -m", cmp.Or(chosen, strings.Join(passing, ", ")), remedy, k.name)
	case len(passing) > 0:
		l.note("Models of %s pass Condenser by. To change that, %s %s.json.", strings.Join(passing, ", "), remedy, k.name)
	}

	l.plan.compaction = k.compaction(config, catalogue, slices.Sorted(maps.Keys(providers)))
	ours := object{"provider": providers}
	if !l.Observe {
		ours["mcp"] = object{server: object{"type": "local", "command": l.Recall}}
	}
	l.set(k.prefix+"CONFIG_CONTENT", encode(merged(given, ours)))
}

func (k opencodeKin) readConfig(l *launch) object {
	var config object
	addFolder := func(folder ...string) {
		for _, file := range k.files {
			stem := filepath.Join(append(folder, file)...)
			config = merged(config, l.readJSON(stem+".json"), l.readJSON(stem+".jsonc"))
		}
	}
	global := filepath.Join(l.folderFrom("XDG_CONFIG_HOME", ".config"), k.name)
	config = l.readJSON(global, "config.json")
	addFolder(global)
	config = merged(config, l.readJSON(os.Getenv(k.prefix+"CONFIG")))
	if !isOn(os.Getenv(k.prefix + "DISABLE_PROJECT_CONFIG")) {
		for _, folder := range slices.Backward(l.inRepository()) {
			addFolder(folder)
		}
		for _, folder := range l.inRepository() {
			addFolder(folder, "."+k.name)
		}
	}
	addFolder(l.home, "."+k.name)
	if folder := os.Getenv(k.prefix + "CONFIG_DIR"); folder != "" {
		addFolder(folder)
	}
	return config
}

// chosenProvider is that of the model which the agent will start with, or "" if it is yet to pick one.
func (k opencodeKin) chosenProvider(l *launch, config object) string {
	provider, _, _ := strings.Cut(cmp.Or(l.flag("-m", "--model"), textAt(config, "model")), "/")
	state := read(l.folderFrom("XDG_STATE_HOME", ".local/state"), k.name, "model.json")
	return cmp.Or(provider, gjson.GetBytes(state, "recent.0.providerID").Str)
}

// providersInUse names no others, since a provider that the configuration names is offered to the user.
func (k opencodeKin) providersInUse(l *launch, config object, chosen string, signIns []byte) []string {
	if l.Upstream != "" && chosen != "" {
		return []string{chosen}
	}
	ids := slices.Collect(maps.Keys(objectAt(config, "provider")))
	// With no model chosen it picks among the configured providers, and more of them could change its pick.
	if chosen == "" && len(ids) > 0 {
		return ids
	}
	ids = slices.AppendSeq(ids, maps.Keys(gjson.ParseBytes(signIns).Map()))
	for id, known := range opencodeProviders {
		if os.Getenv(known.variable) != "" || id == k.name {
			ids = append(ids, id)
		}
	}
	if chosen != "" || len(ids) == 0 {
		ids = append(ids, cmp.Or(chosen, k.name))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
