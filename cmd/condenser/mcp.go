package main

import (
	"github.com/spf13/cobra"

	"condenser/internal/mcp"
	"condenser/session"
)

func init() { register(newMCPCommand) }

func newMCPCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent search and read originals, as an MCP server on stdio",
		Long: `Offer the tools condenser_search and condenser_read to an agent, as an MCP server on stdio.
Each call reaches one task: the one that its handle or its taskId names. The tools only read.`,
		Example: "  claude mcp add condenser -- condenser mcp",
		Args:    arguments(0, 0),
	}
	taskID := command.Flags().String("task", "", "serve only this `TASK`")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, _ []string) error {
		return mcp.Serve(command.Context(), manager, *taskID, version)
	})
	return command
}
