package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/session"
)

// app is what all subcommands share: where tasks and settings are.
type app struct {
	dataDirFlag, configFlag string
}

func (a *app) dataDir() (string, error) {
	if dir := cmp.Or(a.dataDirFlag, os.Getenv("CONDENSER_DATA_DIR")); dir != "" {
		return dir, nil
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for tasks (%w): pass --data-dir or set CONDENSER_DATA_DIR", err)
	}
	return filepath.Join(base, "condenser"), nil
}

// configPath is empty when the user has no settings file.
func (a *app) configPath() string {
	if a.configFlag != "" {
		return a.configFlag
	}
	dir, err := a.dataDir()
	if err != nil {
		return ""
	}
	path := filepath.Join(dir, "config.json")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// origin is what the command line adds to the data folder's settings.
func (a *app) origin() experiments.Origin {
	if a.configFlag == "" {
		return experiments.Origin{}
	}
	path, _ := filepath.Abs(a.configFlag) // other processes read it too
	return experiments.Origin{Config: path}
}

// optionsOf finds those of a command's options that were given. Each stands for a setting.
func optionsOf(command *cobra.Command, settingByOption map[string]string) map[string]experiments.Option {
	options := map[string]experiments.Option{}
	for name, setting := range settingByOption {
		if isOn, _ := command.Flags().GetBool(name); command.Flags().Changed(name) {
			options["--"+name] = experiments.Option{Setting: setting, IsOn: isOn}
		}
	}
	return options
}

// settings are the settings file's alone. It is refused if it has any mistake.
func (a *app) settings() (experiments.Settings, error) {
	if path := a.configPath(); path != "" {
		return experiments.Default().WithFile(path)
	}
	return experiments.Default(), nil
}

// scratchDir makes a data folder that the caller removes. From here on a closed stdout, as in `| head`,
// is an error and not the end of the process, so that no conversation is left behind.
func scratchDir() (string, error) {
	signal.Ignore(syscall.SIGPIPE)
	return os.MkdirTemp("", "condenser-")
}

// withTasks makes a command's RunE from a function that works on the data folder.
func (a *app) withTasks(run func(*cobra.Command, *session.Manager, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		dir, err := a.dataDir()
		if err != nil {
			return err
		}
		if _, err := a.settings(); err != nil {
			return err
		}
		// No command lives long enough for a background summary to be worth its price.
		manager := session.New(session.Options{DataDir: dir, Sources: experiments.NewSources(dir, a.origin()), CallsNoModel: true})
		defer manager.Close()
		return run(command, manager, args)
	}
}
