package launch

// Hooks describes an agent whose command hooks run `condenser hook`.
type Hooks struct {
	// Characters is how many a hook may add to the context.
	Characters int
	// Review, if set, completes an event, and reports whether the hook is to act on it.
	// isUnanswered says whether the log at a path ends in something that its model has yet to answer.
	Review func(event *HookEvent, isUnanswered func(path string) bool) bool
	// Caller, if set, reads from the metadata of an MCP call who has made it. The session is empty for another agent's call.
	Caller func(meta Object) (session, subagent string)
}

// HookEvent is what such an agent puts on a hook's stdin.
type HookEvent struct {
	Name     string `json:"hook_event_name"`
	Source   string `json:"source"`
	Session  string `json:"session_id"`
	Log      string `json:"transcript_path"`
	Folder   string `json:"cwd"`
	Subagent string `json:"agent_id"`
	Prompt   string `json:"prompt"`
	Model    string `json:"model"`
	// SubagentLog is given only when a sub-agent stops. In its other events, Log may be its parent's.
	SubagentLog string `json:"agent_transcript_path"`
}

// FollowsCompaction reports whether the agent has just compacted.
func (e HookEvent) FollowsCompaction() bool { return e.Name == "SessionStart" && e.Source == "compact" }

// StartsTurn reports whether the user has sent a prompt, which waits for the hook.
func (e HookEvent) StartsTurn() bool { return e.Name == "UserPromptSubmit" }

// EndsTurn reports whether the main conversation's model has finished.
func (e HookEvent) EndsTurn() bool { return e.Name == "Stop" }
