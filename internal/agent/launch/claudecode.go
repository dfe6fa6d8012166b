package launch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

var claudeCode = Agent{
	Command: "claude", Name: "Claude Code", Install: "npm install -g @anthropic-ai/claude-code", Resume: "--continue",
	prepare: prepareClaudeCode,
}

// claudeSettings are Claude Code's layers, the weakest first. Their variables outrank the environment's.
type claudeSettings struct{ user, project, flag, managed object }

func (s claudeSettings) all() object { return merged(s.user, s.project, s.flag, s.managed) }

// trusted leaves out the folder's settings until the user has trusted it.
func (s claudeSettings) trusted(l *launch) object {
	if !claudeTrustsFolder(l) {
		s.project = nil
	}
	return s.all()
}

func (s claudeSettings) variable(name string) string { return laidOver(claudeVariables(s.all()))(name) }

func claudeVariables(settings object) map[string]string {
	variables := map[string]string{}
	for name, value := range objectAt(settings, "env") {
		if value != nil {
			variables[name] = fmt.Sprint(value)
		}
	}
	return variables
}

func prepareClaudeCode(l *launch) {
	settings := readClaudeSettings(l)
	variables := routeClaudeCode(l, settings)
	l.plan.compaction = claudeCompaction(l, settings)
	// It then says what each request is, as it does to Anthropic's own address.
	if hints := "CLAUDE_CODE_GATEWAY_HINT_HEADERS"; settings.variable(hints) == "" {
		variables[hints] = "1"
	}
	adoptClaudeNetwork(l, settings, variables)
	// A session that is moved to the background would be started again after the gateway has ended.
	variables["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"
	l.limit("Claude Code's background sessions (/background, --bg, the agent view) are off in a run, since they would outlive its gateway. " +
		"To have them, keep 'condenser gateway' running instead.")
	ours := object{"env": variables}
	if at(settings.all(), "statusLine") == nil {
		ours["statusLine"] = object{"type": "command", "command": ShellLine(l.StatusLine...)}
	}
	if !l.Observe && claudeTakesServers(l, settings.managed) {
		ours["permissions"] = object{"allow": append(listAt(settings.flag, "permissions", "allow"), "mcp__"+server)}
		recall := merged(l.recallServer(), object{"alwaysLoad": true})
		// Joined by "=", since this flag would also take the user's prompt as a second file.
		l.insert(0, "--mcp-config="+l.jsonArgument("mcp.json", object{"mcpServers": object{server: recall}}))
	}
	for name := range variables {
		l.set(name, textAt(variables, name))
	}
	argument := l.jsonArgument
	if settings.flag != nil {
		// The user's own settings are not for other users to see.
		argument = l.writeJSON
	}
	l.insert(0, "--settings="+argument("settings.json", merged(withoutClaudeKeys(l, settings), ours)))
	if l.hasSwitch("--bg", "--background") {
		l.fail("a background session would outlive its gateway: leave out --bg, or keep 'condenser gateway' running for it")
	}
}

// withoutClaudeKeys moves the keys in the user's --settings to the environment, unless a weaker layer would then outrank them.
func withoutClaudeKeys(l *launch, settings claudeSettings) object {
	given, weaker := merged(settings.flag), merged(settings.user, settings.project)
	variables := objectAt(given, "env")
	for name, value := range variables {
		if !isKey(name, value) {
			continue
		}
		if other := at(weaker, "env", name); other != nil && other != value {
			l.fail("%s is set both in --settings and in Claude Code's own settings, and Condenser copies no key to a file: "+
				"keep it in one of them, or leave the other out with --setting-sources", name)
		}
		l.set(name, textAt(value))
		delete(variables, name)
	}
	return given
}

func readClaudeSettings(l *launch) claudeSettings {
	sources := l.options("--setting-sources")
	layer := func(source string, path ...string) object {
		if len(sources) > 0 && !strings.Contains(sources[len(sources)-1].value, source) {
			return nil
		}
		return l.readJSON(path...)
	}
	settings := claudeSettings{
		user:    layer("user", l.folderFrom("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
		managed: readClaudeManaged(l),
	}
	if l.Folder != l.home {
		settings.project = merged(layer("project", l.Folder, ".claude", "settings.json"), layer("local", l.Folder, ".claude", "settings.local.json"))
	}
	// Claude Code takes one --settings, so ours must hold the user's.
	switch given := strings.TrimSpace(l.takeFlag("--settings")); {
	case strings.HasPrefix(given, "{"):
		settings.flag = l.parseJSON("--settings", []byte(given))
	case exists(given):
		settings.flag = l.readJSON(given)
	case given != "":
		l.fail("there is no file %s: check what you gave to --settings", given)
	}
	return settings
}

// routeClaudeCode returns the variables that point it at the gateway.
func routeClaudeCode(l *launch, settings claudeSettings) object {
	variables := object{}
	name, usual := "ANTHROPIC_BASE_URL", anthropicURL
	switch uses := func(cloud string) bool { return isOn(settings.variable("CLAUDE_CODE_USE_" + cloud)) }; {
	case uses("BEDROCK"), uses("MANTLE"), uses("ANTHROPIC_AWS"):
		l.fail("requests to AWS are signed, so they can't be condensed on their way: use Anthropic's API, Vertex or Foundry, or start claude without Condenser")
	case uses("VERTEX"):
		name, usual = "ANTHROPIC_VERTEX_BASE_URL", vertexURL(cmp.Or(settings.variable("CLOUD_ML_REGION"), "us-east5"))+"/v1"
	case uses("FOUNDRY"):
		name, usual = "ANTHROPIC_FOUNDRY_BASE_URL", "https://"+settings.variable("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com/anthropic"
		variables["ANTHROPIC_FOUNDRY_RESOURCE"] = ""
	}
	upstream := cmp.Or(l.Upstream, settings.variable(name), usual)
	if textAt(settings.managed, "env", name) != "" {
		l.fail("your organization's managed settings fix %s, so Claude Code would pass Condenser by: ask its administrator, or start claude without Condenser", name)
	}
	if l.Upstream == "" && upstream == textAt(settings.project, "env", name) && !claudeTrustsFolder(l) {
		l.fail("this folder's settings send Claude Code to %s, and you have not trusted the folder yet: start claude here once, or pass --upstream", hostOf(upstream))
	}
	if l.err == nil && usual == anthropicURL && isAnthropic(cmp.Or(settings.variable(name), usual)) {
		keepClaudeServerPolicy(l, settings)
	}
	if isAnthropic(upstream) {
		restoreClaudeDefaults(l, settings, variables)
	}
	variables[name] = l.gateway(upstream)
	return variables
}

// restoreClaudeDefaults turns on again what Claude Code has only at Anthropic's own address, and tells of the rest.
func restoreClaudeDefaults(l *launch, settings claudeSettings, variables object) {
	for name, value := range map[string]string{"ENABLE_TOOL_SEARCH": "true", "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING": "1"} {
		if settings.variable(name) == "" {
			variables[name] = value
		}
	}
	l.limit("Behind any base URL, Claude Code turns off Remote Control. To use that, start claude without Condenser.")
	if settings.variable("ANTHROPIC_API_KEY") != "" {
		return
	}
	if settings.variable("ANTHROPIC_DEFAULT_HAIKU_MODEL")+settings.variable("ANTHROPIC_SMALL_FAST_MODEL") == "" {
		l.limit("Behind any base URL and without an API key, Claude Code makes its background calls, such as titles, with your main model. " +
			"To keep them cheap, set ANTHROPIC_DEFAULT_HAIKU_MODEL to the full id of a Haiku model.")
	}
	if settings.variable("ANTHROPIC_AUTH_TOKEN")+textAt(settings.all(), "apiKeyHelper") == "" {
		l.limit("Anthropic's docs allow a Claude subscription behind a base URL, but tell gateways not to alter requests, as Condenser does, " +
			"bar developers from intermediating its tokens, and don't address a proxy of your own. " +
			"Condenser neither stores the token nor makes calls of its own with it. If in doubt, use an API key.")
	}
}

// adoptClaudeNetwork takes on the proxy and certificates in Claude Code's settings, and keeps the gateway from that proxy.
func adoptClaudeNetwork(l *launch, settings claudeSettings, variables object) {
	l.plan.Network = nodeNetwork(settings.variable)
	if !reflect.DeepEqual(l.plan.Network, nodeNetwork(laidOver(claudeVariables(settings.trusted(l))))) {
		l.fail("this folder's settings give Claude Code a proxy or certificates, and you have not trusted the folder yet: start claude here once")
	}
	for name, value := range l.proxyExceptions() {
		variables[name] = value
	}
	l.requireProxyException("your organization's managed settings", claudeVariables(settings.managed))
}

// claudeTrustsFolder reports whether Claude Code would apply the folder's settings without asking.
func claudeTrustsFolder(l *launch) bool {
	state := l.readJSON(l.folderFrom("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	return l.hasSwitch("-p", "--print") || slices.ContainsFunc(l.upward(), func(folder string) bool {
		return at(state, "projects", filepath.ToSlash(folder), "hasTrustDialogAccepted") == true
	})
}
