package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"condenser/experiments"
	"condenser/gateway/runs"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/session"
	"condenser/session/hosting"
	"condenser/session/report"
)

func init() { register(newHookCommand) }

// Claude Code's plugin sets these to a session's id while it follows that session, and while it writes its compaction.
const followedVariable, replacedVariable = "CONDENSER_FOLLOWS", "CONDENSER_COMPACTS"

// hookHosts are the agents whose command hooks run us, with how many characters each lets a hook add.
var hookHosts = map[string]struct {
	agent      string
	characters int
}{
	"claude": {"Claude Code", 10_000},
	"codex":  {"Codex", 40_000},
}

// hookEvent is what such an agent puts on stdin.
type hookEvent struct {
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

func newHookCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:    "hook AGENT",
		Short:  "Archive a session for an agent's command hook, and add the ledger and the project's memory",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			var event hookEvent
			if _, isKnown := hookHosts[args[0]]; !isKnown {
				return fmt.Errorf("there is no hook for %q: give claude or codex", args[0])
			} else if err := json.NewDecoder(command.InOrStdin()).Decode(&event); err != nil {
				return fmt.Errorf("stdin holds no hook event (%w): this command is for the plugin that 'condenser enable' installs", err)
			}
			text, err := answerHook(command.Context(), app, args[0], event)
			if refusal := (promptRefusal{}); errors.As(err, &refusal) {
				return printJSON(command, map[string]string{"decision": "block", "reason": printable(refusal.reason)})
			} else if text == "" {
				return err
			}
			return printJSON(command, map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": text}})
		},
	}
}

func hookTaskID(agent, session, subagent string) string {
	if subagent != "" {
		return agent + "-" + session + "-" + subagent
	}
	return agent + "-" + session
}

// answerHook returns what is to be added to the context.
func answerHook(ctx context.Context, app *app, name string, event hookEvent) (string, error) {
	conversation := hosting.Conversation{
		TaskID: hookTaskID(name, event.Session, event.Subagent), Agent: hookHosts[name].agent, Project: event.Folder, Log: event.Log, AddsOnly: true,
	}
	if event.Subagent != "" {
		conversation.Log, conversation.Parent = event.SubagentLog, hookTaskID(name, event.Session, "")
	}
	if name == "claude" && event.Subagent != "" {
		conversation.Log = claudeSubagentLog(event.Log, event.Subagent)
	}
	hasCompacted, doneByPlugin := event.Name == "SessionStart" && event.Source == "compact", followedVariable
	if hasCompacted {
		doneByPlugin = replacedVariable
	}
	if conversation.Log == "" || os.Getenv(doneByPlugin) == event.Session || os.Getenv(runs.Variable) != "" {
		return "", nil
	}
	// Versions of Claude Code that are too old for the plugin's module don't say when it is a sub-agent that has compacted.
	if hasCompacted && name == "claude" && event.Subagent == "" && os.Getenv(followedVariable) != event.Session && hasSubagentAtWork(event.Log) {
		return "", nil
	}
	manager, err := hookManager(app)
	if err != nil {
		return "", err
	}
	defer manager.Close()
	if event.Name == "UserPromptSubmit" {
		conversation.Model.ID = event.Model
		return answerPrompt(ctx, manager, conversation, event.Prompt)
	}
	if hasCompacted {
		return hosting.New(manager).Supplement(ctx, conversation, hookHosts[name].characters)
	}
	if _, err = hosting.New(manager).Follow(ctx, conversation); err == nil && event.Name == "Stop" {
		manager.Expiry.Expire(ctx)
	}
	return "", err
}

// A promptRefusal stops a turn, and is shown to the user in its place.
type promptRefusal struct{ reason string }

func (r promptRefusal) Error() string { return r.reason }

// handOver carries out `condenser from TASK`. The turn goes on only if the model is to get that task.
func handOver(ctx context.Context, manager *session.Manager, c hosting.Conversation, from string) error {
	if from == "" {
		earlier, _ := manager.Handovers.Candidates(c.Project, c.TaskID)
		return promptRefusal{report.EarlierTasks(earlier, "condenser from")}
	}
	if _, err := hosting.HandOver(ctx, manager, c, from); err != nil {
		return promptRefusal{"Condenser: " + err.Error() + "."}
	}
	return nil
}

// answerPrompt keeps the turn waiting, and so does nothing unless the user has asked for projectMemory or a hand-over.
func answerPrompt(ctx context.Context, manager *session.Manager, c hosting.Conversation, prompt string) (string, error) {
	if from, rest, isCommand := chat.CutHandoverCommand(prompt); isCommand {
		if err := handOver(ctx, manager, c, from); err != nil {
			return "", err
		}
		prompt = rest
	} else if hosting.CarriesOn(manager, c.TaskID) {
		// The log shows whether the model has had the record: no hook runs when a turn is interrupted or taken back.
		if _, err := hosting.New(manager).Follow(ctx, c); err != nil {
			return "", err
		}
	} else if !manager.Settings(c.Project).ProjectMemory {
		return "", nil
	}
	prompted, err := hosting.New(manager).Prompt(ctx, hosting.PromptParams{TaskID: c.TaskID, Prompt: prompt, Project: c.Project, ByHook: true})
	return prompted.Text, err
}

func claudeSubagentLog(parentLog, id string) string {
	return filepath.Join(strings.TrimSuffix(parentLog, ".jsonl"), "subagents", "agent-"+id+".jsonl")
}

// hasSubagentAtWork reports whether one of a Claude Code session's has lately been given something that it has yet to answer.
func hasSubagentAtWork(parentLog string) bool {
	const longestCompaction = 10 * time.Minute
	folder := filepath.Dir(claudeSubagentLog(parentLog, ""))
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) > longestCompaction {
			return false
		}
		log, err := logs.ReadFile(filepath.Join(folder, entry.Name()))
		return err == nil && gjson.GetBytes(log.Messages[len(log.Messages)-1], "role").Str != "assistant"
	})
}

// hookManager has the settings that a plugin's sidecar would: the flag and autoRecall are on unless the user turns them off, and a bad setting is passed over.
func hookManager(app *app) (*session.Manager, error) {
	dir, err := app.dataDir()
	origin := app.origin()
	origin.Defaults = experiments.AgentDefaults("the plugin's default")
	return session.New(session.Options{DataDir: dir, Sources: experiments.NewSources(dir, origin)}), err
}
