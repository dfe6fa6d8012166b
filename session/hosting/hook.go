package hosting

import (
	"context"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/launch"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
	"condenser/session/report"
)

// This file serves an agent's command hooks, which can only add to its context.

// HookAnswer is what a hook tells its agent.
type HookAnswer struct {
	// Text is added to the context.
	Text string
	// Refusal stops the turn, and is shown to the user in its place.
	Refusal string
}

// AnswerHook archives the event's conversation, or says what is to be added to it.
func AnswerHook(ctx context.Context, m *session.Manager, host launch.Agent, event launch.HookEvent) (answer HookAnswer, err error) {
	if event.Session == "" || host.Hooks.Review != nil && !host.Hooks.Review(&event, isUnanswered) {
		return answer, nil
	}
	c := Conversation{TaskID: hookTaskID(host, event.Session, event.Subagent), Agent: host.Name, Project: event.Folder, Log: event.Log, AddsOnly: true}
	if event.Subagent != "" {
		c.Log, c.Parent = event.SubagentLog, hookTaskID(host, event.Session, "")
	}
	switch {
	case c.Log == "":
	case event.StartsTurn():
		c.Model.ID = event.Model
		return answerPrompt(ctx, m, c, event.Prompt)
	case event.FollowsCompaction():
		answer.Text, err = New(m).Supplement(ctx, c, host.Hooks.Characters)
	default:
		if _, err = New(m).Follow(ctx, c); err == nil && event.EndsTurn() {
			m.Expiry.Expire(ctx)
		}
	}
	return answer, err
}

// answerPrompt keeps the turn waiting, and so does nothing unless the user has asked for projectMemory or a hand-over.
func answerPrompt(ctx context.Context, m *session.Manager, c Conversation, prompt string) (HookAnswer, error) {
	switch from, rest, isCommand := chat.CutHandoverCommand(prompt); {
	case isCommand && from == "":
		earlier, _ := m.Handovers.Candidates(c.Project, c.TaskID)
		return HookAnswer{Refusal: report.EarlierTasks(earlier, "condenser from")}, nil
	case isCommand:
		if _, err := HandOver(ctx, m, c, from); err != nil {
			return HookAnswer{Refusal: "Condenser: " + err.Error() + "."}, nil
		}
		prompt = rest
	case CarriesOn(m, c.TaskID):
		// The log shows whether the model has had the record: no hook runs when a turn is interrupted or taken back.
		if _, err := New(m).Follow(ctx, c); err != nil {
			return HookAnswer{}, err
		}
	case !m.Settings(c.Project).ProjectMemory:
		return HookAnswer{}, nil
	}
	prompted, err := New(m).Prompt(ctx, PromptParams{TaskID: c.TaskID, Prompt: prompt, Project: c.Project, ByHook: true})
	return HookAnswer{Text: prompted.Text}, err
}

// TaskOfCaller names the task of the conversation that made an MCP call, or is empty if the call's metadata doesn't say.
func TaskOfCaller(meta launch.Object) string {
	for _, host := range agent.Launchers() {
		if host.Hooks == nil || host.Hooks.Caller == nil {
			continue
		}
		if sessionID, subagent := host.Hooks.Caller(meta); sessionID != "" {
			return hookTaskID(host, sessionID, subagent)
		}
	}
	return ""
}

func hookTaskID(host launch.Agent, sessionID, subagent string) string {
	if subagent != "" {
		return host.Command + "-" + sessionID + "-" + subagent
	}
	return host.Command + "-" + sessionID
}

func isUnanswered(path string) bool {
	log, err := logs.ReadFile(path)
	return err == nil && gjson.GetBytes(log.Messages[len(log.Messages)-1], "role").Str != "assistant"
}
