package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/gateway/runs"
	"condenser/internal/agent"
	"condenser/internal/agent/launch"
	"condenser/session"
	"condenser/session/hosting"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "hook AGENT",
		Short:  "Archive a session for an agent's command hook, and add the ledger and the project's memory",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE:   runE(answerHook),
	}
}

func answerHook(c call) error {
	hosts := slices.DeleteFunc(agent.Launchers(), func(host launch.Agent) bool { return host.Hooks == nil })
	host := launch.For(c.args[0], hosts)
	if host.Hooks == nil {
		var commands []string
		for _, host := range hosts {
			commands = append(commands, host.Command)
		}
		return fmt.Errorf("there is no hook for %q: give %s", c.args[0], strings.Join(commands, " or "))
	}
	var event launch.HookEvent
	if err := json.NewDecoder(c.InOrStdin()).Decode(&event); err != nil {
		return fmt.Errorf("stdin holds no hook event (%w): this command is for the plugin that 'condenser enable' installs", err)
	}
	dir, err := c.dataDir()
	if os.Getenv(runs.Variable) != "" {
		return nil // the run's gateway has the conversation
	} else if err != nil {
		return err
	}
	// These are the settings of a plugin's sidecar, so a bad one is passed over.
	origin := c.origin()
	origin.Defaults = experiments.AgentDefaults("the plugin's default")
	tasks := session.New(session.Options{DataDir: dir, Sources: experiments.NewSources(dir, origin)})
	defer tasks.Close()
	switch answer, err := hosting.AnswerHook(c.Context(), tasks, host, event); {
	case answer.Refusal != "":
		return c.printJSON(map[string]string{"decision": "block", "reason": printable(answer.Refusal)})
	case answer.Text == "":
		return err
	default:
		return c.printJSON(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": answer.Text}})
	}
}
