package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"condenser/gateway/doctor"
	"condenser/plugins/install"
)

func newEnableCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "enable AGENT",
		Short: "Install or upgrade Condenser's plugin in an agent",
		Long: `Install Condenser's plugin in an agent, through the agent's own commands. Then start the agent as always.
The plugin and a copy of this program go into the data folder. Run it again to upgrade both.
AGENT is one of: ` + strings.Join(install.Commands(), ", ") + `. For any other, see 'condenser run'.`,
		Example:   "  condenser enable claude",
		Args:      arguments(1, 1),
		ValidArgs: install.Commands(),
		RunE:      runE(enable),
	}
	command.Flags().Bool(memoryFlag, false, "let a project's tasks remember each other (experimental; default: ask)")
	return command
}

func enable(c call) error {
	job, err := c.pluginJob()
	if err != nil {
		return err
	}
	if _, err := c.settings(); err != nil {
		return err
	}
	// The user's choices are passed on, since an agent may start the plugin in any folder and environment.
	var flags []string
	if c.chosenDataDir() != "" {
		flags = []string{"--data-dir", job.DataDir}
	}
	if config := c.origin().Config; config != "" {
		flags = append(flags, "--config", config)
	}
	if err := job.Enable(flags...); err != nil {
		return err
	}
	verdict := doctor.AfterEnabling(job)
	job.Say("")
	for _, finding := range verdict.Findings {
		job.Say("%s", finding.Message)
		if finding.Remedy != "" {
			job.Say("→ %s", finding.Remedy)
		}
	}
	job.Say("%s", strings.Join(verdict.Notes, "\n"))
	if verdict.MemoryOffer == "" {
		return nil
	}
	return offerMemory(c, job, verdict.MemoryOffer)
}

// pluginJob works on the plugin of the agent that the argument names, and tells of each step on stdout.
func (c call) pluginJob() (*install.Job, error) {
	dir, err := c.dataDir()
	if err != nil {
		return nil, err
	}
	return install.NewJob(c.Context(), c.args[0], dir, func(format string, args ...any) { _ = c.print(fmt.Sprintf(format, args...)) })
}
