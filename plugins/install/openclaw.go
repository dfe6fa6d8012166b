package install

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/launch"
)

// OpenClaw copies the plugin into its state folder. A copy of the program goes there too, beside the plugin's own config.json,
// since a user may have several state folders, and a container keeps nothing else.
var openclaw = Host{
	Command: "openclaw", Name: "OpenClaw", Folders: []string{"openclaw", "client"}, Root: ".", Since: "2026.9.6", NeedsNoRestart: true, HasNoProjects: true,
	Complete: completeOpenClaw, Find: findInOpenClaw, Add: addToOpenClaw, Remove: removeFromOpenClaw,
}

const (
	// installationFile differs at every installation, so it is no part of the files that are checked later.
	installationFile = "openclaw/src/installation.ts"
	engineSlot       = "plugins.slots.contextEngine"
	builtinEngine    = "legacy"
)

// completeOpenClaw makes one package of the plugin and the client, since OpenClaw copies nothing from outside a package.
func completeOpenClaw(files Files) error {
	for _, manifest := range []string{"package.json", "openclaw.plugin.json"} {
		files[manifest] = files["openclaw/"+manifest]
		delete(files, "openclaw/"+manifest)
	}
	delete(files, installationFile)
	return nil
}

func openClawStateFolder() string {
	userHome, _ := os.UserHomeDir()
	home := cmp.Or(expandTilde(os.Getenv("OPENCLAW_HOME"), userHome), userHome)
	if folder := os.Getenv("OPENCLAW_STATE_DIR"); folder != "" {
		return expandTilde(folder, home)
	}
	if profile := os.Getenv("OPENCLAW_PROFILE"); profile != "" {
		return filepath.Join(home, ".openclaw-"+profile)
	}
	// OpenClaw uses the folder of its former name until the new one exists, so making that would hide the user's chats.
	if !launch.Exists(home, ".openclaw") && launch.Exists(home, ".clawdbot") {
		return filepath.Join(home, ".clawdbot")
	}
	return filepath.Join(home, ".openclaw")
}

func expandTilde(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

func ourOpenClawFolder() string { return filepath.Join(openClawStateFolder(), name) }

// previousEngineFile names the context engine whose slot we took.
func previousEngineFile() string { return filepath.Join(ourOpenClawFolder(), "previous-engine") }

func openClawProgram(j *Job) string {
	return filepath.Join(ourOpenClawFolder(), filepath.Base(j.Program()))
}

func openClawHasCopy() bool { return launch.Exists(openClawStateFolder(), "extensions", name) }

// openClawPlugins asks for the settings, as they are JSON5 and may include other files.
// The command fails where there are none. Any other fault is reported by the next command, which changes them.
func openClawPlugins(j *Job) (engine string, ours gjson.Result) {
	settings, _, _ := j.ask("config", "get", "plugins", "--json")
	return gjson.Get(settings, "slots.contextEngine").Str, gjson.Get(settings, "entries."+name)
}

func isAnotherEngine(engine string) bool {
	return engine != "" && engine != builtinEngine && engine != name
}

// findInOpenClaw looks at the disk first, since each command of OpenClaw's takes seconds.
func findInOpenClaw(j *Job) (Entry, error) {
	if !openClawHasCopy() && !launch.Exists(openClawProgram(j)) {
		return Entry{}, nil
	}
	engine, ours := openClawPlugins(j)
	return Entry{Source: j.Source(), Enabled: engine == name && ours.Get("enabled").Bool()}, nil
}

func addToOpenClaw(j *Job, entry Entry) error {
	if err := writeOpenClawFiles(j); err != nil {
		return err
	}
	engine := name
	if !entry.Enabled {
		engine, _ = openClawPlugins(j)
	}
	if isAnotherEngine(engine) {
		if err := replaceFile(previousEngineFile(), []byte(engine+"\n"), 0o600); err != nil {
			return err
		}
		j.Say("Condenser takes the context engine slot from %s. 'condenser disable openclaw' gives it back.", engine)
	}
	if err := installInOpenClaw(j); err != nil {
		return err
	}
	// Only now is it sure that the slot was free, and not just unreadable.
	if engine == "" || engine == builtinEngine {
		return os.RemoveAll(previousEngineFile())
	}
	return nil
}

func installInOpenClaw(j *Job) error {
	folder, err := filepath.Abs(ourOpenClawFolder())
	if err != nil {
		return err
	}
	if err := j.Run("plugins", "install", j.Source(), "--force", "--accept-capabilities"); err != nil {
		return err
	}
	const settings = "plugins.entries." + name
	return j.Run("config", "set", "--batch-json", launch.Encode([]launch.Object{
		{"path": settings + ".enabled", "value": true},
		{"path": settings + ".config.folder", "value": folder},
		{"path": settings + ".hooks.allowConversationAccess", "value": true},
		{"path": engineSlot, "value": name},
	}))
}

func writeOpenClawFiles(j *Job) error {
	installation := fmt.Sprintf("export const installation = %q;\n", rand.Text())
	if err := replaceFile(filepath.Join(j.Folder(), installationFile), []byte(installation), 0o600); err != nil {
		return err
	}
	if err := copyOwnProgram(openClawProgram(j)); err != nil {
		return err
	}
	j.Say("Copied this program to %s", openClawProgram(j))
	config := filepath.Join(ourOpenClawFolder(), "config.json")
	if !launch.Exists(config) {
		if err := replaceFile(config, append(launch.ReadFile(j.Folder(), "openclaw", "config.json"), '\n'), 0o600); err != nil {
			return err
		}
	}
	j.Say("The plugin's settings are in %s", config)
	return nil
}

// removeFromOpenClaw also clears up after a plugin that OpenClaw never took, or that the user has uninstalled there.
func removeFromOpenClaw(j *Job, _ Entry) error {
	engine, ours := openClawPlugins(j)
	if openClawHasCopy() || ours.Get("config.folder").Exists() {
		if err := j.Run("plugins", "uninstall", name, "--force"); err != nil {
			return err
		}
	}
	if previous := string(launch.ReadFile(previousEngineFile())); previous != "" && !isAnotherEngine(engine) {
		if err := j.Run("config", "set", engineSlot, previous); err != nil {
			return err
		}
	}
	for _, file := range []string{previousEngineFile(), openClawProgram(j)} {
		if err := os.RemoveAll(file); err != nil {
			return err
		}
	}
	j.Say("Removed %s, and kept the config.json beside it", openClawProgram(j))
	return nil
}
