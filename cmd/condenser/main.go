// Command condenser keeps a coding agent's conversation inside its model's context window.
//
// Each subcommand has a file, and is listed in commands.go. Results go to stdout, progress and notices to stderr.
// The commands translate, and reach tasks only through package session. The one mutex, meter.mu, keeps a replay's lines from mixing.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the build.
var version = "dev"

var errInterrupted = errors.New("interrupted")

func main() { os.Exit(run()) }

func run() int {
	// A script's background job ignores Ctrl+C, and asking for the signal would undo that.
	ctx, stop := signal.NotifyContext(context.Background(), slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM}, signal.Ignored)...)
	defer stop()
	// The first interrupt asks the command to finish; a second one ends the process.
	context.AfterFunc(ctx, stop)
	stopLog, err := startDebugLog()
	if err == nil {
		defer stopLog()
		err = newRootCommand().ExecuteContext(ctx)
	}
	if end, hasEnded := errors.AsType[ending](err); hasEnded {
		end.repeat()
		return end.status
	}
	if err != nil {
		if !isClosedStdout(err) {
			fmt.Fprintln(os.Stderr, "condenser:", printable(err.Error()))
		}
		return 1
	}
	return 0
}

func isClosedStdout(err error) bool {
	failed, isOfFile := errors.AsType[*os.PathError](err)
	return isOfFile && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "condenser",
		Short: "Keep a coding agent's conversation inside its model's context window",
		Long: `Condenser keeps a coding agent's conversation inside its model's context window.
Every message stays on disk as it came, and can be searched and read again.`,
		Example: `  condenser report                  see what your agents have cost, and why
  condenser enable claude           install the plugin in an agent
  condenser run -- claude           or start an agent once, with its context condensed
  condenser replay session.jsonl    watch one being condensed, turn by turn
  condenser condense request.json   print the request with its history condensed`,
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("condenser {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().String("data-dir", "", "the `folder` that holds tasks (default: $CONDENSER_DATA_DIR, else condenser in your config folder)")
	root.PersistentFlags().String("config", "", "a settings `file` (default: config.json in the data folder)")
	addCommands(root)
	return root
}

func usageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee '%s --help'", err, command.UseLine(), command.CommandPath())
}
