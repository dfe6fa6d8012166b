package claudecode

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
)

// pluginLimit finds what makes Claude Code skip a user's hooks: all of them, or the one that replaces its compaction.
func pluginLimit(b *launch.Builder, _ bool) launch.PluginLimit {
	const askAdministrator = "Its administrator can install the plugin as the organization's."
	settings := readLayers(b)
	managed := launch.Merged(settings.managed, launch.ReadOptionalJSON(b.FolderFrom(folderVariable, usualFolder), "remote-settings.json"))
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

var hooks = launch.Hooks{Characters: 10_000, Review: reviewHook}

// reviewHook leaves to the plugin's module what that does. The module sets one variable to a session's id
// while it follows that session, and another while it writes its compaction.
func reviewHook(event *launch.HookEvent, isUnanswered func(path string) bool) bool {
	subagents := filepath.Join(strings.TrimSuffix(event.Log, ".jsonl"), "subagents")
	event.SubagentLog = filepath.Join(subagents, "agent-"+event.Subagent+".jsonl")
	switch isFollowed := os.Getenv("CONDENSER_FOLLOWS") == event.Session; {
	case !event.FollowsCompaction():
		return !isFollowed
	case os.Getenv("CONDENSER_COMPACTS") == event.Session:
		return false
	case isFollowed, event.Subagent != "":
		return true
	}
	// Versions that are too old for the module don't say when it is a sub-agent that has compacted. Any that is at work may have.
	const longestCompaction = 10 * time.Minute
	entries, _ := os.ReadDir(subagents)
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && time.Since(info.ModTime()) <= longestCompaction && isUnanswered(filepath.Join(subagents, entry.Name()))
	})
}
