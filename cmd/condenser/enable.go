package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"condenser/gateway/doctor"
	"condenser/plugins/install"
)

func init() { register(newEnableCommand) }

func newEnableCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "enable AGENT",
		Short: "Install or upgrade Condenser's plugin in an agent",
		Long: `Install Condenser's plugin in an agent, through the agent's own commands. Then start the agent as always.
The plugin and a copy of this program go into the data folder. Run it again to upgrade both.
AGENT is one of: ` + strings.Join(install.Commands(), ", ") + `. For any other, see 'condenser run'.`,
		Example:   "  condenser enable claude",
		Args:      arguments(1, 1),
		ValidArgs: install.Commands(),
		RunE: func(command *cobra.Command, args []string) error {
			job, err := app.pluginJob(command, args[0])
			if err != nil {
				return err
			}
			if _, err := app.settings(); err != nil {
				return err
			}
			if job.Flags, err = app.pluginFlags(job.DataDir); err != nil {
				return err
			}
			if err := job.Enable(); err != nil {
				return err
			}
			verdict := doctor.AfterEnabling(job)
			if sayVerdict(job, verdict); verdict.MemoryOffer == "" {
				return nil
			}
			return app.offerMemory(command, job, verdict.MemoryOffer)
		},
	}
	command.Flags().Bool(memoryFlag, false, "let a project's tasks remember each other (experimental; default: ask)")
	return command
}

func sayVerdict(job *install.Job, verdict doctor.Enabled) {
	job.Say("")
	for _, finding := range verdict.Findings {
		job.Say("%s", finding.Message)
		if finding.Remedy != "" {
			job.Say("→ %s", finding.Remedy)
		}
	}
	for _, note := range verdict.Notes {
		job.Say("%s", note)
	}
}

func (a *app) pluginJob(command *cobra.Command, agent string) (*install.Job, error) {
	host, err := install.HostNamed(agent)
	if err != nil {
		return nil, err
	}
	dir, err := a.dataDir()
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	say := func(format string, args ...any) {
		fmt.Fprintln(command.OutOrStdout(), printable(fmt.Sprintf(format, args...)))
	}
	return &install.Job{Host: host, Context: command.Context(), DataDir: dir, Say: say}, err
}

// pluginFlags pass the user's choices on to the plugin, which an agent may start in any folder and environment.
func (a *app) pluginFlags(dataDir string) (flags []string, err error) {
	if a.dataDirFlag != "" || os.Getenv("CONDENSER_DATA_DIR") != "" {
		flags = []string{"--data-dir", dataDir}
	}
	if a.configFlag == "" {
		return flags, nil
	}
	config, err := filepath.Abs(a.configFlag)
	return append(flags, "--config", config), err
}
