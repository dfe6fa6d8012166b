package claudecode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"condenser/internal/agent/launch"
)

var Launcher = launch.Agent{
	Command: "claude", Name: Profile.Name, Install: "npm install -g @anthropic-ai/claude-code", Resume: "--continue",
	FolderVariable: folderVariable, UsualFolder: usualFolder,
	Configure: configure, AllowsWrapping: allowsWrapping, PluginLimit: pluginLimit, Hooks: &hooks,
}

// layers are Claude Code's settings by source, the weakest first. Variables in them override the environment.
type layers struct{ user, project, flag, managed launch.Object }

func (s layers) all() launch.Object { return launch.Merged(s.user, s.project, s.flag, s.managed) }

// trusted leaves out the folder's settings until the user has trusted it.
func (s layers) trusted(b *launch.Builder) launch.Object {
	if !trustsFolder(b) {
		s.project = nil
	}
	return s.all()
}

func (s layers) variable(name string) string {
	return launch.OverEnvironment(variablesIn(s.all()))(name)
}

func variablesIn(settings launch.Object) map[string]string {
	variables := map[string]string{}
	for name, value := range launch.ObjectAt(settings, "env") {
		if value != nil {
			variables[name] = fmt.Sprint(value)
		}
	}
	return variables
}

func configure(b *launch.Builder) {
	settings := readLayers(b)
	variables := route(b, settings)
	b.Plan.Compaction = readCompaction(b, settings)
	// With this, its headers give each request's class, as they do to Anthropic's own address.
	if hints := "CLAUDE_CODE_GATEWAY_HINT_HEADERS"; settings.variable(hints) == "" {
		variables[hints] = "1"
	}
	adoptNetwork(b, settings, variables)
	// A session that is moved to the background would be started again after the gateway has ended.
	variables["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"
	b.NoteOnce("Claude Code's background sessions (/background, --bg, the agent view) are off in a run, since they would outlive its gateway. " +
		"To have them, keep 'condenser gateway' running instead.")
	ours := launch.Object{"env": variables}
	if launch.At(settings.all(), "statusLine") == nil {
		ours["statusLine"] = launch.Object{"type": "command", "command": launch.HookLine(b.StatusLine...)}
	}
	if !b.Observe && acceptsMCPConfig(b, settings.managed) {
		ours["permissions"] = launch.Object{"allow": append(launch.ListAt(settings.flag, "permissions", "allow"), "mcp__"+launch.ServerName)}
		recall := launch.Merged(b.RecallServer(), launch.Object{"alwaysLoad": true})
		// Joined by "=", since this flag would also take the user's prompt as a second file.
		b.InsertArgs(0, "--mcp-config="+b.JSONArgument("mcp.json", launch.Object{"mcpServers": launch.Object{launch.ServerName: recall}}))
	}
	for name, value := range variables {
		b.SetEnv(name, launch.TextAt(value))
	}
	argument := b.JSONArgument
	if settings.flag != nil {
		// The user's own settings are not for other users to see.
		argument = b.WriteJSON
	}
	b.InsertArgs(0, "--settings="+argument("settings.json", launch.Merged(moveKeysToEnvironment(b, settings), ours)))
	if b.HasSwitch("--bg", "--background") {
		b.Fail("a background session would outlive its gateway: leave out --bg, or keep 'condenser gateway' running for it")
	}
}

// moveKeysToEnvironment moves the keys in the user's --settings to the environment, unless a weaker layer would then outrank them.
func moveKeysToEnvironment(b *launch.Builder, settings layers) launch.Object {
	given, weaker := launch.Merged(settings.flag), launch.Merged(settings.user, settings.project)
	variables := launch.ObjectAt(given, "env")
	for name, value := range variables {
		if !launch.IsKey(name, value) {
			continue
		}
		if other := launch.At(weaker, "env", name); other != nil && other != value {
			b.Fail("%s is set both in --settings and in Claude Code's own settings, and Condenser copies no key to a file: "+
				"keep it in one of them, or leave the other out with --setting-sources", name)
		}
		b.SetEnv(name, launch.TextAt(value))
		delete(variables, name)
	}
	return given
}

func readLayers(b *launch.Builder) layers {
	sources := b.Options("--setting-sources")
	layer := func(source string, path ...string) launch.Object {
		if len(sources) > 0 && !strings.Contains(sources[len(sources)-1].Value, source) {
			return nil
		}
		return b.ReadJSON(path...)
	}
	settings := layers{
		user:    layer("user", b.FolderFrom(folderVariable, usualFolder), "settings.json"),
		managed: readManaged(b),
	}
	if b.Folder != b.Home {
		settings.project = launch.Merged(layer("project", b.Folder, ".claude", "settings.json"), layer("local", b.Folder, ".claude", "settings.local.json"))
	}
	// Claude Code takes one --settings, so ours must hold the user's.
	switch given := strings.TrimSpace(b.TakeFlag("--settings")); {
	case strings.HasPrefix(given, "{"):
		settings.flag = b.ParseJSON("--settings", []byte(given))
	case launch.Exists(given):
		settings.flag = b.ReadJSON(given)
	case given != "":
		b.Fail("there is no file %s: check what you gave to --settings", given)
	}
	return settings
}

// route returns the variables that point it at the gateway.
func route(b *launch.Builder, settings layers) launch.Object {
	variables := launch.Object{}
	name, usual := "ANTHROPIC_BASE_URL", launch.AnthropicURL
	switch uses := func(cloud string) bool { return launch.IsOn(settings.variable("CLAUDE_CODE_USE_" + cloud)) }; {
	case uses("BEDROCK"), uses("MANTLE"), uses("ANTHROPIC_AWS"):
		b.Fail("requests to AWS are signed, so they can't be condensed on their way: use Anthropic's API, Vertex or Foundry, or start claude without Condenser")
	case uses("VERTEX"):
		name, usual = "ANTHROPIC_VERTEX_BASE_URL", launch.VertexURL(cmp.Or(settings.variable("CLOUD_ML_REGION"), "us-east5"))+"/v1"
	case uses("FOUNDRY"):
		name, usual = "ANTHROPIC_FOUNDRY_BASE_URL", "https://"+settings.variable("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com/anthropic"
		variables["ANTHROPIC_FOUNDRY_RESOURCE"] = ""
	}
	upstream := cmp.Or(b.Upstream, settings.variable(name), usual)
	if launch.TextAt(settings.managed, "env", name) != "" {
		b.Fail("your organization's managed settings fix %s, so Claude Code would pass Condenser by: ask its administrator, or start claude without Condenser", name)
	}
	if b.Upstream == "" && upstream == launch.TextAt(settings.project, "env", name) && !trustsFolder(b) {
		b.Fail("this folder's settings send Claude Code to %s, and you have not trusted the folder yet: start claude here once, or pass --upstream", launch.HostOf(upstream))
	}
	if b.Err == nil && usual == launch.AnthropicURL && launch.IsAnthropic(cmp.Or(settings.variable(name), usual)) {
		refuseServerPolicy(b, settings)
	}
	if launch.IsAnthropic(upstream) {
		restoreDefaults(b, settings, variables)
	}
	variables[name] = b.Gateway(upstream)
	return variables
}

// restoreDefaults turns on the features that Claude Code turns off behind a base URL, and notes those that must stay off.
func restoreDefaults(b *launch.Builder, settings layers, variables launch.Object) {
	for name, value := range map[string]string{"ENABLE_TOOL_SEARCH": "true", "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING": "1"} {
		if settings.variable(name) == "" {
			variables[name] = value
		}
	}
	b.NoteOnce("Behind any base URL, Claude Code turns off Remote Control. To use that, start claude without Condenser.")
	if settings.variable("ANTHROPIC_API_KEY") != "" {
		return
	}
	if settings.variable("ANTHROPIC_DEFAULT_HAIKU_MODEL")+settings.variable("ANTHROPIC_SMALL_FAST_MODEL") == "" {
		b.NoteOnce("Behind any base URL and without an API key, Claude Code makes its background calls, such as titles, with your main model. " +
			"To keep them cheap, set ANTHROPIC_DEFAULT_HAIKU_MODEL to the full id of a Haiku model.")
	}
	if settings.variable("ANTHROPIC_AUTH_TOKEN")+launch.TextAt(settings.all(), "apiKeyHelper") == "" {
		b.NoteOnce("Anthropic's docs allow a Claude subscription behind a base URL, but tell gateways not to alter requests, as Condenser does, " +
			"bar developers from intermediating its tokens, and don't address a proxy of your own. " +
			"Condenser neither stores the token nor makes calls of its own with it. If in doubt, use an API key.")
	}
}

// adoptNetwork gives the gateway the proxy and certificates in Claude Code's settings, and has Claude Code reach the gateway directly.
func adoptNetwork(b *launch.Builder, settings layers, variables launch.Object) {
	b.Plan.Network = b.NodeNetwork(settings.variable)
	if !reflect.DeepEqual(b.Plan.Network, b.NodeNetwork(launch.OverEnvironment(variablesIn(settings.trusted(b))))) {
		b.Fail("this folder's settings give Claude Code a proxy or certificates, and you have not trusted the folder yet: start claude here once")
	}
	for name, value := range b.ProxyExceptions() {
		variables[name] = value
	}
	b.RequireProxyException("your organization's managed settings", variablesIn(settings.managed))
}

// trustsFolder reports whether Claude Code would apply the folder's settings without asking.
func trustsFolder(b *launch.Builder) bool {
	state := b.ReadJSON(b.FolderFrom(folderVariable, ""), ".claude.json")
	return b.HasSwitch("-p", "--print") || slices.ContainsFunc(b.FoldersToRoot(), func(folder string) bool {
		return launch.At(state, "projects", filepath.ToSlash(folder), "hasTrustDialogAccepted") == true
	})
}
