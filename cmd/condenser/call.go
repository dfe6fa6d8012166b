package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/internal/agent/launch"
	"condenser/session"
)

// A call is one use of a command.
type call struct {
	*cobra.Command
	args []string
}

// A taskCall is a call that works on the data folder's tasks.
type taskCall struct {
	call
	tasks *session.Manager
}

func runE(run func(call) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error { return run(call{command, args}) }
}

func withTasks(run func(taskCall) error) func(*cobra.Command, []string) error {
	return runE(func(c call) error {
		dir, err := c.checkedDataDir()
		if err != nil {
			return err
		}
		// No command lives long enough for a background summary to be worth its price.
		tasks := session.New(session.Options{DataDir: dir, Sources: experiments.NewSources(dir, c.origin()), CallsNoModel: true})
		defer tasks.Close()
		return run(taskCall{c, tasks})
	})
}

// flag is a string flag's value, and is empty if the command has no such flag.
func (c call) flag(name string) string {
	value, _ := c.Flags().GetString(name)
	return value
}

func (c call) isOn(flag string) bool {
	value, _ := c.Flags().GetBool(flag)
	return value
}

// misuse is an error that the command's usage follows.
func (c call) misuse(format string, args ...any) error {
	return usageError(c.Command, fmt.Errorf(format, args...))
}

// chosenDataDir is empty unless the user has named one.
func (c call) chosenDataDir() string {
	return cmp.Or(c.flag("data-dir"), os.Getenv("CONDENSER_DATA_DIR"))
}

func (c call) dataDir() (string, error) {
	if dir := c.chosenDataDir(); dir != "" {
		return dir, nil
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for tasks (%w): pass --data-dir or set CONDENSER_DATA_DIR", err)
	}
	return filepath.Join(base, "condenser"), nil
}

// checkedDataDir also fails if the settings file has a mistake.
func (c call) checkedDataDir() (string, error) {
	if _, err := c.settings(); err != nil {
		return "", err
	}
	return c.dataDir()
}

// configPath is empty when the user has no settings file.
func (c call) configPath() string {
	dir, err := c.dataDir()
	if c.flag("config") == "" && err == nil && launch.Exists(dir, "config.json") {
		return filepath.Join(dir, "config.json")
	}
	return c.flag("config")
}

// settings are the settings file's alone. It is refused if it has any mistake.
func (c call) settings() (experiments.Settings, error) {
	if path := c.configPath(); path != "" {
		return experiments.Default().WithFile(path)
	}
	return experiments.Default(), nil
}

// settingByFlag has the flags that stand for a setting. A command has one of them at most.
var settingByFlag = map[string]string{"condense": experiments.Flag, "economy": "economy"}

// origin is what the command line adds to the data folder's settings.
func (c call) origin() experiments.Origin {
	var origin experiments.Origin
	if path := c.flag("config"); path != "" {
		origin.Config, _ = filepath.Abs(path) // other processes read it too
	}
	for name, setting := range settingByFlag {
		if c.Flags().Changed(name) {
			origin.Options = map[string]experiments.Option{"--" + name: {Setting: setting, IsOn: c.isOn(name)}}
		}
	}
	return origin
}

// await returns what a read of a terminal or a pipe gives, unless the user interrupts.
func await[T any](c call, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-c.Context().Done():
		return none, errInterrupted
	}
}
