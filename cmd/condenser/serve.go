package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"condenser/rpc"
)

func newServeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the sidecar: JSON-RPC on stdin and stdout",
		Long:  "Run the sidecar for an editor or agent. It speaks JSON-RPC with LSP's framing, and exits when stdin closes.",
		Args:  cobra.NoArgs,
		RunE: runE(func(c call) error {
			dataDir, err := c.dataDir()
			if err != nil {
				return err
			}
			// A gateway may outlive the client, and a write to its pipes must not end the process.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			// Only protocol may reach the real stdout, whatever a library prints.
			out := os.Stdout
			os.Stdout = os.Stderr
			return rpc.Serve(c.Context(), os.Stdin, out, rpc.Options{DataDir: dataDir, ConfigPath: c.origin().Config, Version: version})
		}),
	}
	command.Flags().Bool("stdio", true, "accepted for LSP clients; stdio is the only transport")
	return command
}
