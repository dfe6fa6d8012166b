package launch

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"condenser/internal/network"
)

var aider = Agent{Command: "aider", Name: "aider", Install: "pipx install aider-chat", Resume: "--restore-chat-history", prepare: prepareAider}

// aiderProviders have the variables in which LiteLLM looks for a base URL, the strongest first.
var aiderProviders = []struct {
	variables []string
	url       string
}{
	{[]string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, openAIURL},
	{[]string{"ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"}, anthropicURL},
	{[]string{"GEMINI_API_BASE"}, geminiURL + "/v1beta"},
	{[]string{"OPENROUTER_API_BASE"}, openRouterURL},
	{[]string{"DEEPSEEK_API_BASE"}, deepSeekURL + "/beta"},
}

// aiderAssignments is the variable that stands for --set-env.
const aiderAssignments = "AIDER_SET_ENV"

func prepareAider(l *launch) {
	variables, carried, config := readAiderVariables(l)
	l.plan.compaction = aiderCompaction(l, variables, config)
	adoptAiderNetwork(l, laidOver(variables))
	l.requireProxyException("aider's settings", variables)
	// As assignments, since aider lays its .env files over the environment.
	var ours []string
	for _, provider := range aiderProviders {
		var upstreams []string
		for _, name := range provider.variables {
			upstreams = append(upstreams, cmp.Or(variables[name], os.Getenv(name)))
		}
		ours = append(ours, provider.variables[0]+"="+l.gateway(append(upstreams, provider.url)...))
	}
	switch {
	case l.flag("--set-env") != "":
		for _, assignment := range ours {
			l.insert(l.optionsEnd(), "--set-env="+assignment)
		}
	case variables[aiderAssignments] != "":
		l.fail("a .env file sets %s, so aider would pass Condenser by: set those variables in that file itself", aiderAssignments)
	default:
		// This replaces the user's list, so that comes along. Not as flags: it may hold keys, and aider logs its arguments in the project.
		l.set(aiderAssignments, encode(append(carried, ours...)))
	}
	if !l.Observe {
		l.insert(l.optionsEnd(), "--max-chat-history-tokens="+strconv.Itoa(endless))
	}
}

// adoptAiderNetwork adds LiteLLM's own variables. Its SSL_VERIFY is a switch or a path.
func adoptAiderNetwork(l *launch, variable func(name string) string) {
	settings := network.Read(variable)
	settings.Client = network.ClientCertificate{File: variable("SSL_CERTIFICATE")}
	if verify := variable("SSL_VERIFY"); verify != "" && exists(verify) {
		settings.Authorities["SSL_VERIFY"] = verify
	}
	isOff := func(name string) bool {
		return slices.Contains([]string{"false", "no", "0"}, strings.ToLower(variable(name)))
	}
	settings.Unverified = l.hasSwitch("--no-verify-ssl") || isOff("AIDER_VERIFY_SSL") || isOff("SSL_VERIFY")
	l.plan.Network = settings
}

// readAiderVariables returns what aider lays over its environment, the user's assignments that are no flags, and its configuration.
func readAiderVariables(l *launch) (variables map[string]string, carried []string, config object) {
	root := l.Folder
	if folders := l.inRepository(); exists(folders[len(folders)-1], ".git") {
		root = folders[len(folders)-1]
	}
	variables, config = map[string]string{}, object{}
	readYAML := func(path string) {
		if yaml.Unmarshal(read(path), &config) != nil {
			l.unreadable(path, "YAML")
		}
	}
	for _, folder := range []string{l.home, root, l.Folder} {
		maps.Copy(variables, readDotenv(folder, ".env"))
		readYAML(filepath.Join(folder, ".aider.conf.yml"))
	}
	readYAML(l.flag("-c", "--config"))
	maps.Copy(variables, readDotenv(cmp.Or(l.flag("--env-file"), textAt(config, "env-file"))))

	if given := os.Getenv(aiderAssignments); given != "" {
		var list any
		if yaml.Unmarshal([]byte(given), &list) != nil {
			list = given
		}
		config["set-env"] = list
	}
	for _, item := range append(listAt(config, "set-env"), config["set-env"]) {
		if assignment, isText := item.(string); isText && l.flag("--set-env") == "" {
			carried = append(carried, assignment)
		}
	}
	assignments := slices.Clone(carried)
	for _, given := range l.options("--set-env") {
		assignments = append(assignments, given.value)
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		variables[name] = value
	}
	const fromEnvironment = "AIDER_OPENAI_API_BASE"
	variables["OPENAI_API_BASE"] = cmp.Or(l.flag("--openai-api-base"), variables[fromEnvironment], os.Getenv(fromEnvironment),
		textAt(config, "openai-api-base"), variables["OPENAI_API_BASE"])
	if config["verify-ssl"] == false && variables["AIDER_VERIFY_SSL"]+os.Getenv("AIDER_VERIFY_SSL") == "" {
		variables["AIDER_VERIFY_SSL"] = "false"
	}
	return variables, carried, config
}
