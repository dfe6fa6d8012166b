package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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

func (s claudeSettings) variable(name string) string {
	if value := at(s.all(), "env", name); value != nil {
		return fmt.Sprint(value)
	}
	return os.Getenv(name)
}

func prepareClaudeCode(l *launch) {
	settings := readClaudeSettings(l)
	variables := routeClaudeCode(l, settings)
	l.plan.compaction = claudeCompaction(l, settings)
	// It then says what each request is, as it does to Anthropic's own address.
	if hints := "CLAUDE_CODE_GATEWAY_HINT_HEADERS"; settings.variable(hints) == "" {
		variables[hints] = "1"
	}
	ours := object{"env": variables}
	if at(settings.all(), "statusLine") == nil {
		ours["statusLine"] = object{"type": "command", "command": ShellLine(l.StatusLine...)}
	}
	if !l.Observe {
		ours["permissions"] = object{"allow": append(listAt(settings.flag, "permissions", "allow"), "mcp__"+server)}
		recall := merged(l.recallServer(), object{"alwaysLoad": true})
		// Joined by "=", since this flag would also take the user's prompt as a second file.
		l.insert(0, "--mcp-config="+l.writeJSON("mcp.json", object{"mcpServers": object{server: recall}}))
	}
	for name := range variables {
		l.set(name, textAt(variables, name))
	}
	l.insert(0, "--settings="+l.writeJSON("settings.json", merged(withoutClaudeKeys(l, settings), ours)))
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
		managed: l.readJSON(systemFolder("claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`), "managed-settings.json"),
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
	// Claude Code may load all its tools at once for any host but Anthropic's.
	if upstream == anthropicURL && settings.variable("ENABLE_TOOL_SEARCH") == "" {
		variables["ENABLE_TOOL_SEARCH"] = "true"
	}
	variables[name] = l.gateway(upstream)
	return variables
}

// claudeTrustsFolder reports whether Claude Code would apply the folder's settings without asking.
func claudeTrustsFolder(l *launch) bool {
	state := l.readJSON(l.folderFrom("CLAUDE_CONFIG_DIR", ""), ".claude.json")
	return l.hasSwitch("-p", "--print") || slices.ContainsFunc(l.upward(), func(folder string) bool {
		return at(state, "projects", filepath.ToSlash(folder), "hasTrustDialogAccepted") == true
	})
}
