package claudecode

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent/launch"
)

// An organization sets policy for Claude Code in two ways. Settings on the machine still apply behind a base URL.
// Settings and restrictions from Anthropic's server don't, and no flag or variable can enforce them instead.

// managedFolder holds an administrator's files.
func managedFolder(b *launch.Builder) string {
	return b.SystemFolder("claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`)
}

// readManaged merges the sources on this machine. Claude Code takes most settings from the strongest alone,
// so this may find a restriction that is not in force, and misses none that is.
func readManaged(b *launch.Builder) launch.Object {
	managed := b.ReadJSON(managedFolder(b), "managed-settings.json")
	parts, _ := os.ReadDir(filepath.Join(managedFolder(b), "managed-settings.d"))
	for _, part := range parts {
		if name := part.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			managed = launch.Merged(managed, b.ReadJSON(managedFolder(b), "managed-settings.d", name))
		}
	}
	for _, text := range devicePolicies() {
		managed = launch.Merged(managed, b.ParseJSON("Claude Code's device policy", text))
	}
	return managed
}

// acceptsMCPConfig reports whether --mcp-config is allowed. Where it is not, Claude Code exits on it.
func acceptsMCPConfig(b *launch.Builder, managed launch.Object) bool {
	// The settings from a policyHelper are known only to Claude Code, which runs it.
	if managed["disableSideloadFlags"] != true && managed["policyHelper"] == nil && !launch.Exists(managedFolder(b), "managed-mcp.json") {
		return true
	}
	b.NoteOnce("Your organization decides which MCP servers Claude Code has, so it recalls through its shell. " +
		"To give it the tools, ask the administrator to add the server 'condenser mcp'.")
	return false
}

// serverSettingsLine is in what `claude doctor` prints.
var serverSettingsLine = regexp.MustCompile(`(?m)^Managed settings \(remote\): (.*)`)

// refuseServerPolicy stops the launch if Claude Code, started without Condenser, would be under a policy from Anthropic's server.
func refuseServerPolicy(b *launch.Builder, settings layers) {
	const remedy = "start claude without Condenser"
	// Claude Code's stored copy of the policy may be old, and lacks settings that the user has yet to approve. With --upstream, Anthropic is not asked.
	var status string
	if b.Upstream == "" {
		status = askForServerSettings(b, settings)
	}
	switch policy := storedServerPolicy(b); {
	case policy != "":
		b.Fail("your organization gives Claude Code %s, which it drops behind any base URL: %s", policy, remedy)
	case strings.HasPrefix(status, "loaded"):
		b.Fail("your organization gives Claude Code server-managed settings, which it drops behind any base URL: %s", remedy)
	case strings.HasPrefix(status, "none configured"):
	case settings.managed["forceRemoteSettingsRefresh"] == true:
		b.Fail("your organization has Claude Code fetch its settings before it starts, which it doesn't do behind any base URL: %s", remedy)
	case strings.HasPrefix(status, "fetch failed"):
		b.Note("Claude Code could not ask whether your organization has settings for it, and won't ask again in this run. If it has some, start again once 'claude doctor' loads them.")
	}
}

// askForServerSettings has Claude Code fetch its policy as it would alone, and returns what it says of the settings.
func askForServerSettings(b *launch.Builder, settings layers) string {
	var report []byte
	runDoctor := func(command *exec.Cmd) {
		// It would apply the folder's settings whether or not the user trusts them.
		command.Dir, command.Env = b.Home, os.Environ()
		for name, value := range variablesIn(settings.trusted(b)) {
			command.Env = append(command.Env, name+"="+value)
		}
		report, _ = command.Output()
	}
	if timedOut := b.Ask(runDoctor, "doctor"); timedOut {
		return "fetch failed"
	}
	if line := serverSettingsLine.FindSubmatch(report); line != nil {
		return string(line[1])
	}
	return ""
}

// allowsWrapping keeps a script that may start Claude Code from losing the policy that Anthropic's server gives it.
func allowsWrapping(b *launch.Builder) bool {
	switch policy := storedServerPolicy(b); {
	case policy == "":
		return true
	case b.Upstream == "":
		b.Note("Requests to Anthropic pass Condenser by, since your organization gives Claude Code %s, which it drops behind any base URL. "+
			"If this command doesn't start Claude Code, point it at 'condenser gateway'.", policy)
	default:
		b.Fail("your organization gives Claude Code %s, which it drops behind any base URL: if this command doesn't start Claude Code, point it at 'condenser gateway'", policy)
	}
	return false
}

// storedServerPolicy names what Claude Code has kept from its last fetch, or is empty.
func storedServerPolicy(b *launch.Builder) string {
	folder := b.FolderFrom(folderVariable, usualFolder)
	// A damaged copy holds no policy, and is not the user's to mend.
	settings, limits := launch.ReadOptionalJSON(folder, "remote-settings.json"), launch.ReadOptionalJSON(folder, "policy-limits.json")
	if len(settings) > 0 {
		return "server-managed settings"
	}
	if len(launch.ListAt(limits, "compliance_taints")) > 0 {
		return "compliance restrictions"
	}
	for _, name := range slices.Sorted(maps.Keys(launch.ObjectAt(limits, "restrictions"))) {
		// A restriction either withholds a feature or enforces a rule. Remote Control is off behind a base URL anyway.
		isRule := strings.HasPrefix(name, "enforce_") || strings.HasPrefix(name, "require_")
		if launch.At(limits, "restrictions", name, "allowed") == isRule && name != "allow_remote_control" {
			return "the restriction " + name
		}
	}
	return ""
}
