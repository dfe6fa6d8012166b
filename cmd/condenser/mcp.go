package main

import (
	"github.com/spf13/cobra"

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
unless there is just one that it can be. With --task or --run it can reach no other. The tools only read.`,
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
		return mcp.Serve(command.Context(), offered, func() (tools.Agent, error) { return caller.agent(manager) }, version)
	})
	return command
}
