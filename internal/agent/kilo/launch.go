package kilo

import (
	"condenser/internal/agent/launch"
	"condenser/internal/agent/opencode"
)

var Launcher = launch.Agent{
	Command: "kilo", Name: Profile.Name, Install: "npm install -g @kilocode/cli", Resume: "--continue", Aliases: []string{"kilocode"},
	Configure: opencode.Variant{Name: "kilo", Prefix: "KILO_", Files: []string{"opencode", "kilo"}}.Configure,
}
