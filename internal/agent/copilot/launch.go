package copilot

import (
	"os"
	"strconv"

	"condenser/internal/agent/launch"
	"condenser/internal/agent/profile"
)

var Launcher = launch.Agent{Command: "copilot", Name: Profile.Name, Install: "npm install -g @github/copilot", Resume: "--continue", Configure: configure}

func configure(b *launch.Builder) {
	const base, window, threshold = "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "COPILOT_BACKGROUND_COMPACTION_THRESHOLD"
	if b.Upstream == "" && os.Getenv(base) == "" {
		b.Fail("with a GitHub sign-in, Copilot CLI would pass Condenser by: give it your own provider, with %s, COPILOT_PROVIDER_API_KEY and COPILOT_MODEL (see 'copilot help providers')", base)
	}
	b.Plan.Network = b.NodeNetwork(os.Getenv)
	b.SetEnv(base, b.Gateway(os.Getenv(base)))
	b.SetEnv("COPILOT_PROVIDER_TRANSPORT", "http")
	b.Plan.Window, _ = strconv.Atoi(os.Getenv(window))
	b.Plan.Compaction = profile.Settings{Window: launch.Count(os.Getenv(window)), Share: launch.Number(os.Getenv(threshold))}.ForAllModels
	if b.Observe {
		return
	}
	b.SetEnv(window, strconv.Itoa(launch.Endless))
	b.SetEnv(threshold, "1")
	b.SetEnv("COPILOT_BUFFER_EXHAUSTION_THRESHOLD", "1")
	b.Note("Copilot CLI still compacts by itself, once its own history fills the window of a model that it knows. The earlier messages stay within reach of recall.")
	recall := launch.Merged(b.RecallServer(), launch.Object{"type": "local", "tools": []string{"*"}})
	b.InsertArgs(0, "--additional-mcp-config=@"+b.WriteJSON("mcp.json", launch.Object{"mcpServers": launch.Object{launch.ServerName: recall}}), "--allow-tool="+launch.ServerName)
}
