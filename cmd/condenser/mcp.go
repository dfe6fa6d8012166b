package main

import (
	"github.com/spf13/cobra"

	"condenser/rpc/mcp"
	"condenser/rpc/tools"
	"condenser/session/hosting"
)

func newMCPCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent search and read originals, as an MCP server on stdio",
		Long: `Offer the tools condenser_search and condenser_read to an agent, as an MCP server on stdio.
Each call reaches one task: the one that its handle or its taskId names. An agent that names none is handed a ticket for its own,
unless there is just one that it can be. With --task or --run it can reach no other. The tools only read.
With projectMemory on, a call also reaches the other tasks of that task's project, redacted, and no other project's.`,
		Example: "  claude mcp add condenser -- condenser mcp",
		Args:    arguments(0, 0),
		RunE:    withTasks(serveMCP),
	}
	command.Flags().String("task", "", "serve only this `TASK`")
	addRunFlag(command)
	command.Flags().Bool("plugin", false, "offer no tools under 'condenser run', which brings its own")
	return command
}

func serveMCP(c taskCall) error {
	offered := tools.Definitions()
	if c.isOn("plugin") && c.flag("run") != "" {
		offered = nil
	}
	return mcp.Serve(c.Context(), offered, func(meta map[string]any) (tools.Agent, error) {
		if taskID := c.flag("task"); taskID != "" {
			return tools.InTask(c.tasks, taskID), nil
		}
		agent, err := c.agent(false)
		if c.isOn("plugin") && agent.Own == "" {
			agent.Own, agent.InPlugin = hosting.TaskOfCaller(meta), true
		}
		return agent, err
	}, version)
}
