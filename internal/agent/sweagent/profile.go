// Package sweagent describes SWE-agent and mini-swe-agent, from published trajectories of 2025. Like other research agents, they write calls and results as text.
package sweagent

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:       "SWE-agent",
	Aliases:    []string{"mini-swe-agent"},
	HumanTags:  []string{"pr_description", "user_query"},
	Tags:       map[string]profile.Meaning{"uploaded_files": profile.Topic("files"), "system_instruction": profile.ByContent},
	SplitReply: splitReply,
	Results: profile.Results{
		profile.Openings:      {"OBSERVATION:", "<tool_response>", "<tool_result>", "<function_results>", "The last command <command>", `\[Result of `},
		profile.ShellOpenings: {`<returncode>(-?\d+)</returncode>`},
		profile.Wrappers:      {`OBSERVATION:`, `<returncode>.*?<output>`},
		profile.Trailers:      {`</output(?:_tail)?>`},
		profile.ExitCodes:     {`^<returncode>`},
		profile.Successes:     {`(?:OBSERVATION:\s*)?(?:The file \S+ has been edited|File created successfully at)`},
		profile.Failures:      {`(?:OBSERVATION:\s*)?No replacement was performed`},
	},
}

var shellFence = profile.Pattern("(?s)```(?:bash|sh|shell|mswea_bash_command)\r?\n(.*?)\r?\n```")

// splitReply finds a reply's only shell fence, if that ends it. It may be a mere example: it was run only if a result follows.
func splitReply(text string) (start int, call chat.Part) {
	if !strings.HasSuffix(text, "```") {
		return -1, call
	}
	fences := shellFence().FindAllStringSubmatchIndex(text, 2)
	if len(fences) != 1 || fences[0][1] != len(text) {
		return -1, call
	}
	command := text[fences[0][2]:fences[0][3]]
	return fences[0][0], chat.Part{Kind: chat.Call, Author: chat.Model, Tool: "bash", Args: `{"command":` + chat.Quote(command) + `}`}
}
