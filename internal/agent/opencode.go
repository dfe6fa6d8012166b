package agent

import "condenser/internal/chat"

var opencode = Profile{
	Name:      "opencode",
	Version:   "1.19.5",
	Signs:     Signs{UserAgents: []string{"opencode/"}},
	Limit:     opencodeLimit,
	IDHeaders: []string{"X-Opencode-Session"},
	Tools:     map[chat.Purpose][]string{chat.Asking: {"question"}, chat.Switching: {"plan_enter", "plan_exit"}},
	Openings: map[string]Meaning{
		"Called the Read tool with the following input:": enclosure,
		"<path>": enclosure,
		"The following tool was executed by the user":                aside,
		"Continue if you have next steps, or stop and ask":           passing,
		"Summarize the task tool output above and continue with you": passing,
	},
	Reminders: map[string]Meaning{"Instructions from: ": ruleFile},
	Quotes:    []string{`The user rejected permission to use this specific tool call with the following feedback: (.+)`},
	Results: Results{
		Wrappers:      []string{`task_id: \w+ \([^\n]*\)`, `<task id="[^"]*" state="completed">`, `<task_result>`},
		Trailers:      []string{`</task>`, `</task_result>`},
		Failures:      []string{`Subagent failed`, `<task id="[^"]*" state="error">`},
		Refusals:      []string{`The user has specified a rule which prevents`, `The user dismissed`},
		Interruptions: []string{`Tool execution aborted`},
		Stopped:       []string{`User aborted the command`, `tool terminated command after exceeding timeout`},
	},
}
