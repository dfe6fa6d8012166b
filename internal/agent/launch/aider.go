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

func prepareAider(l *launch) {
	variables, carried := readAiderVariables(l)
	var flags []string
	// A flag replaces the list in aider's configuration file, so that list comes along.
	for _, assignment := range carried {
		flags = append(flags, "--set-env="+assignment)
	}
	for _, provider := range aiderProviders {
		var upstreams []string
		for _, name := range provider.variables {
			upstreams = append(upstreams, cmp.Or(variables[name], os.Getenv(name)))
		}
		// As flags, since aider lays its .env files over the environment.
		flags = append(flags, "--set-env="+provider.variables[0]+"="+l.gateway(append(upstreams, provider.url)...))
	}
	if !l.Observe {
		flags = append(flags, "--max-chat-history-tokens="+strconv.Itoa(endless))
	}
	l.insert(l.optionsEnd(), flags...)
}

// readAiderVariables returns what aider lays over its environment, and the assignments in its configuration file.
func readAiderVariables(l *launch) (variables map[string]string, carried []string) {
	root := l.Folder
	if folders := l.inRepository(); exists(folders[len(folders)-1], ".git") {
		root = folders[len(folders)-1]
	}
	variables, config := map[string]string{}, object{}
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
	return variables, carried
}
