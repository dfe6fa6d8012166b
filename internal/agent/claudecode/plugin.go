package claudecode

import (
	"os/exec"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
)

// pluginLimit finds what makes Claude Code skip a user's hooks: all of them, or the one that replaces its compaction.
func pluginLimit(b *launch.Builder, _ bool) launch.PluginLimit {
	const askAdministrator = "Its administrator can install the plugin as the organization's."
	settings := readLayers(b)
	managed := launch.Merged(settings.managed, launch.ReadOptionalJSON(b.FolderFrom("CLAUDE_CONFIG_DIR", ".claude"), "remote-settings.json"))
	isOrganizations := launch.At(managed, "enabledPlugins", launch.ServerName+"@"+launch.ServerName) == true
	switch {
	case managed["disableAllHooks"] == true:
		return launch.PluginLimit{IsOff: true, Cause: "your organization sets disableAllHooks", Remedy: "Ask its administrator."}
	case isOrganizations:
		return launch.PluginLimit{}
	case managed["allowManagedHooksOnly"] == true:
		return launch.PluginLimit{IsOff: true, Cause: "your organization sets allowManagedHooksOnly", Remedy: askAdministrator}
	case settings.all()["disableAllHooks"] == true:
		return launch.PluginLimit{IsOff: true, Cause: "disableAllHooks is set", Remedy: "Take it out of your settings.json for Claude Code, or this folder's."}
	case len(managed) > 0:
		return launch.PluginLimit{Cause: "under your organization's managed settings it skips a user's compaction hook", Remedy: askAdministrator}
	case isOnOrganizationPlan(b):
		return launch.PluginLimit{Cause: "on a Team or Enterprise plan it skips a user's compaction hook", Remedy: askAdministrator}
	}
	return launch.PluginLimit{}
}

func isOnOrganizationPlan(b *launch.Builder) bool {
	var status []byte
	b.Ask(func(command *exec.Cmd) {
		// It would apply the folder's settings whether or not the user trusts them.
		command.Dir = b.Home
		status, _ = command.Output()
	}, "auth", "status", "--json")
	plan := gjson.GetBytes(status, "subscriptionType").Str
	return plan == "team" || plan == "enterprise"
}
