// Package sweagent describes SWE-agent and mini-swe-agent, from published trajectories of 2025. Like other research agents, they write calls and results as text.
package sweagent

import "condenser/internal/agent/profile"

var Profile = profile.Profile{
	Name:        "SWE-agent",
	HumanTags:   []string{"pr_description", "user_query"},
	Tags:        map[string]profile.Meaning{"uploaded_files": profile.Topic("files"), "system_instruction": profile.ByContent},
	ShellFences: []string{"mswea_bash_command"},
	Results: profile.Results{
		Openings:      []string{"OBSERVATION:", "<tool_response>", "<tool_result>", "<function_results>", "The last command <command>", "[Result of "},
		ShellOpenings: []string{`<returncode>(-?\d+)</returncode>`},
		Wrappers:      []string{`OBSERVATION:`, `<returncode>.*?<output>`},
		Trailers:      []string{`</output(?:_tail)?>`},
		ExitCodes:     []string{`^<returncode>`},
		Failures:      []string{`No replacement was performed`},
	},
}
