package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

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

// load reads a file, or stdin for "-".
func (c call) load(path string) ([]byte, error) {
	if path == "-" {
		return await(c, func() ([]byte, error) { return logs.LoadFrom(c.InOrStdin()) })
	}
	return await(c, func() ([]byte, error) { return logs.Load(path) })
}

func (c call) readLog(path string) (*logs.Log, error) {
	data, err := c.load(path)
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
		c.notice("warning: %s: %s", path, warning)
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

// read returns the log that the call names, and the settings for it.
func (f *logFlags) read(c call) (*logs.Log, experiments.Settings, error) {
	settings, err := c.settings()
	if err == nil && f.summarizer != "" {
		settings, err = settings.With(fmt.Appendf(nil, `{"summarizer.provider": %q}`, f.summarizer))
	}
	if err != nil {
		return nil, settings, err
	}
	log, err := c.readLog(c.args[0])
	return log, settings, err
}

func (f *logFlags) open(taskID string, log *logs.Log) session.OpenParams {
	return session.OpenParams{
		TaskID: taskID, Format: log.Format, System: log.System, Tools: log.Tools, Title: log.Title, Source: log.Agent,
		Model: archive.Model{ID: log.Model, ContextWindow: int(f.window), MaxOutputTokens: log.MaxOutputTokens, LoggedWindow: log.Window},
	}
}

// scratchDir makes a data folder that the caller removes. From here on a closed stdout, as in `| head`,
// is an error and not the end of the process, so that no conversation is left behind.
func scratchDir() (string, error) {
	signal.Ignore(syscall.SIGPIPE)
	return os.MkdirTemp("", "condenser-")
}
