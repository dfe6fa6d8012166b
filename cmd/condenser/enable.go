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
			if sayVerdict(job); job.HasNoProjects {
				return nil
			}
			return app.offerMemory(command, job)
		},
	}
	command.Flags().Bool(memoryFlag, false, "let a project's tasks remember each other (experimental; default: ask)")
	return command
}

func sayVerdict(job *install.Job) {
	job.Say("")
	for _, finding := range doctor.Plugin(job) {
		job.Say("%s", finding.Message)
		if finding.Remedy != "" {
			job.Say("→ %s", finding.Remedy)
		}
	}
	if !job.OnlyAdds {
		job.Say("Where Condenser is the compaction, the agent's own model writes the chapters in the background, which uses your plan or key.")
	}
	job.Say("The plugin keeps its archive in %s. Start %s as always.%s", job.DataDir, job.Name, job.RestartAdvice())
	for _, host := range install.Hosts {
		other := install.Job{Host: host, Context: job.Context, DataDir: job.DataDir}
		if host.Command != job.Command && other.IsOutdated() {
			job.Say("The plugin in %s is outdated: run 'condenser enable %s' too.", host.Name, host.Command)
		}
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
