package install

import (
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"condenser/internal/agent/launch"
)

var codex = Host{
	Command: "codex", Name: "Codex", Folders: []string{"codex"}, Root: "codex", Since: "0.177.4", OnlyAdds: true, HasPanel: true,
	Find: findInCodex, Add: addToCodex, Remove: removeFromCodex,
}

func findInCodex(j *Job) (Entry, error) {
	path := filepath.Join(j.settingsFolder(), "config.toml")
	var config launch.Object
	if toml.Unmarshal(launch.ReadFile(path), &config) != nil {
		return Entry{}, fmt.Errorf("%s is not valid TOML: mend it", path)
	}
	return Entry{Source: launch.TextAt(config, "marketplaces", name, "source"), Enabled: launch.At(config, "plugins", id, "enabled") == true}, nil
}

// addToCodex has Codex copy the plugin, over any copy that it has.
func addToCodex(j *Job, _ Entry) error {
	if err := j.Run("plugin", "marketplace", "add", j.Source()); err != nil {
		return err
	}
	return j.Run("plugin", "add", id)
}

func removeFromCodex(j *Job, _ Entry) error {
	if err := j.Run("plugin", "remove", id); err != nil {
		return err
	}
	return j.Run("plugin", "marketplace", "remove", name)
}
