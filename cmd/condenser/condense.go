package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/agent/logs"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session"
	"condenser/session/report"
)

type condenseFlags struct {
	logFlags
	target tokenCount
	focus  string
}

func newCondenseCommand() *cobra.Command {
	var flags condenseFlags
	command := &cobra.Command{
		Use:   "condense FILE|-",
		Short: "Print a request body or an agent's log, condensed",
		Long: `Condense a conversation now, whatever autoCondenseContext says, and print the request to send.

A request body comes back with its history replaced. A log comes back as a body for its provider.
No task is stored: to read the originals behind the handles, import the same file.`,
		Example: `  condenser condense request.json --target 40k > smaller.json
  condenser condense session.jsonl --focus "the failing migration"`,
		Args: arguments(1, 1),
		RunE: runE(func(c call) error {
			tokens.Warm()
			log, settings, err := flags.read(c)
			if err != nil {
				return err
			}
			dir, err := scratchDir()
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			settings.AutoCondenseContext = false // or a background summary would start
			manager := session.New(session.Options{DataDir: dir, Settings: settings, Scratch: true})
			defer manager.Close()

			messages, made, err := flags.condense(c.Context(), manager, log)
			if err != nil {
				return err
			}
			c.notice("%s", made.Sentence())
			// In JSON a carriage return can only be white space.
			return c.print(strings.ReplaceAll(string(log.Body(messages)), "\r", ""))
		}),
	}
	flags.addTo(command)
	command.Flags().Var(&flags.target, "target", "the most that the whole request may have afterwards (default: the target setting's share of the window)")
	command.Flags().StringVar(&flags.focus, "focus", "", "`TEXT` that says what to keep above all")
	return command
}

func (f *condenseFlags) condense(ctx context.Context, manager *session.Manager, log *logs.Log) (messages []json.RawMessage, made report.Condensation, err error) {
	open := f.open("condense", log)
	status, err := manager.Open(open)
	if err == nil && f.window == 0 && status.Limit < int(f.target) {
		open.Model.ContextWindow = 4 * int(f.target) // the user's target outranks a window that they did not give
		status, err = manager.Open(open)
	}
	if err == nil {
		_, err = manager.Append(session.AppendParams{TaskID: open.TaskID, Messages: log.Messages})
	}
	wanted := min(int(f.target), status.Limit)
	for target := wanted; err == nil; {
		if made, err = manager.Condense(ctx, session.CondenseParams{TaskID: open.TaskID, Focus: f.focus, Target: target}); err != nil {
			break
		}
		var sent session.Context
		if sent, err = manager.Prepare(ctx, session.PrepareParams{TaskID: open.TaskID}); err != nil {
			break
		}
		excess := sent.Tokens + growthForProvider(*log, sent.Messages) - wanted
		if wanted == 0 || excess <= 0 {
			return sent.Messages, made, nil
		}
		if target = min(target, sent.Tokens) - excess; target <= 0 {
			err = fmt.Errorf("the request can't be brought down to %d tokens: give a larger --target", wanted)
		}
	}
	return nil, made, err
}

// growthForProvider is how many tokens the messages gain when they are written in the provider's format.
func growthForProvider(log logs.Log, messages []json.RawMessage) int {
	size := func(log *logs.Log) int {
		parsed, _ := log.Format.ParseAll(log.Messages) // they have been parsed before
		return chat.Tokens(parsed)
	}
	log.Messages = messages
	if converted := log.ForProvider(); converted != &log {
		return size(converted) - size(&log)
	}
	return 0
}
