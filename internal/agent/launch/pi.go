package launch

import (
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"slices"
)

var pi = Agent{Command: "pi", Name: "pi", Install: "npm install -g @earendil-works/pi-coding-agent", Resume: "--continue", prepare: preparePi}

// piExtension does the work, since only pi knows which model it will use, and it has no MCP client.
//
//go:embed pi.js
var piExtension string

// piSubcommands call no model, and are recognised only as the first argument.
var piSubcommands = []string{"install", "remove", "uninstall", "update", "list", "config"}

func preparePi(l *launch) {
	if len(l.Args) > 0 && slices.Contains(piSubcommands, l.Args[0]) {
		return
	}
	if runtime.GOOS == "windows" {
		l.fail("on Windows, Node can't reach the socket that pi's extension needs: use WSL, or give pi the URL of 'condenser gateway'")
	}
	l.plan.compaction = piCompaction(l)
	l.plan.Network = nodeNetwork(os.Getenv)
	run := object{"control": l.Control, "upstream": l.Upstream, "observe": l.Observe, "recall": l.Recall}
	l.insert(0, "--extension", l.write("condenser.js", fmt.Appendf(nil, "const run = %s;\n%s", encode(run), piExtension)))
}
