package launch

import "os"

// PluginLimit is what keeps an agent's plugin from doing all that it could. The zero value is none.
type PluginLimit struct {
	// IsOff says that no hook runs. Otherwise the plugin can still add to the agent's own compaction.
	IsOff bool
	// Cause reads on from "because", and Remedy is a sentence.
	Cause, Remedy string
}

// LimitOnPlugin asks what the agent's settings and policy let a plugin do in the current folder.
func (a Agent) LimitOnPlugin(isEnabled bool) PluginLimit {
	if a.PluginLimit == nil {
		return PluginLimit{}
	}
	folder, _ := os.Getwd()
	return a.PluginLimit(a.newBuilder(Setup{Program: a.Command, Folder: folder}), isEnabled)
}
