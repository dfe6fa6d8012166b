package e2e

import (
	"strings"
	"testing"
)

// piHost works at the real window of Haiku 4.5.
func piHost() pluginHost {
	a := pi.at(200_000, "pi --model anthropic/claude-haiku-4-5 --mode rpc")
	a.nested = false
	return pluginHost{agent: a.with("", ""), batch: 2, skillFile: "skills/tally/SKILL.md"}
}

func TestPiWithThePlugin(t *testing.T) {
	t.Parallel()
	h := piHost()
	for name, test := range map[string]func(*testing.T){
		"three windows": func(t *testing.T) { h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h}) },
		"disable":       h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
		"a killed sidecar": func(t *testing.T) {
			if m := h.outlivesItsSidecar(t); strings.Count(m.printed, failureNotice) != 1 {
				t.Errorf("the user was told:\n%s", m.printed)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, h.agent)
			test(t)
		})
	}
}
