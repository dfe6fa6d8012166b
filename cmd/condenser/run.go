package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"condenser/experiments"
	"condenser/gateway/runs"
	"condenser/internal/agent"
	"condenser/internal/agent/launch"
	"condenser/internal/outbox"
	"condenser/internal/process"
)

// statusNotFound is a shell's status for a command that isn't there.
const statusNotFound = 127

// ending is how the agent ended, which is how we end too.
type ending struct {
	status int
	signal syscall.Signal
}

func (e ending) Error() string { return fmt.Sprint("exit status ", e.status) }

func newRunCommand() *cobra.Command {
	var options runs.Options
	var known []string
	for _, launcher := range agent.Launchers() {
		known = append(known, launcher.Command)
	}
	command := &cobra.Command{
		Use:   "run [flags] -- AGENT [ARGS]",
		Short: "Start a coding agent with its context condensed",
		Long: `Start a coding agent behind a gateway, with the recall tools, and with condensing on unless you have turned it off.
Its context is condensed before it would have compacted, going by your settings for that.
None of your configuration is edited. The terminal, signals and exit status are the agent's own.

It knows ` + strings.Join(known, ", ") + `.
Any other command gets ANTHROPIC_BASE_URL, OPENAI_BASE_URL, OPENAI_API_BASE and GOOGLE_GEMINI_BASE_URL.`,
		Example: `  condenser run -- claude
  condenser run -- codex resume --last
  condenser run --from last -- codex
  condenser run --observe -- opencode`,
		DisableFlagsInUseLine: true,
		RunE: runE(func(c call) error {
			if len(c.args) == 0 {
				return c.misuse("the agent is missing: name it, as in 'condenser run -- claude'")
			}
			if c.Flags().Changed("from") && options.From == "" {
				return c.misuse("--from is empty: name a task from 'condenser tasks', or give 'last'")
			}
			if options.From != "" && options.Observe {
				return c.misuse("--observe changes no request, so it can't hand a task over: leave out one of --from and --observe")
			}
			end, err := hostAgent(c, options)
			if err != nil || end.status == 0 {
				return err
			}
			return end
		}),
	}
	command.Flags().SetInterspersed(false)
	command.Flags().StringVar(&options.Upstream, "upstream", "", "the provider's base `URL` (default: the one that the agent would have used)")
	command.Flags().Var((*tokenCount)(&options.Window), "window", "the model's context window, such as 200k (default: what is known or learned of each model)")
	command.Flags().StringVar(&options.From, "from", "", "carry on an earlier `TASK`, or with 'last' the project's latest")
	command.Flags().BoolVar(&options.Observe, "observe", false, "change no request, and report what would have been condensed and saved")
	command.Flags().Bool("economy", false, "also condense whenever that lowers the bill (experimental)")
	return command
}

func hostAgent(c call, options runs.Options) (ending, error) {
	args := c.args
	program, err := exec.LookPath(args[0])
	if err != nil {
		c.notice("condenser: %s", describeMissing(args[0], err))
		return ending{status: statusNotFound}, nil
	}
	dir, err := c.checkedDataDir()
	if err == nil {
		// The agent's tools may run in another folder.
		options.DataDir, err = filepath.Abs(dir)
	}
	if err != nil {
		return ending{}, err
	}
	options.Command, options.Program, options.Origin = args, program, c.origin()
	options.Origin.Defaults = experiments.AgentDefaults("the default under condenser run")

	// A line on a terminal would tear the agent's screen, so there the closing lines tell of it.
	stderr, isQuiet := outbox.New(c.ErrOrStderr()), term.IsTerminal(int(os.Stderr.Fd()))
	options.Announce = func(message string) {
		if !isQuiet {
			fmt.Fprintln(stderr, "Condenser:", oneLine(message))
		}
	}
	defer stderr.Flush()
	host, err := runs.Start(options)
	if errors.Is(err, launch.ErrNoRoom) && options.Upstream == "" && options.From == "" {
		c.notice("Condenser: %s starts without Condenser, since %v.", args[0], err)
		return runAgent(program, args, os.Environ())
	}
	if err != nil {
		return ending{}, err
	}
	defer host.Close()
	if c.Context().Err() != nil {
		return ending{}, errInterrupted
	}
	for _, note := range host.Notes() {
		c.notice("Condenser: %s", note)
	}

	end, err := runAgent(program, append([]string{args[0]}, host.Plan.Args...), host.Environ())
	if err != nil {
		return ending{}, err
	}
	host.Finish()
	report := closingReport{host: host, flags: c.Flags(), withTroubles: isQuiet}
	fmt.Fprintln(stderr, printable(report.String()))
	return end, nil
}

// runAgent gives it our terminal. Its args begin with the name that the user typed.
func runAgent(program string, args, environ []string) (ending, error) {
	child := process.Command(context.Background(), program, args[1:]...)
	child.Args[0], child.Env = args[0], environ
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	end, err := runChild(child)
	if err != nil {
		return ending{}, fmt.Errorf("%s did not start: %w", args[0], err)
	}
	return end, nil
}

func describeMissing(name string, err error) string {
	launcher := launch.For(name, agent.Launchers())
	if launcher.Install != "" && errors.Is(err, exec.ErrNotFound) {
		return fmt.Sprintf("%s is not on PATH. Install it with: %s", name, launcher.Install)
	}
	return fmt.Sprintf("%s can't be run (%v). 'condenser doctor' lists the agents that it finds.", name, errors.Unwrap(err))
}
