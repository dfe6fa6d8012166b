package main

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/gateway"
	"condenser/gateway/runs"
	"condenser/internal/outbox"
	"condenser/session"
	"condenser/session/events"
	"condenser/session/report"
)

func newGatewayCommand() *cobra.Command {
	var options gateway.Options
	var port int
	command := &cobra.Command{
		Use:   "gateway --upstream URL",
		Short: "Stand in for a provider's base URL, and condense what an agent sends there",
		Long: `Stand in for a provider's base URL, and condense what an agent sends there.
The first line printed is the URL to give your agent. It stays the same from run to run.`,
		Example: `  condenser gateway --upstream https://api.anthropic.com --condense
  condenser gateway --upstream http://localhost:11434/v1 --window 32000 --condense`,
		Args: cobra.NoArgs,
		RunE: runE(func(c call) (err error) {
			if options.Upstream == "" {
				return c.misuse("--upstream is missing: give the base URL that your agent calls today")
			}
			if options.DataDir, err = c.checkedDataDir(); err != nil {
				return err
			}
			if c.Flags().Changed("port") {
				options.Port = &port
			}
			sources := experiments.NewSources(options.DataDir, c.origin())
			stderr := outbox.New(c.ErrOrStderr())
			defer stderr.Flush()
			say := func(message string) { fmt.Fprintln(stderr, printable(message)) }
			options.Notice = say
			tasks := session.New(session.Options{DataDir: options.DataDir, Sources: sources, Listen: narrateTasks(say)})
			defer tasks.Close()
			tasks.Expiry.Start()
			defer runs.TakeCommands(tasks)()
			running, err := gateway.Start(tasks, options)
			if err != nil {
				return err
			}
			defer running.Close()

			fmt.Fprintln(c.OutOrStdout(), running.URL())
			say("Give your agent this base URL in place of the upstream's, and keep its key as it is. Ctrl+C stops the gateway.")
			if !running.Hosting() {
				say("Another Condenser serves this URL. This one takes over when that one ends.")
			}
			narrateFlag(sources, say)
			tasks.WatchSettings()
			<-c.Context().Done()
			return nil
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.Upstream, "upstream", "", "the base `URL` that your agent calls today")
	flags.IntVar(&port, "port", 0, "the port on 127.0.0.1, or 0 for any that is free (default: the same as last time)")
	flags.Var((*tokenCount)(&options.Window), "window", "the model's context window, such as 200k (default: learned from the upstream, starting from the catalogue)")
	flags.Bool("condense", false, "condense automatically (default: the setting autoCondenseContext)")
	return command
}

// narrateFlag says whether auto-condensing is on: now, and whenever that changes.
func narrateFlag(sources *experiments.Sources, say func(string)) {
	var said atomic.Value
	narrate := func() {
		switch flag := sources.Own().Value(experiments.Flag); {
		case said.Swap(flag) == flag:
		case flag.Value == true:
			say("Auto-condensing is on, by " + flag.From + ". Unless you have set a summarizer, the upstream writes the summaries, on your agent's key.")
		case flag.Source == experiments.SourceDefault, flag.Source == experiments.SourceFile:
			say("Auto-condensing is off: a request that would not fit loses its oldest messages. " +
				`To turn it on, add --condense, or set "autoCondenseContext": true in config.json.`)
		default:
			say("Auto-condensing is off, by " + flag.From + ": a request that would not fit loses its oldest messages. 'condenser settings' says more.")
		}
	}
	sources.OnChange(narrate)
	narrate()
}

// narrateTasks says when a task is first seen, and what happens to its context.
func narrateTasks(say func(string)) func(events.Event) {
	var seen sync.Map
	return func(event events.Event) {
		switch event := event.(type) {
		case events.Changed:
			if event.Length == 0 {
				return
			}
			if _, known := seen.LoadOrStore(event.TaskID, true); !known {
				say(fmt.Sprintf("%s: %q, on %s with a window of %s tokens (%s).",
					event.TaskID, event.Title, event.Model, report.Short(event.Window), event.WindowSource))
			}
		case events.Warned:
			say(event.TaskID + ": " + event.Message)
		case events.Condensed:
			say(event.TaskID + ": " + event.Message)
		case events.Withdrawn:
			say(event.TaskID + ": " + event.Message)
		case events.Failed:
			say(event.TaskID + ": " + event.Message)
		}
	}
}
