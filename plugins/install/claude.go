package install

import (
	"cmp"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent/launch"
)

var claude = Host{
	Command: "claude", Name: "Claude Code", Folders: []string{".claude-plugin", "claude", "client"}, Root: ".", ReplacesSince: "2.1.345", HasPanel: true,
	Complete: completeClaude, Find: findInClaude, Add: addToClaude, Remove: removeFromClaude,
}

// completeClaude makes the folder a marketplace of one plugin. Older versions of Claude Code load a copy,
// which they renew only for another version, so the version names the contents.
func completeClaude(files Files) (err error) {
	const manifest = ".claude-plugin/plugin.json"
	files[".claude-plugin/marketplace.json"] = launch.Encode(launch.Object{
		"name": name, "owner": launch.Object{"name": "Condenser"}, "plugins": []launch.Object{{"name": name, "source": "./"}},
	})
	version := cmp.Or(gjson.Get(files[manifest], "version").Str, "0.0.0") + "-" + checksum(launch.Encode(files))[:12]
	files[manifest], err = sjson.Set(files[manifest], "version", version)
	return err
}

func findInClaude(j *Job) (Entry, error) {
	folder := j.settingsFolder()
	settings, err := readSettings(folder, "settings.json")
	if err != nil {
		return Entry{}, err
	}
	marketplaces, err := readSettings(folder, "plugins", "known_marketplaces.json")
	source := gjson.Get(marketplaces, name+".source")
	return Entry{
		Source:  cmp.Or(source.Get("url").Str, source.Get("repo").Str, source.Get("path").Str),
		Enabled: gjson.Get(settings, "enabledPlugins."+gjson.Escape(id)).Bool(),
	}, err
}

func addToClaude(j *Job, entry Entry) error {
	if err := j.Run("plugin", "marketplace", "add", j.Source()); err != nil {
		return err
	}
	if err := j.Run("plugin", "install", id); err != nil || entry.Source == "" {
		return err
	}
	return j.Run("plugin", "update", id)
}

// removeFromClaude removes the marketplace, which uninstalls its plugin.
func removeFromClaude(j *Job, _ Entry) error { return j.Run("plugin", "marketplace", "remove", name) }
