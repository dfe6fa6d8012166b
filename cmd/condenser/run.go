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

func init() { register(newRunCommand) }

// statusNotFound is a shell's status for a command that isn't there.
const statusNotFound = 127

// ending is how the agent ended, which is how we end too.
type ending struct {
	status int
	signal syscall.Signal
}

func (e ending) Error() string { return fmt.Sprint("exit status ", e.status) }

type runFlags struct {
	upstream, from string
	window         tokenCount
	observe        bool
}

func newRunCommand(app *app) *cobra.Command {
	var flags runFlags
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
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(command, errors.New("the agent is missing: name it, as in 'condenser run -- claude'"))
			}
			if command.Flags().Changed("from") && flags.from == "" {
				return usageError(command, errors.New("--from is empty: name a task from 'condenser tasks', or give 'last'"))
			}
			if flags.from != "" && flags.observe {
				return usageError(command, errors.New("--observe changes no request, so it can't hand a task over: leave out one of --from and --observe"))
			}
			end, err := flags.run(command, app, args)
			if err != nil || end.status == 0 {
				return err
			}
			return end
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().StringVar(&flags.upstream, "upstream", "", "the provider's base `URL` (default: the one that the agent would have used)")
	command.Flags().Var(&flags.window, "window", "the model's context window, such as 200k (default: what is known or learned of each model)")
	command.Flags().StringVar(&flags.from, "from", "", "carry on an earlier `TASK`, or with 'last' the project's latest")
	command.Flags().BoolVar(&flags.observe, "observe", false, "change no request, and report what would have been condensed and saved")
	command.Flags().Bool("economy", false, "also condense whenever that lowers the bill (experimental)")
	return command
}

func (f *runFlags) run(command *cobra.Command, app *app, args []string) (ending, error) {
	program, err := exec.LookPath(args[0])
	if err != nil {
		notice(command, "condenser: %s", describeMissing(args[0], err))
		return ending{status: statusNotFound}, nil
	}
	options, err := f.options(command, app)
	if err != nil {
		return ending{}, err
	}
	options.Command, options.Program = args, program

	// A line on a terminal would tear the agent's screen, so there the closing lines tell of it.
	stderr, isQuiet := outbox.New(command.ErrOrStderr()), term.IsTerminal(int(os.Stderr.Fd()))
	options.Announce = func(message string) {
		if !isQuiet {
			fmt.Fprintln(stderr, "Condenser:", oneLine(message))
		}
	}
	defer flush(stderr)
	host, err := runs.Start(options)
	if errors.Is(err, launch.ErrNoRoom) && f.upstream == "" && f.from == "" {
		notice(command, "Condenser: %s starts without Condenser, since %v.", args[0], err)
		return runAgent(program, args, os.Environ())
	}
	if err != nil {
		return ending{}, err
	}
	defer host.Close()
	if command.Context().Err() != nil {
		return ending{}, errInterrupted
	}
	for _, note := range host.Notes() {
		notice(command, "Condenser: %s", note)
	}

	end, err := runAgent(program, append([]string{args[0]}, host.Plan.Args...), host.Environ())
	if err != nil {
		return ending{}, err
	}
	host.Finish()
	report := closingReport{host: host, flags: command.Flags(), withTroubles: isQuiet}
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

func (f *runFlags) options(command *cobra.Command, app *app) (runs.Options, error) {
	options := runs.Options{Upstream: f.upstream, Window: int(f.window), Observe: f.observe, From: f.from, Origin: app.origin()}
	dir, err := app.dataDir()
	if err == nil {
		// The agent's tools may run in another folder.
		options.DataDir, err = filepath.Abs(dir)
	}
	if err == nil {
		_, err = app.settings()
	}
	options.Origin.Defaults = experiments.AgentDefaults("the default under condenser run")
	options.Origin.Options = optionsOf(command, map[string]string{"economy": "economy"})
	return options, err
}

func describeMissing(name string, err error) string {
	launcher := launch.For(name, agent.Launchers())
	if launcher.Install != "" && errors.Is(err, exec.ErrNotFound) {
		return fmt.Sprintf("%s is not on PATH. Install it with: %s", name, launcher.Install)
	}
	return fmt.Sprintf("%s can't be run (%v). 'condenser doctor' lists the agents that it finds.", name, errors.Unwrap(err))
}
