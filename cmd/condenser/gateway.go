package main

import (
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"condenser/gateway"
	"condenser/internal/outbox"
	"condenser/session"
	"condenser/session/report"
)

func init() { register(newGatewayCommand) }

func newGatewayCommand(app *app) *cobra.Command {
	var options gateway.Options
	var port int
	var condense bool
	command := &cobra.Command{
		Use:   "gateway --upstream URL",
		Short: "Stand in for a provider's base URL, and condense what an agent sends there",
		Long: `Stand in for a provider's base URL, and condense what an agent sends there.
The first line printed is the URL to give your agent. It stays the same from run to run.`,
		Example: `  condenser gateway --upstream https://api.anthropic.com --condense
  condenser gateway --upstream http://localhost:11434/v1 --window 32000 --condense`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Upstream == "" {
				return usageError(command, errors.New("--upstream is missing: give the base URL that your agent calls today"))
			}
			settings, err := app.settings()
			if err != nil {
				return err
			}
			if options.DataDir, err = app.dataDir(); err != nil {
				return err
			}
			if command.Flags().Changed("port") {
				options.Port = &port
			}
			if command.Flags().Changed("condense") {
				settings.AutoCondenseContext = condense
			}
			stderr := outbox.New(command.ErrOrStderr())
			defer flush(stderr)
			say := func(message string) { fmt.Fprintln(stderr, printable(message)) }
			options.Notice = say
			tasks := session.New(session.Options{DataDir: options.DataDir, Settings: settings, Listen: narrateTasks(say)})
			defer tasks.Close()
			tasks.KeepExpiring()
			running, err := gateway.Start(tasks, options)
			if err != nil {
				return err
			}
			defer running.Close()

			fmt.Fprintln(command.OutOrStdout(), running.URL())
			say("Give your agent this base URL in place of the upstream's, and keep its key as it is. Ctrl+C stops the gateway.")
			if !running.Hosting() {
				say("Another Condenser serves this URL, with its own settings. This one takes over when that one ends.")
			}
			if settings.AutoCondenseContext {
				say("Auto-condensing is on. Unless you have set a summarizer, the upstream writes the summaries, on your agent's key.")
			} else {
				say("Auto-condensing is off: a request that would not fit loses its oldest messages. " +
					`To turn it on, add --condense, or set "autoCondenseContext": true in config.json.`)
			}
			<-command.Context().Done()
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Upstream, "upstream", "", "the base `URL` that your agent calls today")
	flags.IntVar(&port, "port", 0, "the port on 127.0.0.1, or 0 for any that is free (default: the same as last time)")
	flags.Var((*tokenCount)(&options.Window), "window", "the model's context window, such as 200k (default: learned from the upstream, starting from the catalogue)")
	flags.BoolVar(&condense, "condense", false, "condense automatically (default: autoCondenseContext in config.json)")
	return command
}

// narrateTasks says when a task is first seen, and what happens to its context.
func narrateTasks(say func(string)) func(session.Event) {
	var seen sync.Map
	return func(event session.Event) {
		switch event := event.(type) {
		case session.Changed:
			if event.Length == 0 {
				return
			}
			if _, known := seen.LoadOrStore(event.TaskID, true); !known {
				say(fmt.Sprintf("%s: %q, on %s with a window of %s tokens (%s).",
					event.TaskID, event.Title, event.Model, report.Short(event.Window), event.WindowSource))
			}
		case session.Warned:
			say(event.TaskID + ": " + event.Message)
		case session.Condensed:
			say(event.TaskID + ": " + event.Message)
		case session.Withdrawn:
			say(event.TaskID + ": " + event.Message)
		case session.Failed:
			say(event.TaskID + ": " + event.Message)
		}
	}
}
