package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/internal/agent/logs"
	"condenser/session"
	"condenser/session/archive"
)

const anyNumber = math.MaxInt

// arguments accepts from least to most of them.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least {
			return usageError(command, errors.New("an argument is missing"))
		}
		if len(args) > most {
			return usageError(command, fmt.Errorf("%q is one argument too many", args[most]))
		}
		return nil
	}
}

// tokenCount is a flag that takes 40000, 40k or 1M. It is 0 while unset.
type tokenCount int

func (c *tokenCount) Type() string   { return "TOKENS" }
func (c *tokenCount) String() string { return strconv.Itoa(int(*c)) }

func (c *tokenCount) Set(text string) error {
	count, err := strconv.ParseFloat(strings.NewReplacer("k", "e3", "m", "e6", ",", "", "_", "").Replace(strings.ToLower(text)), 64)
	if err != nil || !(count >= 1 && count <= math.MaxInt32) || strings.Contains(text, ".") && count < 1000 {
		return errors.New("give a number of tokens above zero, such as 40000 or 40k")
	}
	*c = tokenCount(math.Round(count))
	return nil
}

// load reads a file, or stdin for "-". An interrupt ends the wait for a terminal or a pipe.
func load(command *cobra.Command, path string) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		if path == "-" {
			data, err = logs.LoadFrom(command.InOrStdin())
		} else {
			data, err = logs.Load(path)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-command.Context().Done():
		return nil, errInterrupted
	}
}

func readLog(command *cobra.Command, path string) (*logs.Log, error) {
	data, err := load(command, path)
	if err != nil {
		return nil, err
	}
	log, err := logs.Read(data)
	if path == "-" {
		path = "standard input"
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range log.Warnings {
		notice(command, "warning: %s: %s", path, warning)
	}
	return log, nil
}

// logFlags are those of the commands that work on a file and not on a stored task.
type logFlags struct {
	window     tokenCount
	summarizer string
}

func (f *logFlags) addTo(command *cobra.Command) {
	command.Flags().Var(&f.window, "window", "the model's context window, such as 200k (default: that of the model the file names, else 128k)")
	command.Flags().StringVar(&f.summarizer, "summarizer", "", "the `PROVIDER` of the narrative: builtin, openai, anthropic or auto (default: the setting)")
}

func (f *logFlags) settings(app *app) (experiments.Settings, error) {
	settings, err := app.settings()
	if err != nil || f.summarizer == "" {
		return settings, err
	}
	return settings.With(fmt.Appendf(nil, `{"summarizer.provider": %q}`, f.summarizer))
}

func (f *logFlags) open(taskID string, log *logs.Log) session.OpenParams {
	return session.OpenParams{
		TaskID: taskID, Format: log.Format, System: log.System, Tools: log.Tools, Title: log.Title, Source: log.Agent,
		Model: archive.Model{ID: log.Model, ContextWindow: int(f.window), MaxOutputTokens: log.MaxOutputTokens, LoggedWindow: log.Window},
	}
}
