package launch

import (
	"os"
	"strconv"
)

var copilot = Agent{Command: "copilot", Name: "Copilot CLI", Install: "npm install -g @github/copilot", Resume: "--continue", prepare: prepareCopilot}

func prepareCopilot(l *launch) {
	const base, limit = "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_MAX_PROMPT_TOKENS"
	if l.Upstream == "" && os.Getenv(base) == "" {
		l.fail("with a GitHub sign-in, Copilot CLI would pass Condenser by: give it your own provider, with %s, COPILOT_PROVIDER_API_KEY and COPILOT_MODEL (see 'copilot help providers')", base)
	}
	l.plan.Network = nodeNetwork(os.Getenv)
	l.set(base, l.gateway(os.Getenv(base)))
	l.set("COPILOT_PROVIDER_TRANSPORT", "http")
	l.plan.Window, _ = strconv.Atoi(os.Getenv(limit))
	l.plan.compaction = copilotCompaction()
	if l.Observe {
		return
	}
	l.set(limit, strconv.Itoa(endless))
	l.set("COPILOT_BACKGROUND_COMPACTION_THRESHOLD", "1")
	l.set("COPILOT_BUFFER_EXHAUSTION_THRESHOLD", "1")
	l.note("Copilot CLI still compacts by itself, once its own history fills the window of a model that it knows. The earlier messages stay within reach of recall.")
	recall := merged(l.recallServer(), object{"type": "local", "tools": []string{"*"}})
	l.insert(0, "--additional-mcp-config=@"+l.writeJSON("mcp.json", object{"mcpServers": object{server: recall}}), "--allow-tool="+server)
}
