package codex

import (
	"os/exec"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
)

// pluginLimit asks Codex whether it would run our hooks.
func pluginLimit(b *launch.Builder, isEnabled bool) launch.PluginLimit {
	if !isEnabled {
		return launch.PluginLimit{}
	}
	const review = "Start codex, and trust Condenser's hooks on the review screen that it opens, or with /hooks. Until then 'codex exec' skips them silently."
	var answer gjson.Result
	b.Ask(func(command *exec.Cmd) { answer = askAppServer(command, "hooks/list") }, "app-server")
	hooks := answer.Get(`result.data.0.hooks.#(pluginId=="condenser@condenser")#`).Array()
	has := func(field, value string) bool {
		return slices.ContainsFunc(hooks, func(hook gjson.Result) bool { return hook.Get(field).String() == value })
	}
	switch {
	case !answer.Get("result").Exists():
		return launch.PluginLimit{IsOff: true, Cause: "it did not say whether it runs the hooks", Remedy: "Update Codex, and look for Condenser's hooks in /hooks."}
	case len(hooks) == 0:
		return launch.PluginLimit{IsOff: true, Cause: "it loads none of the hooks",
			Remedy: "See that its config.toml leaves the features hooks and plugins on. If your organization allows only managed hooks, ask its administrator."}
	case has("trustStatus", "modified"):
		return launch.PluginLimit{IsOff: true, Cause: "the hooks have changed since you trusted them", Remedy: review}
	case has("trustStatus", "untrusted"):
		return launch.PluginLimit{IsOff: true, Cause: "you have not trusted the hooks yet", Remedy: review}
	case has("enabled", "false"):
		return launch.PluginLimit{IsOff: true, Cause: "a hook is switched off", Remedy: "Switch Condenser's hooks on with /hooks in Codex."}
	}
	return launch.PluginLimit{}
}

var hooks = launch.Hooks{Characters: 40_000, Caller: callerOf}

func callerOf(meta launch.Object) (session, subagent string) {
	turn := launch.ObjectAt(meta, "x-codex-turn-metadata")
	session = launch.TextAt(turn, "session_id")
	if thread := launch.TextAt(turn, "thread_id"); thread != session {
		return session, thread
	}
	return session, ""
}
