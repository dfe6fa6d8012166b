// Package codex describes Codex, as of 0.177.3, and the logs of earlier releases.
package codex

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
	"condenser/internal/network"
)

var Profile = profile.Profile{
	Name:       "Codex",
	UserAgents: []string{"codex"},
	Limit:      limit,
	Headers: profile.Headers{
		// Sub-agents share a session, but not a thread.
		IDs: []string{"Thread-Id"}, Prefixes: []string{"X-Codex-"},
		IsSubagent: func(h http.Header) bool { return h.Get("X-Openai-Subagent") != "" },
		Label: func(h http.Header) (class, trigger string) {
			metadata := gjson.Parse(h.Get("X-Codex-Turn-Metadata"))
			return metadata.Get("request_kind").Str, metadata.Get("compaction.trigger").Str
		},
		MainTurns: []string{"turn"}, Compactions: []string{"compaction"}, SideQuestions: []string{"prewarm", "memory"},
		UserTriggers: []string{"manual"}, AddRequired: addRequired,
	},
	Certificates:    network.Variables{Authority: "CODEX_CA_CERTIFICATE"},
	FolderLines:     []string{`<cwd>(.+)</cwd>`},
	SummaryRequests: []string{"context checkpoint"},
	RuleFiles:       []string{"AGENTS.override.md"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"view_image"},
		chat.Shell:      {"shell", "local_shell", "shell_command", "exec_command", "exec"},
		chat.Planning:   {"update_plan", "update_goal"},
		chat.Asking:     {"request_user_input"},
		chat.Delegating: {"spawn_agent", "wait_agent"},
		chat.Unplaced:   {"write_stdin", "send_input"},
	},
	FramedByHost:  []string{"exec_command", "shell_command"},
	FormedAnswers: []string{"request_user_input"},
	ScriptCalls:   callsIn,
	ScriptResult:  scriptResult,
	Tags: map[string]profile.Meaning{
		"environment_context":      profile.Topic("environment"),
		"user_instructions":        profile.Topic("user instructions"),
		"permissions instructions": profile.Topic("permissions"),
		"collaboration_mode":       profile.Mode,
		"personality_spec":         profile.Topic("personality"),
		"model_switch":             profile.Topic("model"),
		"skill":                    profile.Skill,
		"goal_context":             profile.Goal,
		"codex_internal_context":   profile.Goal,
		"turn_aborted":             profile.MinorEvent,
		"user_shell_command":       profile.MinorEvent,
		"subagent_notification":    {JobReport: true},
	},
	Openings: map[string]profile.Meaning{
		"Another language model started to solve": profile.Summary,
		"# AGENTS.md instructions":                profile.RuleFile,
		"Warning: apply_patch was requested via":  profile.Event,
		"<image name=":                            profile.Passing,
		"</image>":                                profile.Passing,
	},
	// The editor extension puts what is open or attached before the request.
	Quotes: []string{
		`# Context from my IDE setup:.*?## My request for Codex:(.*)`,
		`# Files mentioned by the user:.*?## My request for Codex:(.*)`,
	},
	Reminders: map[string]profile.Meaning{
		"# Context from my IDE setup:":                    profile.Enclosure,
		"# Files mentioned by the user:":                  profile.Enclosure,
		"Continue working toward the active thread goal.": profile.Goal,
	},
	Results: profile.Results{
		profile.Wrappers:      {`Chunk ID: .*?\nOutput:`, `Exit code: .*?\nOutput:`, `Wall time: .*?\nOutput:`, `Command: .*?\nOutput:`},
		profile.ExitCodes:     {`^Process exited with code `},
		profile.Running:       {`^Process running with session ID `},
		profile.Failures:      {`(?:exec_command|write_stdin) failed`, `failed (?:to parse function|in sandbox)`},
		profile.Refusals:      {`(?:patch|exec command) rejected`, `exec_command failed[^\n]{0,80}Rejected\(`},
		profile.Interruptions: {`aborted$`, `(?:Wall time: [^\n]*\n)?(?:command )?aborted by user`},
	},
}

// addRequired allows for the header that comes with Codex's requests for its current models.
// A router may pass it on with a request that it has put into another format, where these parameters would be refused.
func addRequired(format string, header http.Header, body []byte) []byte {
	if format == "responses" && header.Get("X-Openai-Internal-Codex-Responses-Lite") != "" {
		body, _ = sjson.SetBytes(body, "reasoning.context", "all_turns")
		body, _ = sjson.SetBytes(body, "parallel_tool_calls", false)
	}
	return body
}

// otherWindows has the models whose window is not the usual one.
var otherWindows = map[string]int{"gpt-6.2-sol": 500_000, "gpt-6.1-sol": 500_000, "gpt-6.1-terra": 500_000, "gpt-daybreak-red-latest": 372_000}

// limit can be lowered, but neither raised past its share of the window nor turned off.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	const usualWindow = 272_000
	most := profile.Portion(cmp.Or(set.Window, otherWindows[r.Model], usualWindow), 0.9)
	return profile.Limit{Tokens: min(most, cmp.Or(set.Tokens, most))}
}
