package pi

import (
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"slices"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{
	Command: "pi", Name: Profile.Name, Install: "npm install -g @earendil-works/pi-coding-agent", Resume: "--continue",
	FolderVariable: folderVariable, UsualFolder: usualFolder, Configure: configure,
}

// extension does the work, since only pi knows which model it will use, and it has no MCP client.
//
//go:embed extension.js
var extension string

// subcommands call no model, and are recognised only as the first argument.
var subcommands = []string{"install", "remove", "uninstall", "update", "list", "config"}

func configure(b *launch.Builder) {
	if len(b.Args) > 0 && slices.Contains(subcommands, b.Args[0]) {
		return
	}
	if runtime.GOOS == "windows" {
		b.Fail("on Windows, Node can't reach the socket that pi's extension needs: use WSL, or give pi the URL of 'condenser gateway'")
	} else if b.Control == "" && b.Scratch != "" {
		b.Fail("no socket can be opened, and pi's extension needs one: set TMPDIR to a local folder with a short path")
	}
	b.Plan.Compaction = readCompaction(b)
	b.Plan.Network = b.NodeNetwork(os.Getenv)
	run := launch.Object{"control": b.Control, "upstream": b.Upstream, "observe": b.Observe, "recall": b.Recall}
	b.InsertArgs(0, "--extension", b.WriteFile("condenser.js", fmt.Appendf(nil, "const run = %s;\n%s", launch.Encode(run), extension)))
}

func readCompaction(b *launch.Builder) profile.ModelSettings {
	home := b.FolderFrom(folderVariable, usualFolder)
	settings := launch.Merged(launch.ReadOptionalJSON(home, "settings.json"), launch.ReadOptionalJSON(b.Folder, ".pi", "settings.json"))
	providers := launch.ObjectAt(launch.ReadOptionalJSON(home, "models.json"), "providers")
	return func(model string) profile.Settings {
		set := profile.Settings{Off: launch.At(settings, "compaction", "enabled") == false, Reserve: launch.Count(launch.At(settings, "compaction", "reserveTokens"))}
		for _, provider := range providers {
			own := launch.Merged(launch.ObjectAt(provider, "modelOverrides", model), launch.WithID(launch.ListAt(provider, "models"), model))
			set.Window = max(set.Window, launch.Count(own["contextWindow"]))
		}
		return set
	}
}
