package aider

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
	"condenser/internal/network"
)

var Launcher = launch.Agent{Command: "aider", Name: Profile.Name, Install: "pipx install aider-chat", Resume: "--restore-chat-history", Configure: configure}

// providers have the variables in which LiteLLM looks for a base URL, the strongest first.
var providers = []struct {
	variables []string
	url       string
}{
	{[]string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, launch.OpenAIURL},
	{[]string{"ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"}, launch.AnthropicURL},
	{[]string{"GEMINI_API_BASE"}, launch.GeminiURL + "/v1beta"},
	{[]string{"OPENROUTER_API_BASE"}, launch.OpenRouterURL},
	{[]string{"DEEPSEEK_API_BASE"}, launch.DeepSeekURL + "/beta"},
}

// setEnvVariable is the variable that stands for --set-env.
const setEnvVariable = "AIDER_SET_ENV"

func configure(b *launch.Builder) {
	variables, carried, config := readVariables(b)
	const history, historyVariable = "max-chat-history-tokens", "AIDER_MAX_CHAT_HISTORY_TOKENS"
	tokens := cmp.Or(launch.Count(b.Flag("--"+history)), launch.Count(variables[historyVariable]), launch.Count(os.Getenv(historyVariable)), launch.Count(config[history]))
	b.Plan.Compaction = profile.Settings{Tokens: tokens}.ForAllModels
	adoptNetwork(b, launch.OverEnvironment(variables))
	b.RequireProxyException("aider's settings", variables)
	// The URLs go in --set-env assignments, since aider's .env files override the environment.
	var ours []string
	for _, provider := range providers {
		var upstreams []string
		for _, name := range provider.variables {
			upstreams = append(upstreams, cmp.Or(variables[name], os.Getenv(name)))
		}
		ours = append(ours, provider.variables[0]+"="+b.Gateway(append(upstreams, provider.url)...))
	}
	switch {
	case b.Flag("--set-env") != "":
		for _, assignment := range ours {
			b.InsertArgs(b.OptionsEnd(), "--set-env="+assignment)
		}
	case variables[setEnvVariable] != "":
		b.Fail("a .env file sets %s, so aider would pass Condenser by: set those variables in that file itself", setEnvVariable)
	default:
		// The variable replaces the user's list, so it must include that list. Flags won't do: the list may hold keys, and aider logs its arguments in the project.
		b.SetEnv(setEnvVariable, launch.Encode(append(carried, ours...)))
	}
	if !b.Observe {
		b.InsertArgs(b.OptionsEnd(), "--"+history+"="+strconv.Itoa(launch.Endless))
	}
}

// adoptNetwork adds LiteLLM's own variables. Its SSL_VERIFY is a switch or a path.
func adoptNetwork(b *launch.Builder, variable func(name string) string) {
	settings := b.Network(variable)
	settings.Client = network.ClientCertificate{File: variable("SSL_CERTIFICATE")}
	if verify := variable("SSL_VERIFY"); verify != "" && launch.Exists(verify) {
		settings.Authorities["SSL_VERIFY"] = verify
	}
	isOff := func(name string) bool {
		return slices.Contains([]string{"false", "no", "0"}, strings.ToLower(variable(name)))
	}
	settings.Unverified = b.HasSwitch("--no-verify-ssl") || isOff("AIDER_VERIFY_SSL") || isOff("SSL_VERIFY")
	b.Plan.Network = settings
}

// readVariables returns the variables that override aider's environment, the user's assignments from outside the flags, and its configuration.
func readVariables(b *launch.Builder) (variables map[string]string, carried []string, config launch.Object) {
	root := b.Folder
	if folders := b.FoldersToRepository(); launch.Exists(folders[len(folders)-1], ".git") {
		root = folders[len(folders)-1]
	}
	variables, config = map[string]string{}, launch.Object{}
	readYAML := func(path string) {
		if yaml.Unmarshal(launch.ReadFile(path), &config) != nil {
			b.FailUnreadable(path, "YAML")
		}
	}
	for _, folder := range []string{b.Home, root, b.Folder} {
		maps.Copy(variables, launch.ReadDotenv(folder, ".env"))
		readYAML(filepath.Join(folder, ".aider.conf.yml"))
	}
	readYAML(b.Flag("-c", "--config"))
	maps.Copy(variables, launch.ReadDotenv(cmp.Or(b.Flag("--env-file"), launch.TextAt(config, "env-file"))))

	if given := os.Getenv(setEnvVariable); given != "" {
		var list any
		if yaml.Unmarshal([]byte(given), &list) != nil {
			list = given
		}
		config["set-env"] = list
	}
	for _, item := range append(launch.ListAt(config, "set-env"), config["set-env"]) {
		if assignment, isText := item.(string); isText && b.Flag("--set-env") == "" {
			carried = append(carried, assignment)
		}
	}
	assignments := slices.Clone(carried)
	for _, given := range b.Options("--set-env") {
		assignments = append(assignments, given.Value)
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		variables[name] = value
	}
	const fromEnvironment = "AIDER_OPENAI_API_BASE"
	variables["OPENAI_API_BASE"] = cmp.Or(b.Flag("--openai-api-base"), variables[fromEnvironment], os.Getenv(fromEnvironment),
		launch.TextAt(config, "openai-api-base"), variables["OPENAI_API_BASE"])
	if config["verify-ssl"] == false && variables["AIDER_VERIFY_SSL"]+os.Getenv("AIDER_VERIFY_SSL") == "" {
		variables["AIDER_VERIFY_SSL"] = "false"
	}
	return variables, carried, config
}
