package launch

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An organization rules Claude Code in two ways. Settings on the machine hold behind a base URL.
// Settings and restrictions from Anthropic's server don't, and nothing that we may pass would have their force.

// claudeManagedFolder holds an administrator's files.
var claudeManagedFolder = systemFolder("claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`)

// readClaudeManaged merges the sources on this machine. Claude Code takes most settings from the strongest alone,
// so this may find a restriction that is not in force, and misses none that is.
func readClaudeManaged(l *launch) object {
	managed := l.readJSON(claudeManagedFolder, "managed-settings.json")
	parts, _ := os.ReadDir(filepath.Join(claudeManagedFolder, "managed-settings.d"))
	for _, part := range parts {
		if name := part.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			managed = merged(managed, l.readJSON(claudeManagedFolder, "managed-settings.d", name))
		}
	}
	for _, text := range claudeDevicePolicies() {
		managed = merged(managed, l.parseJSON("Claude Code's device policy", text))
	}
	return managed
}

// claudeTakesServers reports whether --mcp-config is allowed. Where it is not, Claude Code exits on it.
func claudeTakesServers(l *launch, managed object) bool {
	// A helper's settings are known only to Claude Code, which runs it.
	if managed["disableSideloadFlags"] != true && managed["policyHelper"] == nil && !exists(claudeManagedFolder, "managed-mcp.json") {
		return true
	}
	l.limit("Your organization decides which MCP servers Claude Code has, so it recalls through its shell. " +
		"To give it the tools, ask the administrator to add the server 'condenser mcp'.")
	return false
}

// claudeServerSettingsLine is in what `claude doctor` prints.
var claudeServerSettingsLine = regexp.MustCompile(`(?m)^Managed settings \(remote\): (.*)`)

// keepClaudeServerPolicy stops the launch of a Claude Code that alone would be under a policy from Anthropic's server.
func keepClaudeServerPolicy(l *launch, settings claudeSettings) {
	const remedy = "start claude without Condenser"
	// Claude Code's copy may be old, and lacks settings that the user has yet to approve. With --upstream, Anthropic is not asked.
	var status string
	if l.Upstream == "" {
		status = askClaudeForServerSettings(l, settings)
	}
	switch policy := storedClaudeServerPolicy(l); {
	case policy != "":
		l.fail("your organization gives Claude Code %s, which it drops behind any base URL: %s", policy, remedy)
	case strings.HasPrefix(status, "loaded"):
		l.fail("your organization gives Claude Code server-managed settings, which it drops behind any base URL: %s", remedy)
	case strings.HasPrefix(status, "none configured"):
	case settings.managed["forceRemoteSettingsRefresh"] == true:
		l.fail("your organization has Claude Code fetch its settings before it starts, which it doesn't do behind any base URL: %s", remedy)
	case strings.HasPrefix(status, "fetch failed"):
		l.note("Claude Code could not ask whether your organization has settings for it, and won't ask again in this run. If it has some, start again once 'claude doctor' loads them.")
	}
}

// askClaudeForServerSettings has Claude Code fetch its policy as it would alone, and returns what it says of the settings.
func askClaudeForServerSettings(l *launch, settings claudeSettings) string {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	command := l.question(ctx, "doctor")
	// It would apply the folder's settings whether or not the user trusts them.
	command.Dir, command.Env = l.home, os.Environ()
	for name, value := range claudeVariables(settings.trusted(l)) {
		command.Env = append(command.Env, name+"="+value)
	}
	report, _ := command.Output()
	if ctx.Err() != nil {
		return "fetch failed"
	}
	if line := claudeServerSettingsLine.FindSubmatch(report); line != nil {
		return string(line[1])
	}
	return ""
}

// storedClaudeServerPolicy names what Claude Code has kept from its last fetch, or is empty.
func storedClaudeServerPolicy(l *launch) string {
	folder := l.folderFrom("CLAUDE_CONFIG_DIR", ".claude")
	// A damaged copy holds no policy, and is not the user's to mend.
	var settings, limits object
	_ = json.Unmarshal(read(folder, "remote-settings.json"), &settings)
	_ = json.Unmarshal(read(folder, "policy-limits.json"), &limits)
	if len(settings) > 0 {
		return "server-managed settings"
	}
	if len(listAt(limits, "compliance_taints")) > 0 {
		return "compliance restrictions"
	}
	for _, name := range slices.Sorted(maps.Keys(objectAt(limits, "restrictions"))) {
		// A restriction either withholds a feature or enforces a rule. Remote Control is off behind a base URL anyway.
		isRule := strings.HasPrefix(name, "enforce_") || strings.HasPrefix(name, "require_")
		if at(limits, "restrictions", name, "allowed") == isRule && name != "allow_remote_control" {
			return "the restriction " + name
		}
	}
	return ""
}
