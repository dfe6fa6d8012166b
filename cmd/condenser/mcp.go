package main

import (
	"github.com/spf13/cobra"

	"condenser/internal/agent/launch"
	"condenser/rpc/mcp"
	"condenser/rpc/tools"
	"condenser/session"
)

func init() { register(newMCPCommand) }

func newMCPCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent search and read originals, as an MCP server on stdio",
		Long: `Offer the tools condenser_search and condenser_read to an agent, as an MCP server on stdio.
Each call reaches one task: the one that its handle or its taskId names. An agent that names none is handed a ticket for its own,
unless there is just one that it can be. With --task or --run it can reach no other. The tools only read.
With projectMemory on, a call also reaches the other tasks of that task's project, redacted, and no other project's.`,
		Example: "  claude mcp add condenser -- condenser mcp",
		Args:    arguments(0, 0),
	}
	caller := caller{asAgent: true}
	command.Flags().StringVar(&caller.task, "task", "", "serve only this `TASK`")
	caller.addRunFlag(command)
	inPlugin := command.Flags().Bool("plugin", false, "offer no tools under 'condenser run', which brings its own")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, _ []string) error {
		offered := tools.Definitions()
		if *inPlugin && caller.run != "" {
			offered = nil
		}
		return mcp.Serve(command.Context(), offered, func(meta map[string]any) (tools.Agent, error) {
			agent, err := caller.agent(manager)
			if *inPlugin && agent.Own == "" {
				agent.Own, agent.InPlugin = codexTaskIn(meta), true
			}
			return agent, err
		}, version)
	})
	return command
}

// codexTaskIn names the task of the thread that made a call, or is empty if the caller isn't Codex.
func codexTaskIn(meta map[string]any) string {
	turn := launch.ObjectAt(meta, "x-codex-turn-metadata")
	session, thread := launch.TextAt(turn, "session_id"), launch.TextAt(turn, "thread_id")
	switch session {
	case "":
		return ""
	case thread:
		return hookTaskID("codex", session, "")
	}
	return hookTaskID("codex", session, thread)
}
