package agent

// mini-swe-agent and other research agents write calls and results as text too.
var sweAgent = Profile{
	Name:      "SWE-agent",
	Version:   "published trajectories of 2025",
	HumanTags: []string{"pr_description", "user_query"},
	Tags:      map[string]Meaning{"uploaded_files": topic("files"), "system_instruction": byContent},
	Results: Results{
		Openings:  []string{"OBSERVATION:", "<tool_response>", "<tool_result>", "<function_results>", "The last command <command>", "[Result of "},
		Wrappers:  []string{`OBSERVATION:`, `<returncode>.*?<output>`},
		Trailers:  []string{`</output(?:_tail)?>`},
		ExitCodes: []string{`^<returncode>`},
		Failures:  []string{`No replacement was performed`},
	},
}
