package e2e

import (
	"slices"
	"strings"
	"testing"
)

const planMode = "Plan mode is active"

// claudeHost works in plan mode, at its model's real window. With no model it has its default.
func claudeHost(model string, window, batch int) pluginHost {
	a := claudeCode("Claude Code", model)
	a.command[slices.Index(a.command, "acceptEdits")] = "plan"
	// Its auto mode has the provider check each command.
	a = a.with(`"permissions": {`, `"permissions": {"disableAutoMode": "disable", `)
	a.window, a.bindsThinking, a.nested = window, model == "", false
	return pluginHost{
		agent: a, batch: batch, modes: []string{planMode},
		skillFile: ".claude/skills/tally/SKILL.md", loadSkill: new(call("Skill", object{"skill": "tally"})),
	}
}

func haikuHost() pluginHost { return claudeHost(" --model claude-haiku-4-5", 200_000, 1) }

// onScreen is Claude Code in its own terminal interface.
func (h pluginHost) onScreen() pluginHost {
	flags, _, _ := strings.Cut(strings.Join(h.command, " "), " -p ")
	h.command, h.typed, h.screen = words(flags+" --allowedTools=Read,Bash,Skill,Agent --permission-mode plan"), nil, &screen{quit: "/exit"}
	h.agent = h.with("", "")
	h.files[".claude.json"] = `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["` + key + `"]},
		"projects": {"THE_PROJECT": {"hasTrustDialogAccepted": true}}}`
	return h
}

func TestClaudeCodeWithThePlugin(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]pluginHost{"Haiku": haikuHost(), "the default model": claudeHost("", 1_000_000, 7)} {
		t.Run(name, func(t *testing.T) {
			needs(t, h.agent)
			h.worksThroughThreeWindows(t, map[string]pluginHost{"headless": h, "on its screen": h.onScreen()})
		})
	}
	h := haikuHost()
	for name, test := range map[string]func(*testing.T){
		"disable": h.leavesNoTrace, "under run": h.condensesOnceUnderRun,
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
